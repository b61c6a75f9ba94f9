package stats

import (
	"context"
	"math"
)

const (
	maxEnumeratedUnits = 20
	// tieFloorUnits is the number of differing units from which the t interval needs no widening.
	tieFloorUnits = 9
)

// Pair is one unit, an item or a cluster, as both runs scored it. An unweighted unit has weights of 1.
type Pair struct{ Baseline, Candidate, BaselineWeight, CandidateWeight float64 }

func (p Pair) differs() bool {
	return p.Baseline != p.Candidate || p.BaselineWeight != p.CandidateWeight
}

func (p Pair) rightOrWrong() bool {
	return (p.Baseline == 0 || p.Baseline == 1) && (p.Candidate == 0 || p.Candidate == 1) &&
		p.BaselineWeight == 1 && p.CandidateWeight == 1
}

// pairedSample is a checked set of pairs, whose values and weights are scaled to be near 1.
type pairedSample struct {
	pairs                     []Pair
	valueFactor, weightFactor float64
	exp                       int     // a scaled value times 2^exp is the original
	largest                   float64 // the largest absolute value, scaled
	shape                     shape
	rightOrWrong              bool
	sameWeights               bool // each unit weighs the same in both runs
}

func (s *pairedSample) scale(p Pair) Pair {
	return Pair{float64(p.Baseline * s.valueFactor), float64(p.Candidate * s.valueFactor),
		float64(p.BaselineWeight * s.weightFactor), float64(p.CandidateWeight * s.weightFactor)}
}

// PairedTest compares two runs on the same units. It fails only on cancellation,
// bad options, a number that is not finite or a negative weight.
func PairedTest(ctx context.Context, pairs []Pair, o Options) (Result, error) {
	r := untested(len(pairs))
	o, err := o.withDefaults()
	if err != nil {
		return r, err
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	sample, err := surveyPairs(pairs, &r)
	if err != nil {
		return r, err
	}
	sample.estimate(&r)
	switch {
	case math.IsNaN(r.SE):
	case sample.rightOrWrong && !o.Clustered:
		mcNemar(&r, o.Alpha)
	default:
		err = sample.swapTest(ctx, &r, o)
	}
	r.unscale(sample.exp)
	return r, err
}

// surveyPairs checks the pairs and counts in r how they differ.
func surveyPairs(pairs []Pair, r *Result) (*pairedSample, error) {
	s := &pairedSample{pairs: pairs, rightOrWrong: true, sameWeights: true}
	var largest, heaviest float64
	for _, p := range pairs {
		if !finite(p.Baseline, p.Candidate, p.BaselineWeight, p.CandidateWeight) {
			return nil, errNotFinite
		}
		if p.BaselineWeight < 0 || p.CandidateWeight < 0 {
			return nil, errNegativeWeight
		}
		largest = max(largest, math.Abs(p.Baseline), math.Abs(p.Candidate))
		heaviest = max(heaviest, p.BaselineWeight, p.CandidateWeight)
		s.rightOrWrong = s.rightOrWrong && p.rightOrWrong()
		s.sameWeights = s.sameWeights && p.BaselineWeight == p.CandidateWeight
		if p.differs() {
			r.Differing++
		}
		if p.Candidate > p.Baseline {
			r.Higher++
		} else if p.Candidate < p.Baseline {
			r.Lower++
		}
	}
	if largest == 0 {
		largest = 1 // values that are all 0 give no scale, so the floor for ties takes that of a rate
	}
	s.valueFactor, s.exp = scaleFor(largest)
	s.weightFactor, _ = scaleFor(heaviest)
	s.largest = largest * s.valueFactor
	return s, nil
}

// estimate sets both figures and their difference, and its standard error if there can be a test.
func (s *pairedSample) estimate(r *Result) {
	var baseline, candidate ratioSum
	for _, p := range s.pairs {
		p = s.scale(p)
		baseline.add(p.Baseline, p.BaselineWeight)
		candidate.add(p.Candidate, p.CandidateWeight)
	}
	var baselineWeight, candidateWeight float64
	r.Baseline, baselineWeight = baseline.figure()
	r.Candidate, candidateWeight = candidate.figure()
	r.Delta = r.Candidate - r.Baseline
	if math.IsNaN(r.Delta) || r.N < 2 {
		return
	}
	if s.sameWeights { // then the difference need not inherit the figures' rounding
		gain := candidate.products.minus(&baseline.products)
		r.Delta = gain.over(baselineWeight)
	}
	influence := make([]float64, r.N)
	for i, p := range s.pairs {
		p = s.scale(p)
		if s.sameWeights {
			influence[i] = p.BaselineWeight * (p.Candidate - p.Baseline - r.Delta) / baselineWeight
		} else {
			influence[i] = p.CandidateWeight*(p.Candidate-r.Candidate)/candidateWeight -
				p.BaselineWeight*(p.Baseline-r.Baseline)/baselineWeight
		}
	}
	r.SE, s.shape = linearisedSE(influence), s.shapeOf(influence)
}

// mcNemar tests right-or-wrong scores, and gives them the Bonett–Price interval.
func mcNemar(r *Result, alpha float64) {
	r.Method, r.P = McNemarExact, signTestP(r.Higher, r.Lower)
	n := float64(r.N + 2)
	up, down := float64(r.Higher+1)/n, float64(r.Lower+1)/n
	centre := up - down
	r.SE = math.Sqrt((up + down - float64(centre*centre)) / n)
	half := float64(criticalT(alpha/2, normalDF) * r.SE)
	r.CILow, r.CIHigh = max(centre-half, -1), min(centre+half, 1)
	r.SafeLow, r.SafeHigh = r.CILow, r.CIHigh
	r.setDetectable(alpha, float64(r.N-1), smallestPairedP(r.Differing))
}

// swapTest asks how often swapping the runs within units gives a difference as large as Delta.
func (s *pairedSample) swapTest(ctx context.Context, r *Result, o Options) (err error) {
	var swaps swapper
	if s.sameWeights {
		swaps = newSumSwapper(s, r)
	} else {
		swaps = newRatioSwapper(s, r)
	}
	smallestP := smallestPairedP(r.Differing)
	switch {
	case r.Differing == 0:
		r.Method, r.P = PairedExact, 1
	case r.Differing <= maxEnumeratedUnits:
		r.Method, r.P = PairedExact, math.Ldexp(float64(swaps.enumerate()), 1-r.Differing)
	default:
		r.Method, r.Draws = PairedResampled, o.Draws
		r.P, err = resampledP(ctx, o.Draws, r.Differing, swaps.resample)
		smallestP = max(smallestP, 1/float64(o.Draws+1))
	}
	n, floor := float64(r.N), 0.0
	if r.Differing < tieFloorUnits {
		floor = 3 * s.largest * float64(r.N-r.Differing) / (n * n)
	}
	r.setInterval(o.Alpha, n-1, floor)
	r.widen(s.shape, o)
	r.setDetectable(o.Alpha, n-1, smallestP)
	return err
}
