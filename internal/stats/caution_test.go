package stats

import (
	"math"
	"testing"
)

func TestSaferInterval(t *testing.T) {
	test := func(o Options, differences, weights []float64) Result {
		var pairs []Pair
		for i, d := range differences {
			pairs = append(pairs, Pair{0, d, weights[i], weights[i]})
		}
		r, err := PairedTest(t.Context(), pairs, o)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	even, equal := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, []float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	if r := test(Options{Clustered: true}, even, equal); r.SafeLow != r.CILow || r.SafeHigh != r.CIHigh {
		t.Errorf("symmetric, equal units were widened: %+v", r)
	}
	// Nine gains of 1 and a loss of 9: mean 0, se 1, skewness -8/3, and t = 2.262157.
	r := test(Options{}, []float64{1, 1, 1, 1, 1, 1, 1, 1, 1, -9}, equal)
	if want := -2.262157 - 2*8.0/3*(2*2.262157*2.262157+1)/(6*math.Sqrt(10)); math.Abs(r.SafeLow-want) > 1e-5 || math.Abs(r.SafeHigh-r.CIHigh) > 1e-12 {
		t.Errorf("a long tail of losses: got %v to %v, want %v to %v", r.SafeLow, r.SafeHigh, want, r.CIHigh)
	}
	if r := test(Options{Clustered: true}, even, []float64{1, 1, 1, 1, 20, 20, 1, 1, 1, 1}); !(r.SafeLow < r.CILow && r.SafeHigh > r.CIHigh) {
		t.Errorf("two large clusters among ten were not widened: %+v", r)
	}
}

func TestConstantSamplesGetASaferInterval(t *testing.T) {
	r, err := UnpairedTest(t.Context(), make([]float64, 30), make([]float64, 60), Options{})
	if err != nil || r.SafeLow != -0.1 || r.SafeHigh != 0.1 {
		t.Errorf("got %+v, %v", r, err)
	}
}
