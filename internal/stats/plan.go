package stats

import "math"

// Outlook is what a sample suggests about larger ones like it. Stratified and unpaired
// samples are described as the plain sample of as many units that is as uncertain.
type Outlook struct {
	SD   float64 // of a unit's difference
	Skew float64 // of the same, turned so that a gain is positive
	// Unseen is the loss on the unseen unit, and UnseenInMany that from 300 units on. They are 0 where the interval needs none.
	Unseen, UnseenInMany float64
	// Floor is the gain below which no number of units will do, because the repeats differ as wholes.
	Floor float64
}

// outlookOf looks at a difference whose sign is that of toward, and whose observed size is gain.
func outlookOf(rules unseenRules, se, toward, gain float64) Outlook {
	var units float64
	for _, s := range rules.few {
		units += s.units
	}
	var skew exactSum
	for _, s := range rules.few {
		if part := s.se / se; se > 0 {
			skew.add(s.skew * part * part * part * math.Sqrt(units/s.units))
		}
	}
	loss := func(samples []spread) float64 {
		distance := 0.0
		for _, s := range samples {
			unseen := -s.lowest
			if toward < 0 {
				unseen = s.highest
			}
			distance = max(distance, unseen*(units+1)/(s.units+1))
		}
		return max(distance-gain, 0)
	}
	return Outlook{SD: se * math.Sqrt(units), Skew: float64(toward*skew.value()) + 0, Unseen: loss(rules.few), UnseenInMany: loss(rules.many)}
}

// shortfall returns how far the interval of n units reaches below a gain, by the unseen unit alone.
func (o Outlook) shortfall(n float64, many bool, gain, z float64) float64 {
	loss := o.Unseen
	if many {
		loss = o.UnseenInMany
	}
	if loss == 0 {
		return 0
	}
	below, _ := unseenReach([]spread{{units: n, se: o.SD / math.Sqrt(n), skew: o.Skew, lowest: -loss - gain}}, z)
	return below
}

// detectable returns the gain whose interval excludes 0 in 80% of samples like the one that gave m.
func (o Outlook) detectable(n float64, many bool, m margins, alpha float64) float64 {
	z, luck := criticalT(alpha/2, normalDF), float64(criticalT(1-power, m.df)*m.se)
	gain := m.symmetric + luck
	// A larger gain lies further from the unseen loss, which widens the interval by a fraction of that.
	for range 100 {
		next := o.shortfall(n, many, gain, z) + luck
		if next <= gain*(1+1e-9) {
			break
		}
		gain = next
	}
	return gain
}

// unitsFor returns the fewest units whose interval excludes 0 when the observed
// gain falls short of the true one by luck standard errors. It is NaN if none will do.
func (o Outlook) unitsFor(gain, alpha, luck float64) float64 {
	z := criticalT(alpha/2, normalDF)
	ratio := (z + luck) * (o.SD / gain)
	// The last term is Guenther's allowance for t.
	fewest := max(math.Ceil(float64(ratio*ratio)+float64(z*z/2)), float64(UnitsNeeded(alpha)))
	if !(gain > 0) || !finite(fewest, o.Unseen, o.UnseenInMany) {
		return math.NaN()
	}
	enough := func(n float64) bool { return o.shortfall(n, isMany(n), gain, z)+luck*o.SD/math.Sqrt(n) <= gain }
	low, high := fewest-1, fewest
	for ; !enough(high); low, high = high, 2*high {
		if high > 1e15 {
			return math.NaN()
		}
	}
	for high-low > max(1, 1e-12*high) {
		if middle := math.Floor((low + high) / 2); enough(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// UnitsToFind returns how many units show a true gain as better 80% of the time, at an alpha of 0.05.
// It is NaN if no number will.
func (o Outlook) UnitsToFind(method Method, gain float64) float64 {
	if gain = math.Abs(gain); o.Floor > 0 {
		gain = math.Sqrt((gain - o.Floor) * (gain + o.Floor))
	}
	luck := criticalT(1-power, normalDF)
	if method != McNemarExact {
		return o.unitsFor(gain, defaultAlpha, luck)
	}
	// Right-or-wrong scores can differ by gain only if at least that share of the items differ.
	o.SD = max(o.SD, math.Sqrt(gain*(1-gain)))
	return o.unitsFor(gain, defaultAlpha, luck)
}

// ItemsNeeded returns how many pairs a t test needs to find a difference of delta with 80%
// power at an alpha of 0.05, when their differences have the standard deviation sd.
func ItemsNeeded(sd, delta float64) float64 {
	ratio := 2.8016 * (sd / delta)
	n := math.Ceil(float64(ratio*ratio) + 1.92)
	if sd < 0 || !finite(n, delta) {
		return math.NaN()
	}
	return n
}

// UnitsNeeded returns the fewest differing units with which a paired test can
// pass: 6 at an alpha of 0.05. An alpha that is 0 or out of range means 0.05.
func UnitsNeeded(alpha float64) int {
	alpha, ok := resolveAlpha(alpha)
	if !ok {
		alpha = defaultAlpha
	}
	units := 1
	for smallestPairedP(units) > alpha {
		units++
	}
	return units
}

// smallestPairedP is the chance that all differing units point the same way.
func smallestPairedP(differing int) float64 { return min(1, math.Ldexp(1, 1-differing)) }
