package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"evaldb/internal/render"
	"evaldb/internal/tabular"
	"evaldb/queries"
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
	trace, err := a.ask("trace", queries.Args{}.Set("run", c.Name).Set("item", c.Item).Set("metric", c.Metric))
	if err != nil {
		return err
	}
	sections := trace.Distinct("section")
	if c.Metric != "" && !slices.ContainsFunc(sections, func(section string) bool { return strings.HasSuffix(section, "figure") }) {
		return fmt.Errorf("%s has no metric %q\n  List its metrics with: evaldb trace %[1]s", c.Name, c.Metric)
	}
	if a.out.Format != render.Table {
		return a.out.Print(trace)
	}
	return c.printSections(a.out, trace)
}

const (
	traceRowsShown       = 20
	traceCharactersShown = 400
)

// printSections prints each stretch of rows under its section, as an outline.
func (c *traceCmd) printSections(out render.Output, trace *tabular.Table) error {
	records := trace.Records()
	for len(records) > 0 {
		section, step := records[0].Text("section"), records[0].Text("step")
		length := 1
		for length < len(records) && records[length].Text("section") == section &&
			(records[length].Text("name") != "name" || records[length].Text("step") == step) {
			length++
		}
		var facts []render.Fact
		for i, r := range records[:length] {
			if i == traceRowsShown && section == "item" && !c.Full {
				facts = append(facts, render.Fact{Label: "  ...", Text: fmt.Sprintf("%d more (--full shows all)", length-i)})
				break
			}
			facts = append(facts, render.Fact{Label: "  " + r.Text("name"), Text: c.describe(r)})
		}
		fmt.Fprintln(out.To, render.Plain(section))
		if err := out.Facts(facts...); err != nil {
			return err
		}
		records = records[length:]
	}
	return nil
}

func (c *traceCmd) describe(r tabular.Record) string {
	value := r.Text("value")
	if cell := r.Get("value"); cell.Kind == tabular.Real {
		value = render.Round(cell.Real, 6)
	}
	if length := utf8.RuneCountInString(value); length > traceCharactersShown && !c.Full {
		value = fmt.Sprintf("%.*s... [%d characters; --full shows all]", traceCharactersShown, value, length)
	}
	if detail := r.Text("detail"); detail != "" {
		return strings.TrimSpace(value + "  (" + detail + ")")
	}
	return value
}
