package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/fault"
	"evaldb/internal/secrets"
)

// Exit statuses other than 0.
const (
	statusError         = 1
	statusUsage         = 2
	statusNotComparable = 3
	statusRegression    = 4
	statusInsufficient  = 5
)

// errorCodes name the statuses for programs, and never change.
var errorCodes = [...]string{
	statusError:         "error",
	statusUsage:         "usage",
	statusNotComparable: "not_comparable",
	statusRegression:    "regression",
	statusInsufficient:  "insufficient",
}

// exitError is an outcome with an exit status of its own.
type exitError struct {
	status int
	error
}

func (e exitError) Unwrap() error { return e.error }

func exitWith(status int, err error) error { return exitError{status, err} }

func exitf(status int, format string, args ...any) error {
	return exitWith(status, fault.New(format, args...))
}

// fail says why a command failed, and returns its exit status. Nothing may follow it on standard error,
// since programs read the last line.
func fail(format render.Format, err error) (status int) {
	status = statusOf(err)
	code := errorCodes[status]
	if errors.Is(err, context.Canceled) {
		status, code, err = statusError, "interrupted", errors.New("interrupted; what was finished is kept, and nothing is half-recorded")
	}
	if format != render.JSON {
		note(err.Error())
		return status
	}
	message, hint := fault.Split(err)
	fmt.Fprintln(os.Stderr, render.ErrorObject(code, secrets.FromText(message), secrets.FromText(hint)))
	return status
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	if _, ok := errors.AsType[*ask.Refusal](err); ok {
		return statusNotComparable
	}
	if ask.IsUsageError(err) {
		return statusUsage
	}
	return statusError
}

// formatIn finds --format in a command line that the parser gave up on, perhaps before it came to that flag.
func formatIn(args []string) (format render.Format) {
	for i, arg := range args {
		if arg == "--" {
			break
		} else if value, attached := strings.CutPrefix(arg, "--format="); attached {
			format = render.Format(value)
		} else if i > 0 && args[i-1] == "--format" {
			format = render.Format(arg)
		}
	}
	return format
}
