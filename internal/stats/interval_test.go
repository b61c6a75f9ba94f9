package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// gaffkeByDrawing is the bound itself: a quantile of the mean under flat Dirichlet weights, with one more value.
func gaffkeByDrawing(random *rand.Rand, values []float64, unseen, level float64) float64 {
	means := make([]float64, 40_000)
	for i := range means {
		weights := random.ExpFloat64()
		sum := weights * unseen
		for _, x := range values {
			w := random.ExpFloat64()
			sum, weights = sum+w*x, weights+w
		}
		means[i] = sum / weights
	}
	return Quantile(means, level)
}

func TestTheIntervalIsGaffkesBound(t *testing.T) {
	random := seeded()
	for _, n := range []int{10, 30, 100} {
		baseline, candidate, differences := uniforms(random, n), make([]float64, n), make([]float64, n)
		for i := range baseline {
			baseline[i] = 0.6 + baseline[i]/5
			differences[i] = 0.02 + random.NormFloat64()/100
			candidate[i] = baseline[i] + differences[i]
		}
		r := mustPaired(t, pairUp(baseline, candidate), Options{})
		width := r.CIHigh - r.CILow
		if low := gaffkeByDrawing(random, differences, -r.Baseline, 0.025); math.Abs(low-r.CILow) > 0.04*width {
			t.Errorf("%d items: the low end is %g, and drawing gives %g", n, r.CILow, low)
		}
		mirrored := mustPaired(t, pairUp(candidate, baseline), Options{})
		near(t, "the mirrored low end", mirrored.CILow, -r.CIHigh, 1e-12)
		if !(r.Needed > float64(n)) && r.CILow <= 0 {
			t.Errorf("%d items lean, and %g are said to be needed", n, r.Needed)
		}
	}
}

func TestWorstMovesTheUnseenFailure(t *testing.T) {
	pairs := pairUp(slices.Repeat([]float64{4, 3.5}, 10), slices.Repeat([]float64{4.5, 3.75}, 10))
	fromZero, fromThree := mustPaired(t, pairs, Options{}), mustPaired(t, pairs, Options{Worst: new(3.0)})
	if fromZero.CILow > 0 || fromThree.CILow < 0 {
		t.Errorf("the low ends are %g with a worst of 0, and %g with one of 3", fromZero.CILow, fromThree.CILow)
	}
}

func TestStrataCountEqually(t *testing.T) {
	var pairs []Pair
	var layout Layout
	for stratum, task := range []struct{ items, gaining int }{{100, 10}, {10, 5}} {
		for i := range task.items {
			pairs, layout.Stratum = append(pairs, Pair{0, float64(oneIf(i < task.gaining)), 1, 1}), append(layout.Stratum, stratum)
		}
	}
	r, _ := PairedTest(t.Context(), pairs, layout, Options{})
	near(t, "the mean of the tasks", r.Delta, 0.3, 1e-12)
	near(t, "its error", r.SE, math.Sqrt(0.09/99+0.25/9)/2, 1e-12)
}

func TestARunsOwnIntervalStaysInRange(t *testing.T) {
	for _, values := range [][]float64{{1, 1, 1, 0.9}, {0, 0, 0.1}, {5, 5, 5, 4, 5, 5, 5}} {
		got, _, _ := MeanInterval(Sample{Values: values}, Options{})
		if top := math.Ceil(slices.Max(values)); got.Low < 0 || got.High > top || got.Low >= got.Mean {
			t.Errorf("%v: %+v", values, got)
		}
	}
}

func TestPassAtKEqualsEnumeration(t *testing.T) {
	for repeats := 1; repeats <= 8; repeats++ {
		for passes := range repeats + 1 {
			for k := 1; k <= repeats; k++ {
				var ways, some, all float64
				for chosen := range uint(1) << repeats {
					if passed := bits.OnesCount(chosen & (1<<passes - 1)); bits.OnesCount(chosen) == k {
						ways, some, all = ways+1, some+float64(oneIf(passed > 0)), all+float64(oneIf(passed == k))
					}
				}
				if math.Abs(PassAtK(passes, repeats, k)-some/ways)+math.Abs(PassAllK(passes, repeats, k)-all/ways) > 1e-12 {
					t.Errorf("%d of %d, k = %d", passes, repeats, k)
				}
			}
		}
	}
}

