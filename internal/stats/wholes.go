package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// A repeat can be lucky as a whole, as a model trained from one seed is. That luck is the same on every
// item, so no number of items averages it away. It shows only in how far the repeats' own figures lie apart.

// Try is the value of one repeat of an item.
type Try struct {
	Repeat        int64
	Value, Weight float64
}

// RepeatedItem is an item's tries, in order of repeat.
type RepeatedItem struct {
	Tries  []Try
	Weight float64 // of the item in the run's figure
	Slope  float64 // how fast the item's value follows the mean of its tries: 1, unless it is a pass@k
}

// Repeats describes one run's repeats as wholes. The zero value is a run without repeats.
type Repeats struct {
	// Sampled says that they are known to come from one system, so that only strong evidence makes them differ.
	Sampled bool

	offsets []float64 // of each repeat's figure from the run's
	noise   float64   // the offsets' expected sum of squares, were all tries independent
}

// DescribeRepeats works out how far each repeat moves a run's figure, and how far chance alone would.
func DescribeRepeats(items []RepeatedItem, layout Layout) Repeats {
	shares, c := itemShares(items, layout), Layout{Unit: layout.Unit}.arrange(len(items))
	sums, covered := map[int64]*exactSum{}, map[int64]float64{}
	var noise, squares exactSum
	var parts []Try
	units, start := 0.0, 0
	for unit := range c.units {
		if parts = parts[:0]; c.order == nil {
			parts = items[unit].appendParts(parts, shares[unit])
		} else {
			for _, i := range c.order[start:c.ends[unit]] {
				parts = items[i].appendParts(parts, shares[i])
			}
			parts, start = sumByRepeat(parts), c.ends[unit]
		}
		units += float64(oneIf(len(parts) > 0))
		for _, part := range parts {
			if sums[part.Repeat] == nil {
				sums[part.Repeat] = &exactSum{}
			}
			sums[part.Repeat].add(part.Value)
			covered[part.Repeat]++
			noise.add(part.Value * part.Value)
		}
	}
	if units < 6 { // too few for any test to pass, or to tell luck from noise
		return Repeats{}
	}
	var r Repeats
	for _, repeat := range slices.Sorted(maps.Keys(sums)) {
		if covered[repeat] < units/2 { // a few stray tries are no whole repeat
			continue
		}
		offset := sums[repeat].value()
		r.offsets = append(r.offsets, offset)
		squares.add(offset * offset)
	}
	r.noise = max(0, float64(units*noise.value())-squares.value()) / (units - 1)
	return r
}

func (r Repeats) scaled(factor float64) Repeats {
	r.offsets, r.noise = slices.Clone(r.offsets), r.noise*factor*factor
	for i := range r.offsets {
		r.offsets[i] *= factor
	}
	return r
}

// itemShares returns each item's share of a figure in which strata count equally.
func itemShares(items []RepeatedItem, layout Layout) []float64 {
	stratum, strata := make([]int, len(items)), 1
	if layout.Stratum != nil {
		stratum, strata = renumber(layout.Stratum, false)
	}
	weights, totals, shares := make([]exactSum, strata), make([]float64, strata), make([]float64, len(items))
	for i, item := range items {
		weights[stratum[i]].add(item.Weight)
	}
	for i := range weights {
		totals[i] = weights[i].value() * float64(strata)
	}
	for i, item := range items {
		shares[i] = item.Weight / totals[stratum[i]]
	}
	return shares
}

// appendParts appends what each try adds to its repeat's offset.
func (item RepeatedItem) appendParts(parts []Try, share float64) []Try {
	var sum, weight float64
	for _, try := range item.Tries {
		// Values are taken from the first, so that equal ones leave no rounding behind.
		sum, weight = sum+float64(try.Weight*(try.Value-item.Tries[0].Value)), weight+try.Weight
	}
	if len(item.Tries) < 2 || !(weight > 0 && share > 0) {
		return parts
	}
	scale := share * item.Slope * float64(len(item.Tries)) / weight
	for _, try := range item.Tries {
		parts = append(parts, Try{Repeat: try.Repeat, Value: scale * try.Weight * (try.Value - item.Tries[0].Value - sum/weight)})
	}
	return parts
}

// sumByRepeat overwrites parts with their total for each repeat.
func sumByRepeat(parts []Try) []Try {
	slices.SortFunc(parts, func(a, b Try) int { return cmp.Or(cmp.Compare(a.Repeat, b.Repeat), cmp.Compare(a.Value, b.Value)) })
	totals := parts[:0]
	for _, part := range parts {
		if last := len(totals) - 1; last >= 0 && totals[last].Repeat == part.Repeat {
			totals[last].Value += part.Value
		} else {
			totals = append(totals, part)
		}
	}
	return totals
}

