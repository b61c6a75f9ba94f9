package trajectory

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"evaldb/internal/stats"
)

// Resamples and Seed fix the bootstrap.
const (
	Resamples = 250
	Seed      = 1
)

// minResampled is the fewest episodes whose resamples say much about other datasets.
const minResampled = 10

// statistic works out a figure from how often each unit was drawn.
type statistic func(weights []float64) float64

// bootstrap gives a figure over some episodes a 95% interval within bounds, by
// resampling units, which are episodes or random groups of them. newStatistic
// is called once for each goroutine.
//
// The interval is symmetric: it reaches as far as 95% of resamples stray from
// the figure. Resamples repeat episodes and so have less entropy and more
// clustering; their percentiles would lie to the wrong side, and can miss the figure itself.
func bootstrap(value float64, episodes, units int, bounds Range, newStatistic func() statistic) Estimate {
	estimate := point(value, episodes)
	if units < minResampled {
		return estimate
	}
	distances := make([]float64, Resamples)
	workers := runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			figure, weights := newStatistic(), make([]float64, units)
			for resample := worker; resample < Resamples; resample += workers {
				drawWeights(weights, resample)
				distances[resample] = math.Abs(figure(weights) - value)
			}
		})
	}
	group.Wait()
	// A resample has no figure if none of its values is within a fixed range.
	if reach := stats.Quantile(slices.DeleteFunc(distances, math.IsNaN), 0.95); !math.IsNaN(reach) {
		estimate.Low, estimate.High, estimate.Method = max(value-reach, bounds.Low), min(value+reach, bounds.High), "bootstrap"
	}
	return estimate
}

func drawWeights(weights []float64, resample int) {
	clear(weights)
	random := rand.NewPCG(Seed, uint64(resample))
	for range weights {
		unit, _ := bits.Mul64(random.Uint64(), uint64(len(weights)))
		weights[unit]++
	}
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }
