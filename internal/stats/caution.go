package stats

import "math"

const (
	// Below this sample skewness, the t interval is left as it is.
	notableSkew = 1
	// A sample understates its population's skew, most of all when it lacks the
	// tail, so the usual correction is doubled.
	skewAllowance = 2
	// Clusters count as unequal when their effective number is below this share of them.
	unequalClusters = 0.75
	// A smaller widening, relative to the half-width, is not worth a reader's attention.
	notableWidening = 0.1
)

// shape holds what makes a t interval too narrow.
type shape struct {
	skew           float64 // of the units' influence on the difference
	effectiveUnits float64 // Kish's: how many equal weights would be as informative
}

func (s *pairedSample) shapeOf(influence []float64) shape {
	var cubes, weights, squaredWeights exactSum
	spread := norm(influence)
	for i, p := range s.pairs {
		if spread > 0 {
			z := influence[i] / spread
			cubes.add(float64(float64(z*z) * z))
		}
		p = s.scale(p)
		weight := p.BaselineWeight + p.CandidateWeight
		weights.add(weight)
		squaredWeights.add(float64(weight * weight))
	}
	total := weights.value()
	return shape{math.Sqrt(float64(len(influence))) * cubes.value(), float64(total*total) / squaredWeights.value()}
}

// widen sets a safer interval where the t interval is known to cover too rarely:
// on the side of a long tail, by the Cornish–Fisher term for skew (Johnson, 1978),
// and for unequal clusters on both sides, by counting only their effective number.
func (r *Result) widen(sh shape, o Options) {
	n := float64(r.N)
	t := criticalT(o.Alpha/2, n-1)
	half := r.CIHigh - r.Delta
	below, above := half, half
	if units := max(sh.effectiveUnits, 2); o.Clustered && units < unequalClusters*n {
		below = max(half, criticalT(o.Alpha/2, math.Ceil(units-1))*r.SE*math.Sqrt(units/(units-1)*(n-1)/n))
		above = below
	}
	// With few differing units, the floor for ties has already allowed for a rare large one.
	if math.Abs(sh.skew) > notableSkew && (r.Differing >= tieFloorUnits || r.Differing == r.N) {
		tail := float64(t*r.SE) + float64(skewAllowance*math.Abs(sh.skew)*(float64(2*t*t)+1)/(6*math.Sqrt(n))*r.SE)
		if sh.skew < 0 {
			below = max(below, tail)
		} else {
			above = max(above, tail)
		}
	}
	if max(below, above) > (1+notableWidening)*half {
		r.SafeLow, r.SafeHigh = r.Delta-below, r.Delta+above
	}
}
