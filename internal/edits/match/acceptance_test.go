package match

import (
	"testing"

	"evaldb/internal/edits/edittest"
)

func TestThePublishedTextMatchesItself(t *testing.T) {
	for _, r := range edittest.Revisions(t) {
		in := perfect(t, r.Before, r.After)
		result := run(t, in)
		for i, v := range result.Proposals {
			if v.Outcome != Accepted && v.Reason != OnlyRewraps {
				t.Errorf("%s: %+v is %s", r.Name, in.Proposals[i].Edits(), summary(v))
			}
		}
		if c := *result.Edits; c.Gold == 0 || c.Correct != c.Gold || c.Proposed != c.Gold {
			t.Errorf("%s: counts %+v", r.Name, c)
		}
		t.Log(r.Name, len(in.Proposals), *result.Edits)
	}
}

func TestEachCorrectedSentenceMatchesItself(t *testing.T) {
	corrected := edittest.Lines(t, "conll14/outputs/T5-11B.txt")
	for i, source := range edittest.Lines(t, "conll14/source.txt") {
		if c := *run(t, perfect(t, source, corrected[i])).Edits; c.Correct != c.Gold || c.Proposed != c.Gold {
			t.Errorf("sentence %d: counts %+v", i+1, c)
		}
	}
}
