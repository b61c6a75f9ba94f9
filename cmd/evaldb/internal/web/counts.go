package web

import (
	"fmt"

	"evaldb/cmd/evaldb/internal/ask"
)

// itemCount is how many items had one fate on the main metric, and their stretch of a bar.
type itemCount struct {
	Name, Tone, Link string
	Items            int
	From, Width      string
}

// addCounts counts items as their list does. The wins and losses of compare count clusters.
func (c *comparison) addCounts(a *ask.Asker) error {
	c.cite(a, "counts")
	for _, one := range c.Candidates {
		if m := one.Main; m.Paired() {
			s := ask.Selection{Question: m.question(), Slice: m.Slice}
			if m.IsMain && m.Slice == "" && len(c.question.Metrics) == 0 {
				s = mainItems(c.question, one.Name)
			}
			selected, err := a.Summarize(s)
			if err != nil {
				return err
			}
			one.Counts = m.countsOf(selected)
		}
	}
	return nil
}

// mainItems selects a candidate's items on the first metric that is named, or else the main one, which need not be known yet.
func mainItems(q ask.Question, candidate string) ask.Selection {
	if q.Candidates = []string{candidate}; !q.EqualSlices {
		q.By = nil
	}
	return ask.Selection{Question: q}
}

func (m *metric) countsOf(s ask.Selected) []itemCount {
	count := func(name, tone string, only ask.Only, items int) itemCount {
		return itemCount{Name: name, Tone: tone, Items: items, Link: m.of.Page.linkIf(items > 0, m.Items("only", string(only)))}
	}
	up, down := count("better", "good", ask.OnlyBetter, s.Better), count("worse", "bad", ask.OnlyWorse, s.Worse)
	counts := []itemCount{count("unchanged", "level", ask.OnlyUnchanged, s.Unchanged), count("errored", "warn", ask.OnlyErrored, s.Errored), count(map[bool]string{true: "unlabelled", false: "not run"}[s.OfLabels], "plain", ask.OnlyNotRun, s.NotRun)}
	if s.NotRun == 0 && m.LostTasks() != nil {
		counts = counts[:2] // the items of those tasks are not counted, so 0 would be untrue
	}
	switch alone := m.of.Page.Alone(); {
	case alone && m.Unit.IsRightOrWrong && m.GoodSign > 0:
		up.Name, down.Name, counts = "right", "wrong", counts[1:]
	case alone:
		return nil // how many have the very best value says little
	case m.GoodSign == 0:
		up.Name, up.Tone, down.Name, down.Tone = "higher", "cool", "lower", "plain"
	}
	counts = append([]itemCount{up, down}, counts...)

	// Even one item in a million gets a stretch that can be seen.
	const least, gap = 0.006, 0.25
	total, from := 0.0, 0.0
	stretch := func(n itemCount) float64 { return max(float64(n.Items), least*float64(s.Items*min(n.Items, 1))) }
	for _, n := range counts {
		total += stretch(n)
	}
	for i, n := range counts {
		if n.Items > 0 {
			width := 100 * stretch(n) / total
			counts[i].From, counts[i].Width, from = fmt.Sprintf("%.2f%%", from), fmt.Sprintf("%.2f%%", width-gap), from+width
		}
	}
	return counts
}
