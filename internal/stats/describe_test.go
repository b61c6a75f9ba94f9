package stats

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestCriticalTAgreesWithGonum(t *testing.T) {
	for _, tail := range []float64{0.45, 0.2, 0.1, 0.025, 1e-4} {
		for _, df := range []float64{1, 1.7, 2, 5, 29.3, 199, 201, 5000} {
			want := -distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(tail)
			near(t, fmt.Sprint("t at ", tail, df), criticalT(tail, df), want, 1e-10*want)
		}
		near(t, fmt.Sprint("z at ", tail), criticalT(tail, normalDF), -distuv.UnitNormal.Quantile(tail), 1e-13)
	}
}

// These are SciPy's values: gonum loses digits this far out.
func TestCriticalTInTheFarTail(t *testing.T) {
	for df, want := range map[float64]float64{1: 318309886183.7907, 29.3: 11.546232063749406, 199: 7.505733833748475, 5000: 7.052278531529723} {
		near(t, fmt.Sprint("t at ", df), criticalT(1e-12, df), want, 1e-12*want)
	}
}

func TestSignTestAgreesWithGonum(t *testing.T) {
	for _, c := range [][2]int{{0, 6}, {13, 6}, {600, 400}, {499_000, 501_000}, {490_000, 510_000}} {
		want := 2 * distuv.Binomial{N: float64(c[0] + c[1]), P: 0.5}.CDF(float64(min(c[0], c[1])))
		near(t, fmt.Sprint("p of ", c), signTestP(c[0], c[1]), want, 1e-7*want)
	}
}

func TestDescriptives(t *testing.T) {
	x, huge := []float64{4, 1, 2, 2}, math.MaxFloat64
	for name, c := range map[string][2]float64{
		"mean of tenths":          {MeanCI(slices.Repeat([]float64{0.1}, 3), 0).Mean - 0.1, 0},
		"mean that cancels":       {mean([]float64{1e300, 3, -1e300}), 1},
		"mean of subnormals":      {mean([]float64{5e-324, 1.5e-323}), 1e-323},
		"mean of none":            {MeanCI(nil, 0).Mean, nan},
		"mean of one":             {MeanCI(x[:1], 0).Mean, 4},
		"interval of one":         {MeanCI(x[:1], 0).Low, nan},
		"interval of two":         {MeanCI([]float64{1, 3}, 0.5).High, 3},
		"weighted mean":           {WeightedMeanCI([]float64{0, 4}, []float64{1, 3}, 0.5).Mean, 3},
		"weighted interval":       {WeightedMeanCI([]float64{0, 4}, []float64{1, 3}, 0.5).High, 4.5},
		"no weight":               {WeightedMeanCI(x, make([]float64, 4), 0).Mean, nan},
		"one value with weight":   {WeightedMeanCI(x, []float64{0, 2, 0, 0}, 0).High, nan},
		"negative weight":         {WeightedMeanCI(x, []float64{1, 2, -1, 0}, 0).Mean, nan},
		"wilson":                  {Wilson(0, 4, 0.31731050786291415).High, 0.2}, // z is 1
		"wilson of all":           {Wilson(7, 7, 0).High, 1},
		"wilson of none":          {Wilson(0, 0, 0).Low, nan},
		"wilson of too many":      {Wilson(3, 2, 0).Low, nan},
		"quantile":                {Quantile(x, 0.75), 2.5},
		"quantile of extremes":    {Quantile([]float64{-huge, huge}, 0.5), 0},
		"quantile out of range":   {Quantile(x, 50), nan},
		"stddev":                  {StdDev([]float64{1e9 + 1, 1e9 + 2, 1e9 + 3}), 1},
		"stddev of tiny values":   {StdDev([]float64{1e-300, 2e-300, 3e-300}), 1e-300},
		"stddev of one":           {StdDev(x[:1]), nan},
		"stddev of infinity":      {StdDev([]float64{1, math.Inf(1)}), nan},
		"pearson":                 {Pearson([]float64{1, 2, 3}, []float64{1e200, 3e200, 2e200}), 0.5},
		"pearson of a constant":   {Pearson(x[:3], []float64{0.1, 0.1, 0.1}), nan},
		"spearman with ties":      {Spearman(x, []float64{-90, 8, 0, 0}), -1},
		"kappa":                   {CohenKappa([]rune("aabb"), []rune("abbb")), 0.5},
		"kappa of one label":      {CohenKappa([]rune("aa"), []rune("aa")), nan},
		"items needed":            {ItemsNeeded(1, -1), 10},
		"items for no difference": {ItemsNeeded(1, 0), nan},
	} {
		near(t, name, c[0], c[1], 1e-13*math.Abs(c[1]))
	}
}
