package main

type forgetCmd struct{}
