package inspect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/db"
	"evaldb/internal/stats"
)

// epochScore is an item's score in one epoch.
type epochScore struct {
	epoch    int64
	value    float64
	spelling string // empty unless the raw value was a string
}

// byItem returns each item's scored epochs, in order.
func byItem(values []db.Measurement, spellings []string) map[string][]epochScore {
	items := map[string][]epochScore{}
	for i, m := range values {
		score := epochScore{epoch: m.Repeat, value: m.Value}
		if spellings != nil {
			score.spelling = spellings[i]
		}
		items[m.Item] = append(items[m.Item], score)
	}
	for _, epochs := range items {
		slices.SortFunc(epochs, func(a, b epochScore) int { return cmp.Compare(a.epoch, b.epoch) })
	}
	return items
}

// reducer turns an item's epochs, of which there is at least one, into one value.
type reducer func([]epochScore) db.Number

// reducerNamed returns nil for a task's own reducer, whose code the log lacks.
func reducerNamed(name string) reducer {
	switch name {
	case "median":
		return quantile(0.5)
	case "max":
		return quantile(1)
	case "mode":
		return mode
	}
	cut := strings.LastIndexByte(name, '_') + 1
	k, err := strconv.Atoi(name[cut:])
	kind := name[:cut]
	if err != nil || k < 1 || !slices.Contains([]string{"at_least_", "pass_at_", "pass_k_"}, kind) {
		return nil
	}
	return func(epochs []epochScore) db.Number {
		scored, correct := len(epochs), 0
		for _, e := range epochs {
			if e.value >= 1 {
				correct++
			}
		}
		switch {
		case kind == "at_least_" && correct >= k:
			return db.Known(1)
		case kind == "at_least_":
			return db.Known(0)
		case scored < k:
			return db.Number{}
		case kind == "pass_at_":
			return db.Known(1 - chanceAllAmong(scored-correct, scored, k))
		}
		return db.Known(chanceAllAmong(correct, scored, k))
	}
}

// chanceAllAmong is C(some, k) / C(all, k).
func chanceAllAmong(some, all, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(some-i, 0)) / float64(all-i)
	}
	return chance
}

func quantile(q float64) reducer {
	return func(epochs []epochScore) db.Number {
		values := make([]float64, len(epochs))
		for i, e := range epochs {
			values[i] = e.value
		}
		return db.Known(stats.Quantile(values, q))
	}
}

// mode gives a tie to the value seen first.
func mode(epochs []epochScore) db.Number {
	raw := func(e epochScore) epochScore { return epochScore{value: e.value, spelling: e.spelling} }
	counts := map[epochScore]int{}
	for _, e := range epochs {
		counts[raw(e)]++
	}
	return db.Known(slices.MaxFunc(epochs, func(a, b epochScore) int { return counts[raw(a)] - counts[raw(b)] }).value)
}
