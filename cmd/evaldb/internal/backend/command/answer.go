package command

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/conversation"
	"evaldb/internal/suggest"
)

const answerAdvice = `Standard output is for one JSON line an item, such as {"id": "a", "output": "..."}; print logs to standard error`

var answerFields = []string{"id", "output", "messages", "findings", "proposals", "scores", "error", "metadata", "explanation"}

// lenient reads JSON as Python writes it, which may repeat a name or split a surrogate pair.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func (s *scratch) parseAnswer(line []byte) (id string, answer backend.Answer, problem breach) {
	refuse := func(why, wayOut string) (string, backend.Answer, breach) {
		return "", backend.Answer{}, breach{fmt.Sprintf("wrote a line %s: %s", why, s.excerpt(string(line))), wayOut}
	}
	if !utf8.Valid(line) {
		return refuse("that is not UTF-8", "It must write its answers in UTF-8")
	}
	var fields map[string]jsontext.Value
	if json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &fields, lenient) != nil {
		if bytes.Contains(line, []byte(": NaN")) || bytes.Contains(line, []byte("Infinity")) {
			return refuse("that is not JSON", "JSON has no NaN or Infinity; write null for a score that is unknown")
		}
		return refuse("that is not a JSON object", answerAdvice)
	}
	maps.DeleteFunc(fields, func(_ string, value jsontext.Value) bool { return string(value) == "null" })
	if fields["id"] == nil {
		return refuse("with no id", answerAdvice)
	}
	id = asText(fields["id"])
	hide := func(text string) string { return s.secrets.hide(text, shortestSecretInAnswers) }
	answer.Metadata, answer.Explanation = hide(string(fields["metadata"])), hide(asText(fields["explanation"]))
	for name := range fields {
		if !slices.Contains(answerFields, name) {
			s.unknownFields.Store(s.printable(name), true)
		}
	}
	if message := asText(fields["error"]); message != "" && message != "false" {
		answer.Error = s.printable(message)
		if advice := s.undeclared(answer.Error); advice != "" {
			answer.Error += "\n  " + advice
		}
		if answer.Error == "" {
			answer.Error = "unprintable error"
		}
		return id, answer, breach{}
	}
	if raw := fields["messages"]; raw != nil {
		if answer.Conversation, _ = conversation.Read(jsontext.Value(hide(string(raw)))); answer.Conversation == nil {
			return refuse("whose messages are no list of messages", `Write them as "messages": [{"role": "assistant", "content": "..."}]`)
		}
	} else if raw := fields["output"]; raw.Kind() == '[' {
		if answer.Conversation, _ = conversation.Read(jsontext.Value(hide(string(raw)))); answer.Conversation != nil {
			fields["messages"], fields["output"] = raw, nil
		}
	}
	if raw := fields["output"]; raw != nil {
		answer.Output = new(hide(asText(raw)))
	} else if c := answer.Conversation; c != nil {
		answer.Output = new(cmp.Or(c.LastCalls(), c.FinalAnswer()))
	}
	if raw := fields["findings"]; raw != nil {
		answer.Findings = jsontext.Value(hide(string(raw)))
	}
	if raw := fields["proposals"]; raw != nil {
		answer.Proposals = jsontext.Value(hide(string(raw)))
	}
	if raw := fields["scores"]; raw != nil {
		var ok bool
		if answer.Scores, ok = parseScores(raw); !ok {
			return refuse("whose scores are not named numbers", `Write them as "scores": {"similarity": 0.8}`)
		}
	}
	if !slices.ContainsFunc([]string{"output", "messages", "findings", "proposals", "scores"}, func(key string) bool { return fields[key] != nil }) {
		return refuse("with no output, findings, proposals, scores or error", answerAdvice)
	}
	return id, answer, breach{}
}

// asText returns a JSON string's content, and any other value as written.
func asText(raw jsontext.Value) string {
	var text string
	if json.Unmarshal(raw, &text, lenient) != nil {
		return string(raw)
	}
	return text
}

// parseScores reads true and false as 1 and 0. A null score is unknown, so it is left out.
func parseScores(raw jsontext.Value) (map[string]float64, bool) {
	var fields map[string]jsontext.Value
	if json.Unmarshal(raw, &fields, lenient) != nil {
		return nil, false
	}
	scores := make(map[string]float64, len(fields))
	for name, value := range fields {
		switch string(value) {
		case "null":
		case "true":
			scores[name] = 1
		case "false":
			scores[name] = 0
		default:
			number, err := strconv.ParseFloat(string(value), 64)
			if err != nil {
				return nil, false
			}
			scores[name] = number
		}
		if strings.TrimSpace(name) == "" {
			return nil, false
		}
	}
	return scores, true
}

func (p *Program) noteUnknownFields(note func(format string, args ...any)) {
	var names []string
	p.unknownFields.Range(func(name, _ any) bool {
		names = append(names, name.(string))
		return true
	})
	if slices.Sort(names); len(names) > 0 {
		note("the answers' fields %s are not stored\n  Put numbers under scores, and anything else under metadata", suggest.List(names, 5))
	}
}
