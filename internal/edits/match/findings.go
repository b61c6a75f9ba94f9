package match

import (
	"strings"

	"evaldb/internal/edits"
	"evaldb/internal/edits/contract"
)

// Coverage is how much of what was edited the findings pointed at. Proposals do not count.
type Coverage struct {
	Detected  int // published edits that bear on a finding
	Published int
}

// Ratio is detected over published.
func (c Coverage) Ratio() edits.Ratio {
	return edits.Counts{Correct: c.Detected, Gold: c.Published}.Recall()
}

func judgeFindings(published *revision, findings []contract.Finding) ([]Verdict, *Coverage) {
	var verdicts []Verdict
	detected := map[effect]bool{}
	for _, f := range findings {
		verdict := Verdict{ID: f.ID, Outcome: Unmatched, Basis: ByNothing, Reason: NothingPublished}
		if published != nil {
			verdict.Reason = Untouched
			span := published.source.span(f.Span.Range())
			for _, a := range published.bearingOn(span) {
				detected[a.effect] = true
				if published.reachesBeyond(a, span) {
					verdict = Verdict{ID: f.ID, Outcome: Ambiguous, Basis: ByPublished, Reason: CrossesFinding}
				} else if verdict.Outcome == Unmatched {
					verdict = Verdict{ID: f.ID, Outcome: Changed, Basis: ByPublished}
				}
			}
		}
		verdicts = append(verdicts, verdict)
	}
	if published == nil {
		return verdicts, nil
	}
	return verdicts, &Coverage{len(detected), len(published.effects)}
}

// reachesBeyond reports whether an atom changes more than spaces outside span.
func (r *revision) reachesBeyond(a atom, span edits.Range) bool {
	before, after := r.source.text[min(a.Start, span.Start):span.Start], r.source.text[span.End:max(a.End, span.End)]
	return strings.TrimSpace(before) != "" || strings.TrimSpace(after) != ""
}
