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
	Draws     int     // for a resampled test; 0 means 9,999
	Alpha     float64 // the interval's level is 1-Alpha; 0 means 0.05
	Clustered bool    // units are clusters of items, so McNemar's test does not apply
}

func (o Options) withDefaults() (Options, error) {
	if o.Draws < 0 || o.Draws > maxDraws {
		return o, fmt.Errorf("draws is %d, but must be from 1 to %d", o.Draws, maxDraws)
	}
	o.Draws = cmp.Or(o.Draws, defaultDraws)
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
	N             int // pairs, or the values of both sides when unpaired
	Differing     int // pairs whose value or weight differs; 0 when unpaired
	Higher, Lower int // pairs whose candidate value is above or below; 0 when unpaired
	Draws         int // 0 unless resampled

	Baseline, Candidate float64 // each side's weighted mean
	Delta               float64 // candidate minus baseline
	SE                  float64 // the standard error behind the interval
	CILow, CIHigh       float64
	SafeLow, SafeHigh   float64 // the interval, widened for skewed differences or unequal clusters
	P                   float64 // two-sided
	Detectable          float64 // about the smallest Delta that the sample would find; NaN if no P can pass
}

func untested(n int) Result {
	nan := math.NaN()
	return Result{Method: Untested, N: n, Baseline: nan, Candidate: nan, Delta: nan,
		SE: nan, CILow: nan, CIHigh: nan, SafeLow: nan, SafeHigh: nan, P: nan, Detectable: nan}
}

// setInterval sets a t interval around Delta, of half-width at least floor.
func (r *Result) setInterval(alpha, df, floor float64) {
	half := max(float64(criticalT(alpha/2, df)*r.SE), floor)
	r.CILow, r.CIHigh = r.Delta-half, r.Delta+half
	r.SafeLow, r.SafeHigh = r.CILow, r.CIHigh
}

// setDetectable sets Detectable if the smallest p that the test can give passes.
func (r *Result) setDetectable(alpha, df, smallestP float64) {
	if smallestP <= alpha {
		r.Detectable = (criticalT(alpha/2, df) + criticalT(1-power, df)) * r.SE
	}
}

// unscale multiplies the figures that have the data's unit by 2^exp.
func (r *Result) unscale(exp int) {
	for _, f := range []*float64{&r.Baseline, &r.Candidate, &r.Delta, &r.SE, &r.CILow, &r.CIHigh, &r.SafeLow, &r.SafeHigh, &r.Detectable} {
		*f = math.Ldexp(*f, exp)
	}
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

// ItemsNeeded returns how many pairs find a difference of delta with 80% power at
// an alpha of 0.05, when their differences have the standard deviation sd.
func ItemsNeeded(sd, delta float64) float64 {
	ratio := 2.8016 * (sd / delta)
	n := math.Ceil(float64(ratio*ratio) + 1.92)
	if sd < 0 || !finite(n, delta) {
		return math.NaN()
	}
	return n
}
