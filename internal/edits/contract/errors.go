package contract

import (
	"fmt"
	"strings"

	"evaldb/internal/fault"
)

// An Error is the first fault found in a record. Callers add the file's name.
type Error struct {
	Line    int    // in decisions.jsonl or of a syntax error, from 1; otherwise 0
	Record  string // the ID that the record has or claims, if any
	Field   string // such as proposals[2].suggestions[0].span.endByte
	Problem string
	Remedy  string
}

func (e *Error) Error() string { return e.Unwrap().Error() }

// Unwrap returns the problem in the form of every other error.
func (e *Error) Unwrap() error {
	var message strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&message, "line %d: ", e.Line)
	}
	if e.Record != "" {
		message.WriteString(e.Record + ": ")
	}
	if e.Field != "" {
		message.WriteString(e.Field + ": ")
	}
	return &fault.Error{Message: message.String() + e.Problem, Hint: e.Remedy}
}

const seeSchema = "The fields are described in docs/writing-contract.schema.json"

// quote shows a user's text in a message: escaped, and cut if long.
func quote(text string) string {
	const limit = 90
	if len(text) > limit {
		return fmt.Sprintf("%q...", strings.ToValidUTF8(text[:limit], ""))
	}
	return fmt.Sprintf("%q", text)
}
