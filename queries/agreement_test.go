package queries

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// Whatever the options, a suite's difference is the one worked out here by hand, in every query that shows it.
func TestEveryQueryCountsTheSameItems(t *testing.T) {
	for seed := range uint64(12) {
		r, b := rand.New(rand.NewPCG(seed, 3)), newBench(t)
		sizes, perCluster := []int{20 + r.IntN(20), 40 + r.IntN(60)}, r.IntN(3)
		dataset := b.addSplitDataset(sizes[1])
		runs := map[string]sampleRun{}
		for task, size := range sizes {
			weights := scoresOf(size, func(int) float64 { return float64(1 + r.IntN(3)) })
			for _, suite := range []string{"old", "new"} {
				scores := scoresOf(size, func(int) float64 { return r.Float64() })
				scores[r.IntN(size)] = math.NaN()
				name := fmt.Sprint(suite, ".", task)
				runs[name] = sampleRun{name: name, dataset: dataset, input: itemKey, scores: scores, weights: weights, perCluster: perCluster}
				b.add(runs[name])
			}
		}
		for _, c := range []struct {
			options string
			keeps   func(item int) bool
			stratum func(task, item int) int
		}{
			{"", func(int) bool { return true }, func(task, _ int) int { return task }},
			{"pooled=true", func(int) bool { return true }, func(int, int) int { return 0 }},
			{"split=holdout", func(item int) bool { return item%2 == 0 }, func(task, _ int) int { return task }},
			{"where=position.even=false pooled=true", func(item int) bool { return item%2 == 1 }, func(int, int) int { return 0 }},
			{"by=position.even", func(int) bool { return true }, func(task, _ int) int { return task }},
		} {
			gains, weights, listed, worse := map[int]float64{}, map[int]float64{}, 0, 0
			for task, size := range sizes {
				before, after := runs[fmt.Sprint("old.", task)], runs[fmt.Sprint("new.", task)]
				for item := range size {
					if !c.keeps(item) {
						continue
					}
					if listed++; after.scores[item] < before.scores[item] || math.IsNaN(after.scores[item]) && !math.IsNaN(before.scores[item]) {
						worse++
					}
					if gain := after.scores[item] - before.scores[item]; !math.IsNaN(gain) {
						gains[c.stratum(task, item)] += gain * after.weights[item]
						weights[c.stratum(task, item)] += after.weights[item]
					}
				}
			}
			want := 0.0
			for stratum, gain := range gains {
				want += gain / weights[stratum] / float64(len(gains))
			}
			pair := " baseline=old.* candidate=new.* metric=score " + c.options
			compared, selected := b.ask("compare"+pair).Records(), b.ask("item_selection" + pair).Records()[0]
			overall, board := compared[len(compared)-1], b.ask("leaderboard run=old.*,new.* metric=score "+c.options).Records()
			second, _ := board[1].Get("delta").Number()
			if board[1].Text("run") == "old.*" {
				second = -second
			}
			for query, got := range map[string]float64{"compare": overall.Get("delta").Real, "item_selection": selected.Get("delta").Real, "leaderboard": second} {
				if math.Abs(got-want) > 1e-12 {
					t.Errorf("seed %d, %q: %s has the difference %v, want %v", seed, c.options, query, got, want)
				}
			}
			if overall.Get("ci_low") != selected.Get("ci_low") || overall.Get("n") != selected.Get("n") || selected.Get("items").Integer != int64(listed) {
				t.Errorf("seed %d, %q: compare has %v, and the list of its %d items %v", seed, c.options, overall, listed, selected)
			}
			counted := 0
			for _, fate := range []string{"worse", "better", "unchanged", "errored", "not_run"} {
				rows := len(b.ask("item_list limit=1000 only=" + fate + strings.ReplaceAll(pair, "pooled=true", "")).Rows)
				if counted += rows; selected.Get(fate).Integer != int64(rows) {
					t.Errorf("seed %d, %q: %d items are listed as %s, and the counts are %v", seed, c.options, rows, fate, selected)
				}
			}
			if counted != listed {
				t.Errorf("seed %d, %q: the lists have %d of %d items", seed, c.options, counted, listed)
			}
			if got := b.ask("item_selection only=fell" + pair).Records()[0].Get("items").Integer; got != int64(worse) {
				t.Errorf("seed %d, %q: %d items are worse, want %d", seed, c.options, got, worse)
			}
		}
	}
}
