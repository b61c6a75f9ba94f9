package reader

import (
	"cmp"
	"maps"
	"slices"

	"evaldb/internal/stats"
)

// Habit is a row of _behaviour(): each run's mean of a sign on the items that the candidate lost, and on all others.
type Habit struct {
	Name           string   `sql:"sign"`
	Kind           signKind `sql:"kind"`
	Lost           int      `sql:"lost"`
	Baseline       float64  `sql:"baseline_value"`
	Candidate      float64  `sql:"candidate_value"`
	OtherBaseline  float64  `sql:"baseline_elsewhere"`
	OtherCandidate float64  `sql:"candidate_elsewhere"`
	// P is tested on the items that were lost or won. On the lost alone, two equal runs would differ as wrong answers do from right ones.
	P float64 `sql:"p"`
}

// mostSigns bounds the values of one field, or the tools, that are looked at.
const mostSigns = 40

func commonest(sides [2]*signs) []sign {
	items, taken := map[sign]int{}, map[string]int{}
	for _, side := range sides {
		for one, sums := range side.sums {
			items[one] += len(sums)
		}
	}
	all := slices.SortedFunc(maps.Keys(items), func(a, b sign) int { return cmp.Or(items[b]-items[a], cmp.Compare(a.name, b.name)) })
	return slices.DeleteFunc(all, func(one sign) bool {
		taken[one.family]++
		return taken[one.family] > mostSigns || items[one] == 1 && one.kind == shareSign
	})
}

// Behaviour lists what two runs do, beside their scores.
func (r *Reader) Behaviour(q SearchRequest) (rows []Habit) {
	s := r.searchOf(q)
	if s == nil || s.alone || s.blocks[0].goodSign == 0 || !slices.ContainsFunc(s.items, searched.isLost) {
		return nil
	}
	sides := [2]*signs{r.signsOf(s, baselineSide), r.signsOf(s, candidateSide)}
	all := commonest(sides)
	for _, one := range all {
		var sums, counts [2][2]float64 // elsewhere and on lost items, by side
		var moved []stats.Pair
		var layout layoutBuilder
		before, after := sides[0].valuesOf(one), sides[1].valuesOf(one)
		// Judges mostly sort the failures of one run, and the other then has no value on these items.
		isPaired := false
		for i, it := range s.items {
			isPaired = isPaired || it.isLost() && known(before(i)+after(i))
		}
		for i, it := range s.items {
			values, lost := [2]float64{before(i), after(i)}, oneIf(it.isLost())
			for side, x := range values {
				if known(values[0]+values[1]) || known(x) && !isPaired {
					sums[lost][side], counts[lost][side] = sums[lost][side]+x, counts[lost][side]+1
				}
			}
			if it.gain != 0 && known(values[0]+values[1]) {
				moved = append(moved, stats.Pair{Baseline: values[0], Candidate: values[1], BaselineWeight: 1, CandidateWeight: 1})
				layout.add(it.unit, 0)
			}
		}
		row := Habit{one.name, one.kind, int(counts[1][1]), sums[1][0] / counts[1][0], sums[1][1] / counts[1][1],
			sums[0][0] / counts[0][0], sums[0][1] / counts[0][1], unknown}
		if isPaired {
			result, err := stats.PairedTest(r.ctx, moved, layout.Layout, stats.Options{Alpha: q.Alpha, Family: len(all)})
			r.fail(err)
			row.P = result.P
		}
		if row.Lost > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
