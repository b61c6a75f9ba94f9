package trajectory

import (
	"fmt"
	"math"
	"slices"

	"evaldb/internal/stats"
)

// LengthResults returns the results that follow from episode lengths alone:
// Length, LengthSpread and ShortEpisodes.
func LengthResults(lengths []float64) []Result {
	return []Result{Length.Summarise(lengths), lengthSpread(lengths), shortEpisodes(lengths)}
}

func lengthSpread(lengths []float64) Result {
	if len(lengths) < 2 {
		return LengthSpread.unknown("2 episodes")
	}
	lengths = slices.Sorted(slices.Values(lengths))
	mean, sd := meanAndSD(lengths)
	spread := sd / mean
	estimate := bootstrap(spread, len(lengths), len(lengths), Range{0, math.Inf(1)}, func() statistic {
		return func(weights []float64) float64 {
			var total, squares float64
			for i, length := range lengths {
				total += float64(weights[i] * (length - mean))
				squares += float64(weights[i] * (length - mean) * (length - mean))
			}
			n := float64(len(lengths))
			return math.Sqrt(max(0, squares/n-float64(total/n*total/n))) / (mean + total/n)
		}
	})
	result := LengthSpread.judge(estimate)
	result.Threshold = 0.5
	nearMean := share(lengths, func(length float64) bool { return math.Abs(length-mean) < 0.5*sd })
	switch {
	case len(lengths) >= 6 && spread >= 0.3 && nearMean < 0.15:
		return result.at(Info, "episodes are either short or long")
	case spread > result.Threshold:
		return result.at(Warning, "episodes vary widely in length")
	}
	return result.at(OK, "")
}

// shortEpisodes gives 1 to each episode below its own dataset's lower fence.
func shortEpisodes(lengths []float64) Result {
	short := slices.Repeat([]float64{math.NaN()}, len(lengths))
	if len(lengths) < 4 {
		return ShortEpisodes.Summarise(short).needs("4 episodes")
	}
	q1, q3 := stats.Quantile(lengths, 0.25), stats.Quantile(lengths, 0.75)
	fence := q1 - float64(1.5*(q3-q1))
	for i, length := range lengths {
		short[i] = float64(oneIf(length < fence))
	}
	result := ShortEpisodes.Summarise(short)
	if result.Value > 0 {
		result.Message = fmt.Sprintf("%.0f of %d episodes have under %.0f steps", sum(short), len(short), math.Ceil(fence))
	}
	return result
}
