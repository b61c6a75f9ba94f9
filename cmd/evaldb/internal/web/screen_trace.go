package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
)

var traceScreens = []screen{{path: "trace", tab: historyTab, template: "trace", show: showTrace}}

// The room that each step takes in a graph. Its box is in plots.html.
const nodeWidth, nodeHeight = 190, 84

type traceScreen struct {
	Graph graph
	Table table
}

// graph has a row of steps for each distance from the sources.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []edge
}

type node struct {
	ask.Link
	X, Y    int
	Address string
	Current bool
}

// Short is as much of the name as fits in a box.
func (n node) Short() string { return cut(n.Name, 21) }

type edge struct{ Path, Role string }

// showTrace follows a run, or any step by its number.
func showTrace(v *visit, a *ask.Asker) error {
	var s traceScreen
	names := map[int64]string{} // equal records have several, and the trace says which this run used
	run, step := v.Query.Get("run"), v.Query.Get("step")
	if run != "" {
		trace, err := a.Trace(run, v.Query.Get("item"), v.Query.Get("metric"))
		if err != nil {
			return err
		}
		s.Table = linkedTable(first(trace.Table, mostRows), func(column string, r tabular.Record) string {
			if column == "name" && r.Text("section") == "figure" {
				return v.With("trace", "metric", r.Text("name"))
			}
			return stepLink(column, r)
		})
		for _, r := range trace.Having("name", "name").Records() {
			if slices.Contains([]string{"run", "reference", "profile", "materialization", "dataset"}, r.Text("section")) {
				names[r.Get("step").Integer] = r.Text("value")
			}
		}
		step = strconv.FormatInt(a.StepOf(run), 10)
	}
	links, err := a.Graph(step)
	if err != nil {
		return err
	}
	for i, l := range links {
		links[i].Name = cmp.Or(names[l.Step], l.Name)
	}
	id, _ := strconv.ParseInt(step, 10, 64)
	if run == "" {
		settings, err := a.Settings([]int64{id})
		if err != nil {
			return err
		}
		rows := &tabular.Table{Columns: []string{"name", "value"}}
		for _, name := range settings.Names() {
			rows.Add([]tabular.Cell{text(name), text(settings[name].Value)})
		}
		s.Table = linkedTable(rows, stepLink)
	}
	s.Graph = graphOf(links, id)
	v.Title, v.Body = "Where "+cmp.Or(run, "step "+step)+" came from", s
	return nil
}

func graphOf(links []ask.Link, current int64) (g graph) {
	placed, filled := map[int64]node{}, map[int]int{}
	for _, inputs := range ask.GroupBy(links, func(l ask.Link) int64 { return l.Step }) {
		n := node{Link: inputs[0], Address: link("trace", "step", strconv.FormatInt(inputs[0].Step, 10)), Current: inputs[0].Step == current}
		inputs = ask.Where(inputs, func(l ask.Link) bool { return l.Input != 0 })
		for _, l := range inputs {
			n.Y = max(n.Y, placed[l.Input].Y+nodeHeight)
		}
		n.X, filled[n.Y] = filled[n.Y], filled[n.Y]+nodeWidth
		for _, l := range inputs {
			from := placed[l.Input]
			g.Edges = append(g.Edges, edge{fmt.Sprintf("M%d %dC%[1]d %[3]d %[4]d %[5]d %[4]d %[6]d", from.X+88, from.Y+46, from.Y+70, n.X+88, n.Y-24, n.Y), l.Role})
		}
		placed[n.Step], g.Nodes = n, append(g.Nodes, n)
		g.Width, g.Height = max(g.Width, n.X+nodeWidth), max(g.Height, n.Y+50)
	}
	return g
}
