package m2

import (
	"reflect"
	"strings"
	"testing"

	"evaldb/internal/edits"
)

// block writes an M2 block from edits such as "1 2|goes|0".
func block(sentence string, gold ...string) string {
	text := "S " + sentence + "\n"
	for _, edit := range gold {
		offsets, rest, _ := strings.Cut(edit, "|")
		last := strings.LastIndex(rest, "|")
		text += "A " + offsets + "|||T|||" + rest[:last] + "|||REQUIRED|||-NONE-|||" + rest[last+1:] + "\n"
	}
	return text
}

const noop = "A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0\n"

// scoreAll scores a system's output, which has a line for each sentence.
func scoreAll(sentences []Sentence, lines []string) (results []Result, err error) {
	var scorer Scorer
	results = make([]Result, len(sentences))
	for i, sentence := range sentences {
		if results[i], err = scorer.Add(sentence, lines[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func TestScore(t *testing.T) {
	for _, c := range []struct {
		block, output string
		want          [4]int // annotator, correct, proposed, gold
	}{
		{block("He go home", "1 2|goes||went|0"), "He went home", [4]int{0, 1, 1, 1}},
		{block("He go home", "1 2|goes|0"), " He  go home ", [4]int{0, 0, 0, 1}},
		{block("He go home", "1 2|goes|0"), "he Goes home", [4]int{0, 0, 1, 1}},
		{block("He go home", "1 2|goes|0"), "", [4]int{0, 0, 1, 1}},
		{block("a b c d", "0 3|x b y|0"), "x b y d", [4]int{0, 1, 1, 1}},
		{block("a b c d"), "x b c y", [4]int{0, 0, 1, 0}},
		{block("a b c d e"), "x b c d y", [4]int{0, 0, 2, 0}},
		{block("to to go", "1 2|-NONE-|0", "3 3|.|0"), "to go .", [4]int{0, 2, 2, 2}},
		{block("He go", "1 2|goes|4") + noop, "He goes", [4]int{4, 1, 1, 1}},
		{block("He go", "1 2|goes|4") + noop, "He go", [4]int{}},
	} {
		sentences, err := Parse("\uFEFF" + strings.ReplaceAll(c.block, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		want := Result{c.want[0], edits.Counts{Correct: c.want[1], Proposed: c.want[2], Gold: c.want[3]}}
		if got, err := scoreAll(sentences, []string{c.output}); err != nil || got[0] != want {
			t.Errorf("%q, %q: got %v, want %v: %v", c.block, c.output, got, want, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "no sentences",
		"S a\n\n" + noop:                 "line 3: the edit has no sentence",
		"S a\nB":                         "line 2: the line starts",
		"S a\nA 0 1|||T|||b":             "3 fields",
		block("a", "0 2|b|0"):            "not within",
		block("a", "0 x|b|0"):            "offsets",
		block("a", "0 1|b|x"):            "annotator",
		"S" + strings.Repeat(" a", 2001): "limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
	sentences, _ := Parse(block(strings.Repeat("a ", 300)))
	for want, lines := range map[string][]string{
		"share too little": {strings.Repeat("b ", 300)},
		"at most 2000":     {strings.Repeat("a ", 2001)},
	} {
		if _, err := scoreAll(sentences, lines); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(block("He go home", "1 2|goes||went|1", "3 3|.|1")+noop+"\n"+block("Fine"), "He goes home .")
	f.Fuzz(func(t *testing.T, text, output string) {
		sentences, _ := Parse(text)
		var scorer Scorer
		for _, s := range sentences {
			if again, err := Parse(s.Block); err != nil || !reflect.DeepEqual(again, []Sentence{s}) {
				t.Fatalf("%+v came back as %+v: %v", s, again, err)
			}
			if r, _ := scorer.Add(s, output[:min(len(output), 100)]); r.Correct > min(r.Proposed, r.Gold) {
				t.Fatalf("impossible counts %+v", r)
			}
		}
	})
}

func BenchmarkUnrelatedAtTheLimit(b *testing.B) {
	sentences, _ := Parse(block(strings.Repeat("a ", 150)))
	for b.Loop() {
		if _, err := scoreAll(sentences, []string{strings.Repeat("b ", 150)}); err != nil {
			b.Fatal(err)
		}
	}
}
