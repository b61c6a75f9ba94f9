package migrations

import (
	"fmt"
	"testing"
)

// The interval calls package stats, whose results may otherwise change. A digest covers ten digits of it.
func TestTheDigestedIntervalIsFrozen(t *testing.T) {
	for _, c := range []struct {
		mean            float64
		values, weights []float64
		clusters        []string
		want            string
	}{
		{0.75, []float64{1, 0, 1, 1}, []float64{1, 1, 1, 1}, []string{"", "", "", ""}, "wilson 3.006418426e-01 9.544127392e-01"},
		{3.15 / 6.5, []float64{0.1, 0.7, 0.4, 0.9}, []float64{1, 2, 3, 0.5}, []string{"", "", "", ""}, "t 1.091512671e-01 8.600795021e-01"},
		{0.6, []float64{1, 0, 1, 1, 0}, []float64{1, 1, 1, 1, 1}, []string{"b", "b", "", "a", "a"}, "t 8.368167243e-02 1.116318328e+00"},
		{0.26, []float64{0.1, 0.1, 0.1, 0.5, 3}, []float64{1, 1, 1, 2, 0}, []string{"a", "a", "a", "", "z"}, "t -4.554316610e-01 9.754316610e-01"},
	} {
		low, high, method := DigestedInterval(c.mean, c.values, c.weights, func(i int) string { return c.clusters[i] })
		if got := fmt.Sprintf("%s %.9e %.9e", method, low, high); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
