package main

type mergeCmd struct{}
