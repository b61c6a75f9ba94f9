// Package evallog is what the importers of evaluation harnesses share: reading
// Python's JSON as a stream, finding logs in folders, naming runs and keeping a
// harness's own figures beside the computed ones.
package evallog

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/textfile"
)

// lenient accepts what Python and JavaScript write: repeated keys and lone surrogates.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Stream reads JSON one part at a time. Its errors name the file and line.
type Stream struct {
	name    string
	filter  filter
	decoder *jsontext.Decoder
}

// ReadFile calls read on a file's text, which may be compressed.
func ReadFile(path string, read func(*Stream) error) error {
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var s Stream
	s.Reset(path, file)
	return read(&s)
}

// Reset points the stream at other text, keeping its buffers.
func (s *Stream) Reset(name string, text io.Reader) {
	s.name, s.filter = name, filter{source: text, in: s.filter.in, out: s.filter.out[:0]}
	if s.decoder == nil {
		s.decoder = new(jsontext.Decoder)
	}
	s.decoder.Reset(&s.filter, lenient())
}

// Next returns the first character of the next value, without reading it.
func (s *Stream) Next() jsontext.Kind { return s.decoder.PeekKind() }

// Line is the line on which the next value starts.
func (s *Stream) Line() int64 {
	s.Next()
	return s.line()
}

func (s *Stream) line() int64 {
	unread := bytes.TrimLeft(s.decoder.UnreadBuffer(), " \t\r\n,:")
	return 1 + s.filter.lines - int64(bytes.Count(unread, []byte("\n")))
}

// At adds the file and a line to an error.
func (s *Stream) At(line int64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", s.name, line, err)
}

// Decode reads the next value into a pointer, ignoring unknown keys.
func (s *Stream) Decode(into any) error {
	s.filter.recordSize = 0
	return s.explain(json.UnmarshalDecode(s.decoder, into))
}

// Skip passes over the next value without holding it in memory.
func (s *Stream) Skip() error {
	for depth := s.decoder.StackDepth(); ; {
		if err := s.token(); err != nil || s.decoder.StackDepth() <= depth {
			return err
		}
	}
}

func (s *Stream) token() error {
	s.filter.recordSize = 0
	_, err := s.decoder.ReadToken()
	return s.explain(err)
}

// Object calls member for each key of the next value. It must read or skip the key's value.
func (s *Stream) Object(member func(key string) error) error {
	return s.container('{', '}', "an object", func() error {
		key, err := s.decoder.ReadToken()
		if err != nil {
			return s.explain(err)
		}
		return member(key.String())
	})
}

// Array calls element for each element of the next value, which it must read.
func (s *Stream) Array(element func() error) error { return s.container('[', ']', "a list", element) }

// container takes null as empty.
func (s *Stream) container(start, end jsontext.Kind, wanted string, each func() error) error {
	kind := s.Next()
	if err := s.token(); err != nil || kind == 'n' {
		return err
	}
	if kind != start {
		return s.misshapen(s.decoder.StackPointer(), "is not "+wanted)
	}
	for s.Next() != end {
		if err := each(); err != nil {
			return err
		}
	}
	return s.token()
}

// Rows calls row for each line of JSON Lines, or each element of one list.
func (s *Stream) Rows(row func() error) error {
	if s.Next() == '[' {
		if err := s.Array(row); err != nil {
			return err
		}
		return s.End()
	}
	for s.Next() == '{' {
		if err := row(); err != nil {
			return err
		}
	}
	return s.End()
}

// End refuses anything further, such as a second log appended to the first.
func (s *Stream) End() error {
	if _, err := s.decoder.ReadToken(); err == io.EOF {
		return nil
	} else if err != nil {
		return s.explain(err)
	}
	return s.At(s.line(), errors.New("more text follows the end of the log\n  Keep one log in a file"))
}

const wayOut = "\n  Use the file as the harness wrote it"

func (s *Stream) misshapen(where jsontext.Pointer, fault string) error {
	if where == "" {
		where = "the value"
	}
	return s.At(s.line(), fmt.Errorf("%.200s %s"+wayOut, where, fault))
}

func (s *Stream) explain(err error) error {
	var syntax *jsontext.SyntacticError
	var shape *json.SemanticError
	switch {
	case err == nil:
		return nil
	case s.filter.err != nil && s.filter.err != io.EOF && errors.Is(err, s.filter.err):
		return s.At(s.line(), s.filter.err)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		lastLine := s.filter.lines
		if s.filter.last != '\n' {
			lastLine++
		}
		return s.At(lastLine, errors.New("the file is cut off in the middle of its JSON\n  Let the harness finish, or copy the file again"))
	case errors.As(err, &syntax):
		return s.At(s.line(), fmt.Errorf("not valid JSON: %v"+wayOut, syntax.Err))
	case errors.As(err, &shape):
		return s.misshapen(shape.JSONPointer, "has a kind of value that the format does not put there")
	}
	return s.At(s.line(), err)
}
