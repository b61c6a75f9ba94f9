package groups

import "math"

// round is one pass over the items that are left.
type round struct {
	removed []bool
	// residuals are the weighted distances from the mean. unitOf indexes the two lists after it.
	residuals           []float64
	unitOf              []int32
	unitSums, unitSizes []float64

	size, units    int
	mean, variance float64
	correlation    float64 // of two items of a unit
	// These are summed over the units.
	squaredSums, squaredSizes float64

	scores []*score
	tested [2]int // fields and words
	bins   []bin
}

// score is how a candidate stands in a round.
type score struct {
	*Candidate
	order, size int
	sum         float64 // of its residuals
	// z takes its spread to be that of all items, and ownSD is what its own units give.
	z, ownSD float64
	// designEffect is how much its units add to the variance of its sum.
	designEffect float64
	spread       float64 // how clearly its own spread exceeds the usual
	tail, p      float64
}

func newRound(items []Item, removed []bool, candidates []Candidate) *round {
	r := &round{removed: removed, residuals: make([]float64, len(items)), unitOf: make([]int32, len(items))}
	// Measured from one of them, equal values leave no rounding to be taken for a difference.
	var origin, total, weight, largest float64
	for i, it := range items {
		if !removed[i] {
			if r.size++; r.size == 1 {
				origin = it.Value
			}
			total, weight, largest = total+it.Weight*(it.Value-origin), weight+it.Weight, max(largest, math.Abs(it.Value))
		}
	}
	r.mean = origin + total/weight
	var last int32
	for i, it := range items {
		if removed[i] {
			continue
		}
		if it.Unit == 0 || it.Unit != last {
			r.unitSums, r.unitSizes, r.units = append(r.unitSums, 0), append(r.unitSizes, 0), r.units+1
		}
		x := (it.Value - origin - total/weight) * it.Weight * float64(r.size) / weight
		r.residuals[i], r.unitOf[i], last, r.variance = x, int32(r.units-1), it.Unit, r.variance+x*x/float64(r.size)
		r.unitSums[r.units-1] += x
		r.unitSizes[r.units-1]++
	}
	const rounding = 1e-9
	if !(math.Sqrt(r.variance) > rounding*largest) {
		return r
	}
	for u, sum := range r.unitSums {
		r.squaredSums, r.squaredSizes = r.squaredSums+sum*sum, r.squaredSizes+r.unitSizes[u]*r.unitSizes[u]
	}
	if pairs := r.squaredSizes - float64(r.size); pairs > 0 {
		r.correlation = min(1, max(0, (r.squaredSums/r.variance-float64(r.size))/pairs))
	}
	for i := range candidates {
		if s := r.scoreOf(&candidates[i]); s != nil {
			s.order, r.scores = i, append(r.scores, s)
			r.tested[oneIf(s.Kind == ByWord)]++
		}
	}
	return r
}

// scoreOf returns nil for a candidate that is too small or too large.
func (r *round) scoreOf(c *Candidate) *score {
	s := &score{Candidate: c}
	// A piece is the candidate's part of a unit.
	var pieces, wholeUnits int
	var sum, size, sumBySum, sumByUnit, sizeBySize, sizeByUnit float64
	unit := int32(-1)
	endPiece := func() {
		if size > 0 {
			sumBySum, sumByUnit = sumBySum+sum*sum, sumByUnit+sum*r.unitSums[unit]
			sizeBySize, sizeByUnit = sizeBySize+size*size, sizeByUnit+size*r.unitSizes[unit]
			s.sum, s.size, pieces, wholeUnits = s.sum+sum, s.size+int(size), pieces+1, wholeUnits+oneIf(size == r.unitSizes[unit])
		}
	}
	for _, i := range c.Members {
		if r.removed[i] {
			continue
		}
		if r.unitOf[i] != unit {
			endPiece()
			unit, sum, size = r.unitOf[i], 0, 0
		}
		sum, size = sum+r.residuals[i], size+1
	}
	if endPiece(); min(pieces, r.units-wholeUnits) < Smallest {
		return nil
	}
	// A unit adds its piece, less the candidate's share of the whole unit.
	share := float64(s.size) / float64(r.size)
	independent := float64(s.size) * (1 - share)
	clustered := sizeBySize - 2*share*sizeByUnit + share*share*r.squaredSizes
	s.designEffect = max(1, 1+r.correlation*(clustered/independent-1))
	usual, own := r.variance*independent*s.designEffect, max(0, sumBySum-2*share*sumByUnit+share*share*r.squaredSums)
	s.z, s.ownSD, s.spread = s.sum/math.Sqrt(usual), math.Sqrt(own), (own/usual-1)*math.Sqrt(float64(pieces))
	return s
}
