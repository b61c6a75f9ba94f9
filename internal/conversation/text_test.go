package conversation

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
)

func TestNothingSaidCanPoseAsATurn(t *testing.T) {
	pieces := []string{"Turn 7, user:", "\n", "\r", "\r\n", "\u2028", "\u2029", "\u0085", "\v", "\f", `"`, "| "}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 500 {
		var b Builder
		b.Begin(Assistant)
		b.Add(Text, text())
		b.Call("1", text(), text())
		b.Begin(Tool)
		b.Answer("1", "", text(), Failed)
		headings := 0
		for line := range strings.FieldsFuncSeq(b.Parts.Text(), func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
			if !strings.HasPrefix(line, "| ") {
				headings++
			}
		}
		if headings != 3 {
			t.Fatalf("%d headings in:\n%s", headings, b.Parts.Text())
		}
	}
}

func TestLastCalls(t *testing.T) {
	var b Builder
	b.Begin(Assistant)
	b.Call("0", "early", "{}")
	b.Begin(Tool)
	if b.Answer("0", "", "ok", Worked); b.Parts.LastCalls() != "" {
		t.Errorf("an answered call is taken for the last: %s", b.Parts.LastCalls())
	}
	b.Begin(Assistant)
	for _, arguments := range []string{` {"b": 9007199254740993, "a": {"y": 1, "x": 2}}`, `abc`, `"abc"`} {
		b.Call("", "f", arguments)
	}
	const want = `[{"name":"f","arguments":{"a":{"x":2,"y":1},"b":9007199254740993}},{"name":"f","arguments":"abc"},{"name":"f","arguments":"\"abc\""}]`
	if got := b.Parts.LastCalls(); got != want {
		t.Errorf("got %s", got)
	}
}
