package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"evaldb/db"
	"evaldb/internal/stats"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// call is a question that makes many tests at once. Its error rate is that of the whole answer.
type call struct {
	name, fault string
	limit       float64
	// trial reports whether the fault happened.
	trial func(r *rand.Rand, d *db.DB) (bool, error)
}

func (c call) rate(trials int) (float64, error) {
	var faults atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		group.Go(func() error {
			d, err := db.OpenScratch(context.Background(), db.Options{})
			if err != nil {
				return err
			}
			defer d.Close()
			happened, err := c.trial(rand.New(rand.NewPCG(uint64(len(c.name)), uint64(i))), d)
			if happened {
				faults.Add(1)
			}
			return err
		})
	}
	err := group.Wait()
	return float64(faults.Load()) / float64(trials), err
}

// simulatedRun has a score for each item, whose type is its index modulo 8.
type simulatedRun struct {
	name   string
	scores []float64
}

// askAbout records some runs in order, and puts a saved query to them.
func askAbout(d *db.DB, runs []simulatedRun, query string, args queries.Args) (*tabular.Table, error) {
	err := d.Write(func(tx *db.Tx) error {
		for at, run := range runs {
			b := tx.NewRun(db.Step{Kind: "import", Name: run.name, Params: db.JSON(map[string]int{"recording": at})}, db.Run{Role: db.RoleRun})
			series := b.Measure(db.Metric{Name: "score", Direction: db.Higher, Definition: db.Reported})
			for i, score := range run.scores {
				series.Add(strconv.Itoa(i), 0, score)
				if err := b.AddItem(db.Member{Item: strconv.Itoa(i), Type: fmt.Sprint("t", i%8)}); err != nil {
					return err
				}
			}
			if _, err := b.Save(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return &tabular.Table{}, err
	}
	return queries.Ask(context.Background(), d, query, args)
}

// equalRuns scores the same items, of varying difficulty, once for each name.
func equalRuns(r *rand.Rand, items int, names ...string) []simulatedRun {
	runs := make([]simulatedRun, len(names))
	for range items {
		rate := r.Float64()
		for i, name := range names {
			runs[i] = simulatedRun{name, append(runs[i].scores, successes(r, 3, rate)/3)}
		}
	}
	return runs
}

// anyClaim reports a finding in a column, even one that only leans.
func anyClaim(rows *tabular.Table, column string) bool {
	return slices.ContainsFunc(rows.Distinct(column), func(word string) bool {
		return slices.Contains([]string{"better", "worse", "leans-better", "leans-worse"}, word)
	})
}

// nights has 300 items, a tenth of which flip by chance. From night dropAt on, the expected score is 8 points lower.
func nights(r *rand.Rand, dropAt int) (runs []simulatedRun) {
	for night := range 30 {
		run := simulatedRun{name: "nightly"}
		for i := range 300 {
			right := i < 210 && (i >= 30 || night < dropAt)
			if r.Float64() < 0.1 {
				right = !right
			}
			run.scores = append(run.scores, map[bool]float64{true: 1}[right])
		}
		runs = append(runs, run)
	}
	return runs
}

func wholeCalls() []call {
	pair := func(baseline, candidate string) queries.Args {
		return queries.Args{"baseline": {baseline}, "candidate": {candidate}}
	}
	calls := []call{
		{"suite of 8 tasks, 20 to 160 items each", "any finding between equal runs", 0.05, func(r *rand.Rand, d *db.DB) (bool, error) {
			var runs []simulatedRun
			for task := range 8 {
				runs = append(runs, equalRuns(r, 20*(task+1), fmt.Sprint("old.", task), fmt.Sprint("new.", task))...)
			}
			rows, err := askAbout(d, runs, "compare", pair("old.*", "new.*"))
			return anyClaim(rows, "verdict"), err
		}},
		{"8 slices of 50 items", "any finding between equal runs", 0.05, func(r *rand.Rand, d *db.DB) (bool, error) {
			rows, err := askAbout(d, equalRuns(r, 400, "old", "new"), "compare", pair("old", "new").Set("by", "type"))
			return anyClaim(rows, "verdict"), err
		}},
		{"ranks of 8 runs on 200 items", "any rank ruled out among equal runs", 0.05, func(r *rand.Rand, d *db.DB) (bool, error) {
			rows, err := askAbout(d, equalRuns(r, 200, strings.Split("abcdefgh", "")...), "leaderboard", queries.Args{"metric": {"score"}})
			return !slices.Equal(rows.Distinct("ranks"), []string{"1-8"}), err
		}},
		{"large sample: 2 runs on 5,000 items", "any finding between equal runs", 0.05, func(r *rand.Rand, d *db.DB) (bool, error) {
			rows, err := askAbout(d, equalRuns(r, 5000, "old", "new"), "compare", pair("old", "new"))
			return anyClaim(rows, "verdict"), err
		}},
		{"history of 30 steady nights", "any change found", 0.05, func(r *rand.Rand, d *db.DB) (bool, error) {
			rows, err := askAbout(d, nights(r, 30), "history", queries.Args{"run": {"nightly"}})
			return anyClaim(rows, "change") || len(rows.Distinct("note")) > 0, err
		}},
		{"history of 30 nights with a drop", "the drop is not pinned to its night", 0.1, func(r *rand.Rand, d *db.DB) (bool, error) {
			dropAt := 1 + r.IntN(29)
			rows, err := askAbout(d, nights(r, dropAt), "history", queries.Args{"run": {"nightly"}})
			return err == nil && rows.Records()[dropAt].Text("change") != "worse", err
		}},
	}
	calls = append(calls, groupCalls()...)
	for _, labels := range []int{20, 50, 100} {
		calls = append(calls, call{fmt.Sprintf("biased judge on 1,000 items, %d labelled", labels), "the corrected interval misses the truth", 0.07,
			func(r *rand.Rand, _ *db.DB) (bool, error) { return correctionMisses(r, labels) }})
	}
	for _, measure := range []string{"precision", "recall"} {
		for _, items := range []int{30, 300} {
			calls = append(calls, call{fmt.Sprintf("figure: %s of a class of 10%%, on %d items", measure, items), "the interval misses the truth", 0.07, classMisses(measure, items)})
		}
	}
	return calls
}

// correctionMisses has two equal runs, and a judge that passes a third of the candidate's wrong answers.
func correctionMisses(r *rand.Rand, labels int) (bool, error) {
	items := make([]stats.Judged, 1000)
	for i := range items {
		baseline, candidate := successes(r, 1, 0.7), successes(r, 1, 0.7)
		items[i] = stats.Judged{Baseline: baseline, Candidate: max(candidate, successes(r, 1, 1.0/3)),
			Labelled: i < labels, BaselineLabel: baseline, CandidateLabel: candidate}
	}
	result, err := stats.CorrectedTest(items, stats.Options{})
	return !(result.CILow <= 0 && result.CIHigh >= 0), err
}
