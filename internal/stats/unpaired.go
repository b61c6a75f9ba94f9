package stats

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const maxEnumeratedSplits = 200_000

// UnpairedTest compares two independent samples by permuting Welch's t. It fails
// only on cancellation, bad options or a value that is not finite.
func UnpairedTest(ctx context.Context, baseline, candidate []float64, o Options) (Result, error) {
	r := untested(len(baseline) + len(candidate))
	o, err := o.withDefaults()
	if err != nil {
		return r, err
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	if !finite(baseline...) || !finite(candidate...) {
		return r, errNotFinite
	}
	factor, exp := scaleFor(max(maxAbs(baseline), maxAbs(candidate)))
	baseline, candidate = scaled(baseline, factor), scaled(candidate, factor)
	r.Baseline, r.Candidate = mean(baseline), mean(candidate)
	r.Delta = r.Candidate - r.Baseline
	if len(baseline) >= 2 && len(candidate) >= 2 {
		err = splitTest(ctx, baseline, candidate, &r, o)
	}
	r.unscale(exp)
	return r, err
}

// splitTest asks how often another split of the pooled values gives a t as large as the observed one.
func splitTest(ctx context.Context, baseline, candidate []float64, r *Result, o Options) (err error) {
	var df float64
	r.SE, df = welch(baseline, candidate)
	r.setInterval(o.Alpha, df, 0)
	if r.SE == 0 {
		// Values that never vary cannot rule out a rare different one: the rule of three bounds its share.
		half := 3 * cmp.Or(max(math.Abs(r.Baseline), math.Abs(r.Candidate)), 1) / float64(min(len(baseline), len(candidate)))
		r.SafeLow, r.SafeHigh = r.Delta-half, r.Delta+half
	}
	threshold := 0.0
	if r.Delta != 0 {
		threshold = math.Abs(r.Delta) / r.SE * (1 - tieTolerance)
	}

	pool := newPool(slices.Concat(baseline, candidate), min(len(baseline), len(candidate)))
	var smallestP float64
	if splits, few := countSplits(r.N, pool.size); few {
		all := pool.enumerate(make([]float64, 0, splits), 0, pool.size, 0)
		r.Method, r.P = UnpairedExact, shareAtLeast(all, threshold)
		smallestP = shareAtLeast(all, slices.Max(all)*(1-tieTolerance))
	} else {
		r.Method, r.Draws = UnpairedResampled, o.Draws
		r.P, err = resampledP(ctx, o.Draws, r.N, func(ctx context.Context, first, count int) (hits int) {
			for _, sums := range pool.resample(ctx, first, count) {
				hits += oneIf(pool.statistic(sums) >= threshold)
			}
			return hits
		})
		smallestP = max(1/float64(o.Draws+1), min(r.P, pool.extremeShare()))
	}
	r.setDetectable(o.Alpha, df, smallestP)
	return err
}

// welch returns the standard error of the difference of means, and its degrees of freedom.
func welch(a, b []float64) (se, df float64) {
	na, nb := float64(len(a)), float64(len(b))
	seA, seB := norm(deviations(a))/math.Sqrt(na*(na-1)), norm(deviations(b))/math.Sqrt(nb*(nb-1))
	if se = norm([]float64{seA, seB}); se == 0 {
		return 0, na + nb - 2
	}
	shareA, shareB := (seA/se)*(seA/se), (seB/se)*(seB/se)
	return se, 1 / (shareA*shareA/(na-1) + shareB*shareB/(nb-1))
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
