package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"evaldb/internal/stats"
)

// tailLevels are where the large-sample p is set beside the swap test's own.
var tailLevels = []float64{0.5, 0.05, 1e-3, 1e-4, 1e-5, 1e-6}

// tailCase is a kind of data, with not many more units than a large-sample p needs, since it errs most there.
// Values and weights are whole numbers, so that all swaps can be counted.
type tailCase struct {
	name  string
	units int
	draw  func(r *rand.Rand) stats.Pair
}

func tailCases() []tailCase {
	both := func(draw func(r *rand.Rand) float64) func(*rand.Rand) stats.Pair {
		return func(r *rand.Rand) stats.Pair {
			return stats.Pair{Baseline: math.Round(draw(r)), Candidate: math.Round(draw(r)), BaselineWeight: 1, CandidateWeight: 1}
		}
	}
	gain := func(draw func(r *rand.Rand) float64) func(*rand.Rand) stats.Pair {
		return func(r *rand.Rand) stats.Pair {
			return stats.Pair{Candidate: draw(r), BaselineWeight: 1, CandidateWeight: 1}
		}
	}
	rating := both(func(r *rand.Rand) float64 { return 1 + successes(r, 4, 0.6) })
	return []tailCase{
		{"uniform", 2600, both(func(r *rand.Rand) float64 { return 100 * r.Float64() })},
		{"skewed (exponential)", 7000, both(func(r *rand.Rand) float64 { return 20 * r.ExpFloat64() })},
		{"heavy-tailed (lognormal)", 60_000, both(func(r *rand.Rand) float64 { return 3 * math.Exp(r.NormFloat64()) })},
		{"ratings from 1 to 5", 3200, rating},
		{"right or wrong, 3 repeats", 3200, both(func(r *rand.Rand) float64 { return successes(r, 3, 0.7) })},
		{"steps of one size", 2000, gain(func(*rand.Rand) float64 { return 2 })},
		{"steps of one size among tiny ones", 2200, gain(func(r *rand.Rand) float64 { return 1 + 199*successes(r, 1, 0.5) })},
		{"small steps and a few large", 30_000, gain(func(r *rand.Rand) float64 { return 1 + 14*successes(r, 1, 0.0005) })},
		{"weighted ratings", 6000, func(r *rand.Rand) stats.Pair {
			p, weight := rating(r), float64(1+r.IntN(9))
			p.BaselineWeight, p.CandidateWeight = weight, weight
			return p
		}},
		{"pooled rate, weights that differ", 4000, func(r *rand.Rand) stats.Pair {
			one, other := 1+r.IntN(8), 1+r.IntN(8)
			return stats.Pair{Baseline: successes(r, one, 0.7) / float64(one), Candidate: successes(r, other, 0.7) / float64(other),
				BaselineWeight: float64(one), CandidateWeight: float64(other)}
		}},
	}
}

// tailRatio is the large-sample p over the true one, with the relative standard error of that.
type tailRatio struct{ ratio, noise float64 }

func (t tailRatio) missesGoal() bool { return t.ratio < 0.999-3*t.noise || t.ratio > 1.5+3*t.noise }

// ratios turns one pair after another in the candidate's favour, and measures p as it passes each level.
// Where swaps move weight, the true p comes from at most mostDraws draws.
func (c tailCase) ratios(levels []float64, mostDraws int) (ratios []tailRatio, err error) {
	r := rand.New(rand.NewPCG(uint64(len(c.name)), 1))
	pairs, movesWeight := make([]stats.Pair, c.units), false
	for i := range pairs {
		pairs[i] = c.draw(r)
		movesWeight = movesWeight || pairs[i].BaselineWeight != pairs[i].CandidateWeight
		if (termOf(pairs[i]) > 0) != (i%2 == 0) { // so that the runs start out nearly equal
			pairs[i] = swapped(pairs[i])
		}
	}
	var chances []float64
	if !movesWeight {
		chances = sumChances(pairs)
	}
	for i := 0; len(ratios) < len(levels); i++ {
		if termOf(pairs[i]) >= 0 {
			continue
		}
		pairs[i] = swapped(pairs[i])
		got, err := stats.PairedTest(context.Background(), pairs, stats.Layout{}, stats.Options{})
		if err != nil || got.Method != stats.PairedLargeSample {
			return nil, fmt.Errorf("%s: method %s, error %v", c.name, got.Method, err)
		}
		switch level := levels[len(ratios)]; {
		case got.P > level:
		case movesWeight:
			drawn, err := stats.PairedTest(context.Background(), pairs, stats.Layout{}, stats.Options{Draws: min(int(10_000/level), mostDraws)})
			if err != nil {
				return nil, err
			}
			ratios = append(ratios, tailRatio{got.P / drawn.P, 1 / math.Sqrt(drawn.P*float64(drawn.Draws))})
		default:
			ratios = append(ratios, tailRatio{ratio: got.P / exactP(pairs, chances)})
		}
	}
	return ratios, nil
}

func termOf(p stats.Pair) float64 { return p.BaselineWeight * (p.Candidate - p.Baseline) }

func swapped(p stats.Pair) stats.Pair {
	return stats.Pair{Baseline: p.Candidate, Candidate: p.Baseline, BaselineWeight: p.CandidateWeight, CandidateWeight: p.BaselineWeight}
}

// sumChances returns, for each size, the chance that the terms add up to plus that size under random signs.
// It drops what passes 9 standard deviations, which is less than 1e-17.
func sumChances(pairs []stats.Pair) []float64 {
	variance := 0.0
	for _, p := range pairs {
		variance += termOf(p) * termOf(p)
	}
	chances, next := make([]float64, int(9*math.Sqrt(variance))), make([]float64, int(9*math.Sqrt(variance)))
	chances[0] = 1
	for _, p := range pairs {
		step := int(math.Abs(termOf(p)))
		for sum := range next {
			chance := chances[max(sum-step, step-sum)]
			if sum+step < len(chances) {
				chance += chances[sum+step]
			}
			next[sum] = chance / 2
		}
		chances, next = next, chances
	}
	return chances
}

func exactP(pairs []stats.Pair, chances []float64) (p float64) {
	observed := 0.0
	for _, pair := range pairs {
		observed += termOf(pair)
	}
	for _, chance := range chances[int(math.Abs(observed)):] {
		p += 2 * chance
	}
	return min(p, 1)
}
