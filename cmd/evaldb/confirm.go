package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"evaldb/cmd/evaldb/internal/render"
)

// confirm asks at a terminal. Anywhere else the answer is no.
func confirm(a *app, question string) (agreed bool) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	fmt.Fprint(os.Stderr, render.Plain(question), " [y/N] ")
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		defer fmt.Fprintln(os.Stderr) // no echo ends the line there
	}
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return slices.Contains([]string{"y", "yes"}, line)
	case <-a.ctx.Done():
		return false
	}
}
