package worddiff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"evaldb/internal/edits"
	"evaldb/internal/edits/edittest"
)

func TestDiff(t *testing.T) {
	for _, marked := range []string{
		"We ⟦utilize→use⟧ it.",
		"It is ⟦very →⟧hot⟦→,⟧ and dry⟦→\n⟧",
		"Wait ⟦3.5→35⟧ days; ⟦don’t→do not⟧ rush.",
		"⟦Two words→Just one⟧ hunk⟦ →\n⟧here",
		"東⟦京→北⟧に行く",
		"A ⟦cafe\u0301→cafe⟧ for ⟦👩\u200D🔬→👩\u200D🚀⟧",
		"⟦→New⟧",
		"Same.",
	} {
		before, want := edittest.Marked(marked)
		after, _ := edits.Apply(before, want)
		if got := Diff(before, after); !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, want %+v", marked, got, want)
		}
	}
}

func TestShortTextsAlignMinimally(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	sequence := func() []int32 {
		s := make([]int32, random.IntN(25))
		for i := range s {
			s[i] = random.Int32N(4)
		}
		return s
	}
	for range 3000 {
		a, b := sequence(), sequence()
		var longest [26][26]int
		for i := range a {
			for j := range b {
				if longest[i+1][j+1] = max(longest[i][j+1], longest[i+1][j]); a[i] == b[j] {
					longest[i+1][j+1] = longest[i][j] + 1
				}
			}
		}
		kept := 0
		align(a, b, func(i, j int) {
			if a[i] == b[j] {
				kept++
			}
		})
		if kept != longest[len(a)][len(b)] {
			t.Fatalf("%v, %v: kept %d of %d", a, b, kept, longest[len(a)][len(b)])
		}
	}
}

func TestLongTexts(t *testing.T) {
	before, edited := edittest.Edited(20_000, 0.05)
	_, rewritten := edittest.Edited(20_000, 1)
	repeated := strings.Repeat("the same old line again .\n", 3000)
	for name, c := range map[string]struct {
		before, after string
		maxRemoved    int
	}{
		"scattered edits": {before, edited, len(before) / 20},
		"long insertion":  {before, edited[:5000] + strings.Repeat("new ", 3000) + edited[5000:], len(before) / 20},
		"moved half":      {before, before[len(before)/2:] + before[:len(before)/2], len(before) * 51 / 100},
		"no unique words": {repeated, strings.ReplaceAll(repeated, "old", "new"), 3 * 3000},
		"total rewrite":   {before, rewritten, len(before)},
		"nearly all cut":  {before, "x w1 y", len(before)},
	} {
		list := Diff(c.before, c.after)
		removed := 0
		for _, e := range list {
			removed += e.End - e.Start
		}
		if got, err := edits.Apply(c.before, list); got != c.after || removed > c.maxRemoved || !slices.Equal(list, Diff(c.before, c.after)) {
			t.Errorf("%s: rebuilt %v, removing %d bytes of at most %d: %v", name, got == c.after, removed, c.maxRemoved, err)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, share := range []float64{0.02, 1} {
		for _, words := range []int{10_000, 100_000} {
			before, after := edittest.Edited(words, share)
			b.Run(fmt.Sprintf("edited=%v/words=%d", share, words), func(b *testing.B) {
				for b.Loop() {
					Diff(before, after)
				}
			})
		}
	}
}
