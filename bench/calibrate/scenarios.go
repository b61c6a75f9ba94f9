package main

import (
	"math"
	"math/rand/v2"

	"evaldb/db"
)

// score is a value with its weight.
type score struct{ value, weight float64 }

// pair is one item in both runs, with a score for each repeat. A run that errored has an empty list, and one that lacks the item has nil.
type pair struct{ baseline, candidate []score }

func plain(baseline, candidate float64) pair {
	return pair{[]score{{baseline, 1}}, []score{{candidate, 1}}}
}

// scenario is a kind of data. shift is 0 for two equally good runs, and +1 or
// -1 for a candidate that is truly better or worse by effect.
type scenario struct {
	name   string
	effect float64
	// unit draws the items of one unit: one item, or a cluster of that size.
	unit unitMaker
	// trial replaces unit where the units of one comparison share some luck.
	trial func(r *rand.Rand) unitMaker
	// clusterSize is nil where items are independent.
	clusterSize func(r *rand.Rand) int
	unpaired    bool
	metrics     int          // compared in one call, of which only the first has an effect; 0 is 1
	direction   db.Direction // higher, if empty
	format      string       // that the runs were imported from; a table, if empty
	moreSizes   []int        // at which a rule changes
	// errors marks data with missing values. The interval speaks only of the others, so its coverage is not measured.
	errors bool
}

type unitMaker func(r *rand.Rand, shift float64, size int) []pair

func single(draw func(r *rand.Rand, shift float64) pair) unitMaker {
	return func(r *rand.Rand, shift float64, _ int) []pair { return []pair{draw(r, shift)} }
}

// differences adds a drawn difference, with mean 0, and the effect to a normal baseline.
func differences(effect float64, draw func(*rand.Rand) float64) unitMaker {
	return single(func(r *rand.Rand, shift float64) pair {
		baseline := r.NormFloat64()
		return plain(baseline, baseline+draw(r)+shift*effect)
	})
}

// move is +1 or -1 for a share of items, and 0 for the rest. Its mean is shift*lean.
func move(r *rand.Rand, share, lean, shift float64) float64 {
	switch u := r.Float64(); {
	case u < (share+shift*lean)/2:
		return 1
	case u < share:
		return -1
	}
	return 0
}

func rightOrWrong(share, lean float64) unitMaker {
	return single(func(r *rand.Rand, shift float64) pair {
		if change := move(r, share, lean, shift); change != 0 {
			return plain((1-change)/2, (1+change)/2)
		}
		both := successes(r, 1, 0.7)
		return plain(both, both)
	})
}

func successes(r *rand.Rand, tries int, rate float64) (count float64) {
	for range tries {
		if r.Float64() < rate {
			count++
		}
	}
	return count
}

func clustered(r *rand.Rand, shift float64, size int) []pair {
	shared := r.NormFloat64() + 0.5*shift
	items := make([]pair, size)
	for i := range items {
		baseline := r.NormFloat64()
		items[i] = plain(baseline, baseline+shared+0.5*r.NormFloat64())
	}
	return items
}

// conversation has right-or-wrong turns, and goes well or badly as a whole in each run.
func conversation(r *rand.Rand, shift float64, size int) []pair {
	before, after := 0.1+0.8*r.Float64(), 0.1+0.8*r.Float64()+0.1*shift
	turns := make([]pair, size)
	for i := range turns {
		turns[i] = plain(successes(r, 1, before), successes(r, 1, after))
	}
	return turns
}

// threeRepeats gives each repeat of each run some luck on all items, with the standard deviation sd.
func threeRepeats(sd float64) func(*rand.Rand) unitMaker {
	return func(r *rand.Rand) unitMaker {
		var lucks [3][2]float64
		for i := range lucks {
			lucks[i] = [2]float64{sd * r.NormFloat64(), sd * r.NormFloat64()}
		}
		return single(func(r *rand.Rand, shift float64) (p pair) {
			rate := 0.2 + 0.6*r.Float64()
			for _, luck := range lucks {
				p.baseline = append(p.baseline, score{successes(r, 1, rate+luck[0]), 1})
				p.candidate = append(p.candidate, score{successes(r, 1, rate+luck[1]+0.08*shift), 1})
			}
			return p
		})
	}
}

// collapse has a candidate that gains a little on most items, and scores 0 on a share of them. That share is also the effect.
func collapse(share float64) unitMaker {
	return single(func(r *rand.Rand, shift float64) pair {
		baseline := 0.6 + 0.2*r.Float64()
		if r.Float64() < share {
			return plain(baseline, 0)
		}
		return plain(baseline, baseline+share*(0.7+shift)/(1-share)+0.04*(r.Float64()-0.5))
	})
}

// errsWhenWrong has a candidate that errors on the harder half of the items whenever it would have been wrong.
func errsWhenWrong(r *rand.Rand, shift float64) pair {
	rate := 0.3 + 0.6*r.Float64()
	p := plain(successes(r, 1, rate), successes(r, 1, rate+0.1*shift))
	if rate < 0.6 && p.candidate[0].value == 0 {
		p.candidate = []score{}
	}
	return p
}

func lognormal(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) - math.Exp(0.5) }

