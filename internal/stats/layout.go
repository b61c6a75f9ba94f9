package stats

import "slices"

// Layout says how items hang together. In the zero value they are independent, and one sample.
type Layout struct {
	// Unit is nil or has a number for each item. Items with the same number, such as those of
	// a cluster, count as one observation. An item whose number is 0 stands alone.
	Unit []int
	// Stratum is nil or has a number for each item. The figure is the mean of the strata's
	// figures, as a suite's is of its tasks'.
	Stratum []int
}

// cells arranges items for a test. A cell is the items of one unit in one stratum.
type cells struct {
	order      []int // the items, cell by cell; nil if cells and items are the same, and in the same order
	ends       []int // where each cell ends in order
	strataEnds []int // cells are in order of stratum, and each stratum ends at one of these
	unitOf     []int // of each cell; nil unless some unit reaches into several strata
	units      int
	clustered  bool // some item names a unit
}

func (l Layout) arrange(n int) cells {
	c := cells{units: n, clustered: slices.ContainsFunc(l.Unit, func(unit int) bool { return unit != 0 })}
	if n == 0 || !c.clustered && l.Stratum == nil {
		return cells{strataEnds: []int{n}, units: n}
	}
	stratum, strata := make([]int, n), 1
	if l.Stratum != nil {
		stratum, strata = renumber(l.Stratum, false)
	}
	if !c.clustered && slices.IsSorted(stratum) {
		c.strataEnds = groupEnds(stratum, strata)
		return c
	}
	unit := make([]int, n)
	for i := range unit {
		unit[i] = i
	}
	c.order = unit
	if c.clustered {
		unit, c.units = renumber(l.Unit, true)
		c.order = groupBy(c.order, unit, c.units)
	}
	c.order = groupBy(c.order, stratum, strata)
	c.ends, c.unitOf = make([]int, 0, c.units), make([]int, 0, c.units)
	for i, item := range c.order {
		endsStratum := i+1 == n || stratum[c.order[i+1]] != stratum[item]
		if endsStratum || unit[c.order[i+1]] != unit[item] {
			c.ends, c.unitOf = append(c.ends, i+1), append(c.unitOf, unit[item])
		}
		if endsStratum {
			c.strataEnds = append(c.strataEnds, len(c.ends))
		}
	}
	if c.units == len(c.ends) {
		c.unitOf = nil
	}
	return c
}

// renumber numbers the groups from 0, in the order in which they first appear.
func renumber(labels []int, zeroStandsAlone bool) (group []int, groups int) {
	group = make([]int, len(labels))
	numbered := map[int]int{}
	for i, label := range labels {
		number, seen := numbered[label]
		if !seen {
			number = groups
			groups++
			if label != 0 || !zeroStandsAlone {
				numbered[label] = number
			}
		}
		group[i] = number
	}
	return group, groups
}

// groupEnds returns where each group would end if its members stood together.
func groupEnds(group []int, groups int) []int {
	ends := make([]int, groups)
	for _, number := range group {
		ends[number]++
	}
	for i := 1; i < groups; i++ {
		ends[i] += ends[i-1]
	}
	return ends
}

// groupBy is a stable counting sort of all items by their group.
func groupBy(items, group []int, groups int) []int {
	sorted, ends := make([]int, len(items)), groupEnds(group, groups)
	for _, item := range slices.Backward(items) {
		ends[group[item]]--
		sorted[ends[group[item]]] = item
	}
	return sorted
}

// pool gives each cell its items' weighted mean and summed weight.
func (c cells) pool(pairs []Pair) []Pair {
	if c.order == nil {
		return pairs
	}
	pooled, start := make([]Pair, len(c.ends)), 0
	for cell, end := range c.ends {
		items := c.order[start:end]
		if start = end; len(items) == 1 {
			pooled[cell] = pairs[items[0]]
			continue
		}
		var baseline, candidate ratioSum
		for _, i := range items {
			baseline.add(pairs[i].Baseline, pairs[i].BaselineWeight)
			candidate.add(pairs[i].Candidate, pairs[i].CandidateWeight)
		}
		p := &pooled[cell]
		if figure, weight := baseline.figure(); weight > 0 {
			p.Baseline, p.BaselineWeight = figure, weight
		}
		if figure, weight := candidate.figure(); weight > 0 {
			p.Candidate, p.CandidateWeight = figure, weight
		}
	}
	return pooled
}

// byUnit adds up a number for each cell into one for each unit.
func (c cells) byUnit(x []float64) []float64 {
	grouped, starts := make([]float64, len(x)), groupEnds(c.unitOf, c.units)
	for cell, unit := range c.unitOf {
		starts[unit]--
		grouped[starts[unit]] = x[cell]
	}
	totals, end := make([]float64, c.units), len(x)
	for unit, start := range slices.Backward(starts) {
		totals[unit], end = total(grouped[start:end]), start
	}
	return totals
}
