package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/tabular"
)

type traceCmd struct {
	Name   string `arg:"" name:"run" help:"The run to trace."`
	Item   string `arg:"" optional:"" help:"One of its items."`
	Metric string `help:"One of its metrics." placeholder:"M"`
	Full   bool   `help:"In a table, show whole texts and every row."`
}

func (*traceCmd) Help() string {
	return `A run leads to its figures, a metric to its items, worst first, and an item to its output, reference and input. Each ends with the settings, sources and commits behind it.

Examples:
  evaldb trace mine
  evaldb trace mine --metric rougeL_f1
  evaldb trace mine episode_3 --metric rougeL_f1`
}

func (c *traceCmd) Run(a *app) error {
	asker, err := a.asker()
	if err != nil {
		return err
	}
	trace, err := asker.Trace(c.Name, c.Item, c.Metric)
	if err != nil {
		return err
	}
	if a.out.Format != render.Table {
		return a.out.Print(trace.Table)
	}
	return c.printSections(a.out, trace.Table)
}

const (
	traceRowsShown       = 20
	traceCharactersShown = 400
)

// printSections prints each stretch of rows under its section, as an outline.
func (c *traceCmd) printSections(out render.Output, trace *tabular.Table) error {
	records := trace.Records()
	for len(records) > 0 {
		section := records[0].Text("section")
		length := 1
		// A step's section ends where the next step's name begins.
		for length < len(records) && strings.TrimSuffix(records[length].Text("section"), " setting") == section &&
			(records[0].Text("name") != "name" || records[length].Text("step") == records[0].Text("step")) {
			length++
		}
		fmt.Fprintln(out.To, render.Plain(section))
		facts := c.factsOf(records[:length])
		if strings.HasPrefix(section, "conversation") && !c.Full {
			facts = []render.Fact{{Label: "  parts", Text: fmt.Sprint(length, " (--full shows them)")}}
		}
		if err := out.Facts(facts...); err != nil {
			return err
		}
		records = records[length:]
	}
	return nil
}

// factsOf gives each row a line, but gathers settings such as chunking.size under their first word.
func (c *traceCmd) factsOf(records []tabular.Record) []render.Fact {
	var facts []render.Fact
	returns := 0
	for i, r := range records {
		if r.Text("name") == "recorded again" && !c.Full {
			if returns++; returns == traceRowsShown {
				facts = append(facts, render.Fact{Label: "  ...", Text: "and later (--full shows all)"})
			}
			if returns >= traceRowsShown {
				continue
			}
		}
		if i == traceRowsShown && r.Text("section") == "item" && !c.Full {
			return append(facts, render.Fact{Label: "  ...", Text: fmt.Sprintf("%d more (--full shows all)", len(records)-i)})
		}
		fact := render.Fact{Label: "  " + shortLine(r.Text("name")), Text: c.describe(r)}
		if at := strings.IndexAny(fact.Label, ".["); at >= 0 && strings.HasSuffix(r.Text("section"), " setting") {
			group, member, separator := fact.Label[:at], fact.Label[at+1:]+"=", ", "
			if fact.Label[at] == '[' {
				member, separator = "", " "
			}
			if hash, isHash := strings.CutPrefix(fact.Text, "sha256:"); isHash && group == "  fingerprint" && !c.Full {
				fact.Text = fmt.Sprintf("sha256:%.8s", hash)
			}
			if last := len(facts) - 1; last >= 0 && facts[last].Label == group {
				facts[last].Text += separator + member + fact.Text
				continue
			}
			fact = render.Fact{Label: group, Text: member + fact.Text}
		}
		facts = append(facts, fact)
	}
	return facts
}

func (c *traceCmd) describe(r tabular.Record) string {
	value := render.Figure(r.Get("value"), 6)
	if length := utf8.RuneCountInString(value); length > traceCharactersShown && !c.Full {
		value = fmt.Sprintf("%.*s... [%d characters; --full shows all]", traceCharactersShown, value, length)
	}
	if detail := r.Text("detail"); detail != "" {
		return strings.TrimSpace(value + "  (" + detail + ")")
	}
	return value
}

// shortLine keeps a key that is a whole passage to one line.
func shortLine(name string) string {
	line := strings.Join(strings.Fields(name), " ")
	if start := fmt.Sprintf("%.47s", line); utf8.RuneCountInString(line) > 50 {
		return start + "..."
	}
	return line
}
