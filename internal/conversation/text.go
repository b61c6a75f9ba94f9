package conversation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// TextVersion is raised whenever a change can alter what Text returns.
const TextVersion = "1"

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\x1c", "\n", "\x1d", "\n", "\x1e", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Text writes a conversation as numbered turns, for a judge. Each line that was said starts with a bar, and
// a tool's name is quoted, so nothing in it can pose as another turn.
func (c Conversation) Text() string {
	var lines []string
	for _, part := range c {
		lines = append(lines, fmt.Sprintf("Turn %d, %s%s:", part.Turn, part.Role, c.describe(part)))
		for line := range strings.SplitSeq(lineBreaks.Replace(part.Text), "\n") {
			lines = append(lines, "| "+line)
		}
	}
	return strings.Join(lines, "\n")
}

// WithoutSystem blanks the system's messages, which would tell a reader what run this is.
func (c Conversation) WithoutSystem() Conversation {
	blanked := slices.Clone(c)
	for i, part := range blanked {
		if part.Role == System {
			blanked[i].Text = "(not shown)"
		}
	}
	return blanked
}

func (c Conversation) describe(part Part) string {
	switch part.Kind {
	case Text:
		return ""
	case Call:
		return fmt.Sprintf(", calls %q", part.Tool)
	case Result:
		what := ", result"
		if part.Outcome == Failed {
			what = ", failure"
		}
		if part.Tool != "" {
			what += fmt.Sprintf(" of %q", part.Tool)
		}
		if part.Call > 0 {
			what += fmt.Sprintf(" from turn %d", c[part.Call-1].Turn)
		}
		return what
	}
	return ", " + string(part.Kind)
}

// LastCalls writes the calls with which the assistant ended as a JSON list of names and arguments, or is empty if it ended otherwise.
// Equal calls give equal texts, however their arguments were spaced or ordered. Arguments that are no JSON object stay a string.
func (c Conversation) LastCalls() string {
	type call struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}
	var calls []call
	for _, part := range slices.Backward(c) {
		if part.Turn != c[len(c)-1].Turn || part.Role != Assistant {
			break
		} else if part.Kind != Call || part.Tool == "" {
			continue
		}
		arguments := jsontext.Value(part.Text)
		if arguments.Format(jsontext.ReorderRawObjects(true)) != nil || arguments.Kind() != '{' {
			arguments, _ = jsontext.AppendQuote(nil, part.Text) // the error only says that invalid UTF-8 was replaced
		}
		calls = append(calls, call{part.Tool, arguments})
	}
	if slices.Reverse(calls); calls == nil {
		return ""
	}
	text, _ := json.Marshal(calls, jsontext.AllowInvalidUTF8(true)) // strings and valid JSON cannot fail
	return string(text)
}
