package main

func summariesDemo() demo { return demo{unpack: embedded("summaries")} }
