// Package extract finds the answer in a model's reply: a number, one of an item's choices, or a judge's verdict.
//
// All three are read by one order of evidence, which decide applies. A reply that gives no answer, or leaves
// two readings, yields none. Nothing is guessed, and no reading knows what the right answer is.
package extract

import (
	"regexp"
	"strings"
	"sync"
)

// Reply is a model's text. CutOff says that it was stopped before its end.
type Reply struct {
	Text   string
	CutOff bool
}

// pattern compiles an expression on first use, so that it costs other commands nothing at start-up.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// reasoningMarks open and close the reasoning that some models put before their reply.
var reasoningMarks = [][2]string{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"},
	{"<|channel|>analysis", "<|channel|>final<|message|>"},
}

// afterReasoning returns what follows a reply's reasoning or, if that never closes, the reasoning itself.
func afterReasoning(reply string) (text string, closed bool) {
	for _, marks := range reasoningMarks {
		if strings.Contains(reply, marks[1]) {
			reply = reply[strings.LastIndex(reply, marks[1])+len(marks[1]):]
		}
		if reasoning, open := strings.CutPrefix(strings.TrimSpace(reply), marks[0]); open {
			return reasoning, false
		}
	}
	return reply, true
}

// WithoutThinking drops a reply's reasoning. Where the reasoning never ends, there is no reply.
func WithoutThinking(reply string) string {
	if text, closed := afterReasoning(reply); closed {
		return text
	}
	return ""
}

// Matching returns the last match of a pattern in a reply: its first group that took part, or else all of it.
// In an unfinished reply, a match with nothing around its group to mark it as the answer must open the reply.
func Matching(pattern *regexp.Regexp, reply Reply) (answer string, found bool) {
	matches := pattern.FindAllStringSubmatchIndex(reply.Text, -1)
	if len(matches) == 0 {
		return "", false
	}
	last := matches[len(matches)-1]
	whole := reply.Text[last[0]:last[1]]
	answer = whole
	for group := 2; group < len(last); group += 2 {
		if last[group] >= 0 {
			answer = reply.Text[last[group]:last[group+1]]
			break
		}
	}
	if _, closed := afterReasoning(reply.Text); reply.CutOff || !closed {
		if strings.TrimSpace(whole) == strings.TrimSpace(answer) && strings.TrimSpace(reply.Text[:last[0]]) != "" {
			return "", false
		}
	}
	return answer, true
}
