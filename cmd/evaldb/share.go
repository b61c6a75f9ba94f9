package main

type shareCmd struct{}
