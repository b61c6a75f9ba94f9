package rewrite

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/edittest"
	"evaldb/internal/edits/prose"
)

func TestAcceptingEverythingRebuildsTheRewrite(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		before, after := edittest.MixedPair(random)
		source := contract.NewDocument("a.md", "r1", before)
		proposals, err := Proposals(source, prose.Markdown, after, edittest.Note("model"))
		if err != nil {
			t.Fatalf("%q to %q: %v", before, after, err)
		}
		var decisions []contract.Decision
		for _, p := range proposals {
			decisions = append(decisions, contract.Decision{Proposal: p, Outcome: contract.Accepted})
		}
		if got, err := edittest.Apply(source, decisions); got != after {
			t.Fatalf("%q to %q gave %q: %v", before, after, got, err)
		}
	}
}

func TestGrouping(t *testing.T) {
	long := "One old pot. " + strings.Repeat("Filler goes here. ", 12) + "An old jug and an old cup.\n"
	for _, c := range []struct {
		text   string
		format prose.Format
		want   []int
	}{
		{"An old pot. An old jug.\nFine.\nAn old cup", prose.Markdown, []int{2, 1}},
		{long, prose.Markdown, []int{1, 2}},
		{long, prose.Plain, []int{3}},
		{"Fine.", prose.Plain, nil},
	} {
		proposals, err := Proposals(contract.NewDocument("a", "r1", c.text), c.format, strings.ReplaceAll(c.text, "old", "odd"), edittest.Note("model"))
		var sizes []int
		for _, p := range proposals {
			sizes = append(sizes, len(p.Suggestions))
		}
		if !slices.Equal(sizes, c.want) {
			t.Errorf("%q: proposals of %v members, want %v: %v", c.text, sizes, c.want, err)
		}
	}
}
