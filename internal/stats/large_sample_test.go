package stats

import (
	"math"
	"slices"
	"testing"
)

// steps returns pairs that rise and pairs that fall by one size.
func steps(up, down int, size float64) []Pair {
	return slices.Concat(slices.Repeat([]Pair{{0, size, 1, 1}}, up), slices.Repeat([]Pair{{size, 0, 1, 1}}, down))
}

func TestWhenPIsLargeSample(t *testing.T) {
	random := seeded()
	lopsided, balanced := randomPairs(random, 6000, false), randomPairs(random, 6000, false)
	for i := range lopsided {
		lopsided[i].CandidateWeight = 2
		balanced[i].BaselineWeight, balanced[i].CandidateWeight = float64(1+random.IntN(4)), float64(1+random.IntN(4))
	}
	for name, c := range map[string]struct {
		pairs []Pair
		o     Options
		want  Method
	}{
		"2,000 differ":            {steps(1010, 990, 0.5), Options{}, PairedLargeSample},
		"1,999 differ":            {slices.Concat(steps(1010, 989, 0.5), steps(5000, 0, 0)), Options{}, PairedResampled},
		"draws are asked for":     {steps(1010, 990, 0.5), Options{Draws: 999}, PairedResampled},
		"one large term":          {slices.Concat(steps(25_000, 25_000, 0.5), steps(1, 0, 25)), Options{}, PairedResampled},
		"few terms that matter":   {slices.Concat(steps(5000, 5000, 1e-6), steps(500, 490, 0.5)), Options{}, PairedResampled},
		"right or wrong":          {steps(1010, 990, 1), Options{}, McNemarExact},
		"weights that differ":     {balanced, Options{}, PairedLargeSample},
		"one run weighs far more": {lopsided, Options{}, PairedResampled},
	} {
		if r := mustPaired(t, c.pairs, c.o); r.Method != c.want || (r.Draws > 0) != (c.want == PairedResampled) {
			t.Errorf("%s: %s with %d draws, want %s", name, r.Method, r.Draws, c.want)
		}
	}
}

// Terms of one size are where sums tie most, and the sign test gives their exact p.
func TestLargeSamplePAgreesWithTheSignTest(t *testing.T) {
	for _, n := range []int{2000, 2001, 20_000} {
		for up := n / 2; up <= n; up += 1 + (up-n/2)/20 {
			got, want := mustPaired(t, steps(up, n-up, 0.1), Options{}).P, signTestP(up, n-up)
			if !(got > 0 && got >= want*(1-1e-4)) || want > 1e-6 && got > 1.03*want || want < 0.05 && got < want {
				t.Errorf("%d of %d: p is %v, want %v", up, n, got, want)
			}
		}
	}
}

func TestLargeSamplePOfRoundingNoise(t *testing.T) {
	near(t, "p", mustPaired(t, slices.Repeat([]Pair{{0.3, math.Nextafter(0.3, 1), 1, 1}}, 5000), Options{}).P, 1, 0)
}

func TestNormalTail(t *testing.T) {
	for z := 0.0; z < farthestZ; z += 0.13 {
		near(t, "ratio to erfc", twoSidedNormal(z)/math.Erfc(z/math.Sqrt2), 1, 1e-11)
	}
}

func TestRanksOfLargeSamples(t *testing.T) {
	// Of 4,000 items that differ, 2,070 gains give a p of 0.028, and 2,055 one of 0.085.
	for gains, want := range map[int][]RankRange{2070: {{2, 2}, {1, 1}}, 2055: {{1, 2}, {1, 2}}} {
		runs := make([]Sample, 2)
		for _, p := range steps(gains, 4000-gains, 0.5) {
			runs[0].Values, runs[1].Values = append(runs[0].Values, p.Baseline), append(runs[1].Values, p.Candidate)
		}
		if got, err := RankRanges(t.Context(), runs, Layout{}, Options{}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d gains: %v, %v", gains, got, err)
		}
	}
}
