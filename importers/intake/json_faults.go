package intake

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func (r *JSONReader) misshapen(where jsontext.Pointer, fault string) error {
	r.markLine(0)
	return r.At(fmt.Errorf("%.200s %s\n  Correct it, or name another format with --from", cmp.Or(strings.TrimPrefix(string(where), "/"), "the value"), fault))
}

func (r *JSONReader) explain(err error) error {
	if err == nil {
		return nil
	}
	invalid := func(cause string) error { return r.At(fmt.Errorf("not valid JSON: %s\n  %s", cause, r.filter.wayOut)) }
	if r.filter.err != io.EOF && errors.Is(err, r.filter.err) {
		r.begin()
		return r.At(r.filter.err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		if r.Line = r.filter.lines; r.filter.last != '\n' {
			r.Line++
		}
		return invalid("it is cut off")
	}
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		// In JSON Lines, a row that lacks its end is found out only on the next line.
		if r.markLine(fault.ByteOffset); r.rowLine > 0 && r.rowLine < r.Line {
			return invalid(fmt.Sprintf("%s, in the row that starts on line %d", syntaxCause(fault), r.rowLine))
		}
		return invalid(syntaxCause(fault))
	}
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		return r.misshapen(fault.JSONPointer, "has the wrong type or size for this format")
	}
	return r.At(err)
}

// syntaxCause names the usual slips, for which jsontext gives only the character.
func syntaxCause(fault *jsontext.SyntacticError) string {
	cause := fault.Err.Error()
	switch character := strings.TrimPrefix(cause, "invalid character "); {
	case strings.HasPrefix(character, `'\n' in string`):
		return "it is cut off, or a string holds a line break"
	case strings.HasPrefix(character, "',' at start"):
		return "a comma has no value on one side"
	case strings.HasPrefix(character, "'/'"), strings.HasPrefix(character, "'#'"):
		return "it holds a comment"
	}
	return cause
}
