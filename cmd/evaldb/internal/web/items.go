package web

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/edits/worddiff"
)

// What a report with text holds of each candidate.
const (
	mostItems      = 500
	mostCharacters = 8000 // of each text
)

// item is what some runs made of one item, ready to show.
type item struct {
	ask.Item
	Link string
	Runs []runTexts
}

// runTexts is one run's side of an item.
type runTexts struct {
	ask.Side
	Run   string
	Texts []output
}

type output struct {
	ask.Detail
	Spans      []span
	Characters int // of the whole, if it is cut
}

type span struct {
	Text    string
	Changed bool
}

// addTexts holds every item that changed on the main metric, and the worst ones on the others.
func (c *comparison) addTexts(a *ask.Asker) error {
	if !c.Quoting || c.Sources["regressions"] == nil {
		return nil
	}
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
					listed = append(listed, ask.Listed{ItemRef: p.ItemRef, Slice: p.Task, Metric: r.Metric})
				}
			}
		}
		items, err := a.Read(listed)
		if err != nil {
			return err
		}
		for _, read := range items {
			wasAsked := slices.ContainsFunc(read.Inputs, func(i ask.Input) bool { return i.Question+i.Target+i.Absent() != "" })
			if wasAsked || len(read.Sides[0].Outputs)+len(read.Sides[len(read.Sides)-1].Outputs) > 0 {
				one.Items = append(one.Items, itemOf(read, []string{c.Baseline, one.Name}, mostCharacters))
			}
		}
	}
	return nil
}

// Omitted is how many changed items the page lacks.
func (c *candidate) Omitted() int { return max(0, c.Changed-mostItems) }

// itemOf cuts an item's texts to a length, and marks the words in which two outputs differ.
func itemOf(read ask.Item, runs []string, length int) item {
	shown := item{Item: read}
	for i := range shown.Inputs {
		shown.Inputs[i].Question = cut(shown.Inputs[i].Question, length)
	}
	for i := range shown.References {
		shown.References[i].Text = cut(shown.References[i].Text, length)
	}
	for i, side := range read.Sides {
		own := runTexts{Side: side, Run: runs[len(runs)-len(read.Sides)+i]}
		// An answer's metadata is for its trace.
		own.Remarks = ask.Where(own.Remarks, func(r ask.Detail) bool { return !r.IsMetadata() })
		for _, attempt := range side.Attempts {
			for _, f := range slices.Concat(attempt.Reasons, attempt.Fields) {
				own.Remarks = append(own.Remarks, ask.Detail{Name: f.Name, Repeat: attempt.Repeat, Text: f.Text})
			}
		}
		for j := range own.Remarks {
			own.Remarks[j].Text = cut(own.Remarks[j].Text, length)
		}
		for _, d := range side.Outputs {
			o := output{Detail: d, Spans: []span{{Text: fmt.Sprintf("%.*s", length, d.Text)}}}
			if len(o.Spans[0].Text) < len(d.Text) {
				o.Characters = utf8.RuneCountInString(d.Text)
			}
			own.Texts = append(own.Texts, o)
		}
		shown.Runs = append(shown.Runs, own)
	}
	if len(shown.Runs) == 2 {
		for i := range min(len(shown.Runs[0].Texts), len(shown.Runs[1].Texts)) {
			before, after := &shown.Runs[0].Texts[i], &shown.Runs[1].Texts[i]
			if before.Absent()+after.Absent() == "" && !before.Failed() && !after.Failed() {
				before.Spans, after.Spans = diffSpans(before.Spans[0].Text, after.Spans[0].Text)
			}
		}
	}
	return shown
}

func cut(text string, length int) string {
	if start := fmt.Sprintf("%.*s", length, text); len(start) < len(text) {
		return start + " …"
	}
	return text
}

// diffSpans splits two texts into the words that they share and those that they do not.
func diffSpans(before, after string) (left, right []span) {
	end := 0
	for _, edit := range worddiff.Diff(before, after) {
		kept := span{Text: before[end:edit.Start]}
		left, right = append(left, kept, span{edit.Of(before), true}), append(right, kept, span{edit.Replacement, true})
		end = edit.End
	}
	empty := func(s span) bool { return s.Text == "" }
	rest := span{Text: before[end:]}
	return slices.DeleteFunc(append(left, rest), empty), slices.DeleteFunc(append(right, rest), empty)
}
