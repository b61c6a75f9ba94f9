package groups

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"evaldb/internal/content"
)

// cuts are the quantiles at which the ranges that are tested start and end.
var cuts = []float64{0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1}

// axis is the items that have a number for a field, in its order.
type axis struct {
	field   string
	numbers []float64 // by item; NaN for none
	order   []int32
	edges   []int // the places in order at which the cuts fall
}

// span is the items from one edge up to another.
type span struct {
	*axis
	from, to int // indexes of edges
}

// Ranges are each end up to every cut, and the stretches of one or two steps between. There are none unless all values are numbers.
func (f Field) Ranges(kind Kind) (all []Candidate) {
	a := &axis{field: f.Name, numbers: make([]float64, len(f.Values))}
	for i, value := range f.Values {
		if value == "" {
			a.numbers[i] = math.NaN()
		} else if x, isNumber := content.NumberOf(value); isNumber {
			a.numbers[i], a.order = x, append(a.order, int32(i))
		} else {
			return nil
		}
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
	from, to := strconv.FormatFloat(low, 'f', -1, 64), strconv.FormatFloat(high, 'f', -1, 64)
	switch {
	case start == 0:
		c = named(a.field + "<=" + to)
	case end == len(a.order):
		c = named(a.field + ">=" + from)
	default:
		c = &Candidate{Name: a.field + " " + from + " to " + to, Where: []string{a.field + ">=" + from, a.field + "<=" + to}}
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
