package stats

import (
	"math"
	"slices"
)

// manyUnits is the size from which a failure on 1 item in 100 is seen 19 times in 20.
// From there the unseen unit is sized by the units that were seen, and no longer by the metric's worst value.
const manyUnits = 300

// tailUnits is the size of sample at which the unseen unit lies twice as far out as any that was seen.
// It is set by calibration, so that intervals on a lognormal tail cover from 6 units up.
const tailUnits = 14

// valueRange is what some values show of their metric's scale.
type valueRange struct {
	lowest, highest float64
	fractional      bool // some value is not a whole number
}

func isFractional(x float64) bool { return x != math.Trunc(x) }

func (v valueRange) and(other valueRange) valueRange {
	return valueRange{min(v.lowest, other.lowest), max(v.highest, other.highest), v.fractional || other.fractional}
}

// worst returns the worst value that an item could have. It is NaN if the metric has none.
func (o Options) worst(v valueRange) float64 {
	switch {
	case o.LowerIsBetter && o.Worst != nil:
		return max(v.highest, *o.Worst)
	case o.Worst != nil:
		return min(v.lowest, *o.Worst)
	case v.lowest < 0, o.LowerIsBetter && v.highest != 1:
		return math.NaN()
	case o.LowerIsBetter: // a rate of failures
		return 1
	case !v.fractional && v.lowest >= 1 && v.highest > 2 && v.highest <= 10: // a rating
		return 1
	}
	return 0
}

// scaledWorst keeps a worst value that dwarfs the data from overflowing.
func scaledWorst(worst, factor float64) float64 { return max(-1e290, min(1e290, worst*factor)) }

// fallsToWorst reports whether a sample of this many units takes the worst value for its unseen unit.
func (o Options) fallsToWorst(worst, units float64) bool {
	return o.Worst != nil || !math.IsNaN(worst) && !isMany(units)
}

// withFailure admits an unseen unit on which either run is at the worst value, and the other at its mean.
func (s spread) withFailure(worst float64, f figures) spread {
	s.allowFor(worst - f.baseline - f.delta)
	s.allowFor(f.candidate - worst - f.delta)
	return s
}

// unitsOfStrata returns how many units of equal weight would be as informative as strata that count equally.
func unitsOfStrata(strata []spread) float64 {
	var inverse exactSum
	for _, s := range strata {
		inverse.add(s.share * s.share / s.effective)
	}
	return 1 / inverse.value()
}

// tailReach returns how far from their mean the unseen unit may lie, judged by the units that were seen.
// Few units seldom show a long tail, so the fewer they are, the further it lies beyond them.
func (s spread) tailReach(units float64) float64 {
	return max(-s.lowest, s.highest) / s.share * (1 + tailUnits/units)
}

// allowForLargest admits to each sample an unseen difference, in favour of either run, as large as any that was seen.
// deltas are the samples' mean differences.
func allowForLargest(samples []spread, deltas []float64, units float64) {
	largest := 0.0
	for i, s := range samples {
		largest = max(largest, -(s.lowest/s.share + deltas[i]), s.highest/s.share+deltas[i])
	}
	for i := range samples {
		s := &samples[i]
		reach := s.tailReach(units)
		s.allowFor(min(-largest-deltas[i], -reach))
		s.allowFor(max(largest-deltas[i], reach))
	}
}

// unseenRules holds the same samples with the unseen unit that each size of sample takes.
type unseenRules struct {
	few, many []spread
	units     float64
}

// rulesFor takes the samples as they were seen, and with an unseen unit at the worst value.
func (o Options) rulesFor(seen, atWorst []spread, deltas []float64, worst, units float64) unseenRules {
	if o.Worst != nil {
		return unseenRules{atWorst, atWorst, units}
	}
	sized := slices.Clone(seen)
	allowForLargest(sized, deltas, units)
	if math.IsNaN(worst) {
		return unseenRules{sized, sized, units}
	}
	return unseenRules{atWorst, sized, units}
}

// own returns the samples under the rule for their own size.
func (u unseenRules) own() []spread {
	if isMany(u.units) {
		return u.many
	}
	return u.few
}

func isMany(units float64) bool { return math.Round(units) >= manyUnits }
