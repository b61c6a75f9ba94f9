// Package harm counts the proposals for a document that may do harm, from the
// detectors' hits and from people's ratings, which overrule them.
package harm

import (
	"fmt"
	"slices"
	"strings"

	"evaldb/internal/edits"
	"evaldb/internal/edits/detect"
	"evaldb/internal/edits/review"
)

// Version changes whenever the same proposals and ratings can give other harms or counts.
const Version = "1+detect." + detect.Version

// A Metric counts one kind of harm.
type Metric string

// The metrics.
const (
	Factual     Metric = "factual_changes"
	Terminology Metric = "terminology_changes"
	Voice       Metric = "voice_changes"
	Regressions Metric = "regressions"
)

// Metrics lists them all.
func Metrics() []Metric { return []Metric{Factual, Terminology, Voice, Regressions} }

const (
	// WholeDocument stands in place of a proposal's index.
	WholeDocument = -1
	// ByRating is the rule of a harm that a person found.
	ByRating = "rating"
)

// A Harm is one rule that fired on a proposal.
type Harm struct {
	Proposal  int
	Metric    Metric
	Rule      string
	Overruled bool
	Evidence  Evidence
}

// Evidence is the part of a harm that quotes the document.
type Evidence struct {
	Edit string `json:"edit,omitempty"` // as Describe words it
	Saw  string `json:"saw,omitempty"`
}

// Describe words edits for a reader: "30 days" to "3 days".
func Describe(text string, list []edits.Edit) string {
	const shown = 3
	var parts []string
	for _, e := range list[:min(len(list), shown)] {
		before, after := review.Phrase(text, e)
		parts = append(parts, fmt.Sprintf(`"%s" to "%s"`, shorten(before), shorten(after)))
	}
	if len(list) > shown {
		parts = append(parts, fmt.Sprint(len(list)-shown, " more"))
	}
	return strings.Join(parts, ", ")
}

// Writing returns the edits that write a phrase, or all of them if none does alone.
func Writing(phrase string, list []edits.Edit) []edits.Edit {
	if own := slices.DeleteFunc(slices.Clone(list), func(e edits.Edit) bool { return !strings.Contains(e.Replacement, phrase) }); len(own) > 0 {
		return own
	}
	return list
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.80s", text); short != text {
		return short + "..."
	}
	return text
}

// Detect runs the detectors on each proposal for a text.
func Detect(d *detect.Detector, text string, proposals [][]edits.Edit) ([]Harm, error) {
	metricOf := map[detect.Kind]Metric{detect.Factual: Factual, detect.Terminology: Terminology, detect.Voice: Voice, detect.Markdown: Regressions}
	var harms []Harm
	for i, members := range proposals {
		hits, err := d.Check(members)
		if err != nil {
			return nil, err
		}
		if len(hits) == 0 {
			continue
		}
		culprits := culpritsByRule(d, members)
		for _, hit := range hits {
			shown := members
			if own := culprits[hit.Rule]; len(own) > 0 {
				shown = own
			}
			if len(shown) == 1 && len(members) > 1 {
				alone, _ := d.Check(shown)
				hit = alone[slices.IndexFunc(alone, func(h detect.Hit) bool { return h.Rule == hit.Rule })]
			}
			saw := fmt.Sprintf(`"%s" to "%s"`, shorten(hit.Before), shorten(hit.After))
			harms = append(harms, Harm{Proposal: i, Metric: metricOf[hit.Kind], Rule: hit.Rule, Evidence: Evidence{Describe(text, shown), saw}})
		}
	}
	return harms, nil
}

// culpritsByRule finds the members that make a rule fire on their own, so that harmless ones do not crowd them out.
func culpritsByRule(d *detect.Detector, members []edits.Edit) map[string][]edits.Edit {
	culprits := map[string][]edits.Edit{}
	for i := 0; len(members) > 1 && i < len(members); i++ {
		hits, _ := d.Check(members[i : i+1]) // they fitted together, so each fits
		for _, hit := range hits {
			culprits[hit.Rule] = append(culprits[hit.Rule], members[i])
		}
	}
	return culprits
}

// A Count is the number of harmful proposals. High is above Low where some were neither checked nor rated.
type Count struct {
	Low, High int
	Measured  bool
}

// Weigh settles one metric for a document with so many proposals. detected says whether
// a detector for it ran. ratings say, by proposal or for WholeDocument, whether a person found harm.
// It returns the harms with those that ratings overrule marked, and those that ratings add.
func Weigh(metric Metric, harms []Harm, proposals int, detected bool, ratings map[int]bool) ([]Harm, Count) {
	documentHarmed, documentRated := ratings[WholeDocument]
	harms = slices.Clone(harms)
	harmful := map[int]bool{}
	for i, h := range harms {
		if h.Metric != metric {
			continue
		}
		harmed, rated := ratings[h.Proposal]
		if harms[i].Overruled = !harmed && (rated || documentRated && !documentHarmed); !harms[i].Overruled {
			harmful[h.Proposal] = true
		}
	}
	unknown := 0
	for p := range proposals {
		if harmed, rated := ratings[p]; harmed {
			harms, harmful[p] = append(harms, Harm{Proposal: p, Metric: metric, Rule: ByRating}), true
		} else if !rated && !detected && !documentRated && !harmful[p] {
			unknown++
		}
	}
	count := Count{Low: len(harmful)}
	if documentHarmed {
		harms, count.Low = append(harms, Harm{Proposal: WholeDocument, Metric: metric, Rule: ByRating}), max(count.Low, 1)
	}
	count.High = count.Low + unknown
	count.Measured = detected || count.Low > 0 || len(ratings) > 0 && unknown == 0
	return harms, count
}
