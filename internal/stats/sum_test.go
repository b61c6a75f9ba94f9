package stats

import (
	"math"
	"math/big"
	"testing"
)

func TestSumsAreRoundedOnce(t *testing.T) {
	random := seeded()
	for trial := range 50_000 {
		// Short mantissas make ties and cancellation common, and a wide span leaves bits far below the last.
		centre, span, digits := random.IntN(1800)-950, []int{1, 60, 110, 240}[trial%4], []int{1, 3, 53}[trial%3]
		draw := func(centre int) float64 {
			return math.Ldexp(float64(1+random.Int64N(1<<digits)), centre+random.IntN(span)-span/2-digits)
		}
		var sum exactSum
		exact := new(big.Float).SetPrec(2200)
		for range random.IntN(6) {
			x := math.Copysign(draw(centre), random.NormFloat64())
			sum.add(x)
			exact.Add(exact, big.NewFloat(x))
		}
		for _, divisor := range []float64{1, 3, draw(0)} {
			want, _ := new(big.Float).SetPrec(53).Quo(exact, big.NewFloat(divisor)).Float64()
			if got := sum.over(divisor); got != want {
				t.Fatalf("%s / %v = %v, want %v", exact.Text('p', 0), divisor, got, want)
			}
		}
	}
}
