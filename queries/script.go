package queries

import (
	"iter"
	"strings"
)

type tokenKind int

const (
	word      tokenKind = iota // a keyword or a name, without its quotes
	parameter                  // :name, without the colon
	semicolon
	unclosed // a quote or comment that runs to the end
	other
)

type token struct {
	kind       tokenKind
	text       string
	start, end int
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// tokens scans just enough of SQLite's syntax to find statements, names and parameters.
func tokens(sql string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for at := 0; at < len(sql); {
			t, skip := scanToken(sql, at)
			if at = t.end; !skip && !yield(t) {
				return
			}
		}
	}
}

func scanToken(sql string, at int) (t token, skip bool) {
	enclosed := func(opening int, closing string, kind tokenKind) token {
		length := strings.Index(sql[at+opening:], closing)
		if length < 0 {
			return token{unclosed, "", at, len(sql)}
		}
		return token{kind, sql[at+opening : at+opening+length], at, at + opening + length + len(closing)}
	}
	wordFrom := func(start int, kind tokenKind) token {
		end := start
		for end < len(sql) && isWordByte(sql[end]) {
			end++
		}
		return token{kind, sql[start:end], at, end}
	}
	switch b := sql[at]; {
	case strings.HasPrefix(sql[at:], "--"):
		return enclosed(2, "\n", other), true
	case strings.HasPrefix(sql[at:], "/*"):
		t = enclosed(2, "*/", other)
		return t, t.kind != unclosed
	case b == '\'':
		return enclosed(1, "'", other), false
	case b == '"' || b == '`':
		return enclosed(1, string(b), word), false
	case b == '[':
		return enclosed(1, "]", word), false
	case b == ':' || b == '@' || b == '$':
		return wordFrom(at+1, parameter), false
	case isWordByte(b):
		return wordFrom(at, word), false
	case b == ';':
		return token{semicolon, "", at, at + 1}, false
	default:
		return token{other, "", at, at + 1}, b <= ' '
	}
}

// Split returns the statements of a script that end in a semicolon, without it,
// and what follows the last one if that is more than comments. Each keeps the
// comments before it.
func Split(script string) (statements []string, rest string) {
	start, empty := 0, true
	for t := range tokens(script) {
		if t.kind != semicolon {
			empty = false
			continue
		}
		if !empty {
			statements = append(statements, strings.TrimLeft(script[start:t.start], " \t\r\n"))
		}
		start, empty = t.end, true
	}
	if !empty {
		rest = strings.TrimLeft(script[start:], " \t\r\n")
	}
	return statements, rest
}

// DefinedName returns the name that a CREATE TEMP VIEW or TABLE statement defines, or "".
func DefinedName(statement string) string {
	var words []string
	for t := range tokens(statement) {
		if words = append(words, strings.ToLower(t.text)); len(words) == 4 {
			if words[0] == "create" && (words[1] == "temp" || words[1] == "temporary") && (words[2] == "view" || words[2] == "table") {
				return words[3]
			}
			break
		}
	}
	return ""
}

// parametersIn returns the names that a script reads, as :name or param('name').
func parametersIn(script string) []string {
	var names []string
	var before [2]token
	for t := range tokens(script) {
		if t.kind == parameter || strings.EqualFold(before[0].text, "param") && script[before[1].start] == '(' && script[t.start] == '\'' {
			names = append(names, t.text)
		}
		before = [2]token{before[1], t}
	}
	return names
}
