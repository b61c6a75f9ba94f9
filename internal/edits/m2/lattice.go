package m2

// A vertex has consumed i source tokens and j output tokens.
type vertex struct {
	i, j  int32
	steps [3]step // into it, in order of origin
	count int32   // of steps
	last  int32   // the latest vertex that a step from here reaches
}

type step struct{ from, keeps int32 }

// The steps into a cell, in order of their origin.
const (
	diagonal = 1 << iota
	deletion
	insertion
)

// lattice returns, ordered by i and then j, the vertices on any cheapest
// alignment when a substitution costs 1, or when it costs 2.
func lattice(source, output []string) []vertex {
	width := len(output) + 1
	cells := (len(source) + 1) * width
	equal := make([]bool, cells)
	for i, token := range source {
		for j, other := range output {
			equal[(i+1)*width+j+1] = token == other
		}
	}
	steps, table := make([]uint8, cells), make([]int32, cells)
	markCheapest(steps, table, equal, width, 1)
	markCheapest(steps, table, equal, width, 2)

	vertices, index := make([]vertex, 1, len(source)+width), table
	index[0] = 0
	for cell := 1; cell < cells; cell++ {
		if steps[cell] == 0 {
			continue
		}
		index[cell] = int32(len(vertices))
		v := vertex{i: int32(cell / width), j: int32(cell % width)}
		for kind, origin := range [3]int{cell - width - 1, cell - width, cell - 1} {
			if steps[cell]&(1<<kind) == 0 {
				continue
			}
			v.steps[v.count].from = index[origin]
			if 1<<kind == diagonal && equal[cell] {
				v.steps[v.count].keeps = 1
			}
			v.count++
			vertices[index[origin]].last = index[cell]
		}
		vertices = append(vertices, v)
	}
	return vertices
}

// markCheapest adds to steps those on a cheapest path. It uses cost as scratch space.
func markCheapest(steps []uint8, cost []int32, equal []bool, width int, substitution int32) {
	across := func(cell int) int32 {
		if equal[cell] {
			return cost[cell-width-1]
		}
		return cost[cell-width-1] + substitution
	}
	for j := range width {
		cost[j] = int32(j)
	}
	for row := width; row < len(cost); row += width {
		cost[row] = cost[row-width] + 1
		for cell := row + 1; cell < row+width; cell++ {
			cost[cell] = min(across(cell), cost[cell-width]+1, cost[cell-1]+1)
		}
	}
	onPath := make([]bool, len(cost))
	onPath[len(cost)-1] = true
	for cell := len(cost) - 1; cell > 0; cell-- {
		if !onPath[cell] {
			continue
		}
		hasAbove, hasLeft := cell >= width, cell%width > 0
		if hasAbove && hasLeft && across(cell) == cost[cell] {
			steps[cell] |= diagonal
			onPath[cell-width-1] = true
		}
		if hasAbove && cost[cell-width]+1 == cost[cell] {
			steps[cell] |= deletion
			onPath[cell-width] = true
		}
		if hasLeft && cost[cell-1]+1 == cost[cell] {
			steps[cell] |= insertion
			onPath[cell-1] = true
		}
	}
}

// maxKeeps is how many unchanged tokens one edit may span.
const maxKeeps = 2

// An arc joins a run of steps. Length 0 means that there is none.
type arc struct{ length, keeps int32 }

// arcsFrom sets arcs[v] to the arc from u to v, for v from u to the index that it
// returns. Arcs from one origin depend on no others, so they are never all stored.
func arcsFrom(vertices []vertex, u int32, arcs []arc) (last int32) {
	last = vertices[u].last
	for v := u + 1; v <= last; v++ {
		var best arc
		to := &vertices[v]
		for _, s := range to.steps[:to.count] {
			if s.from == u {
				best = arc{1, s.keeps}
				break
			}
			if s.from < u {
				continue
			}
			if a := arcs[s.from]; a.length > 0 && a.keeps+s.keeps <= maxKeeps && (best.length == 0 || a.length+1 < best.length) {
				best = arc{a.length + 1, a.keeps + s.keeps}
			}
		}
		if arcs[v] = best; best.length > 0 {
			last = max(last, to.last)
		}
	}
	return last
}