func generatedScenarios() []scenario {
	normal := differences(0.5, (*rand.Rand).NormFloat64)
	return []scenario{
		{name: "normal", effect: 0.5, unit: normal},
		{name: "right or wrong", effect: 0.15, unit: rightOrWrong(0.35, 0.15)},
		{name: "right or wrong, 90% tied", effect: 0.06, unit: rightOrWrong(0.1, 0.06)},
		{name: "ratings, 80% tied", effect: 0.15, unit: single(func(r *rand.Rand, shift float64) pair {
			return plain(3, 3+move(r, 0.2, 0.12, shift)*(1+successes(r, 1, 0.25)))
		})},
		{name: "pooled rate", effect: 0.1, unit: single(func(r *rand.Rand, shift float64) pair {
			rate := 0.2 + 0.6*r.Float64()
			side := func(rate float64) []score {
				tries := r.IntN(9)
				return []score{{successes(r, tries, rate) / math.Max(float64(tries), 1), float64(tries)}}
			}
			return pair{side(rate), side(rate + 0.1*shift)}
		})},
		{name: "3 repeats of a harness", effect: 0.08, format: "inspect", trial: threeRepeats(0)},
		{name: "3 repeats in a table", effect: 0.08, trial: threeRepeats(0)},
		{name: "3 seeds that differ by 2.5 points", effect: 0.08, trial: threeRepeats(0.025), moreSizes: []int{300}},
		{name: "conversations of 2 to 8 turns", effect: 0.1, unit: conversation, clusterSize: func(r *rand.Rand) int { return 2 + r.IntN(7) }},
		{name: "clusters of 3", effect: 0.5, unit: clustered, clusterSize: func(*rand.Rand) int { return 3 }},
		{name: "20 metrics at once", effect: 0.5, unit: normal, metrics: 20},
		// Each noisy baseline episode comes with five steady candidate episodes.
		{name: "unpaired, 1:5 in size, 3:1 in spread", effect: 1.5, unpaired: true,
			unit: func(r *rand.Rand, shift float64, _ int) []pair {
				episodes := make([]pair, 5)
				for i := range episodes {
					episodes[i].candidate = []score{{r.NormFloat64() + 1.5*shift, 1}}
				}
				episodes[0].baseline = []score{{3 * r.NormFloat64(), 1}}
				return episodes
			}},
		{name: "unequal clusters", effect: 0.5, unit: clustered, clusterSize: func(r *rand.Rand) int { return 1 + int(math.Exp(1.2*r.NormFloat64())) }},
		{name: "lognormal gains", effect: 1, unit: differences(1, lognormal)},
		{name: "lognormal losses", effect: 1, unit: differences(1, func(r *rand.Rand) float64 { return -lognormal(r) })},
		{name: "collapse from 0.7 to 0 on 3% of items", effect: 0.03, unit: collapse(0.03)},
		{name: "collapse from 0.7 to 0 on 1% of items", effect: 0.01, unit: collapse(0.01), moreSizes: []int{300}},
		{name: "similarity near 0.88", effect: 0.002, moreSizes: []int{300}, unit: single(func(r *rand.Rand, shift float64) pair {
			usual := 0.88 + 0.02*r.NormFloat64()
			return plain(usual+0.008*r.NormFloat64(), usual+0.008*r.NormFloat64()+0.002*shift)
		})},
		{name: "like ROUGE", effect: 0.03, unit: single(func(r *rand.Rand, shift float64) pair {
			baseline := 0.15 + 0.2*r.Float64()
			return plain(baseline, baseline+0.03*shift+0.08*(r.Float64()+r.Float64()-1))
		})},
		{name: "ratings from 1 to 5", effect: 0.3, unit: single(func(r *rand.Rand, shift float64) pair {
			rate := 0.3 + 0.4*r.Float64()
			return plain(1+successes(r, 4, rate), 1+successes(r, 4, rate+0.075*shift))
		})},
		// The candidate is steadily faster, but has a longer tail.
		{name: "latency with a long tail", effect: 50, direction: db.Lower, unit: single(func(r *rand.Rand, shift float64) pair {
			usual := 300 + 100*r.Float64()
			return plain(usual+20*lognormal(r), usual+100*lognormal(r)-50*shift)
		})},
		// The candidate is 15 ms faster, but stalls for 300 ms on one request in 20.
		{name: "latency with rare stalls", effect: 30, direction: db.Lower, unit: single(func(r *rand.Rand, shift float64) pair {
			usual := 300 + 100*r.Float64()
			return plain(usual+40*r.NormFloat64(), usual+40*r.NormFloat64()-15+300*successes(r, 1, 0.05)-30*shift)
		})},
		{name: "errors on the hardest items", effect: 0.1, errors: true, unit: single(errsWhenWrong)},
	}
}

// resampled draws items from two real runs. With no shift it shuffles each item's labels.
func resampled(name string, population []pair) scenario {
	var sums [2]score
	for _, p := range population {
		for i, s := range []score{p.baseline[0], p.candidate[0]} {
			sums[i] = score{sums[i].value + s.value*s.weight, sums[i].weight + s.weight}
		}
	}
	delta := sums[1].value/sums[1].weight - sums[0].value/sums[0].weight
	return scenario{name: name, effect: math.Abs(delta), unit: single(func(r *rand.Rand, shift float64) pair {
		p := population[r.IntN(len(population))]
		if shift*delta < 0 || shift == 0 && r.IntN(2) == 0 {
			return pair{p.candidate, p.baseline}
		}
		return p
	})}
}