// passing returns right-or-wrong scores of which about the given share are right.
func passing(random *rand.Rand, n int, rate float64) Sample {
	s := Sample{Weights: slices.Repeat([]float64{1}, n)}
	for range n {
		s.Values = append(s.Values, float64(oneIf(random.Float64() < rate)))
	}
	return s
}

func TestRanksSeparateOnlyWhatDiffers(t *testing.T) {
	random := seeded()
	runs := []Sample{passing(random, 500, 0.9), passing(random, 500, 0.5), passing(random, 500, 0.5), passing(random, 500, 0.1)}
	got, err := RankRanges(t.Context(), runs, Layout{}, Options{})
	if want := []RankRange{{1, 1}, {2, 3}, {2, 3}, {4, 4}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

// Weights of 2 say what none do, but take the path that copies the values.
func TestRanksAndChangesWithoutWeights(t *testing.T) {
	random := seeded()
	for trial := range 60 {
		n, layout := 20+random.IntN(100), Layout{}
		for i := 0; trial%2 == 1 && i < n; i++ {
			layout.Stratum = append(layout.Stratum, 3*i/n)
		}
		var plain, weighted []Sample
		for run := range 6 {
			values := passing(random, n, 0.2+0.1*float64(run)).Values
			plain, weighted = append(plain, Sample{Values: values}), append(weighted, Sample{Values: values, Weights: slices.Repeat([]float64{2}, n)})
		}
		got, err := RankRanges(t.Context(), plain, layout, Options{})
		if want, _ := RankRanges(t.Context(), weighted, layout, Options{}); err != nil || !slices.Equal(got, want) {
			t.Errorf("ranks %v (%v), want %v", got, err, want)
		}
		changes, err := FindChanges(t.Context(), plain, layout, Options{})
		want, _ := FindChanges(t.Context(), weighted, layout, Options{})
		if err != nil || !slices.EqualFunc(changes, want, func(a, b Change) bool { return a.At == b.At && a.Delta == b.Delta }) {
			t.Errorf("changes %v (%v), want %v", changes, err, want)
		}
		plain[trial%6].Values[0] = nan
		_, ranking := RankRanges(t.Context(), plain, layout, Options{})
		if _, finding := FindChanges(t.Context(), plain, layout, Options{}); ranking == nil || finding == nil {
			t.Errorf("NaN gave %v and %v", ranking, finding)
		}
	}
}

func TestChangesAreFoundWhereTheyHappened(t *testing.T) {
	random := seeded()
	var nights []Sample
	for _, rate := range slices.Concat(slices.Repeat([]float64{0.8}, 8), slices.Repeat([]float64{0.5}, 3), slices.Repeat([]float64{0.8}, 6)) {
		nights = append(nights, passing(random, 400, rate))
	}
	got, err := FindChanges(t.Context(), nights, Layout{}, Options{})
	if err != nil || len(got) != 2 || got[0].At != 8 || got[0].Delta > -0.2 || got[1].At != 11 {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, _ := FindChanges(t.Context(), nights[:8], Layout{}, Options{}); len(got) > 0 {
		t.Errorf("in a steady stretch: %+v", got)
	}
}

func TestLabelsTakeOutAJudgesBias(t *testing.T) {
	random := seeded()
	items := make([]Judged, 1000)
	for i := range items {
		truth := float64(oneIf(random.Float64() < 0.6))
		// The runs are equal, and the judge passes half of the candidate's wrong answers.
		items[i] = Judged{truth, max(truth, float64(oneIf(random.Float64() < 0.5))), i < 100, truth, truth}
	}
	r, err := CorrectedTest(items, Options{})
	if err != nil || r.CILow > 0 || r.CIHigh < 0 || r.CIHigh > 0.1 || r.P < 0.5 {
		t.Errorf("got %+v, %v", r, err)
	}
	if r, _ := CorrectedTest(items[95:], Options{}); r.Method != Untested {
		t.Errorf("five labels gave %+v", r)
	}
	near(t, "p at the critical t", twoSidedT(criticalT(0.025, 19), 19), 0.05, 1e-9)
}
