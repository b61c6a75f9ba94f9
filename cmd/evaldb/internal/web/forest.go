package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/notes"
	"evaldb/internal/tabular"
)

// forest is the table of all metrics. Those that decide nothing are folded.
type forest struct {
	Shown, Folded []forestMetric
	Overlap       string // what it means, if any row was judged by it
	FoldedKinds   string
	Shared        []remark // the notes of every tested metric, which the rows leave out
}

// forestMetric is one metric's axis, which its candidates and slices share and no other metric does.
type forestMetric struct {
	*metric
	Head   forestHead // of its parts
	Titled bool       // no row bears its name
	Blocks []forestBlock
}

// forestBlock is one candidate on a metric. A metric that only some tasks have has no Whole.
type forestBlock struct {
	Whole   *forestRow
	Parts   []forestRow
	Summary string // of the parts
	IsOpen  bool
}

type forestRow struct {
	*metric
	Page     *comparison
	Label    string
	Interval *interval
	Remarks  []remark
}

const mostOpenParts = 12

func (c *comparison) Forest() forest {
	f, kinds := forest{}, map[string]int{}
	var all []*metric
	for _, one := range c.Candidates {
		all = append(all, one.metrics...)
	}
	for _, m := range all {
		f.Overlap = cmp.Or(f.Overlap, notes.List(ask.Where(m.Notes, func(n notes.Note) bool { return n.Code == notes.Overlap })).Public())
	}
	var shared notes.List
	if tested := ask.Where(all, func(m *metric) bool { return m.Slice == "" && m.Tested() }); len(tested) > 1 {
		shared = ask.Where(tested[0].Notes.Without(notes.NoDirection, notes.Overlap), func(n notes.Note) bool {
			return !slices.ContainsFunc(tested, func(m *metric) bool { return !slices.Contains(m.Notes.Sentences(), n.String()) })
		})
		f.Shared = tested[0].remarksOf(shared)
	}
	for _, rows := range ask.GroupBy(all, func(m *metric) string { return fmt.Sprint(m.GoodSign, " ", m.Title) }) {
		if kind := c.foldedAs(rows); kind == "" {
			f.Shown = append(f.Shown, c.forestMetricOf(rows, shared.Sentences()))
		} else {
			f.Folded = append(f.Folded, c.forestMetricOf(rows, shared.Sentences()))
			kinds[kind]++
		}
	}
	var counted []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		counted = append(counted, render.Count(kinds[kind], "metric")+" "+kind)
	}
	f.FoldedKinds = list(counted)
	return f
}

// forestHead heads some metrics.
type forestHead struct {
	*comparison
	Axis string
}

// Head names the axis for what the metrics have in common.
func (c *comparison) Head(metrics []forestMetric) forestHead {
	switch directed := len(ask.Where(metrics, func(m forestMetric) bool { return m.GoodSign != 0 })); directed {
	case len(metrics):
		return forestHead{c, "Worse · better"}
	case 0:
		return forestHead{c, "Lower · higher"}
	}
	return forestHead{c, "Interval"}
}

// foldedAs says why a metric is folded. The main one never is, nor one that was asked for by name.
func (c *comparison) foldedAs(rows []*metric) string {
	every := func(verdicts ...ask.Verdict) bool {
		return !slices.ContainsFunc(rows, func(m *metric) bool { return !slices.Contains(verdicts, m.Verdict) })
	}
	switch {
	case slices.ContainsFunc(rows, (*metric).Leads) || len(c.question.Metrics) > 0 || c.Alone():
		return ""
	case every(ask.Untested):
		return "that could not be tested"
	case every(ask.Same, ask.Untested):
		return "that did not change"
	case rows[0].GoodSign == 0:
		return "without a direction"
	}
	return ""
}

func (c *comparison) forestMetricOf(rows []*metric, said []string) forestMetric {
	var ends []ask.Number
	for _, m := range ask.Where(rows, func(m *metric) bool { return !m.Low.IsNull() }) {
		ends = append(ends, m.Delta, m.Low, m.High)
	}
	f, along := forestMetric{metric: rows[0]}, axisAround(rows[0].GoodSign, ends...)
	f.Head = c.Head([]forestMetric{f})
	for _, own := range ask.GroupBy(rows, func(m *metric) string { return m.Candidate }) {
		var block forestBlock
		for _, m := range own {
			row := forestRow{metric: m, Page: c, Label: m.Slice}
			row.Remarks = m.remarksOf(ask.Where(m.Notes.Without(notes.NoDirection, notes.Overlap), func(n notes.Note) bool {
				return m.Slice != "" || !m.Tested() || !slices.Contains(said, n.String())
			}))
			// On a scale of its own, a difference without an interval would always look large.
			if !m.Low.IsNull() {
				row.Interval = new(along.draw(m.Delta, m.Low, m.High, m.Tone(), m.Unit.Change(m.Delta)+", from "+m.Unit.Changes(m.Low, m.High)))
			}
			if m.Slice != "" {
				block.Parts = append(block.Parts, row)
			} else if block.Whole, row.Label = &row, m.Title; c.Several() {
				row.Label = m.Candidate
			}
		}
		block.Summary = c.summaryOf(block.Parts)
		block.IsOpen = len(block.Parts) <= mostOpenParts && (f.Leads() && !c.Several() || block.Whole == nil)
		f.Blocks, f.Titled = append(f.Blocks, block), c.Several() || block.Whole == nil
	}
	return f
}

// summaryOf counts some tasks or slices by verdict, so that a fold hides none.
func (c *comparison) summaryOf(parts []forestRow) string {
	noun := "task"
	if slices.ContainsFunc(parts, func(r forestRow) bool { return r.Field != "" }) {
		noun = "group"
	}
	var counts []string
	for _, verdict := range verdictOrder {
		if n := len(ask.Where(parts, func(r forestRow) bool { return r.Verdict == verdict })); n > 0 && !c.Alone() {
			counts = append(counts, commas(n)+" "+string(verdict))
		}
	}
	return strings.TrimSuffix(render.Count(len(parts), noun)+": "+strings.Join(counts, ", "), ": ")
}

// Method has each row's test, with its figures as the file has them.
func (c *comparison) Method() table {
	rows := &tabular.Table{Columns: []string{"metric", "slice", "run", "reference", "n", "delta", "interval", "p", "adjusted_p", "wins", "losses", "detectable", "method"}}
	for _, one := range c.Candidates {
		var run tabular.Cell
		if c.Several() {
			run = text(one.Name)
		}
		for _, m := range one.metrics {
			rows.Add([]tabular.Cell{text(cmp.Or(m.Metric, m.Title)), text(m.Slice), run, text(m.Reference), m.N, m.Delta, text(render.Range(m.Low, m.High)),
				m.P, m.PAdjusted, m.Wins, m.Losses, m.Detectable, text(m.Method)})
		}
	}
	return tableOf(rows).alignedRight("interval")
}
