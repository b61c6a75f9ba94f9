// Package fault is the error that users read: where it is, what is wrong, and what to do next.
package fault

import (
	"fmt"
	"slices"
	"strings"
)

// Error prints as "place: message", with the hint indented on the next line.
type Error struct {
	Place   string // a file, a line of one, a flag or a name; may be empty
	Message string
	Hint    string // the way out; may be empty, or have several lines
	cause   error
}

// New makes an error that has no place. Like fmt.Errorf, it wraps an argument given for %w.
func New(format string, args ...any) *Error { return At("", format, args...) }

// At makes an error about a place. One that wraps another Error takes over its hint. Several keep their own.
func At(place, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	e := &Error{Place: place, Message: cause.Error(), cause: cause}
	if len(withHints(cause)) == 1 {
		e.Message, e.Hint = Split(cause)
	}
	return e
}

// Line is the place of a line in a file.
func Line[N int | int64](path string, number N) string { return fmt.Sprintf("%s:%d", path, number) }

// WithHint returns the error with a way out, in place of any that it had.
func (e *Error) WithHint(format string, args ...any) error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

func (e *Error) Error() string {
	if e.Place == "" {
		return e.Message + e.indentedHint()
	}
	return e.Place + ": " + e.Message + e.indentedHint()
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) indentedHint() string {
	if e.Hint == "" {
		return ""
	}
	return strings.ReplaceAll("\n"+e.Hint, "\n", "\n  ")
}

// Split returns an error's text without its hints, and the hints. Where there are several, each begins with its place.
func Split(err error) (message, hint string) {
	message = err.Error()
	var hints []string
	hinted := withHints(err)
	for _, e := range hinted {
		// With its message before it, a hint is not mistaken for the start of a longer one.
		before, after, shown := strings.Cut(message, e.Message+e.indentedHint())
		if !shown {
			continue
		}
		message, hint = before+e.Message+after, e.Hint
		if len(hinted) > 1 && e.Place != "" {
			hint = e.Place + ": " + hint
		}
		if !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	return message, strings.Join(hints, "\n")
}

// withHints finds the outermost errors that have a hint, among all that err wraps or joins.
func withHints(err error) (found []*Error) {
	if e, ok := err.(*Error); ok && e.Hint != "" {
		return []*Error{e}
	}
	switch err := err.(type) {
	case interface{ Unwrap() error }:
		return withHints(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, joined := range err.Unwrap() {
			found = append(found, withHints(joined)...)
		}
	}
	return found
}

// Headline returns an error's first line, which leaves out its hint.
func Headline(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
