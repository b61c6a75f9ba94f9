package match

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"evaldb/internal/edits"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/edittest"
	"evaldb/internal/edits/prose"
	"evaldb/internal/edits/rewrite"
)

func propose(t testing.TB, producer, marked string) (*contract.Document, contract.Proposal) {
	t.Helper()
	text, list := edittest.Marked(marked)
	source := contract.NewDocument("a.md", "r1", text)
	p, err := source.Proposal(list, edittest.Note(producer))
	if err != nil {
		t.Fatal(err)
	}
	return &source, p
}

func run(t testing.TB, in Input) Result {
	t.Helper()
	result, err := Match(in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func summary(v Verdict) string {
	return strings.TrimSpace(fmt.Sprint(v.Outcome, " ", v.Basis, " ", v.Reason))
}

func TestPublished(t *testing.T) {
	const accepted, otherwise, untouched = "accepted published", "ambiguous published span-edited-differently", "unmatched none span-untouched"
	for _, c := range []struct{ marked, published, want string }{
		{"We ⟦utilize→use⟧ salt.", "We use salt.", accepted},
		{"We ⟦utilize→use⟧ salt.", "We\r\nuse soda.\r\n", accepted},
		{"It cool⟦→s⟧ fast.", "It cools fast.", accepted},
		{"⟦We utilize salt→We use salt⟧ here.", "We use salt there.", accepted},
		{"Open ⟦the →⟧the door.", "Open the door.", accepted},
		{"It is⟦ very→⟧\nhot.", "It\nis hot.", accepted},
		{"> We act ⟦in\n> order →⟧to win.", "> We\n> act to\n> win.", accepted},
		{"We ⟦utilize→use⟧ salt.", "We employ salt.", otherwise},
		{"We ⟦utilize→use⟧ salt.", "We make use of salt.", otherwise},
		{"It is ⟦very →⟧hot.", "It is extremely hot.", otherwise},
		{"Go. It is ⟦very →⟧hot.", "Go.", otherwise},
		{"Open⟦→ the⟧ door.", "Open a door.", otherwise},
		{"⟦We utilize salt→We use salt⟧.", "We utilize soda.", otherwise},
		{"⟦A→The⟧ pot ⟦cool→cools⟧.", "The pot cool.", "ambiguous published only-some-members-published"},
		{"We ⟦utilize→use⟧ salt.", "They utilize soda.", untouched},
		{"> We ⟦utilize salt→use it⟧ now.", "> We utilize\n> salt now.", untouched},
		{"⟦東京→京都⟧に行く", "東\n京に行く", untouched},
		{"We use⟦ →\n⟧salt.", "We use\nsalt.", "unmatched none only-rewraps-lines"},
	} {
		source, p := propose(t, "model", c.marked)
		if got := summary(run(t, Input{Source: source, Published: &c.published, Proposals: []contract.Proposal{p}}).Proposals[0]); got != c.want {
			t.Errorf("%q, published %q: got %q, want %q", c.marked, c.published, got, c.want)
		}
	}
}

func TestDecisions(t *testing.T) {
	source, p := propose(t, "model", "We ⟦utilize→use⟧ salt.")
	_, same := propose(t, "rules", "⟦We utiliz→We us⟧e salt.")
	_, sameAgain := propose(t, "other", "We ⟦utilize →use ⟧salt.")
	_, different := propose(t, "rules", "We ⟦utilize→add⟧ salt.")
	_, elsewhere := propose(t, "rules", "We ⟦utilize→use⟧ soda.")
	on := func(p contract.Proposal, outcome contract.Outcome) contract.Decision {
		return contract.Decision{Proposal: p, Outcome: outcome, Replacement: new("add")}
	}
	type decisions = []contract.Decision
	for _, c := range []struct {
		decisions
		published *string
		want      string
	}{
		{nil, nil, "unmatched none nothing-published"},
		{decisions{on(different, "accepted"), on(elsewhere, "rejected")}, nil, "unmatched none nothing-published"},
		{decisions{on(same, "accepted"), on(p, "rejected")}, nil, "rejected decision"},
		{decisions{on(same, "changed"), on(sameAgain, "changed")}, nil, "changed equivalent-decision"},
		{decisions{on(same, "accepted"), on(sameAgain, "rejected")}, new("We use salt."), "ambiguous decision decisions-disagree"},
		{decisions{on(p, "accepted"), on(p, "rejected")}, nil, "ambiguous decision decisions-disagree"},
		{decisions{on(p, "accepted")}, new("We use salt."), "accepted decision"},
		{decisions{on(p, "accepted")}, new("We need salt."), "accepted decision"},
		{decisions{on(p, "changed")}, new("We add salt."), "changed decision"},
		{decisions{on(p, "rejected")}, new("We utilize salt."), "rejected decision"},
		{decisions{on(p, "accepted")}, new("We utilize\nsalt."), "accepted decision contradicted-edit-not-published"},
		{decisions{on(p, "changed")}, new("We utilize salt."), "changed decision contradicted-edit-not-published"},
		{decisions{on(p, "changed")}, new("We use salt."), "changed decision contradicted-edit-published"},
		{decisions{on(same, "rejected")}, new("We use salt."), "rejected equivalent-decision contradicted-edit-published"},
	} {
		v := run(t, Input{Source: source, Published: c.published, Proposals: []contract.Proposal{p}, Decisions: c.decisions}).Proposals[0]
		if summary(v) != c.want || v.Contradicted != strings.Contains(c.want, "contradicted") {
			t.Errorf("got %+v, want %q", v, c.want)
		}
	}

	result := run(t, Input{Proposals: []contract.Proposal{p, same, different, sameAgain}, Decisions: decisions{on(p, "accepted"), on(same, "changed"), on(different, "rejected")}})
	low, high := result.UsefulYield()
	if rate := result.AcceptanceRate(); low.Value != 0.5 || high.Value != 0.75 || high.Weight != 4 || rate != (edits.Ratio{Value: 1.0 / 3, Weight: 3}) || result.Edits != nil {
		t.Errorf("without a source: yield %v to %v, acceptance %v, counts %v", low, high, rate, result.Edits)
	}
	if _, err := Match(Input{Source: source, Proposals: []contract.Proposal{elsewhere}}); err == nil {
		t.Error("a proposal for another source was matched")
	}
}

func TestCountsAndFindings(t *testing.T) {
	const text = "We really utilize salt. Pots cool fast. Old jugs leak a lot."
	in := Input{Published: new("We use salt. Pots cools\nfast. Old jugs drip.")}
	for _, edit := range []string{"really →", "utilize→use", "Old→Aged", "Old jugs→Aged jugs"} {
		removed, _, _ := strings.Cut(edit, "→")
		source, p := propose(t, "rules", strings.Replace(text, removed, "⟦"+edit+"⟧", 1))
		in.Source, in.Proposals = source, append(in.Proposals, p)
	}
	for _, word := range []string{"cool", "lot", "salt"} {
		at := strings.Index(text, word)
		f, _ := in.Source.Finding(edits.Range{Start: at, End: at + len(word)}, edittest.Note("rules"))
		in.Findings = append(in.Findings, f)
	}
	result := run(t, in)
	var outcomes []Outcome
	for _, v := range append(result.Proposals, result.Findings...) {
		outcomes = append(outcomes, v.Outcome)
	}
	if got, want := fmt.Sprint(outcomes, *result.Edits, *result.Coverage, result.Coverage.Ratio().Weight), "[accepted accepted unmatched unmatched changed ambiguous unmatched] {1 2 3} {2 3} 3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEffectsAreEqualExactlyWhenTextsAre(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	letters := func(most int) (text string) {
		for range random.IntN(most + 1) {
			text += string("ab"[random.IntN(2)])
		}
		return text
	}
	for range 300 {
		text := letters(6)
		results, effects := map[effect]string{}, map[string]effect{}
		for range 60 {
			start := random.IntN(len(text) + 1)
			e := edits.Replace(start, start+random.IntN(len(text)-start+1), letters(3))
			result, _ := edits.Apply(text, []edits.Edit{e})
			got, _ := effectOf(text, e)
			if other, ok := results[got]; ok && other != result {
				t.Fatalf("%q: %v makes both %q and %q", text, got, other, result)
			}
			if other, ok := effects[result]; ok && other != got {
				t.Fatalf("%q to %q is both %v and %v", text, result, other, got)
			}
			results[got], effects[result] = result, got
		}
	}
}

// perfect is a producer that writes just what was published.
func perfect(t testing.TB, before, after string) Input {
	source := contract.NewDocument("a.md", "r1", before)
	proposals, err := rewrite.Proposals(source, prose.Markdown, after, edittest.Note("model"))
	if err != nil {
		t.Fatal(err)
	}
	return Input{Source: &source, Published: &after, Proposals: proposals}
}

func TestNothingIsAcceptedFromAnUneditedText(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for range 500 {
		before, after := edittest.MixedPair(random)
		in := perfect(t, before, after)
		run(t, in)
		in.Published = &before
		for _, v := range run(t, in).Proposals {
			if v.Outcome != Unmatched {
				t.Fatalf("%q to %q: %+v", before, after, v)
			}
		}
	}
}

func BenchmarkRewriteAndMatch(b *testing.B) {
	for _, words := range []int{10_000, 100_000} {
		before, after := edittest.Edited(words, 0.02)
		b.Run(fmt.Sprint("words=", words), func(b *testing.B) {
			for b.Loop() {
				run(b, perfect(b, before, after))
			}
		})
	}
}
