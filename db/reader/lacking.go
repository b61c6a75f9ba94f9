package reader

import (
	"slices"

	"evaldb/internal/stats"
)

// A claim must also hold against the items that were not tested. So the test is run again with what they lack at a bound.

// filling says which way the items that lack a value are made to count.
type filling int

const (
	asTested         filling = iota
	candidateAtWorst         // on the items on which it errored
	baselineAtWorst
	againstCandidate // every item that could hide a loss
)

// mostErroredInBoth is the share of a stratum's or a class's items up to which those that both runs errored on are taken to hide nothing.
const mostErroredInBoth = 0.05

// couldHideALoss reports an item that a gate counts against the candidate. One that only the candidate was given is new.
func (r *Reader) couldHideALoss(t *Test, b *block, it item) bool {
	return it.state == edited || it.state == unlabelled || it.state == notInCandidate || it.state == errored && (known(it.before.score) || known(it.after.score) || t.outages[r.shareOf(t, b, it)])
}

// restsOnLabels reports a test of labels on a sample, or of a judge that they correct. A value that it lacks cannot be filled in.
func (r *Reader) restsOnLabels(t *Test) bool {
	return t.labels.judged != nil || slices.ContainsFunc(t.blocks, func(b *block) bool { return r.sampleOf(b.after.series) != nil })
}

// refill tests again. It returns nil if the metric lacks a bound that it needs, or the test cannot be run so.
func (r *Reader) refill(t *Test, how filling) *stats.Result {
	if result, done := t.refilled[how]; done || r.restsOnLabels(t) || t.labels.doubt != nil {
		return result
	}
	paired, isBounded := t.noItems(nil), true
	var strata numbering[string]
	for _, b := range t.pairedBlocks() {
		limits, stratum, usual := r.boundsOf(b.comparison, t.options.Worst), strata.of(t.stratumOf(b)), r.usualWeight(b.before.series)
		r.eachState(b, func(it item) {
			before, after, weight := it.before.value, it.after.value, or(it.before.weight, or(it.after.weight, usual))
			baselineAt := func(isWorst bool) value {
				return r.atBound(b.comparison, b.before, it.id, it.before, it.after.value, limits, isWorst, weight)
			}
			candidateAt := func(isWorst bool) value {
				return r.atBound(b.comparison, b.after, it.id, it.after, it.before.value, limits, isWorst, weight)
			}
			switch {
			case how == againstCandidate && r.couldHideALoss(t, b, it):
				before, after = baselineAt(false), candidateAt(true)
			case how == candidateAtWorst && it.state == errored && known(before.score):
				after = candidateAt(true)
			case how == baselineAtWorst && it.state == errored && known(after.score):
				before = baselineAt(true)
			case !known(before.score + after.score):
				return
			}
			if isBounded = isBounded && known(before.score+after.score); isBounded {
				paired.add(b.comparison, before, after, it.unit, stratum)
			}
		})
	}
	if t.refilled[how] = nil; isBounded {
		// So many errors may lie beyond a quantile that it has no figure.
		if result := r.testPairs(t, paired); !paired.hasTerms || known(result.P) {
			t.refilled[how] = &result
		}
	}
	return t.refilled[how]
}

// safeGain is the bad end of the interval, with every item that could hide a loss counted against the candidate.
func (r *Reader) safeGain(t *Test) float64 {
	if t.Doubtful == 0 {
		return t.LeastGain
	} else if x := r.refill(t, againstCandidate); x != nil && known(t.LeastGain) {
		return min(t.LeastGain, float64(t.GoodSign)*x.CILow, float64(t.GoodSign)*x.CIHigh)
	}
	return unknown
}

// ErrorsMatter reports a test that would say something else if a run's errors were its worst results.
// That is so if they undo a finding in its favour, if they make one against it where there was none, or if the runs seem the same.
func (r *Reader) ErrorsMatter(q struct {
	Test      Handle
	PAdjusted Count
}) bool {
	for _, t := range r.tests.get(r, q.Test) {
		alpha, adjusted := t.request.Alpha, float64(q.PAdjusted)
		if t.Plan != Paired || t.GoodSign == 0 || !known(t.Delta) {
			return false
		}
		for how, side := range map[filling]struct {
			errors int
			favour float64 // the sign of a gain that is in its favour
		}{candidateAtWorst: {t.ownErrors[1], 1}, baselineAtWorst: {t.ownErrors[0], -1}} {
			isFinding := adjusted <= alpha
			if side.errors == 0 || isFinding && t.Gain*side.favour < 0 {
				continue
			}
			x := r.refill(t, how)
			if x == nil || t.Unchanged && x.Differing > 0 {
				return true
			}
			turn := side.favour * float64(t.GoodSign)
			// The test is adjusted by as much as the first one was.
			passes := x.P*or(adjusted/t.P, t.request.Tests) <= alpha && x.Delta*turn > 0
			clears := min(x.CILow*turn, x.CIHigh*turn) > 0 || !(min(t.Low*turn, t.High*turn) > 0)
			if isFinding && !(passes && clears) || !isFinding && x.P <= alpha && x.Delta*turn < 0 {
				return true
			}
		}
	}
	return false
}
