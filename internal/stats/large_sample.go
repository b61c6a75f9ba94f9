package stats

import "math"

const (
	// minLargeSample is the fewest differing units for a large-sample p.
	minLargeSample = 2000
	// minEffectiveTerms is the least (Σ term²)² / Σ term⁴. A few large terms make that small, however many others there are.
	minEffectiveTerms = 1000
	// maxCurvature is how far, relatively, the linearised difference may lie from one whose swaps move weight.
	maxCurvature = 0.005
)

// largeSampleP returns the normal limit of the swap test's p, if that may stand in for draws.
//
// A sum under random signs has lighter far tails than the normal distribution, so the limit errs low only where
// sums tie, as those of ratings do. z is therefore lowered by 1/√(effective terms). For terms of one size that is
// the usual half step of the continuity correction, and for any others it is more than half a step.
func (s *sumSwapper) largeSampleP(o Options) (p float64, ok bool) {
	if o.Draws > 0 || len(s.terms) < minLargeSample {
		return 0, false
	}
	var fourths exactSum
	for _, term := range s.terms {
		part := term / s.sd
		square := float64(part * part)
		fourths.add(square * square)
	}
	inverseEffective := fourths.value()
	if inverseEffective*minEffectiveTerms > 1 {
		return 0, false
	}
	return twoSidedNormal(s.threshold/s.sd - math.Sqrt(inverseEffective)), true
}

// standsFor reports whether the terms, which add up to half of the linearised difference, are as good as delta itself.
// They are not where one run has much more weight than the other.
func (s *sumSwapper) standsFor(delta float64) bool {
	return 2*s.threshold >= (1-maxCurvature)*math.Abs(delta)
}
