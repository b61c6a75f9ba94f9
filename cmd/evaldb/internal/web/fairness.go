package web

import (
	"fmt"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/notes"
	"evaldb/internal/tabular"
)

// fact is one answer to whether a comparison is fair.
type fact struct {
	Tone, Text, Detail string
	Remedy             option
	Runs               string // the candidates that it is about, unless it is about all
}

// Sign says what the tone does, for those who see no colour.
func (f fact) Sign() string {
	return map[string]string{"good": "✓", "warn": "!", "bad": "✗", "plain": "–"}[f.Tone]
}

// addFairness takes the rows of report_metrics.
func (c *comparison) addFairness(definitions *tabular.Table) {
	var facts []fact
	for _, about := range []func(*candidate) []fact{(*candidate).inputFacts, (*candidate).taskFacts, func(one *candidate) []fact { return one.scoringFacts(definitions) }, (*candidate).errorFacts} {
		for _, one := range c.Candidates {
			for _, f := range about(one) {
				f.Runs = one.Name
				facts = append(facts, f)
			}
		}
	}
	for _, alike := range ask.GroupBy(facts, func(f fact) fact { f.Runs = ""; return f }) {
		f := alike[0]
		if f.Runs = ""; len(alike) < len(c.Candidates) {
			f.Runs = list(ask.Distinct(alike, func(f fact) string { return f.Runs }))
		}
		c.Fairness = append(c.Fairness, f)
	}
	c.Fairness = append(c.Fairness, c.labelFacts(definitions)...)
}

func (c *candidate) inputFacts() []fact {
	if c.Page.Alone() {
		return nil
	}
	f := map[string]fact{"identical": {Tone: "good", Text: "The same inputs"}, "independent": {Tone: "plain", Text: "Two separate datasets"},
		"unverified": {Tone: "warn", Text: "The inputs are not verified to be the same"}, "different": {Tone: "bad", Text: "Not like for like"}}[c.Inputs]
	f.Detail = c.InputsNote
	return []fact{f}
}

// taskNotes say which of a suite's tasks an overall row leaves out, and why.
func (m *metric) taskNotes() notes.List {
	return ask.Where(m.Notes, func(n notes.Note) bool { return slices.Contains(notes.TasksLeftOut, n.Code) })
}

// LostTasks names those tasks.
func (m *metric) LostTasks() (tasks []string) {
	for _, n := range m.taskNotes() {
		tasks = append(tasks, n.Texts("tasks")...)
	}
	return tasks
}

func (c *candidate) taskFacts() (facts []fact) {
	for _, r := range c.Main.remarksOf(c.Main.taskNotes().Naming(c.Main.Baseline, c.Name)) {
		facts = append(facts, fact{Tone: "warn", Text: "Not every task is counted", Detail: r.Text, Remedy: r.Remedy})
	}
	return facts
}

func (c *candidate) titlesWith(codes ...notes.Code) []string {
	return ask.Distinct(ask.Where(c.metrics, func(m *metric) bool { return slices.ContainsFunc(codes, m.Notes.Has) }), func(m *metric) string { return m.Title })
}

// some lists the first few of what may be many names.
func some(names []string) string {
	if len(names) > 4 {
		names = append(names[:3:3], fmt.Sprint(len(names)-3, " others"))
	}
	return list(names)
}

func (c *candidate) scoringFacts(definitions *tabular.Table) (facts []fact) {
	if stale := c.titlesWith("stale_reference"); len(stale) > 0 {
		facts = append(facts, fact{Tone: "warn", Text: "Scored against a reference that has since been corrected", Detail: some(stale)})
	}
	switch unlike := c.titlesWith("redefined", "rescored", "rescaled", "regrouped"); {
	case len(unlike) > 0:
		return append(facts, fact{Tone: "warn", Text: "Scored differently, and so not tested", Detail: some(unlike)})
	case c.Page.Alone() || c.Unlike() || !c.Main.Tested():
		return facts
	}
	// Only what evaldb scored itself is known to be scored alike.
	if by := definitions.Having("metric", c.Main.Metric).Distinct("scored_by"); len(by) == 0 || slices.Contains(by, "source") || slices.Contains(by, "labels") {
		return append(facts, fact{Tone: "plain", Text: "No sign of different scoring"})
	}
	return append(facts, fact{Tone: "good", Text: "The same scorer"})
}

