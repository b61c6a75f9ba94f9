package groups

import (
	"cmp"
	"math"
	"slices"

	"evaldb/internal/content"
)

// cuts are the quantiles at which the ranges that are tested start and end.
var cuts = []float64{0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1}

// axis is the items that have a number for a field, in its order.
type axis struct {
	Field
	numbers []float64 // by item; NaN for none
	order   []int32
	edges   []int // the places in order at which the cuts fall
}

// span is the items from one edge up to another.
type span struct {
	*axis
	from, to int // indexes of edges
}

// Ranges are each end up to every cut, and the stretches of one or two steps between. Most values must be numbers, or dates.
func (f Field) Ranges(kind Kind) (all []Candidate) {
	a := &axis{Field: f, numbers: make([]float64, len(f.Values))}
	var orders [content.Dates + 1][]int32
	for i, value := range f.Values {
		if a.numbers[i] = math.NaN(); value != "" {
			var order content.Order
			a.numbers[i], order = content.PlaceOf(value)
			if orders[order] = append(orders[order], int32(i)); 2*len(orders[content.Unordered]) > len(f.Values) {
				return nil
			}
		}
	}
	slices.SortStableFunc(orders[content.Numbers:], func(a, b []int32) int { return len(b) - len(a) })
	if a.order = orders[content.Numbers]; len(a.order) <= len(orders[content.Unordered]) {
		return nil
	}
	for _, i := range slices.Concat(orders[content.Unordered], orders[content.Dates]) {
		a.numbers[i] = math.NaN()
	}
	slices.SortFunc(a.order, func(i, j int32) int { return cmp.Compare(a.numbers[i], a.numbers[j]) })
	for _, cut := range cuts {
		edge := int(cut * float64(len(a.order)))
		for !a.partsAt(edge) {
			edge++
		}
		a.edges = append(a.edges, edge)
	}
	a.edges = slices.Compact(a.edges)
	for from, start := range a.edges {
		for to := from + 1; to < len(a.edges); to++ {
			end := a.edges[to]
			isAnEnd := (start == 0) != (end == len(a.order))
			if (isAnEnd || start > 0 && to-from <= 2) && end-start >= Smallest && a.at(start) < a.at(end-1) {
				c := a.between(start, end)
				c.Kind, c.span = kind, &span{a, from, to}
				all = append(all, *c)
			}
		}
	}
	return all
}

func (a *axis) at(place int) float64 { return a.numbers[a.order[place]] }

// partsAt reports a place that does not lie among equal numbers.
func (a *axis) partsAt(place int) bool {
	return place == 0 || place == len(a.order) || a.at(place-1) < a.at(place)
}

func (a *axis) between(start, end int) (c *Candidate) {
	low, high := a.at(start), a.at(end-1)
	from, to := a.Values[a.order[start]], a.Values[a.order[end-1]]
	switch {
	case start == 0:
		c = named(a.Name + "<=" + to)
	case end == len(a.order):
		c = named(a.Name + ">=" + from)
	default:
		c = &Candidate{Name: a.Name + " " + from + " to " + to, Where: []string{a.Name + ">=" + from, a.Name + "<=" + to}}
	}
	c.Members = make([]int32, 0, end-start)
	for i, x := range a.numbers {
		if low <= x && x <= high {
			c.Members = append(c.Members, int32(i))
		}
	}
	return c
}

// fitted moves the ends of a range that has passed, each by less than a step, to where it differs most.
// Otherwise what a cut leaves over would be found again, as a group of its own.
func (r *round) fitted(s *score) *Candidate {
	if s.span == nil {
		return s.Candidate
	}
	a := s.span
	sums, sizes := make([]float64, len(a.order)+1), make([]float64, len(a.order)+1)
	for place, i := range a.order {
		sums[place+1], sizes[place+1] = sums[place]+r.residuals[i], sizes[place]+float64(oneIf(!r.removed[i]))
	}
	merit := func(ends [2]int) float64 {
		if size := sizes[ends[1]] - sizes[ends[0]]; min(size, float64(r.size)-size) >= Smallest {
			return (sums[ends[1]] - sums[ends[0]]) / s.sum / math.Sqrt(size*(float64(r.size)-size))
		}
		return 0
	}
	best := [2]int{a.edges[a.from], a.edges[a.to]}
	for side, edge := range []int{a.from, a.to} {
		if edge == 0 || edge == len(a.edges)-1 {
			continue
		}
		for ends, place := best, a.edges[edge-1]+1; place < a.edges[edge+1]; place++ {
			if ends[side] = place; a.partsAt(place) && merit(ends) > merit(best) {
				best = ends
			}
		}
	}
	return a.between(best[0], best[1])
}
