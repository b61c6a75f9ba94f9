package stats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// bruteForceSwaps tries every swap in exact arithmetic. Values must be whole tenths, and weights whole.
func bruteForceSwaps(pairs []Pair) float64 {
	difference := func(mask int) (numerator, denominator int) {
		var sums, weights [2]int
		for i, p := range pairs {
			side := mask >> i & 1
			sums[side] += int(math.Round(p.Baseline * 10 * p.BaselineWeight))
			weights[side] += int(p.BaselineWeight)
			sums[1-side] += int(math.Round(p.Candidate * 10 * p.CandidateWeight))
			weights[1-side] += int(p.CandidateWeight)
		}
		numerator = sums[0]*weights[1] - sums[1]*weights[0]
		return max(numerator, -numerator), weights[0] * weights[1]
	}
	observed, observedOver := difference(0)
	if observedOver == 0 {
		return nan
	}
	hits := 0
	for mask := range 1 << len(pairs) {
		d, over := difference(mask)
		hits += oneIf(d*observedOver >= observed*over)
	}
	return math.Ldexp(float64(hits), -len(pairs))
}

func tenths(random *rand.Rand, n int, offset float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = offset + float64(random.IntN(6)-1)/10
	}
	return x
}

func TestPairedExactAgreesWithBruteForce(t *testing.T) {
	random := seeded()
	for trial := range 3000 {
		n, offset := 2+random.IntN(8), float64(trial%2*1000)
		pairs := pairUp(tenths(random, n, offset), tenths(random, n, offset))
		for i := range pairs {
			switch weight := float64(random.IntN(4)); trial % 3 {
			case 1:
				pairs[i].BaselineWeight, pairs[i].CandidateWeight = weight, weight
			case 2:
				pairs[i].BaselineWeight, pairs[i].CandidateWeight = weight, float64(random.IntN(4))
			}
		}
		near(t, fmt.Sprint("p of ", pairs), mustPaired(t, pairs, Options{}).P, bruteForceSwaps(pairs), 0)
	}
}

func TestPairedResampledAgreesWithKnownP(t *testing.T) {
	for _, split := range [][2]int{{14, 8}, {40, 25}, {360, 340}} {
		pairs := slices.Concat(slices.Repeat([]Pair{{0.1, 0.3, 1, 1}}, split[0]), slices.Repeat([]Pair{{0.9, 0.7, 1, 1}}, split[1]))
		want := signTestP(split[0], split[1])
		near(t, "unweighted p", mustPaired(t, pairs, Options{Draws: 40_000}).P, want, 0.01)
		for i := range pairs {
			pairs[i] = Pair{0.1, 0.3, 1, 2}
			if i >= split[0] {
				pairs[i] = Pair{0.3, 0.1, 2, 1}
			}
		}
		near(t, "weighted p", mustPaired(t, pairs, Options{Draws: 40_000}).P, want, 0.01)
	}
}

func TestPairedIgnoresOrderThreadsAndRoles(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := seeded()
	for trial, n := range []int{7, 7, 20, 20, 21, 21, 700, 700, 3000, 3000, 8000, 8000} {
		pairs := randomPairs(random, n, trial%2 == 1)
		runtime.GOMAXPROCS(1)
		want := mustPaired(t, pairs, Options{})
		runtime.GOMAXPROCS(7)
		random.Shuffle(n, func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		if got := mustPaired(t, pairs, Options{}); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("shuffled: %+v, want %+v", got, want)
		}
		for i, p := range pairs {
			pairs[i] = Pair{p.Candidate, p.Baseline, p.CandidateWeight, p.BaselineWeight}
		}
		if got := mustPaired(t, pairs, Options{}); got.P != want.P || got.CILow != -want.CIHigh {
			t.Errorf("roles swapped: %+v, want the mirror of %+v", got, want)
		}
	}
}

func TestPairedAtAnyMagnitude(t *testing.T) {
	for _, weighted := range []bool{false, true} {
		pairs := randomPairs(seeded(), 12, weighted)
		want := mustPaired(t, pairs, Options{})
		for _, scale := range []float64{1e-300, 1e-160, 1e160, 1e307} {
			large := slices.Clone(pairs)
			for i, p := range large {
				large[i] = Pair{p.Baseline * scale, p.Candidate * scale, p.BaselineWeight * scale, p.CandidateWeight * scale}
			}
			got := mustPaired(t, large, Options{})
			near(t, "p", got.P, want.P, 0)
			near(t, "high", got.CIHigh/scale, want.CIHigh, 1e-12)
		}
	}
	beside := append(slices.Repeat([]Pair{{1, 2, 1, 1}}, 9), Pair{1e200, 1e200, 1, 1})
	got := mustPaired(t, beside, Options{})
	near(t, "delta beside a huge tie", got.Delta, 0.9, 1e-15)
	near(t, "se beside a huge tie", got.SE, 0.1, 1e-15)
	near(t, "p beside a huge tie", got.P, 2.0/512, 0)
}

func TestRoundingNoiseIsNoEvidence(t *testing.T) {
	for _, n := range []int{10, 500} {
		pairs := slices.Repeat([]Pair{{0.3, math.Nextafter(0.3, 1), 1, 1}}, n)
		near(t, "p", mustPaired(t, pairs, Options{}).P, 1, 0)
	}
}

