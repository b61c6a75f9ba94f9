package trajectory

import (
	"math"
	"slices"
	"testing"
)

// BenchmarkAnalyze measures 100,800 steps of 26 dimensions that are already in memory, on one stream.
func BenchmarkAnalyze(b *testing.B) {
	var all []*Episode
	for number := range 280 {
		e := episodeOf(360, func(step int) (action []float64) {
			for dim := range 26 {
				action = append(action, float64(float32(math.Sin(float64(number*dim)+float64(step*(dim+5))/500))))
			}
			return action
		})
		e.States = slices.Clone(e.Actions)
		all = append(all, e)
	}
	for b.Loop() {
		if _, _, err := try(Settings{}, all...); err != nil {
			b.Fatal(err)
		}
	}
}
