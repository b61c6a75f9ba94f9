//go:build unix

package main

func maxMatch(*bench)      {}
func matchDocument(*bench) {}
