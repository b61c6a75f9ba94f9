package web

import (
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
)

// What a report with text holds of each candidate.
const (
	mostItems      = 500
	mostCharacters = 8000 // of each text
)

// addTexts holds every item that changed on the main metric, and the worst ones on the others.
func (c *comparison) addTexts(a *ask.Asker) error {
	if !c.Quoting || c.Sources["regressions"] == nil {
		return nil
	}
	c.cite(a, "")
	all, err := unitsOf(a)
	if err != nil {
		return err
	}
	p := pen{units: all, most: mostCharacters}
	for _, one := range c.Candidates {
		s := ask.Selection{Question: c.question, Only: ask.OnlyChanged}
		s.Candidates = []string{one.Name}
		c.cite(a, "")
		selected, err := a.Summarize(s)
		if err != nil {
			return err
		}
		c.cite(a, "texts")
		listed, err := a.List(s, 0, mostItems)
		if err != nil {
			return err
		}
		one.Changed, one.ChangedOn = selected.Items, list(ask.Distinct(listed, func(l ask.Listed) string { return l.Metric }))
		for _, r := range one.Regressions {
			for _, p := range r.worst {
				if !slices.ContainsFunc(listed, func(l ask.Listed) bool { return l.ItemRef == p.ItemRef }) {
					listed = append(listed, ask.Listed{ItemRef: p.ItemRef, Slice: p.Task, Metric: r.Metric, Reference: r.reference()})
				}
			}
		}
		items, err := a.Read(listed, c.question.Reference)
		if err != nil {
			return err
		}
		for _, read := range items {
			wasAsked := slices.ContainsFunc(read.Inputs, func(i ask.Input) bool { return i.Question+i.Target+i.Absent() != "" })
			if wasAsked || len(read.Sides[0].Outputs)+len(read.Sides[len(read.Sides)-1].Outputs) > 0 {
				one.Items = append(one.Items, p.itemOf(read, []string{c.Baseline, one.Name}))
			}
		}
	}
	return nil
}

// Omitted is how many changed items the page lacks.
func (c *candidate) Omitted() int { return max(0, c.Changed-mostItems) }
