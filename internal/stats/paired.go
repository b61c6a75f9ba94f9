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

// PairedTest compares two runs on the same items. It fails only on cancellation,
// bad options, a number that is not finite or a negative weight.
func PairedTest(ctx context.Context, items []Pair, layout Layout, o Options) (Result, error) {
	c := layout.arrange(len(items))
	r := untested(c.units)
	o, err := o.withDefaults()
	if err != nil {
		return r, err
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	s, err := newPairedSample(items, c)
	if err != nil {
		return r, err
	}
	r.Strata = len(c.strataEnds)
	for _, p := range s.pairs {
		r.count(p.differs(), p.Candidate-p.Baseline)
	}
	whole, strata := s.fit()
	r.Baseline, r.Candidate, r.Delta = whole.baseline, whole.candidate, whole.delta
	switch {
	case math.IsNaN(r.Delta) || r.N < 2:
	case s.rightOrWrong && !o.Clustered:
		mcNemar(&r, o.Alpha)
	default:
		var smallestP float64
		smallestP, err = s.swapTest(ctx, &r, o)
		s.setInterval(&r, strata, o, smallestP)
	}
	r.unscale(s.exp)
	r.countRepeats(o)
	return r, err
}

func (r *Result) count(differs bool, change float64) {
	r.Differing += oneIf(differs)
	r.Higher += oneIf(change > 0)
	r.Lower += oneIf(change < 0)
}

// mcNemar tests right-or-wrong scores, and gives them the Bonett–Price interval,
// which adds an unseen item of each kind.
func mcNemar(r *Result, alpha float64) {
	r.Method, r.P = McNemarExact, signTestP(r.Higher, r.Lower)
	n := float64(r.N + 2)
	up, down := float64(r.Higher+1)/n, float64(r.Lower+1)/n
	centre := up - down
	r.SE = math.Sqrt((up + down - float64(centre*centre)) / n)
	half := float64(criticalT(alpha/2, normalDF) * r.SE)
	r.CILow, r.CIHigh = max(centre-half, -1), min(centre+half, 1)
	r.Outlook = Outlook{SD: r.SE * math.Sqrt(float64(r.N))}
	if df := float64(r.N - 1); smallestPairedP(r.Differing) <= alpha {
		r.Detectable = (criticalT(alpha/2, df) + criticalT(1-power, df)) * r.SE
	}
	if r.leans(alpha) {
		r.Needed = max(r.Outlook.unitsFor(math.Abs(r.Delta), alpha, 0), float64(r.N+1))
	}
}

// swapTest asks how often swapping the runs within units gives a difference as large as Delta.
// It returns the smallest p that the test could have given.
func (s *pairedSample) swapTest(ctx context.Context, r *Result, o Options) (smallestP float64, err error) {
	terms, rounding := s.swapTerms()
	if s.unitOf != nil {
		terms = s.byUnit(terms)
		r.Differing, r.Higher, r.Lower = 0, 0, 0
		for _, term := range terms {
			r.count(term != 0, term)
		}
	}
	linear := newSumSwapper(terms, rounding)
	movesWeight := r.Strata == 1 && !s.sameWeights
	if p, ok := linear.largeSampleP(o); ok && (!movesWeight || linear.standsFor(r.Delta)) {
		r.Method, r.P = PairedLargeSample, p
		return smallestPairedP(r.Differing), nil
	}
	var swaps swapper = linear
	if movesWeight {
		swaps = newRatioSwapper(s, r)
	}
	r.Method, smallestP = PairedExact, smallestPairedP(r.Differing)
	if swaps.size() > maxEnumeratedUnits {
		r.Method, smallestP = PairedResampled, max(smallestP, 1/float64(o.mostDraws()+1))
	}
	// Where swaps move weight, the bound is that of the linearised difference, which is as valid a statistic and nearly the same one.
	r.P, r.Draws, err = swapP(ctx, swaps, linear.tailBound(), o)
	return smallestP, err
}

// swapTerms returns each cell's part in the difference, which a swap negates, and a bound on the rounding
// in their sum. Where the runs' weights differ, parts are taken about the figure of both runs together.
func (s *pairedSample) swapTerms() (terms []float64, rounding float64) {
	terms = make([]float64, len(s.pairs))
	var magnitude exactSum
	start := 0
	for _, end := range s.strataEnds {
		centre, weight := 0.0, 1.0
		if !s.sameWeights || len(s.strataEnds) > 1 {
			var both ratioSum
			for _, p := range s.pairs[start:end] {
				p = s.scale(p)
				both.add(p.Baseline, p.BaselineWeight)
				both.add(p.Candidate, p.CandidateWeight)
			}
			centre, weight = both.figure()
		}
		for i := start; i < end; i++ {
			if !s.pairs[i].differs() {
				continue
			}
			p := s.scale(s.pairs[i])
			if s.sameWeights {
				terms[i] = p.BaselineWeight * (p.Candidate - p.Baseline) / weight
				magnitude.add(p.BaselineWeight * (math.Abs(p.Candidate) + math.Abs(p.Baseline)) / weight)
			} else {
				terms[i] = (float64(p.CandidateWeight*(p.Candidate-centre)) - float64(p.BaselineWeight*(p.Baseline-centre))) / weight
				magnitude.add(2 * s.largest * (p.BaselineWeight + p.CandidateWeight) / weight)
			}
		}
		start = end
	}
	return terms, float64(roundoff * magnitude.value())
}

func (s *pairedSample) setInterval(r *Result, strata []stratum, o Options, smallestP float64) {
	r.Worst = o.worst(s.valueRange)
	worst := scaledWorst(r.Worst, s.valueFactor)
	seen, atWorst := make([]spread, len(strata)), make([]spread, len(strata))
	deltas, inverseSizes := make([]float64, len(strata)), make([]float64, len(strata))
	for i, t := range strata {
		seen[i] = t.spread(r.Delta, len(strata))
		atWorst[i] = seen[i].withFailure(worst, t.figures)
		deltas[i], inverseSizes[i] = t.delta, 1/seen[i].units
	}
	floor := 0.0
	if r.Differing < tieFloorUnits { // ties make the spread look smaller than it is
		floor = 3 * s.largest * float64(r.N-r.Differing) / float64(r.N) * mean(inverseSizes) / float64(len(strata))
	}
	r.setInterval(o.rulesFor(seen, atWorst, deltas, worst, unitsOfStrata(seen)), o, floor, smallestP)
}
