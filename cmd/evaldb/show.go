package main

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
)

type showCmd struct {
	Baseline  string `arg:"" name:"run" help:"The run to read, or the baseline. A pattern such as 'old.*' is a suite."`
	Candidate string `arg:"" optional:"" help:"A run to set beside it."`
	Worse     string `help:"Only the items on which this metric fell or, in one run, is not at its best." placeholder:"METRIC" xor:"only"`
	Better    string `help:"Only those on which it rose or, in one run, is at its best." placeholder:"METRIC" xor:"only"`
	Failed    bool   `help:"Only those with an error or without a value." xor:"only"`
	Grep      string `help:"Only those with this in their key, input, fields' values, reference, outputs, conversations, remarks or labels, in any letter case." placeholder:"TEXT"`
	Limit     uint   `short:"n" help:"How many items to print. The default is 10, and 0 prints all." default:"10" placeholder:"N"`
	Full      bool   `help:"Print whole texts, every turn and the conversation of every repeat."`
	scopeFlags
}

func (*showCmd) Help() string {
	return `Items come in order of their change on the main metric, the largest loss first. Two runs' conversations are aligned, and the first call that differs is marked.

Examples:
  evaldb show old new --worse correct
  evaldb show old new --grep refund --where subject=law
  evaldb show new --failed`
}

func (c *showCmd) Run(a *app) error {
	asker, err := a.asker()
	if err != nil {
		return err
	}
	s := ask.Selection{Question: c.question([]string{c.Baseline}, []string{cmp.Or(c.Candidate, c.Baseline)}), Order: ask.Order{Reversed: c.Better != ""}}
	if c.Grep != "" {
		s.Grep = []string{c.Grep}
	}
	switch {
	case c.Worse != "":
		s.Only, s.Metrics = ask.OnlyFell, []string{c.Worse}
	case c.Better != "":
		s.Only, s.Metrics = ask.OnlyRose, []string{c.Better}
	case c.Failed:
		s.Only = ask.OnlyFailed
	}
	if err := asker.CheckSelection(s); err != nil {
		return err
	}
	listed, err := asker.List(s, 0, int(cmp.Or(c.Limit, math.MaxInt32)))
	if err != nil {
		return err
	}
	items, err := asker.Read(listed, s.Reference)
	if err == nil {
		err = asker.ReadConversations(items, c.Grep)
	}
	if err != nil {
		return err
	}
	if a.out.Format.ForPeople() {
		err = a.out.PrintPage(c.page(items))
	} else {
		a.out.Lists = []string{"conversation", "baseline_conversation", "candidate_conversation"}
		err = a.out.Print(c.table(items))
	}
	if len(items) == 0 {
		note("no item matches")
	} else if err == nil && len(items) == int(c.Limit) {
		selected, err := asker.Summarize(s)
		if err == nil && selected.Items > len(items) {
			notef("%d of %d items; --limit 0 prints all", len(items), selected.Items)
		}
		return err
	}
	return err
}

func orAbsent(text, why string) string {
	if why != "" {
		return "(" + why + ")"
	}
	return text
}

func joinTexts(details []ask.Detail, shorten func(string) string) string {
	var texts []string
	for _, d := range details {
		one := shorten(orAbsent(d.Text, d.Absent()))
		if d.Failed() {
			one = "error: " + one
		}
		if len(details) > 1 {
			one = "[" + cmp.Or(d.Name, fmt.Sprint("repeat ", d.Repeat)) + "] " + one
		}
		texts = append(texts, one)
	}
	return strings.Join(texts, "\n")
}

func (c *showCmd) table(items []ask.Item) *tabular.Table {
	table := &tabular.Table{Columns: []string{"item", "slice", "metric", "baseline_value", "candidate_value", "input", "choices", "reference", "baseline_output", "candidate_output",
		"baseline_conversation", "candidate_conversation"}}
	whole := func(text string) string { return text }
	for _, item := range items {
		input := append(item.Inputs, ask.Input{})[0]
		table.Add([]tabular.Cell{text(item.Key), text(item.Slice), text(item.Metric), item.BaselineValue, item.CandidateValue,
			text(input.Question), text(strings.Join(input.Choices, "\n")), text(cmp.Or(joinTexts(item.References, whole), input.Target)),
			text(joinTexts(item.Sides[0].Outputs, whole)), text(joinTexts(item.Sides[len(item.Sides)-1].Outputs, whole)),
			conversationCell(item.Sides[0]), conversationCell(item.Sides[len(item.Sides)-1])})
	}
	if c.Candidate == "" {
		table = table.Without("baseline_value", "baseline_output", "baseline_conversation")
		table.Columns[3], table.Columns[7], table.Columns[8] = "value", "output", "conversation"
	}
	return table
}
