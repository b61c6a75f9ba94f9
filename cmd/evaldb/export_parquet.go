package main

type exportParquetCmd struct{}