// The repeats' spread counts once it is this many of its own standard errors above what chance gives.
// The low bar is set by calibration: a higher one misses seeds too often when there are only three.
const (
	barForSeeds   = 0
	barForSamples = 4
)

// wholeLuck is the part of a difference's error that comes from repeats which differ as wholes.
type wholeLuck struct {
	sd       float64 // of one repeat's figure, beyond chance; 0 if that does not count
	variance float64 // that it adds to the difference
	se, df   float64 // of the difference, with the items' error
}

// luckBetween pools the repeats of the runs on both sides of a difference, whose standard error over items is se.
// A run without repeats is one whole, and is taken to be as much a matter of luck as the others.
func luckBetween(sides [2][]Repeats, se float64) wholeLuck {
	var squares, noises, inverseCounts exactSum
	df, bar := 0.0, float64(barForSamples)
	for _, side := range sides {
		for _, r := range side {
			count := max(len(r.offsets), 1)
			inverseCounts.add(1 / float64(count*len(side)*len(side)))
			for _, offset := range r.offsets {
				squares.add(offset * offset)
			}
			noises.add(r.noise)
			if df += float64(count - 1); count > 1 && !r.Sampled {
				bar = barForSeeds
			}
		}
	}
	if df == 0 {
		return wholeLuck{}
	}
	spread, noise, share := squares.value()/df, noises.value()/df, inverseCounts.value()
	itemVariance := float64(se * se)
	// Runs that agree far more than their repeats do share their seeds, and with them most of their luck.
	if gaps := offsetGaps(sides); gaps != nil && 2*itemVariance < noise*share {
		length, count := norm(gaps), float64(len(gaps))
		if gapSpread := length * length / (count - 1); gapSpread < spread {
			spread, noise, df, share = gapSpread, float64(itemVariance*count), count-1, 1/count
		}
	}
	if !(spread > noise*(1+float64(bar*math.Sqrt(2/df)))) || !finite(spread, se) {
		return wholeLuck{}
	}
	variance := float64((spread - noise) * share)
	// Satterthwaite's degrees of freedom, for an error of which this much rests on the repeats' figures.
	ratio := max(1, (itemVariance+variance)/(spread*share))
	return wholeLuck{math.Sqrt(spread - noise), variance, math.Sqrt(itemVariance + variance), df * ratio * ratio}
}

// offsetGaps returns how far each repeat's offset differs between the sides, if all runs have as many repeats.
func offsetGaps(sides [2][]Repeats) []float64 {
	count := len(sides[0][0].offsets)
	means := [2][]float64{make([]float64, count), make([]float64, count)}
	for i, side := range sides {
		for _, r := range side {
			if len(r.offsets) != count {
				return nil
			}
			for repeat, offset := range r.offsets {
				means[i][repeat] += offset / float64(len(side))
			}
		}
	}
	for repeat := range count {
		means[1][repeat] -= means[0][repeat]
	}
	return means[1]
}

// raise returns p, or that of a t test which counts the luck if that is larger.
func (l wholeLuck) raise(p, delta float64) float64 {
	if l.sd == 0 {
		return p
	}
	return max(p, studentP(delta/l.se, l.df))
}

// countRepeats widens a result, in the data's unit, by the luck of repeats that differ as wholes.
func (r *Result) countRepeats(o Options) {
	l := luckBetween(o.Repeats, r.SE)
	if l.sd == 0 || math.IsNaN(r.P) || r.Differing == 0 {
		return
	}
	z, t := criticalT(o.Alpha/2, normalDF), criticalT(o.Alpha/2, l.df)
	widened := func(margin, sds float64) float64 { return norm([]float64{margin, sds * math.Sqrt(l.variance)}) }
	half := float64(t * l.se)
	r.CILow, r.CIHigh = r.Delta-max(half, widened(r.Delta-r.CILow, z)), r.Delta+max(half, widened(r.CIHigh-r.Delta, z))
	r.P, r.SE, r.RepeatSD, r.Needed = l.raise(r.P, r.Delta), l.se, l.sd, math.NaN()
	sds := t + criticalT(1-power, l.df)
	r.Outlook.Floor = sds * math.Sqrt(l.variance)
	r.Detectable = max(r.Detectable, float64(sds*l.se))
}
