package review

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"unicode/utf8"

	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/edittest"
	"evaldb/internal/edits/worddiff"
)

func TestTicketsCarryAnyEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		before, after := edittest.MixedPair(random)
		members := worddiff.Diff(before, after)
		if len(members) == 0 {
			continue
		}
		document := contract.NewDocument("a", "1", before)
		proposal, err := document.Proposal(members, edittest.Note("test"))
		if err != nil {
			t.Fatal(err)
		}
		subject := SubjectOf(proposal)
		ticket := subject.Ticket()
		if got, err := ParseTicket(proposal.ID, ticket); err != nil || !reflect.DeepEqual(got, subject) || document.CheckProposal(got.Proposal()) != nil {
			t.Fatalf("%q to %q came back as %+v: %v", before, after, got, err)
		}
		if _, err := ParseTicket(proposal.ID, ticket[:random.IntN(len(ticket))]); err == nil {
			t.Fatalf("part of %s was taken for the whole", ticket)
		}
		if old, edited := Phrase(before, members[0]); !utf8.ValidString(old + edited + Context(before, members[0].Range)) {
			t.Fatalf("%q was cut inside a character", before)
		}
	}
}

func TestPhrases(t *testing.T) {
	for marked, want := range map[string][2]string{
		"Within ⟦30→3⟧\ndays, please.":     {"30 days", "3 days"},
		"It is ⟦wet→dry⟧. Next one.":       {"is wet", "is dry"},
		"It is ⟦not →⟧dry yet":             {"is not dry yet", "is dry yet"},
		"# ⟦Titel→Title⟧\n\nText follows.": {"Titel", "Title"},
	} {
		text, list := edittest.Marked(marked)
		if before, after := Phrase(text, list[0]); [2]string{before, after} != want {
			t.Errorf("%q: got %q and %q", marked, before, after)
		}
	}
}
