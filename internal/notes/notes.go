// Package notes holds what evaldb tells a reader about a result, as data: a code and its values.
//
// Go makes notes with List.Add and SQL with note('code', value, ...). Only this
// package turns a note into words, so nothing else depends on how one is worded.
package notes

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Code names a kind of note. The wording tables list them all.
type Code string

// Note is one thing to know about a result.
type Note struct {
	Code   Code                      `json:"code"`
	Values map[string]jsontext.Value `json:"values,omitempty"`
	// Private is set if a value quotes the user's text or settings. Public leaves those out.
	Private bool `json:"private,omitzero"`
	// Runs names the baseline and the candidate, for a reader who did not give them those roles.
	Runs [2]string `json:"runs,omitzero"`
}

// List is the notes of one result, in the order in which to read them.
type List []Note

// New makes a note from its values, in the order that its wording declares them.
// A value is nil, a number, a string, a []string or a List. SQL gives the last two as strings of JSON.
func New(code Code, values ...any) (Note, error) {
	form, err := formOf(code)
	if err != nil {
		return Note{}, err
	}
	if len(values) != len(form.fields) {
		return Note{}, fmt.Errorf("the note %s takes %d values, not %d", code, len(form.fields), len(values))
	}
	n := Note{Code: code, Values: map[string]jsontext.Value{}}
	for i, f := range form.fields {
		value := values[i]
		if x, isNumber := value.(float64); value == nil || isNumber && (math.IsNaN(x) || math.IsInf(x, 0)) {
			continue
		}
		switch text, isText := value.(string); {
		case isText && (f.kind == textList || f.kind == keyList):
			value = jsontext.Value(text)
		case isText && f.kind == noteList:
			value = Parse(text)
		}
		if inner, nested := value.(List); nested {
			n.Private = n.Private || slices.ContainsFunc(inner, func(n Note) bool { return n.Private })
		}
		if n.Values[f.name], err = json.Marshal(value, encoding); err != nil {
			return Note{}, fmt.Errorf("the value %s of the note %s: %w", f.name, code, err)
		}
		n.Private = n.Private || f.private
	}
	return n, nil
}

// Add appends a note that Go makes, in which an empty string is unknown. Values that do not fit the code are a bug.
func (l *List) Add(code Code, values ...any) {
	for i, value := range values {
		if text, isText := value.(string); isText && text == "" {
			values[i] = nil
		}
	}
	n, err := New(code, values...)
	if err != nil {
		panic(err)
	}
	*l = append(*l, n)
}

// Item keys and settings come from users' files, and need not be valid UTF-8.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// OwnWords is the code of a note that an analyst's query gives as plain text.
const OwnWords Code = "own_words"

// Parse reads a JSON array of notes, or several in a row as group_concat joins them. "" gives nil, and any other text is one note.
func Parse(text string) (all List) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), encoding)
	for {
		var list List
		if err := json.UnmarshalDecode(decoder, &list); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			all = nil
			all.Add(OwnWords, text)
			return all
		}
		all = append(all, list...)
	}
}

// JSON is the form that Parse reads.
func (l List) JSON() string {
	text, _ := json.Marshal(l, encoding) // each value was checked when the note was made
	return string(text)
}

// String words the note in full.
func (n Note) String() string { return n.words(true) }

// Public words the note without its private values.
func (n Note) Public() string { return n.words(false) }

// Text returns one of the note's values as its wording shows it, or "".
func (n Note) Text(name string) string {
	if value := scalar(n.Values[name]); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Texts returns a value that is a list of texts.
func (n Note) Texts(name string) []string { return texts(n.Values[name]) }

// Inner returns a value that is itself a list of notes, such as the causes of a refusal.
func (n Note) Inner(name string) List {
	return Parse(string(n.Values[name])).Naming(n.Runs[0], n.Runs[1])
}

// Naming returns notes that call the two runs by their names, and not by their roles.
func (l List) Naming(baseline, candidate string) List {
	named := slices.Clone(l)
	for i := range named {
		named[i].Runs = [2]string{baseline, candidate}
	}
	return named
}

// String words the notes as the note column has them.
func (l List) String() string { return l.Join("; ") }

// Join words the notes in full, with a separator between them.
func (l List) Join(separator string) string { return strings.Join(l.sentences(true), separator) }

// Public words the notes without their private values.
func (l List) Public() string { return strings.Join(l.sentences(false), "; ") }

// Sentences words each note in full.
func (l List) Sentences() []string { return l.sentences(true) }

func (l List) sentences(withPrivate bool) []string {
	sentences := make([]string, len(l))
	for i, n := range l {
		sentences[i] = n.words(withPrivate)
	}
	return sentences
}

// Has reports whether a note has the code.
func (l List) Has(code Code) bool {
	return slices.ContainsFunc(l, func(n Note) bool { return n.Code == code })
}

// Without returns the notes that have none of the codes.
func (l List) Without(codes ...Code) List {
	return slices.DeleteFunc(slices.Clone(l), func(n Note) bool { return slices.Contains(codes, n.Code) })
}
