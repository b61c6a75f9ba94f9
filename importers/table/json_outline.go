package table

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/importers/intake"
	"evaldb/internal/metricname"
)

// outline is what a first reading found in a JSON value.
type outline struct {
	kind    jsontext.Kind
	names   []string  // of an object's first members
	members []outline // their values, or an array's first element
	size    int
	number  float64
	mixed   bool // its members are not all of one kind
}

const outlineDepth, outlineWidth = 6, 60

func outlineOf(r *intake.JSONReader, depth int) (o outline, err error) {
	add := func(name string, most int) error {
		kind := r.Peek()
		if o.size++; len(o.members) > 0 && kind != 'n' && isNested(kind) != isNested(o.members[0].kind) {
			o.mixed = true
		}
		if o.size > most {
			return r.Skip()
		}
		member, err := outlineOf(r, depth+1)
		o.names, o.members = append(o.names, name), append(o.members, member)
		return err
	}
	switch o.kind = r.Peek(); {
	case o.kind == '0':
		var token jsontext.Token
		token, err = r.Token()
		o.number, _ = parsePlain(token.String())
	case depth == outlineDepth || !isNested(o.kind):
		err = r.Skip()
	case o.kind == '[':
		err = r.Elements(func() error { return add("", 1) })
	default:
		err = r.Members(func(name string) error { return add(name, outlineWidth/(1+depth/2)) })
	}
	return o, err
}

func isNested(kind jsontext.Kind) bool { return kind == '{' || kind == '[' }

func (o outline) member(name string) outline {
	if at := slices.Index(o.names, name); at >= 0 {
		return o.members[at]
	}
	return outline{}
}

// row returns an object, or the first one in a list.
func (o outline) row() (row outline, found bool) {
	if o.kind == '[' && o.size > 0 {
		o = o.members[0]
	}
	return o, o.kind == '{' && o.size > 0
}

func (o outline) keys() []string { return namesOf(o.names) }

// isMessage reports an object that is part of a conversation, and has no score to make it an item.
func (o outline) isMessage() bool {
	return o.member("role").kind == '"' && o.member("content").kind != 0 && !o.hasFigures() && !slices.ContainsFunc(o.keys(), func(name string) bool { return metricname.Of(name).IsScore() })
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isUsualColumn(name string) bool {
	return isAmong(name, idNames) || isQuestion(name) || name == "output" || metricname.Of(name).IsScore()
}

// isTurned reports an object of columns, of pandas' split form, or of one value for each id.
func (o outline) isTurned() bool {
	if o.kind != '{' || o.size == 0 {
		return false
	} else if o.member("columns").kind == '[' && o.member("data").kind == '[' {
		return true
	}
	first := o.members[0]
	if !isNested(first.kind) {
		return o.size > 1 && first.kind != '"' && !o.mixed && !slices.ContainsFunc(o.keys(), func(name string) bool { return !hasDigit(name) || isUsualColumn(name) })
	}
	_, ofRows := first.row()
	alike := !slices.ContainsFunc(o.members, func(m outline) bool { return m.kind != first.kind || m.size != first.size })
	return alike && o.size > 1 && first.size > 0 && !(first.kind == '[' && ofRows) && slices.ContainsFunc(o.keys(), isUsualColumn)
}

// isKeyed reports an object whose members are rows with some keys in common, under names that look like ids.
func (o outline) isKeyed() bool {
	if o.kind != '{' || o.size == 0 || o.mixed {
		return false
	}
	first, _ := o.members[0].row()
	for _, m := range o.members {
		if row, found := m.row(); !found || m.kind != o.members[0].kind || !slices.ContainsFunc(row.names, func(name string) bool { return slices.Contains(first.names, name) }) {
			return false
		}
	}
	hasOwnID := slices.Contains(first.keys(), "id")
	return o.size > 8 || !slices.ContainsFunc(o.names, func(name string) bool { return !hasDigit(name) }) && !(hasOwnID && o.members[0].kind == '[') ||
		o.size > 1 && o.members[0].kind == '{' && !slices.ContainsFunc(first.members, func(m outline) bool { return m.kind == '[' && m.size > 0 && m.members[0].kind == '{' })
}

// eachPath visits the members at every depth, under their dotted names. A list stands for its first element, if withLists.
func (o outline) eachPath(prefix string, withLists bool, visit func(path string, member outline)) {
	for i, m := range o.members {
		if o.kind == '{' {
			visit(prefix+columnName(o.names[i]), m)
			m.eachPath(prefix+columnName(o.names[i])+".", withLists, visit)
		} else if withLists {
			m.eachPath(prefix, withLists, visit)
		}
	}
}

// hasFigures reports a score outside any list.
func (o outline) hasFigures() (has bool) {
	o.eachPath("", false, func(path string, member outline) { has = has || member.kind == '0' && metricname.Of(path).IsScore() })
	return has
}

func (o outline) paths() (paths []string) {
	o.eachPath("", true, func(path string, _ outline) { paths = append(paths, path) })
	return paths
}

// outlineFile returns nothing for JSON Lines, and reads a list only as far as its first element.
func outlineFile(source intake.Source) (whole outline, err error) {
	if extension := intake.Extension(source.Path); extension == ".jsonl" || extension == ".ndjson" {
		return whole, nil
	}
	err = intake.ReadJSON(source.Path, func(r *intake.JSONReader) (err error) {
		if r.Peek() == '[' {
			return r.Elements(func() error {
				first, err := outlineOf(r, 1)
				whole = outline{kind: '[', size: 1, names: []string{""}, members: []outline{first}}
				return cmp.Or(err, io.EOF)
			})
		} else if whole, err = outlineOf(r, 0); err == nil && r.Peek() != 0 {
			whole, err = outline{}, io.EOF
		}
		return err
	})
	return whole, unlessEOF(err)
}