func (c *candidate) errorFacts() (facts []fact) {
	m := c.Main
	for _, side := range []struct {
		run, what string
		only      ask.Only
		items     ask.Number
	}{{m.Baseline, "errored on", ask.OnlyErrored, m.ErroredBaseline}, {m.Candidate, "errored on", ask.OnlyErrored, m.ErroredCandidate},
		{m.Baseline, "was not run on", ask.OnlyNotRun, m.NotRunBaseline}, {m.Candidate, "was not run on", ask.OnlyNotRun, m.NotRunCandidate}} {
		f := fact{Tone: "warn", Text: side.run + " " + side.what + " " + render.Count(int(number(side.items)), "item"),
			Remedy: option{Text: "See them", Link: c.Page.linkIf(m.Paired(), m.Items("only", string(side.only)))}}
		if number(side.items) > 0 && !slices.Contains(facts, f) {
			facts = append(facts, f)
		}
	}
	if partial := c.titlesWith(notes.LeftOut...); len(partial) > 0 {
		return append(facts, fact{Tone: "warn", Text: "Some items are left out of the test", Detail: some(partial)})
	} else if len(facts) == 0 && m.Paired() && !m.ErroredCandidate.IsNull() {
		return []fact{{Tone: "good", Text: "No item errored"}}
	}
	return facts
}

// labelFacts say whether people's labels check a judge. A score that evaldb did not compute may be a judge's too, so it gets the offer without the warning.
func (c *comparison) labelFacts(definitions *tabular.Table) []fact {
	main := c.Candidates[0].Main
	judged := definitions.Having("scored_by", "judge").Where(func(r tabular.Record) bool { return r.Text("better") != "neither" }).Distinct("metric")
	labels := definitions.Having("scored_by", "labels").Distinct("metric")
	if c.visit != nil {
		labels = c.visit.Bar.Labels
	}
	sample := option{Text: "Label a sample", Link: c.linkIf(!isSuite(c.Baseline) && main.Paired(), c.asking("labels"))}
	scores := ask.Where(c.Candidates[0].whole(), func(m *metric) bool { return m.Paired() && m.GoodSign != 0 && !slices.Contains(labels, m.Metric) })
	if len(scores) == 0 || c.Flags != nil {
		return nil // there are only labels, or it is a profile
	}
	judge := append(judged, scores[0].Metric)[0]
	// Those that were drawn for it come first, and those that were drawn for another judge are no help.
	drawnFor := func(judge string) []string {
		return ask.Where(labels, func(name string) bool { return c.checks[name] == judge })
	}
	labels = append(drawnFor(judge), drawnFor("")...)
	switch corrected := ask.Distinct(ask.Where(c.answer.Rows, func(r ask.Row) bool { return r.Notes.Has("corrected") }), c.answer.Rows.Title); {
	case len(corrected) > 0:
		return []fact{{Tone: "good", Text: "The " + c.question.CorrectedBy + " labels correct the judge", Detail: some(corrected)}}
	case c.question.CorrectedBy != "":
		return []fact{{Tone: "warn", Text: "The " + c.question.CorrectedBy + " labels correct no metric here", Remedy: sample}}
	case len(labels) > 0 && !c.Alone():
		return []fact{{Tone: map[bool]string{true: "warn", false: "plain"}[len(judged) > 0], Text: judge + " is not corrected by the " + labels[0] + " labels",
			Remedy: option{Text: "Correct it", Link: c.asking("compare", "metric", judge, "corrected_by", labels[0])}}}
	case len(labels) == 0 && len(judged) > 0:
		return []fact{{Tone: "warn", Text: "No labels check the judge yet", Detail: some(judged), Remedy: sample}}
	case len(labels) == 0 && sample.Link != "" && len(definitions.Having("scored_by", "evaldb").Having("metric", main.Metric).Rows) == 0:
		return []fact{{Tone: "plain", Text: "No labels check these scores", Remedy: sample}}
	}
	return nil
}
