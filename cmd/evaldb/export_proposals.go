package main

type exportProposalsCmd struct{}
