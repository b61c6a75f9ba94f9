package contract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is well above the 7 levels of the deepest valid file.
const maxDepth = 32

// A node is a JSON value with its place. Reading one as the wrong type gives a
// zero value and records a fault, so parsers check for failure once, at the end.
type node struct {
	kind     jsontext.Kind // 0 if absent
	scalar   string
	children []*node
	parent   *node
	key      string // in an object
	index    int    // in an array
	id       string // set on records
	fault    *error // the first in the whole tree
}

var byteOrderMark = []byte("\uFEFF")

// parse decodes one JSON value and hands it to read. It fails with an *Error.
func parse[T any](data []byte, read func(*node) T) (T, error) {
	var zero T
	var fault error
	data = bytes.TrimPrefix(data, byteOrderMark)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	root := &node{fault: &fault}
	err := root.decode(decoder)
	if err == nil {
		if _, next := decoder.ReadToken(); next != io.EOF {
			err = errors.New("more follows the first value")
		}
	}
	if err != nil {
		return zero, syntaxError(data, decoder.InputOffset(), err)
	}
	if result := read(root); fault == nil {
		return result, nil
	}
	return zero, fault
}

func syntaxError(data []byte, offset int64, err error) error {
	var field string
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
		if syntax.JSONPointer != "" {
			field = quote(string(syntax.JSONPointer))
		}
	}
	return &Error{
		Line:    1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")),
		Field:   field,
		Problem: "not valid JSON: " + err.Error(),
		Remedy:  "Write one JSON value in UTF-8, with no repeated key and no half of a surrogate pair",
	}
}

func (n *node) decode(decoder *jsontext.Decoder) error {
	if decoder.StackDepth() > maxDepth {
		return fmt.Errorf("nested more than %d deep", maxDepth)
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if n.kind = token.Kind(); n.kind != '{' && n.kind != '[' {
		n.scalar = token.String()
		return nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		child := &node{parent: n, index: len(n.children), fault: n.fault}
		if n.kind == '{' {
			key, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			child.key = key.String()
		}
		if err := child.decode(decoder); err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	_, err = decoder.ReadToken()
	return err
}

func (n *node) failed() bool { return *n.fault != nil }

func (n *node) fail(remedy, format string, args ...any) {
	if n.failed() {
		return
	}
	fault := &Error{Problem: fmt.Sprintf(format, args...), Remedy: remedy}
	for at := n; at != nil; at = at.parent {
		if fault.Record == "" {
			fault.Record = at.id
		}
		if at.parent != nil && at.parent.kind == '[' {
			fault.Field = fmt.Sprintf("[%d]%s", at.index, fault.Field)
		} else if at.parent != nil {
			fault.Field = "." + at.key + fault.Field
		}
	}
	fault.Field = strings.TrimPrefix(fault.Field, ".")
	*n.fault = fault
}

func (n *node) present() bool { return n.kind != 0 }

func (n *node) is(kind jsontext.Kind, what string) bool {
	switch n.kind {
	case kind:
		return true
	case 0:
		n.fail(seeSchema, "is missing")
	case 'n':
		n.fail("Give a value, or leave the key out if it is optional", "must be %s, not null", what)
	default:
		n.fail(seeSchema, "must be %s", what)
	}
	return false
}

// only requires an object with no keys but these.
func (n *node) only(keys ...string) {
	if !n.is('{', "an object") {
		return
	}
	for _, child := range n.children {
		if !slices.Contains(keys, child.key) {
			n.fail("The fields here, in this exact case, are "+strings.Join(keys, ", "), "unknown field %s", quote(child.key))
		}
	}
}

func (n *node) get(key string) *node {
	for _, child := range n.children {
		if child.key == key {
			return child
		}
	}
	return &node{parent: n, key: key, fault: n.fault}
}

// list reads an array. The result is never nil, so it marshals as [].
func list[T any](n *node, read func(*node) T) []T {
	items := []T{}
	if n.is('[', "an array") {
		for _, child := range n.children {
			if !n.failed() {
				items = append(items, read(child))
			}
		}
	}
	return items
}

// optional reads a value whose key may be left out.
func optional[T any](n *node, read func(*node) T) (value T) {
	if n.present() {
		value = read(n)
	}
	return value
}

func (n *node) text() string {
	if !n.is('"', "a string") {
		return ""
	}
	return n.scalar
}

// trimName trims as JavaScript does, which removes U+FEFF and keeps U+0085.
func trimName(name string) string {
	return strings.TrimFunc(name, func(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) })
}

func (n *node) name() string {
	name := trimName(n.text())
	if name == "" {
		n.fail("Give it a value", "is blank")
	}
	return name
}

func (n *node) oneOf(choices ...string) string {
	text := n.text()
	if !slices.Contains(choices, text) {
		n.fail("Use "+strings.Join(choices, " or "), "cannot be %s", quote(text))
	}
	return text
}

func isDigest(text, prefix string) bool {
	digits, ok := strings.CutPrefix(text, prefix)
	return ok && len(digits) == 64 && strings.Trim(digits, "0123456789abcdef") == ""
}

func (n *node) digest(prefix string) string {
	text := n.text()
	if !isDigest(text, prefix) {
		n.fail("Write "+prefix+" and 64 lowercase hex digits", "cannot be %s", quote(text))
	}
	return text
}

func (n *node) number() float64 {
	if !n.is('0', "a number") {
		return 0
	}
	number, _ := strconv.ParseFloat(n.scalar, 64) // out of range gives ±Inf, which callers refuse
	return number
}

// offset accepts 3.0 for 3, since JSON does not tell them apart.
func (n *node) offset() int {
	number := n.number()
	if number < 0 || number >= 1<<53 || number != math.Trunc(number) {
		n.fail("Count UTF-8 bytes from 0", "must be a whole number, 0 or more, not %v", number)
		return 0
	}
	return int(number)
}

func (n *node) boolean() bool { return n.kind != 'f' && n.is('t', "true or false") }

// time.Parse alone would also take a one-digit hour, a decimal comma and a zone of +24:60.
var timestampPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)
})

func (n *node) timestamp() Timestamp {
	text := n.text()
	if _, err := time.Parse(time.RFC3339, text); err != nil || !timestampPattern().MatchString(text) {
		n.fail("Write it like 2026-01-31T09:30:00Z or 2026-01-31T10:30:00+01:00", "%s is not an RFC 3339 time with a zone", quote(text))
	}
	return Timestamp(text)
}
