package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// repeatedRun scores each item right or wrong, at its rate plus each repeat's luck.
func repeatedRun(random *rand.Rand, rates, lucks []float64) Sample {
	var run Sample
	items := make([]RepeatedItem, len(rates))
	for i, rate := range rates {
		items[i] = RepeatedItem{Weight: 1, Slope: 1}
		passes := 0.0
		for repeat, luck := range lucks {
			value := float64(oneIf(random.Float64() < rate+luck))
			items[i].Tries, passes = append(items[i].Tries, Try{int64(repeat), value, 1}), passes+value
		}
		run.Values = append(run.Values, passes/float64(len(lucks)))
	}
	run.Repeats = DescribeRepeats(items, Layout{})
	return run
}

func testRepeated(t *testing.T, baseline, candidate Sample) Result {
	return mustPaired(t, pairUp(baseline.Values, candidate.Values), Options{Draws: 199, Repeats: [2][]Repeats{{baseline.Repeats}, {candidate.Repeats}}})
}

// shareFound is how often two runs with three repeats are called different, with and without counting repeats as wholes.
func shareFound(t *testing.T, trials, n int, sd, gain float64, sampled bool) (counted, ignored float64) {
	random, rates := seeded(), slices.Repeat([]float64{0.3, 0.7}, n/2)
	found := func(r Result) float64 { return float64(oneIf(r.P <= 0.05 && r.CILow*r.CIHigh > 0)) / float64(trials) }
	for range trials {
		var runs [2]Sample
		for side := range runs {
			lucks := make([]float64, 3)
			for i := range lucks {
				lucks[i] = float64(side)*gain + sd*random.NormFloat64()
			}
			runs[side] = repeatedRun(random, rates, lucks)
			runs[side].Repeats.Sampled = sampled
		}
		counted += found(testRepeated(t, runs[0], runs[1]))
		ignored += found(mustPaired(t, pairUp(runs[0].Values, runs[1].Values), Options{Draws: 199}))
	}
	return counted, ignored
}

func TestSeedsRaiseFewFalseAlarms(t *testing.T) {
	if counted, ignored := shareFound(t, 600, 400, 0.05, 0, false); counted > 0.075 || ignored < 0.3 {
		t.Errorf("%.3f false alarms, and %.3f when seeds are averaged away", counted, ignored)
	}
}

func TestIndependentSamplesKeepTheirPower(t *testing.T) {
	if counted, ignored := shareFound(t, 300, 400, 0, 0.055, true); counted < ignored-0.02 || ignored < 0.7 {
		t.Errorf("the power is %.3f, and was %.3f", counted, ignored)
	}
}

// With items that all move alike, the test is Student's on the repeats' figures.
func TestSeedsAloneGiveStudentsTest(t *testing.T) {
	run := func(figures ...float64) Sample {
		item := RepeatedItem{Weight: 1, Slope: 1}
		for repeat, figure := range figures {
			item.Tries = append(item.Tries, Try{int64(repeat), figure, 1})
		}
		return Sample{Values: slices.Repeat([]float64{mean(figures)}, 1000), Repeats: DescribeRepeats(slices.Repeat([]RepeatedItem{item}, 1000), Layout{})}
	}
	r := testRepeated(t, run(1, 2, 3), run(5, 3, 4))
	near(t, "the repeats' spread", r.RepeatSD, 1, 1e-6)
	near(t, "the low end", r.CILow, 2-2.776445*math.Sqrt(2.0/3), 1e-5)
	near(t, "p", r.P, 0.070484, 1e-4)
	if needed := r.Outlook.UnitsToFind(r.Method, 1); !math.IsNaN(needed) {
		t.Errorf("%g items are said to outweigh the seeds", needed)
	}
	near(t, "the error against a single seed", testRepeated(t, run(1, 2, 3), run(4)).SE, math.Sqrt(4.0/3), 1e-6)
}

func TestSharedSeedsCancel(t *testing.T) {
	rates := slices.Repeat([]float64{0.5}, 1000)
	baseline, candidate := repeatedRun(seeded(), rates, []float64{-0.1, 0, 0.1}), repeatedRun(seeded(), rates, []float64{-0.07, 0.03, 0.13})
	if r := testRepeated(t, baseline, candidate); r.CILow <= 0 {
		t.Errorf("got %+v", r)
	}
}

func TestLuckWithinClustersIsNotThatOfAWhole(t *testing.T) {
	random, items, layout := seeded(), []RepeatedItem{}, Layout{}
	for cluster := range 50 {
		item := RepeatedItem{[]Try{{0, random.NormFloat64(), 1}, {1, random.NormFloat64(), 1}, {2, random.NormFloat64(), 1}}, 1, 1}
		items, layout.Unit = append(items, slices.Repeat([]RepeatedItem{item}, 20)...), append(layout.Unit, slices.Repeat([]int{cluster + 1}, 20)...)
	}
	near(t, "the noise of three means of 50, about their mean", DescribeRepeats(items, layout).noise, 2.0/50, 0.012)
	if clustered, apart := DescribeRepeats(items, layout).noise, DescribeRepeats(items, Layout{}).noise; clustered < 15*apart {
		t.Errorf("the noise is %g in clusters of 20, and %g without", clustered, apart)
	}
}

func TestRanksAndChangesCountSeeds(t *testing.T) {
	random, rates := seeded(), slices.Repeat([]float64{0.5}, 2000)
	runs := []Sample{repeatedRun(random, rates, []float64{-0.1, 0, 0.1}), repeatedRun(random, rates, []float64{0.15, -0.05, 0.05})}
	for _, want := range []int{0, 1} {
		ranks, _ := RankRanges(t.Context(), runs, Layout{}, Options{})
		changes, _ := FindChanges(t.Context(), runs, Layout{}, Options{})
		if ranks[0].Best != 1+want || len(changes) != want {
			t.Errorf("want %d findings, got the ranks %v and the changes %+v", want, ranks, changes)
		}
		runs[0].Repeats, runs[1].Repeats = Repeats{}, Repeats{}
	}
}
