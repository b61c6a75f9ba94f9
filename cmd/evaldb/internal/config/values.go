package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

func describe(n *node) string {
	switch n.kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	}
	return fmt.Sprintf("%.60q", n.text)
}

func (l *loader) mistyped(n *node, label, want, wayOut string) {
	l.fault(n.pos, wayOut, "%s must be %s, not %s", label, want, describe(n))
}

// text returns a value as it was typed, so that 1.10 and 007 keep their digits.
func (l *loader) text(n *node, label string) string {
	if !n.is(yaml.ScalarNode) {
		l.mistyped(n, label, "text", `Give one value, in quotes if it has brackets, as in "{input}"`)
	}
	return n.text
}

// choice returns the one of choices that value spells, or "".
func (l *loader) choice(value Name, label string, choices []string) string {
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, value.Value) }); i >= 0 {
		return choices[i]
	}
	if value.Value != "" {
		l.fault(value.Pos, chooseFrom(value.Value, choices), "%s cannot be %q", label, value.Value)
	}
	return ""
}

func (l *loader) flag(n *node, label string) bool {
	word := strings.ToLower(n.text)
	set := slices.Contains([]string{"true", "yes", "on"}, word)
	if !set && !slices.Contains([]string{"false", "no", "off"}, word) {
		l.mistyped(n, label, "true or false", "Write one of the two")
	}
	return set
}

func (l *loader) count(n *node, label string, least int) int {
	value, err := strconv.Atoi(strings.ReplaceAll(n.text, "_", ""))
	if err != nil || value < least {
		l.mistyped(n, label, fmt.Sprintf("a whole number of at least %d", least), "Write it with digits only")
		return 0
	}
	return value
}

func finite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func (l *loader) number(n *node, label string) (float64, bool) {
	value, ok := finite(n.text)
	if !ok {
		l.mistyped(n, label, "a number", "Write it with a decimal point and no unit, as in 0.05")
		return 0, false
	}
	return value, true
}

// numbers reads a mapping whose values are all numbers. It is nil if there is none.
func (l *loader) numbers(n *node, label string) map[string]float64 {
	s := l.section(n, label)
	if len(s.node.children) == 0 {
		return nil
	}
	numbers := map[string]float64{}
	for _, entry := range s.node.children {
		if numbers[entry.key] = 0; s.require(entry.key, "1") {
			numbers[entry.key], _ = l.number(entry, entry.key)
		}
	}
	return numbers
}

// duration reads a bare number as seconds.
func (l *loader) duration(n *node, label string) time.Duration {
	text := strings.ReplaceAll(n.text, " ", "")
	if _, bare := finite(text); bare {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value <= 0 {
		l.mistyped(n, label, "a length of time", "Write it as 90s, 10m or 2h")
	}
	return value
}

func plain[T ~string](values []T) (texts []string) {
	for _, value := range values {
		texts = append(texts, string(value))
	}
	return texts
}