func TestTiesWidenTheInterval(t *testing.T) {
	r := mustPaired(t, slices.Repeat([]Pair{{-4, -4, 1, 1}}, 10), Options{})
	near(t, "high", r.CIHigh, 3*4*10/100.0, 1e-15)
	near(t, "p", r.P, 1, 0)
	for differing, widened := range map[int]bool{8: true, 9: false} {
		pairs := slices.Repeat([]Pair{{5, 5, 1, 1}}, 20)
		for i := range differing {
			pairs[i].Candidate = 4.99
		}
		r := mustPaired(t, pairs, Options{Worst: new(4.99)}) // so that an unseen item adds nothing
		if half := r.CIHigh - r.Delta; (math.Abs(half-3*5*float64(20-differing)/400) < 1e-12) != widened {
			t.Errorf("%d units differ: half-width %v", differing, half)
		}
	}
}

func TestPairedWithoutATest(t *testing.T) {
	for _, c := range []struct {
		pairs                      []Pair
		baseline, candidate, delta float64
	}{
		{nil, nan, nan, nan},
		{[]Pair{{2, 5, 1, 1}}, 2, 5, 3},
		{[]Pair{{0, 1, 0, 1}, {0, 3, 0, 1}}, nan, 2, nan},
	} {
		want := untested(len(c.pairs))
		want.Differing, want.Higher = want.N, want.N
		want.Baseline, want.Candidate, want.Delta = c.baseline, c.candidate, c.delta
		if got := mustPaired(t, c.pairs, Options{}); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestDetectableNeedsAPThatCanPass(t *testing.T) {
	for _, c := range []struct {
		n     int
		o     Options
		known bool
	}{
		{5, Options{}, false}, {6, Options{}, true}, {7, Options{Alpha: 0.01}, false},
		{30, Options{Draws: 18}, false}, {30, Options{Draws: 19}, true},
	} {
		r := mustPaired(t, randomPairs(seeded(), c.n, false), c.o)
		want := nan
		if dist := (distuv.StudentsT{Sigma: 1, Nu: float64(c.n - 1)}); c.known {
			want = (dist.Quantile(0.975) + dist.Quantile(0.8)) * r.SE
		}
		if math.IsNaN(r.Detectable) != math.IsNaN(want) || r.Detectable < want {
			t.Errorf("%v: detectable is %v, and %v by the t test alone", c, r.Detectable, want)
		}
	}
	for alpha, want := range map[float64]int{0: 6, 0.05: 6, 0.0625: 5, 0.01: 8} {
		if got := UnitsNeeded(alpha); got != want {
			t.Errorf("UnitsNeeded(%v) = %d, want %d", alpha, got, want)
		}
	}
}

func TestMcNemar(t *testing.T) {
	pairs := slices.Concat(slices.Repeat([]Pair{{0, 1, 1, 1}}, 7), []Pair{{1, 0, 1, 1}, {1, 1, 1, 1}})
	r := mustPaired(t, pairs, Options{})
	if r.Method != McNemarExact || r.P != 18.0/256 || r.Higher != 7 || r.Lower != 1 || r.CIHigh > 1 {
		t.Errorf("got %+v", r)
	}
	if clustered := mustPaired(t, pairs, Options{Clustered: true}); clustered.Method != PairedExact || clustered.P != r.P {
		t.Errorf("clustered: got %+v", clustered)
	}
	zeros := mustPaired(t, slices.Repeat([]Pair{{0, 0, 1, 1}}, 8), Options{})
	near(t, "high when all are wrong", zeros.CIHigh, 1.959963984540054*math.Sqrt(0.02), 1e-14)
}

func TestBadInputAndCancellation(t *testing.T) {
	good := Pair{1, 2, 1, 1}
	for _, bad := range []Pair{{nan, 1, 1, 1}, {1, math.Inf(1), 1, 1}, {1, 1, -1, 1}, {1, 1, 1, nan}} {
		if _, err := PairedTest(t.Context(), []Pair{good, bad}, Layout{}, Options{}); err == nil {
			t.Errorf("accepted %v", bad)
		}
	}
	for _, o := range []Options{{Draws: -1}, {Alpha: 1}, {Alpha: -0.1}, {Alpha: nan}} {
		if _, err := PairedTest(t.Context(), []Pair{good, good}, Layout{}, o); err == nil {
			t.Errorf("accepted %+v", o)
		}
	}
	if _, err := UnpairedTest(t.Context(), Sample{Values: []float64{1, nan}}, Sample{Values: []float64{1, 2}}, Options{}); err == nil {
		t.Error("accepted NaN in an unpaired test")
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, _, err := resampledP(ctx, Options{Draws: maxDraws, Alpha: 0.05, Family: 1}, 100, 1, func(context.Context, int, int) int { cancel(); return 0 })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled in mid-test: %v", err)
	}
}

func TestAnOverwhelmingDifferenceGetsTheSmallestP(t *testing.T) {
	// All 400 units gain, so the sum is near 20 standard deviations. With 215 of them, it is near 1.5.
	for gaining, want := range map[int][2]float64{400: {1e-4, 1e-4}, 215: {0.1, 0.2}} {
		pairs := make([]Pair, 400)
		for i := range pairs {
			pairs[i] = Pair{2, 1, 1, 1}
			if i < gaining {
				pairs[i].Candidate = 3
			}
		}
		if r, err := PairedTest(t.Context(), pairs, Layout{}, Options{}); err != nil || r.P < want[0] || r.P > want[1] || (r.Draws == 0) != (gaining == 400) {
			t.Errorf("%d gains: p is %v from %d draws (%v)", gaining, r.P, r.Draws, err)
		}
	}
}
