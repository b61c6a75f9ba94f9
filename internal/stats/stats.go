// Package stats compares per-item scores from two runs and describes samples.
//
// A sample too small to judge is not an error: whatever is unknown is NaN.
//
// Results do not depend on row order, thread count or machine, to the last bit.
// Sums are exact or taken in sorted order, random bits are a function of their
// position, and arithmetic is limited to what IEEE 754 fixes. A product that
// feeds a sum is wrapped in float64(), which stops the compiler fusing the two.
package stats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// Method names the test behind a Result.
type Method string

// The methods, under the names that users see.
const (
	McNemarExact      Method = "mcnemar-exact"
	PairedExact       Method = "paired-exact"
	PairedResampled   Method = "paired-resampled"
	PairedLargeSample Method = "paired-large-sample"
	UnpairedExact     Method = "unpaired-exact"
	UnpairedResampled Method = "unpaired-resampled"
	Untested          Method = "untested"
)

const (
	defaultDraws = 9999
	maxDraws     = 1_000_000_000
	defaultAlpha = 0.05
	power        = 0.8 // the chance of finding a Detectable difference

	// tieTolerance is how far below the observed statistic, relatively, another still ties with it.
	tieTolerance = 1e-9
	// roundoff bounds the relative error of a few operations. It finds the ties that
	// tieTolerance cannot: those with a statistic that is 0 up to rounding.
	roundoff = 0x1p-50
)

var (
	errNotFinite      = errors.New("a value or weight is not a finite number")
	errNegativeWeight = errors.New("a weight is negative")
)

// Options tune a test. The zero value gives the defaults.
type Options struct {
	Alpha         float64 // the interval's level is 1-Alpha; 0 means 0.05
	LowerIsBetter bool
	// Worst is the worst value that an item could have. If nil, it follows from the values,
	// and the interval uses it only for a small sample.
	Worst     *float64
	Family    int  // how many tests are adjusted together, which decides how finely p is resolved
	Draws     int  // fixes the number of draws of a resampled test, and rules out the large-sample p
	Clustered bool // the pairs are already pooled clusters, so McNemar's test does not apply
	// Repeats describes the runs behind the baseline and the candidate of a paired test: usually one each.
	Repeats [2][]Repeats
}

func (o Options) goodSign() float64 {
	if o.LowerIsBetter {
		return -1
	}
	return 1
}

func (o Options) withDefaults() (Options, error) {
	if o.Draws < 0 || o.Draws > maxDraws {
		return o, fmt.Errorf("draws is %d, but must be from 1 to %d", o.Draws, maxDraws)
	}
	if o.Worst != nil && !finite(*o.Worst) {
		return o, errors.New("worst is not a finite number")
	}
	o.Family = max(o.Family, 1)
	alpha, ok := resolveAlpha(o.Alpha)
	if !ok {
		return o, fmt.Errorf("alpha is %v, but must be between 0 and 1", o.Alpha)
	}
	o.Alpha = alpha
	return o, nil
}

func resolveAlpha(alpha float64) (float64, bool) {
	return cmp.Or(alpha, defaultAlpha), alpha >= 0 && alpha < 1
}

// Result is the outcome of one test. Unknown figures are NaN.
type Result struct {
	Method        Method
	N             int // units, of both sides when unpaired
	Strata        int
	Differing     int // units whose value or weight differs; 0 when unpaired
	Higher, Lower int // units whose candidate value is above or below; 0 when unpaired
	Draws         int // that were made

	Baseline, Candidate float64 // each side's figure
	Delta               float64 // candidate minus baseline
	SE                  float64
	CILow, CIHigh       float64
	Worst               float64 // the worst value that an item could have; NaN if the metric has none
	P                   float64 // two-sided
	Detectable          float64 // about the smallest gain that the sample would show; NaN if no P can pass
	Needed              float64 // if P passes and the interval holds 0, about how many units would exclude it
	RepeatSD            float64 // of repeats as wholes, if P and the interval count that, and otherwise 0
	Outlook             Outlook
}

func untested(n int) Result {
	nan := math.NaN()
	return Result{Method: Untested, N: n, Strata: 1, Baseline: nan, Candidate: nan, Delta: nan, SE: nan, CILow: nan, CIHigh: nan,
		Worst: nan, P: nan, Detectable: nan, Needed: nan, Outlook: Outlook{SD: nan, Skew: nan, Unseen: nan, UnseenInMany: nan}}
}

func (r *Result) leans(alpha float64) bool { return r.P <= alpha && r.CILow <= 0 && r.CIHigh >= 0 }

// setInterval sets the interval around Delta, and what follows from it. P must be known.
func (r *Result) setInterval(rules unseenRules, o Options, floor, smallestP float64) {
	m := marginsOf(rules.own(), o.Alpha, floor)
	r.SE, r.CILow, r.CIHigh = m.se, r.Delta-m.below, r.Delta+m.above
	good := o.goodSign()
	r.Outlook = outlookOf(rules, m.se, good, float64(good*r.Delta))
	if smallestP <= o.Alpha {
		r.Detectable = r.Outlook.detectable(float64(r.N), isMany(rules.units), m, o.Alpha)
	}
	if size := math.Abs(r.Delta); r.leans(o.Alpha) {
		r.Needed = max(outlookOf(rules, m.se, math.Copysign(1, r.Delta), size).unitsFor(size, o.Alpha, 0), float64(r.N+1))
	}
}

// unscale multiplies the figures that have the data's unit by 2^exp.
func (r *Result) unscale(exp int) {
	for _, f := range []*float64{&r.Baseline, &r.Candidate, &r.Delta, &r.SE, &r.CILow, &r.CIHigh, &r.Detectable, &r.Outlook.SD, &r.Outlook.Unseen, &r.Outlook.UnseenInMany} {
		*f = math.Ldexp(*f, exp)
	}
}
