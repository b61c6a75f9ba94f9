package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"evaldb/internal/render"
	"evaldb/internal/tabular"
)

// printComparison lays out compare's rows for people: for each pair of runs,
// what was compared and on which inputs, then a row a metric, then notes.
func printComparison(out render.Output, rows *tabular.Table, metricsNamed bool) error {
	first := true
	for _, candidate := range rows.Distinct("candidate") {
		for _, baseline := range rows.Distinct("baseline") {
			if !first {
				out.Break()
			}
			first = false
			pair := rows.Where(func(r tabular.Record) bool { return r.Text("baseline") == baseline && r.Text("candidate") == candidate })
			if err := printPair(out, pair, metricsNamed); err != nil {
				return err
			}
		}
	}
	return nil
}

func printPair(out render.Output, rows *tabular.Table, metricsNamed bool) error {
	// Figures that could not be tested would push the tested ones off the screen.
	isAside := func(r tabular.Record) bool {
		return r.Text("method") == "untested" && r.Get("n").Kind == tabular.Null && r.Text("gate") == "" && r.Text("verdict") != "same" &&
			(r.Get("delta").Kind != tabular.Null || r.Get("baseline_value").Kind == tabular.Null || r.Get("candidate_value").Kind == tabular.Null)
	}
	shown, aside := rows.Where(func(r tabular.Record) bool { return !isAside(r) }), rows.Where(isAside)
	if metricsNamed || len(shown.Rows) == 0 || len(rows.Rows) <= 8 {
		shown, aside = rows, &tabular.Table{}
	}
	notes := newFootnotes(shown)
	table := &tabular.Table{Columns: []string{"metric", "n", "baseline", "candidate", "delta", "interval", "p", "p adj", "verdict", "gate"}}
	for _, r := range shown.Records() {
		verdict := r.Text("verdict") + notes.marks(r)
		if r.Text("inputs") == "different" {
			verdict += "\nnot like for like"
		}
		table.Add([]tabular.Cell{
			text(metricTitle(rows, r)), r.Get("n"), figure(r.Get("baseline_value"), 4), figure(r.Get("candidate_value"), 4),
			signed(r.Get("delta")), interval(r.Get("ci_low"), r.Get("ci_high")), figure(r.Get("p"), 3), figure(r.Get("p_adjusted"), 3),
			text(verdict), r.Get("gate"),
		})
	}
	header := pairHeader(shown)
	if counts := table.Distinct("n"); len(counts) == 1 {
		table = table.Without("n")
		header[len(header)-1].Text += ", n = " + counts[0]
	}
	if table = table.WithoutEmptyColumns(); slices.EqualFunc(table.Select("p").Rows, table.Select("p adj").Rows, slices.Equal) {
		table = table.Without("p adj")
	} else if slices.Contains(table.Columns, "p adj") {
		table = out.Trim(table, "p") // the verdict follows the adjusted one
	}
	err := errors.Join(out.Facts(header...), out.Break(), out.Print(table))
	if footer := append(notes.facts, asideFacts(rows, aside)...); len(footer) > 0 {
		err = errors.Join(err, out.Break(), out.Facts(footer...))
	}
	return err
}

func pairHeader(rows *tabular.Table) []render.Fact {
	pair := rows.Records()[0]
	facts := []render.Fact{
		{Label: "baseline", Text: pair.Text("baseline")},
		{Label: "candidate", Text: pair.Text("candidate")},
		{Label: "inputs", Text: pair.Text("inputs") + ": " + pair.Text("inputs_note")},
	}
	if references := rows.Distinct("reference"); len(references) == 1 {
		facts = append(facts, render.Fact{Label: "reference", Text: references[0]})
	}
	return append(facts, render.Fact{Label: "method", Text: strings.Join(rows.Distinct("method"), ", ")})
}

// metricTitle names the reference only where the header cannot.
func metricTitle(rows *tabular.Table, r tabular.Record) string {
	if len(rows.Distinct("reference")) > 1 && r.Text("reference") != "" {
		return r.Text("metric") + " vs " + r.Text("reference")
	}
	return r.Text("metric")
}

// footnotes states each sentence of the rows' notes once.
type footnotes struct {
	facts   []render.Fact
	numbers map[string]int
}

func sentences(r tabular.Record) []string {
	// The header has already said what the inputs are.
	return slices.DeleteFunc(strings.Split(r.Text("note"), "; "), func(s string) bool {
		return s == "" || strings.HasSuffix(s, ": "+r.Text("inputs_note"))
	})
}

func newFootnotes(rows *tabular.Table) footnotes {
	notes := footnotes{numbers: map[string]int{}}
	uses := map[string]int{}
	var ordered []string
	for _, r := range rows.Records() {
		for _, sentence := range sentences(r) {
			if uses[sentence]++; uses[sentence] == 1 {
				ordered = append(ordered, sentence)
			}
		}
	}
	for _, sentence := range ordered {
		label := "note"
		if uses[sentence] < len(rows.Rows) {
			notes.numbers[sentence] = len(notes.numbers) + 1
			label = fmt.Sprintf("[%d]", notes.numbers[sentence])
		}
		notes.facts = append(notes.facts, render.Fact{Label: label, Text: sentence})
	}
	return notes
}

func (n footnotes) marks(r tabular.Record) string {
	var marks []string
	for _, sentence := range sentences(r) {
		if number := n.numbers[sentence]; number > 0 {
			marks = append(marks, fmt.Sprint(number))
		}
	}
	if len(marks) == 0 {
		return ""
	}
	return " [" + strings.Join(marks, ",") + "]"
}

// asideFacts lists the metrics that have figures alone, or are on one side only.
func asideFacts(rows, aside *tabular.Table) []render.Fact {
	lists := map[string][]string{}
	for _, r := range aside.Records() {
		baseline, candidate := figure(r.Get("baseline_value"), 4).Text, figure(r.Get("candidate_value"), 4).Text
		label, entry := "untested", fmt.Sprintf("%s %s to %s", metricTitle(rows, r), baseline, candidate)
		if candidate == "" {
			label, entry = "baseline only", metricTitle(rows, r)
		} else if baseline == "" {
			label, entry = "candidate only", metricTitle(rows, r)
		}
		lists[label] = append(lists[label], entry)
	}
	var facts []render.Fact
	for _, label := range []string{"untested", "baseline only", "candidate only"} {
		if list := strings.Join(lists[label], ", "); list != "" {
			if label == "untested" {
				list = "no per-item values: " + list
			}
			facts = append(facts, render.Fact{Label: label, Text: list})
		}
	}
	return facts
}

func figure(c tabular.Cell, digits int) tabular.Cell {
	if x, known := c.Number(); known {
		return text(render.Round(x, digits))
	}
	return c
}

func signed(c tabular.Cell) tabular.Cell {
	if x, _ := c.Number(); x > 0 {
		return text("+" + render.Round(x, 4))
	}
	return figure(c, 4)
}

func interval(low, high tabular.Cell) tabular.Cell {
	if low.Kind == tabular.Null {
		return low
	}
	return text(figure(low, 3).Text + " to " + figure(high, 3).Text)
}
