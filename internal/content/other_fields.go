package content

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// OtherFields reads the fields of items that have no usual name, and are not known to be a run's own.
// Their names and values are private, so a record keeps one digest of them all, and no hash for each item.
type OtherFields struct {
	// Own lists the fields that the user has said are the run's.
	Own       []string
	OfDataset bool
	SetDigest

	columns map[string]fieldColumn
	decoder jsontext.Decoder
}

// fieldColumn is what a column's name says. Its kind is unrelated for any other field.
type fieldColumn struct {
	name  string
	kind  kind
	isOwn bool
}

func (o *OtherFields) isDeclared(column string) bool {
	return slices.ContainsFunc(o.Own, func(own string) bool {
		return strings.HasPrefix(plainName(column)+".", plainName(own)+".")
	})
}

// fieldsOf visits the members of a JSON object that are not the run's own. A value lasts until the next.
func (o *OtherFields) fieldsOf(metadata string) iter.Seq2[fieldColumn, jsontext.Value] {
	return func(visit func(fieldColumn, jsontext.Value) bool) {
		if o.columns == nil {
			o.columns = map[string]fieldColumn{}
		}
		o.decoder.Reset(bytes.NewBufferString(metadata), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if start, err := o.decoder.ReadToken(); err != nil || start.Kind() != '{' {
			return
		}
		for o.decoder.PeekKind() == '"' {
			quoted, _ := o.decoder.ReadValue()
			c, seen := o.columns[string(quoted)]
			if !seen {
				column := textOf(quoted)
				c = fieldColumn{name: plainName(column), kind: kindOf(fieldOf(column))}
				c.isOwn = o.isDeclared(column) || c.kind == unrelated && isRunsOwn(c.name)
				o.columns[string(quoted)] = c
			}
			if value, err := o.decoder.ReadValue(); err != nil || !c.isOwn && !visit(c, value) {
				return
			}
		}
	}
}

// Note adds an item to the digest, with its question, so that a guess at its fields must get that right too.
// An item without one adds its usual fields as well, since a copy without text drops their hashes.
func (o *OtherFields) Note(key, input, metadata string) {
	var others, usual []byte
	var question, prompt string
	for c, value := range o.fieldsOf(metadata) {
		switch {
		case c.kind == asked:
			question += textOf(value)
		case c.kind == rendered:
			prompt += textOf(value)
		case c.kind == unrelated, c.kind == relevance && o.OfDataset:
			others = append(others, c.name+"\x00"+spellingOf(c.name, value)+"\x00"...)
		case input == "":
			usual = append(usual, c.name+"\x00"+spellingOf(c.name, value)+"\x00"...)
		}
	}
	if question = cmp.Or(input, question, prompt); question == "" {
		others = append(others, usual...)
	}
	if len(others) > 0 {
		o.Add(key, append(others, strings.ReplaceAll(question, "\r\n", "\n")...))
	}
}

// Differing names the other fields that two copies of an item both have, with different values.
// It names relevance labels too, unless those are known to have been checked.
func (o *OtherFields) Differing(metadata, otherMetadata string, labelsChecked bool) (names []string) {
	values := map[string]string{}
	for c, value := range o.fieldsOf(metadata) {
		if c.kind == unrelated || c.kind == relevance && !labelsChecked {
			values[c.name] = spellingOf(c.name, value)
		}
	}
	for c, value := range o.fieldsOf(otherMetadata) {
		if one, has := values[c.name]; has && one != spellingOf(c.name, value) {
			names = append(names, c.name)
		}
	}
	return names
}

// withoutOwn takes what the user has said is the run's out of a harness's metadata. The name metadata stands for all of it.
func (o *OtherFields) withoutOwn(metadata object) object {
	maps.DeleteFunc(metadata, func(key string, _ jsontext.Value) bool { return o.isDeclared(key) || o.isDeclared("metadata") })
	return metadata
}

// spellingOf disregards the order of relevant documents, which are a set. Grades of relevance go by position.
func spellingOf(field string, value jsontext.Value) string {
	text := spelling(value)
	if kindOf(field) != relevance || strings.HasPrefix(field, "relevance") || !strings.HasPrefix(strings.TrimSpace(textOf(value)), "[") ||
		strings.ContainsAny(text, "[{(") {
		return text
	}
	return strings.Join(slices.Sorted(strings.FieldsSeq(text)), " ")
}

// HasRelevanceLabels reports whether an item's hashes cover some.
func HasRelevanceLabels(fields string) bool {
	return slices.ContainsFunc(strings.Fields(fields), func(token string) bool {
		name, _, _ := strings.Cut(token, ":")
		return kindOf(name) == relevance
	})
}
