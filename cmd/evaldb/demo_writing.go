package main

func writingDemo() demo { return demo{} }
