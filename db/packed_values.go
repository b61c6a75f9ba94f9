package db

import (
	"math"
	"slices"
)

// largeRun is the number of items from which a run is kept small in memory, at some cost in time.
const largeRun = 200_000

// packedValues holds a large run's plain values in 8 bytes each, where a Measurement takes 56.
// Its series are unpacked one at a time, while they are digested and stored.
type packedValues struct {
	run      *Record
	unpacked *[]Measurement // is shared by the run's series
	values   []float64      // by the order in which items were added; NaN for none
}

// add takes a value for the run's latest item, if that is the one meant.
func (p *packedValues) add(item string, value float64) bool {
	last := len(p.run.Members) - 1
	if last < len(p.values) || p.run.Members[last].Item != item || math.IsNaN(value) {
		return false
	}
	for len(p.values) < last {
		p.values = append(p.values, math.NaN())
	}
	p.values = append(p.values, value)
	return true
}

// unpack adds the packed values to Values, in the order of the run's members. repack frees them again.
func (s *Series) unpack() (repack func()) {
	p, mixed := s.packed, len(s.Values) > 0
	if p == nil {
		return func() {}
	}
	if !mixed {
		*p.unpacked = slices.Grow(*p.unpacked, len(p.values))
		s.Values = *p.unpacked
	}
	for i := range p.run.Members {
		if m := &p.run.Members[i]; m.added < len(p.values) && !math.IsNaN(p.values[m.added]) {
			s.Values = append(s.Values, Measurement{Item: m.Item, Value: p.values[m.added], Weight: 1})
		}
	}
	if mixed { // it has repeats or weights, which do not pack
		s.packed = nil
		return func() {}
	}
	return func() { s.Values = nil }
}

// Count is the number of items that have a value, once the series is recorded.
func (s *Series) Count() int {
	if s.packed != nil {
		return int(s.Figure.N)
	}
	return len(s.Values)
}
