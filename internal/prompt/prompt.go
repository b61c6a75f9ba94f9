// Package prompt fills a template, such as "Answer briefly: {{input}}", with one item's text.
//
// A template is read once, and what is put into it is never read again, so an item that
// itself contains {{reference}} cannot fetch the right answer.
package prompt

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/fault"
)

// The filters.
const (
	lettered = "lettered" // writes a list as lines that start with "A.", "B." and so on
	optional = "optional" // writes nothing where there is no value
)

// Template is text with places for values. The zero Template is empty.
type Template struct {
	source string
	parts  []part
}

// part is some fixed text, and then the place of a value unless path is empty.
type part struct {
	text   string
	path   string // a name, such as "choices", or a way into its value, such as "choices.text"
	filter string
}

// Parse reads a template. Faults are placed by line in the file of the given name.
// Braces around anything but a name, as in a JSON example, are text, and so is \{{name}}.
func Parse(name, source string) (Template, error) {
	t := Template{source: source}
	lineOf := func(at int) string { return fault.Line(name, 1+strings.Count(source[:at], "\n")) }
	for _, opening := range []string{"{% ", "{%- ", "{{#"} {
		if at := strings.Index(source, opening); at >= 0 && !strings.HasSuffix(source[:at], `\`) {
			return t, fault.At(lineOf(at), "a template has no loops or conditions").
				WithHint(`Write {{choices|lettered}} to list choices. To send these characters as they are, put \ before them`)
		}
	}
	var text strings.Builder
	for at := 0; at < len(source); {
		rest := source[at:]
		if strings.HasPrefix(rest, `\{{`) || strings.HasPrefix(rest, `\{%`) {
			text.WriteString(rest[1:3])
			at += 3
			continue
		}
		inside, isPlace := placeAt(rest)
		if !isPlace {
			text.WriteByte(rest[0])
			at++
			continue
		}
		path, filter, filtered := strings.Cut(inside, "|")
		if filter = strings.TrimSpace(filter); filtered && filter != lettered && filter != optional {
			return t, fault.At(lineOf(at), "unknown filter %q", filter).WithHint("The filters are %s, as in {{choices|%[1]s}}, and %[2]s", lettered, optional)
		}
		t.parts = append(t.parts, part{text.String(), strings.TrimSpace(path), filter})
		text.Reset()
		at += len("{{") + len(inside) + len("}}")
	}
	t.parts = append(t.parts, part{text: text.String()})
	return t, nil
}

// placeAt returns what stands between the double braces that open s, if that is a name and perhaps a filter.
func placeAt(s string) (inside string, found bool) {
	const longest = 200
	s, opened := strings.CutPrefix(s, "{{")
	if !opened {
		return "", false
	}
	inside, _, closed := strings.Cut(s[:min(len(s), longest)], "}}")
	name := strings.TrimSpace(inside)
	startsAsName := strings.IndexFunc(name, func(r rune) bool { return unicode.IsLetter(r) || r == '_' }) == 0
	return inside, closed && startsAsName && !strings.ContainsAny(name, "{}\"':,\\\n")
}

// Source is the template as it was written.
func (t Template) Source() string { return t.source }

// Paths lists what the template asks for, each once, in sorted order.
func (t Template) Paths() (paths []string) {
	for _, p := range t.parts {
		if p.path != "" {
			paths = append(paths, p.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Values are what a template can ask for, by name.
type Values map[string]jsontext.Value

// SetText gives a name a text.
func (v Values) SetText(name, text string) {
	v[name], _ = jsontext.AppendQuote(nil, text) // the error only says that invalid UTF-8 was replaced
}

// MissingError says that a template asks for a value that is absent or null.
type MissingError struct{ Path string }

func (e MissingError) Error() string { return "there is no value for {{" + e.Path + "}}" }

// Fill returns the template with its values. A string is put in as it is, and any other value as JSON.
func (t Template) Fill(values Values) (string, error) {
	var filled strings.Builder
	for _, p := range t.parts {
		filled.WriteString(p.text)
		if p.path == "" {
			continue
		}
		value := values.find(p.path)
		if absent := len(value) == 0 || value.Kind() == 'n'; absent && p.filter == optional {
			continue
		} else if absent {
			return "", MissingError{p.path}
		}
		if p.filter != lettered {
			filled.WriteString(asText(value))
			continue
		}
		choices, isList := List(value)
		if !isList || len(choices) > 26 {
			return "", fault.New("{{%s|%s}} needs a list of 1 to 26 choices", p.path, lettered)
		}
		for i, choice := range choices {
			if i > 0 {
				filled.WriteByte('\n')
			}
			filled.WriteString(string(rune('A'+i)) + ". " + choice)
		}
	}
	return filled.String(), nil
}

// find follows a path. A name that itself contains dots wins over a way into another's value.
func (v Values) find(path string) jsontext.Value {
	if value, found := v[path]; found {
		return value
	}
	name, rest, _ := strings.Cut(path, ".")
	var inner Values
	var elements []jsontext.Value
	if json.Unmarshal(v[name], &elements) == nil && len(elements) > 0 {
		inner = Values{}
		for i, element := range elements {
			inner[strconv.Itoa(i)] = element
		}
	} else if json.Unmarshal(v[name], &inner) != nil || inner == nil {
		return nil
	}
	return inner.find(rest)
}

func asText(value jsontext.Value) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// List reads a list of texts, such as an item's choices. A cell of a CSV file holds the list as text,
// and ARC and its kin keep it under "text".
func List(value jsontext.Value) (texts []string, found bool) {
	if value.Kind() == '"' {
		value = jsontext.Value(asText(value))
	}
	var holder struct {
		Text jsontext.Value `json:"text"`
	}
	if json.Unmarshal(value, &holder) == nil {
		value = holder.Text
	}
	var elements []jsontext.Value
	if json.Unmarshal(value, &elements) != nil {
		return nil, false
	}
	for _, element := range elements {
		texts = append(texts, asText(element))
	}
	return texts, len(texts) > 0
}
