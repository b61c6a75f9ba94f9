package intake

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/textfile"
)

const (
	// MaxRowSize is the largest row of a table, or JSON value, that is read.
	MaxRowSize = 64 << 20
	// MaxDepth is how deeply a JSON value may nest.
	MaxDepth = 100
)

// JSONReader streams JSON or JSON Lines a value at a time, and knows the line
// of each. It takes the words that Python writes: NaN becomes null, and
// Infinity 1e999.
type JSONReader struct {
	// Line is where the value last read or peeked at starts.
	Line int64

	path  string
	in    *bufio.Reader
	line  int64 // of the next byte
	value jsontext.Value
	err   error // from in, other than its end
}

// NewJSONReader reads UTF-8 text. path is for errors.
func NewJSONReader(path string, text io.Reader) *JSONReader {
	return &JSONReader{path: path, in: bufio.NewReaderSize(text, 64<<10), line: 1}
}

// ReadJSON opens a file for read, which must read all of it.
func ReadJSON(path string, read func(*JSONReader) error) error {
	text, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer text.Close()
	r := NewJSONReader(path, text)
	if err := read(r); err != nil {
		return err
	}
	return r.End()
}

func (r *JSONReader) next() byte {
	c, err := r.in.ReadByte()
	if err != nil && err != io.EOF {
		r.err = err
	}
	return c
}

// Peek returns the next byte that is not white space, or 0 at the end.
func (r *JSONReader) Peek() byte {
	for {
		switch c := r.next(); c {
		case '\n':
			r.line++
		case ' ', '\t', '\r':
		case 0:
			return 0
		default:
			r.in.UnreadByte()
			r.Line = r.line
			return c
		}
	}
}

// At adds the current place to an error, if there is one.
func (r *JSONReader) At(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", r.path, r.Line, err)
}

func (r *JSONReader) invalid(cause string) error {
	if r.err != nil {
		return r.err
	}
	return r.At(fmt.Errorf("not valid JSON: %s\n  Repair the line, or write the file again", cause))
}

func (r *JSONReader) cutOff() error { return r.invalid("it is cut off") }

// Value returns the next value, valid and compact. The next call overwrites it.
func (r *JSONReader) Value() (jsontext.Value, error) {
	r.Peek()
	r.value = r.value[:0]
	for depth, inString, escaped := 0, false, false; ; {
		c := r.next()
		if !inString && depth == 0 && len(r.value) > 0 && bytes.IndexByte([]byte("\x00,]} \t\r\n"), c) >= 0 {
			if c != 0 {
				r.in.UnreadByte()
			}
			break
		}
		r.value = append(r.value, c)
		closed := false
		switch {
		case c == 0 || c == '\n' && inString:
			return nil, r.cutOff()
		case len(r.value) > MaxRowSize:
			return nil, r.At(fmt.Errorf("a value is cut off, or above the limit of %d MiB\n  Write one item a line", MaxRowSize>>20))
		case inString:
			closed, escaped = c == '"' && !escaped, c == '\\' && !escaped
			inString = !closed
		case c == '"':
			inString = true
		case c == '\n':
			r.line++
		case c == '{' || c == '[':
			if depth++; depth > MaxDepth {
				return nil, r.At(fmt.Errorf("nested more than %d levels deep\n  Flatten it", MaxDepth))
			}
		case c == '}' || c == ']':
			depth, closed = depth-1, true
		case c == 'N':
			r.respell("NaN", "null")
		case c == 'y':
			r.respell("Infinity", "1e999")
		}
		if closed && depth <= 0 {
			break
		}
	}
	// Python also writes half of a surrogate pair, which becomes U+FFFD.
	if err := r.value.Format(jsontext.AllowInvalidUTF8(true)); err != nil {
		if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			r.Line += int64(bytes.Count(r.value[:min(fault.ByteOffset, int64(len(r.value)))], []byte("\n")))
			err = fault.Err
		}
		return nil, r.invalid(err.Error())
	}
	return r.value, nil
}

func (r *JSONReader) respell(word, as string) {
	if before, found := bytes.CutSuffix(r.value, []byte(word)); found {
		r.value = append(before, as...)
	}
}

// Decode reads the next value into a Go value.
func (r *JSONReader) Decode(into any) error {
	value, err := r.Value()
	if err != nil {
		return err
	}
	err = json.Unmarshal(value, into)
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		what := "this value"
		if fault.JSONPointer != "" {
			what = string(fault.JSONPointer[1:])
		}
		err = fmt.Errorf("%s has the wrong type or size for this format\n  Correct it, or name another format with --from", what)
	}
	return r.At(err)
}

// Lines calls read, which must read one value, for each value left in the file.
func (r *JSONReader) Lines(read func() error) error {
	for r.Peek() != 0 {
		if err := read(); err != nil {
			return err
		}
	}
	return r.err
}

// End refuses anything but white space in the rest of the file.
func (r *JSONReader) End() error {
	return r.Lines(func() error { return r.invalid("more text follows the end") })
}

// Elements reads an array, calling read to read each element.
func (r *JSONReader) Elements(read func() error) error { return r.list('[', ']', read) }

// Members reads an object, calling read to read each member's value.
func (r *JSONReader) Members(read func(name string) error) error {
	return r.list('{', '}', func() error {
		var name string
		if r.Peek() != '"' {
			return r.expect('"')
		}
		if err := r.Decode(&name); err != nil {
			return err
		}
		if err := r.expect(':'); err != nil {
			return err
		}
		return read(name)
	})
}

func (r *JSONReader) list(opening, closing byte, read func() error) error {
	for separator := opening; ; separator = ',' {
		if err := r.expect(separator); err != nil {
			return err
		}
		if separator == ',' || r.Peek() != closing {
			r.Peek()
			if err := read(); err != nil {
				return err
			}
		}
		if r.Peek() == closing {
			return r.expect(closing)
		}
	}
}

func (r *JSONReader) expect(want byte) error {
	switch r.Peek() {
	case want:
		r.next()
		return nil
	case 0:
		return r.cutOff()
	}
	return r.invalid(fmt.Sprintf("expected %q", want))
}
