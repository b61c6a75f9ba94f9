package trajectory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestBinsAreClosedOnTheLeft(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		low := random.NormFloat64()
		b := newBinning(Range{low, low + random.ExpFloat64()})
		var values []float64
		for _, edge := range b.edges {
			values = append(values, edge, math.Nextafter(edge, math.Inf(-1)))
		}
		var counts [bins]int64
		b.add(&counts, append(values, b.edges[bins]+1e-9, 1e90, -1e90))
		if !slices.Equal(counts[:], append(slices.Repeat([]int64{2}, bins-1), 3)) {
			t.Fatalf("edges from %g: %v", low, counts)
		}
	}
}

func TestEntropyOverAFixedRange(t *testing.T) {
	ramp := episodeOf(500, func(step int) []float64 { return []float64{float64(step) + 0.5} })
	want(t, results(t, Settings{ActionRange: &Range{0, 100}}, ramp)[ActionEntropy.Name], math.Log2(50), OK)
	want(t, results(t, Settings{ActionRange: &Range{0, 2500}}, ramp)[ActionEntropy.Name], math.Log2(10), Warning)
	want(t, results(t, Settings{ActionRange: &Range{-2, -1}}, ramp)[ActionEntropy.Name], unknown, Info)
}

func TestVarianceMatchesThePooledCovarianceFarFromZero(t *testing.T) {
	all := wandering(2, maxGroups+30, 5)
	var pooled []float64
	for _, e := range all {
		for i := range e.Actions {
			e.Actions[i] += 1e6
		}
		pooled = append(pooled, e.Actions...)
	}
	var pca stat.PC
	pca.PrincipalComponents(mat.NewDense(len(pooled)/5, 5, pooled), nil)
	variances := pca.VarsTo(nil)
	want(t, results(t, Settings{}, all...)[TopTwoVariance.Name], sum(variances[:2])/sum(variances), OK)
}

func TestDiversity(t *testing.T) {
	same := slices.Repeat(wandering(3, 1, 3), 7)
	want(t, results(t, Settings{}, same...)[Diversity.Name], 0, OK)
	want(t, results(t, Settings{}, append(same, slices.Repeat(wandering(4, 1, 3), 3)...)...)[Diversity.Name], 1, Warning)

	// With one dimension the plane is the features themselves, so every split can be tried.
	for seed := range uint64(20) {
		all := wandering(seed, 9, 1)
		within := func(mask int) (squares float64) {
			var means, sds []float64
			for i, e := range all {
				if mean, sd := meanAndSD(e.Actions); mask>>i&1 == 1 {
					means, sds = append(means, mean), append(sds, sd)
				}
			}
			return float64(len(means)) * (stat.PopVariance(means, nil) + stat.PopVariance(sds, nil))
		}
		best := 0.0
		for mask := 1; mask < 511; mask++ {
			best = max(best, 1-(within(mask)+within(^mask))/within(511))
		}
		want(t, results(t, Settings{}, all...)[Diversity.Name], best, "")
	}
}

func TestOrderAndThreadsChangeNothing(t *testing.T) {
	all := wandering(5, maxGroups+10, 4)
	first := fmt.Sprint(results(t, Settings{}, all...))
	slices.Reverse(all)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if second := fmt.Sprint(results(t, Settings{}, all...)); first != second {
		t.Errorf("%s\n%s", first, second)
	}
}

// Intervals from groups of episodes should be as wide as the figure varies between datasets.
func TestBootstrapReachMatchesTheSpreadOfFigures(t *testing.T) {
	figures, reaches := map[string][]float64{}, map[string][]float64{}
	for seed := range uint64(30) {
		for name, r := range results(t, Settings{ActionRange: &Range{-80, 80}}, wandering(seed, 2*maxGroups, 4)...) {
			if r.Method == "bootstrap" {
				figures[name], reaches[name] = append(figures[name], r.Value), append(reaches[name], r.High-r.Value)
			}
		}
	}
	for _, m := range []BatchMetric{ActionEntropy, TopTwoVariance, LengthSpread, Diversity} {
		if ratio := stat.Mean(reaches[m.Name], nil) / (1.96 * stat.StdDev(figures[m.Name], nil)); !(ratio > 0.7 && ratio < 1.5) {
			t.Errorf("%s: intervals are %.2f times as wide as they should be", m.Name, ratio)
		}
	}
}

// With many steps, an entropy varies mostly with the extremes that set its bins.
func TestEntropyIntervalsAllowForTheRange(t *testing.T) {
	var entropies []Result
	for seed := range uint64(20) {
		random, all := rand.New(rand.NewPCG(seed, 9)), make([]*Episode, 100)
		for i := range all {
			all[i] = episodeOf(100, func(int) []float64 { return []float64{random.NormFloat64(), random.ExpFloat64()} })
		}
		entropies = append(entropies, results(t, Settings{}, all...)[ActionEntropy.Name])
	}
	disjoint := 0
	for _, a := range entropies {
		for _, b := range entropies {
			disjoint += oneIf(a.High < b.Low)
		}
	}
	if disjoint > 9 {
		t.Errorf("%d of 190 pairs of datasets from one source have disjoint intervals", disjoint)
	}
}

func TestEntropyOfSmallAndLargeCounts(t *testing.T) {
	for _, n := range []float64{1, 2048, 4095, 4096, 1e7} {
		if got := entropyOf([]float64{n, 0, 2 * n, n}); math.Abs(got-1.5) > 1e-13 {
			t.Errorf("counts of %g: got %v bits, want 1.5", n, got)
		}
		if got := entropyOf([]float64{0, n}); got != 0 {
			t.Errorf("one bin of %g: got %v bits, want 0", n, got)
		}
	}
}
