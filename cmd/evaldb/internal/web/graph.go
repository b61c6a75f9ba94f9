package web

import (
	"fmt"
	"strconv"

	"evaldb/cmd/evaldb/internal/ask"
)

// The room that each step takes in a graph. Its box is in trace.html.
const nodeWidth, nodeHeight = 152, 72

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
func (n node) Short() string { return cut(n.Name, 16) }

type edge struct{ Path, Role string }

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
			g.Edges = append(g.Edges, edge{fmt.Sprintf("M%d %dC%[1]d %[3]d %[4]d %[5]d %[4]d %[6]d", from.X+70, from.Y+46, from.Y+62, n.X+70, n.Y-16, n.Y), l.Role})
		}
		placed[n.Step], g.Nodes = n, append(g.Nodes, n)
		g.Width, g.Height = max(g.Width, n.X+142), max(g.Height, n.Y+50)
	}
	return g
}
