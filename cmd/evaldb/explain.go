package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/suggest"
	"evaldb/internal/tabular"
)

type explainCmd struct {
	First     string `arg:"" name:"run" help:"The baseline or, alone, the run to find the weak spots of. A pattern such as 'old.*' is a suite."`
	Candidate string `arg:"" optional:"" help:"The run under test."`
	Metric    string `help:"The metric to explain, in place of the main one." placeholder:"M"`
	Alpha     string `help:"The chance of naming any group where none differs. The default is 0.05." placeholder:"A"`
	itemFlags
}

func (*explainCmd) Help() string {
	return `It searches fields, ranges of numbers, and the input's length and words, and tests the search itself.

Examples:
  evaldb explain old new
  evaldb explain old new --metric correct --where language=de
  evaldb explain new`
}

func (c *explainCmd) Run(a *app) error {
	asker, err := a.asker()
	if err != nil {
		return err
	}
	q := c.question([]string{c.First}, []string{c.Candidate})
	if q.Alpha = c.Alpha; c.Candidate == "" {
		q.Baselines, q.Candidates = nil, q.Baselines
	}
	if c.Metric != "" {
		q.Metrics = []string{c.Metric}
	}
	e, err := asker.Explain(q, a.out.Format.ForPeople())
	if err != nil {
		return err
	} else if a.out.Format.ForPeople() {
		return a.out.PrintPage(explanationPage(q, e))
	}
	for _, sentence := range e.Notes.Sentences() {
		note(sentence)
	}
	a.out.Lists = e.Result.Source.Query.Lists
	return a.out.Print(e.Result.Printed())
}

func explanationPage(q ask.Question, e ask.Explanation) *render.Page {
	var page render.Page
	groups := render.Section{Columns: []string{"group", "n", "baseline", "candidate", "delta", "interval", "rest", "of losses", "p adj"}, Citing: "group"}
	overall := fmt.Sprintf("%s to %s, %s (%s)", render.Figure(e.BaselineValue, 4), render.Figure(e.CandidateValue, 4), render.Signed(e.Delta, 4), cmp.Or(render.Range(e.Low, e.High), "no interval"))
	if len(q.Baselines) == 0 {
		groups.Columns[2], groups.Columns[3], overall = "others", "value", render.Figure(e.CandidateValue, 4)
		groups.Heading = []render.Fact{{Label: "run", Text: q.Candidates[0]}}
	} else {
		groups.Heading = []render.Fact{{Label: "baseline", Text: q.Baselines[0]}, {Label: "candidate", Text: q.Candidates[0]}}
	}
	if e.CandidateValue.IsNull() {
		overall = "no figure"
	}
	groups.Heading = append(groups.Heading, render.Fact{Label: "metric", Text: strings.TrimSuffix(e.Metric+" vs "+e.Reference, " vs ")},
		render.Fact{Label: "overall", Text: overall + " on " + render.Count(e.Items, "item")})
	for _, g := range e.Groups {
		groups.Add(g.Notes.Sentences(), text(g.Name), g.N, figure(g.BaselineValue, 3), figure(g.CandidateValue, 3), text(render.Signed(g.Delta, 3)),
			text(render.Range(g.Low, g.High)), text(render.Signed(g.RestDelta, 2)), text(render.Percent(g.ShareOfLosses)), figure(g.PAdjusted, 2))
	}
	for _, sentence := range e.Notes.Sentences() {
		if len(e.Groups) == 0 || !slices.Contains(e.Groups[0].Notes.Sentences(), sentence) {
			groups.Below = append(groups.Below, render.Fact{Label: "search", Text: sentence})
		}
	}
	page.AddSection(groups)
	var commands []string
	for _, g := range e.Groups {
		commands = append(commands, commandFor("show", q, g.Where, e.Metric))
	}
	page.AddCommands(commands...)
	addHabits(&page, e.Habits)
	return &page
}

func addHabits(page *render.Page, habits []ask.Habit) {
	table := &tabular.Table{Columns: []string{"on the lost items", "n", "baseline", "candidate", "elsewhere", "p adj"}}
	for _, h := range habits {
		spelt := func(c tabular.Cell) tabular.Cell {
			if h.IsShare() {
				return text(render.Percent(c))
			}
			return figure(c, 3)
		}
		elsewhere := strings.TrimPrefix(spelt(h.BaselineElsewhere).Text+" to "+spelt(h.CandidateElsewhere).Text, " to ")
		table.Add([]tabular.Cell{text(h.Sign), h.Lost, spelt(h.BaselineValue), spelt(h.CandidateValue), text(elsewhere), figure(h.PAdjusted, 2)})
	}
	if len(habits) > 0 {
		page.AddTable(table.WithoutEmptyColumns())
		page.AddFacts(render.Fact{Label: "note", Text: "this is what the candidate does differently where it lost, which need not be the cause"})
	}
}

// commandFor spells a command on a question's first pair of runs, with other conditions.
func commandFor(command string, q ask.Question, where []string, metric string) string {
	words := slices.Concat([]string{"evaldb", command}, q.Baselines[:min(len(q.Baselines), 1)], q.Candidates[:1])
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	add("--metric", metric)
	add("--reference", q.Reference)
	add("--reduce", q.Reduce)
	add("--where", where...)
	if q.Unchanged {
		words = append(words, "--unchanged")
	}
	if q.BestEffort {
		words = append(words, "--best-effort")
	}
	for i, word := range words {
		words[i] = ask.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// mentionGroups points out the groups that got worse in a comparison of one pair of runs, which its overall figures may hide.
func mentionGroups(asker *ask.Asker, c *ask.Comparison) error {
	q := c.Question
	if len(c.Rows.Pairs()) != 1 || q.CorrectedBy != "" {
		return nil
	}
	groups, err := asker.Groups(q)
	var worse []string
	for _, g := range ask.Where(groups, func(g ask.Group) bool { return g.Loses }) {
		change := fmt.Sprintf("%s on %s items", render.Signed(g.Delta, 2), g.N)
		if 2*g.Errored > int(g.N.Integer) {
			change = fmt.Sprint(g.Errored, " items errored")
		}
		worse = append(worse, g.Name+" ("+change+")")
	}
	if len(worse) > 0 {
		notef("%s got worse for %s. See: %s", groups[0].Metric, suggest.List(worse, 3), explainCommand(q, groups[0].Metric))
	}
	return err
}

func explainCommand(q ask.Question, metric string) string {
	where := q.Where
	if q.Split != "" {
		where = append([]string{"split=" + q.Split}, where...)
	}
	return commandFor("explain", q, where, metric)
}
