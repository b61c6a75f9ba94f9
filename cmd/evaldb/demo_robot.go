package main

func robotDemo() demo { return demo{} }
