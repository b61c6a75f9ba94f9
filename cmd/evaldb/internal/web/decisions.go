package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
)

// decision is a row of scorecard, with its checks.
type decision struct {
	ask.Ruling
	Word, Tone, Sentence, Reason string
	Checks                       table
}

var decisionSentences = map[ask.Recommendation]string{
	ask.Adopt:          "Adopt %s in place of %s",
	ask.Reject:         "Reject %s, and keep %s",
	ask.GatherEvidence: "Gather more evidence before choosing %s over %s",
	ask.NotComparable:  "The rules refuse to judge %s against %s",
}

// addDecisions shows what stored rules say of any run on the page, whichever baseline they judge it against.
func (c *comparison) addDecisions(a *ask.Asker) error {
	c.cite(a, "decision")
	rulings, err := a.Rulings(c.question)
	if err != nil {
		return err
	}
	for _, alike := range ask.GroupBy(rulings, func(r ask.Ruling) string { return r.Experiment }) {
		card, err := a.Scorecard(alike[0].Experiment)
		if err != nil {
			return err
		}
		checks, err := a.CheckRows(card)
		if err != nil {
			return err
		}
		for _, d := range card.Decisions {
			if at := slices.IndexFunc(alike, func(r ask.Ruling) bool { return r.Run == d.Candidate }); at >= 0 {
				c.place(c.decisionOf(alike[at], d, checks))
			}
		}
	}
	return nil
}

func (c *comparison) decisionOf(r ask.Ruling, d ask.Decision, checks []ask.Check) *decision {
	rows := &tabular.Table{Columns: []string{"result", "check", "metric", "threshold", "observed", "detail"}}
	for _, check := range checks {
		if check.Candidate == d.Candidate {
			rows.Add([]tabular.Cell{text(check.Result), text(check.Name), text(check.Metric), text(check.Threshold), check.Observed,
				text(strings.Join(c.sentences(check.Notes), "; "))})
		}
	}
	word := string(d.Recommendation)
	return &decision{Ruling: r, Word: strings.ReplaceAll(word, "-", " "), Tone: toneOf(word), Checks: tableOf(rows),
		Sentence: fmt.Sprintf(decisionSentences[d.Recommendation], r.Run, r.Baseline), Reason: strings.Join(c.sentences(d.Notes), "; ")}
}

func (c *comparison) place(d *decision) {
	at := slices.Index(c.Names, d.Run)
	if at < 0 {
		c.Rulings = append(c.Rulings, d)
		return
	}
	one := c.Candidates[at]
	if d.Baseline == c.Baseline {
		one.Decision = d
	} else {
		one.Elsewhere = d
	}
	// A rule may reject a run that is better on every metric here.
	if d.Tone == "bad" {
		one.Sentence += ". The stored rules reject it"
	}
}

// Decisions lists all that stored rules say of the runs on the page.
func (c *comparison) Decisions() (all []*decision) {
	for _, one := range c.Candidates {
		if d := cmp.Or(one.Decision, one.Elsewhere); d != nil {
			all = append(all, d)
		}
	}
	return append(all, c.Rulings...)
}
