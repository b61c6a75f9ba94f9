package stats

import (
	"math"
	"slices"
	"testing"
)

// similar returns scores near 0.88, on which the candidate gains 0.004.
func similar(n int) (baseline, candidate []float64) {
	random := seeded()
	for range n {
		baseline = append(baseline, 0.88+random.NormFloat64()/100)
		candidate = append(candidate, baseline[len(baseline)-1]+0.004+random.NormFloat64()/200)
	}
	return baseline, candidate
}

func TestTheUnseenUnitLeavesTheWorstValueAt300Units(t *testing.T) {
	for _, c := range []struct {
		n     int
		o     Options
		clear bool
	}{{299, Options{}, false}, {300, Options{}, true}, {500, Options{Worst: new(0.0)}, false}, {100, Options{LowerIsBetter: true}, true}} {
		baseline, candidate := similar(c.n)
		runs := []Sample{{Values: baseline}, {Values: candidate}}
		paired := mustPaired(t, pairUp(baseline, candidate), c.o)
		ranks, _ := RankRanges(t.Context(), runs, Layout{}, c.o)
		changes, _ := FindChanges(t.Context(), runs, Layout{}, c.o)
		own, _, _ := MeanInterval(runs[0], c.o)
		got := []bool{paired.CILow > 0, ranks[0].Best == ranks[0].Worst, changes[0].CILow > 0, own.Mean-own.Low < 0.004}
		if c.n >= 299 { // fewer cannot show the gain unpaired
			unpaired, _ := UnpairedTest(t.Context(), runs[0], runs[1], c.o)
			got = append(got, unpaired.CILow > 0)
		}
		if slices.Contains(got, !c.clear) {
			t.Errorf("%d items, %+v: clear in the paired test, ranks, changes, own interval and unpaired test: %v", c.n, c.o, got)
		}
	}
}

func TestTheOutlookKnowsThatTheRuleChanges(t *testing.T) {
	r := mustPaired(t, pairUp(similar(100)), Options{})
	if found := r.Outlook.UnitsToFind(r.Method, 0.004); r.Needed != manyUnits || found != manyUnits {
		t.Errorf("%g units are needed, and %g find the gain", r.Needed, found)
	}
}

func TestAFewHeavyUnitsAreNotMany(t *testing.T) {
	pairs := pairUp(similar(400))
	for i := range 100 {
		pairs[i].BaselineWeight, pairs[i].CandidateWeight = 20, 20
	}
	if r := mustPaired(t, pairs, Options{}); r.CILow > 0 {
		t.Errorf("the low end is %g", r.CILow)
	}
}

func TestWithNoWorstValueTheUnseenDifferenceIsTheLargestSeen(t *testing.T) {
	random := seeded()
	baseline, candidate, differences := make([]float64, 30), make([]float64, 30), make([]float64, 30)
	for i := range baseline {
		baseline[i], differences[i] = 500+5000*random.Float64(), -100+10*random.NormFloat64()
		candidate[i] = baseline[i] + differences[i]
	}
	r := mustPaired(t, pairUp(baseline, candidate), Options{LowerIsBetter: true})
	if high := gaffkeByDrawing(random, differences, maxAbs(differences), 0.975); math.Abs(high-r.CIHigh) > 1.5 {
		t.Errorf("the high end is %g, and drawing gives %g", r.CIHigh, high)
	}
}

func TestTheWorstValueFollowsFromTheValues(t *testing.T) {
	for _, c := range []struct {
		values []float64
		lower  bool
		want   float64
	}{
		{[]float64{0.5, 0.9}, false, 0}, {[]float64{3, 5}, false, 1}, {[]float64{0, 5}, false, 0}, {[]float64{30, 50}, false, 0},
		{[]float64{-1, 5}, false, nan}, {[]float64{0.2, 1}, true, 1}, {[]float64{0.2, 0.9}, true, nan}, {[]float64{300, 900}, true, nan},
	} {
		r := mustPaired(t, pairUp(c.values, []float64{c.values[1], c.values[0]}), Options{LowerIsBetter: c.lower})
		if r.Worst != c.want && !(math.IsNaN(r.Worst) && math.IsNaN(c.want)) {
			t.Errorf("%+v: got %g", c, r.Worst)
		}
	}
}
