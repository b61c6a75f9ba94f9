package stats

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const maxEnumeratedSplits = 200_000

// UnpairedTest compares two independent samples by permuting Welch's t. They have no strata. It fails
// only on cancellation, bad options, a number that is not finite or a negative weight.
func UnpairedTest(ctx context.Context, baseline, candidate Sample, o Options) (Result, error) {
	r := untested(0)
	o, err := o.withDefaults()
	if err != nil {
		return r, err
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	var sides [2]*pairedSample
	for i, x := range []Sample{baseline, candidate} {
		if sides[i], err = x.asPairs(Layout{Unit: x.Layout.Unit}.arrange(len(x.Values))); err != nil {
			return r, err
		}
		r.N += sides[i].units
	}
	largest := max(maxAbs(baseline.Values), maxAbs(candidate.Values))
	factor, exp := scaleFor(largest)
	var fits [2]stratum
	for i, s := range sides {
		s.valueFactor = factor
		_, strata := s.fit()
		fits[i] = strata[0]
	}
	r.Baseline, r.Candidate = fits[0].delta, fits[1].delta
	r.Delta = r.Candidate - r.Baseline
	if fewer := min(sides[0].units, sides[1].units); fewer >= 2 && finite(r.Delta) {
		r.Worst = o.worst(sides[0].and(sides[1].valueRange))
		worst := scaledWorst(r.Worst, factor)
		samples := []spread{fits[0].spread(r.Baseline, 1), fits[1].spread(r.Candidate, 1)}
		subtracted := &samples[0]
		subtracted.lowest, subtracted.highest, subtracted.skew = -subtracted.highest, -subtracted.lowest, -subtracted.skew
		atWorst := slices.Clone(samples)
		atWorst[0].allowFor(r.Baseline - worst)
		atWorst[1].allowFor(worst - r.Candidate)
		// With no pairs, a difference is that between a unit and the other run's figure.
		rules := o.rulesFor(samples, atWorst, []float64{r.Delta, r.Delta}, worst, min(samples[0].effective, samples[1].effective))
		var floor, smallestP float64
		if r.SE, _, _ = standardError(samples); r.SE == 0 {
			floor = ruleOfThree(cmp.Or(largest*factor, 1), fewer)
		}
		smallestP, err = splitTest(ctx, sides[0].equalised(fits[0]), sides[1].equalised(fits[1]), &r, o)
		r.setInterval(rules, o, floor, smallestP)
	}
	r.unscale(exp)
	if sides[0].rightOrWrong && sides[1].rightOrWrong {
		r.CILow, r.CIHigh = max(r.CILow, -1), min(r.CIHigh, 1)
	}
	return r, err
}

// equalised returns values of equal weight that have the sample's figure and standard error, as Welch's t takes no weights.
func (s *pairedSample) equalised(t stratum) []float64 {
	values, even := make([]float64, len(s.pairs)), allEqual(t.share)
	for i, p := range s.pairs {
		if values[i] = s.scale(p).Candidate; !even {
			values[i] = t.delta + float64(float64(len(values))*t.influence[i])
		}
	}
	return values
}

// splitTest asks how often another split of the pooled values gives a t as large as the observed one.
// It returns the smallest p that the test could have given.
func splitTest(ctx context.Context, baseline, candidate []float64, r *Result, o Options) (smallestP float64, err error) {
	threshold := 0.0
	if r.Delta != 0 {
		threshold = math.Abs(r.Delta) / r.SE * (1 - tieTolerance)
	}
	pool := newPool(slices.Concat(baseline, candidate), min(len(baseline), len(candidate)))
	if splits, few := countSplits(r.N, pool.size); few {
		all := pool.enumerate(make([]float64, 0, splits), 0, pool.size, 0)
		r.Method, r.P = UnpairedExact, shareAtLeast(all, threshold)
		return shareAtLeast(all, slices.Max(all)*(1-tieTolerance)), nil
	}
	r.Method = UnpairedResampled
	r.P, r.Draws, err = resampledP(ctx, o, r.N, 1, func(ctx context.Context, first, count int) (hits int) {
		for _, sums := range pool.resample(ctx, first, count) {
			hits += oneIf(pool.statistic(sums) >= threshold)
		}
		return hits
	})
	return max(1/float64(o.mostDraws()+1), min(r.P, pool.extremeShare())), err
}

// countSplits returns n choose size, if that is few enough to enumerate.
func countSplits(n, size int) (splits int, few bool) {
	splits = 1
	for i := range size {
		if splits = splits * (n - i) / (i + 1); splits > maxEnumeratedSplits {
			return 0, false
		}
	}
	return splits, true
}

func shareAtLeast(x []float64, threshold float64) float64 {
	hits := 0
	for _, v := range x {
		hits += oneIf(v >= threshold)
	}
	return float64(hits) / float64(len(x))
}
