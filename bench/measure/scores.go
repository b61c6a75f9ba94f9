//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
)

var fiveMetrics = []string{"score", "f1", "precision", "recall", "loss"}

// writeScores writes a run of random scores. Runs with the same number of items share their keys.
func (b *bench) writeScores(name string, seed uint64, items int, metrics []string) {
	r := rand.New(rand.NewPCG(seed, 1))
	b.write(name, func(w io.Writer) {
		fmt.Fprintln(w, "id,"+strings.Join(metrics, ","))
		for i := range items {
			fmt.Fprintf(w, "item%07d", i)
			for range metrics {
				fmt.Fprintf(w, ",%.6f", r.Float64())
			}
			fmt.Fprintln(w)
		}
	})
}

func importScores(b *bench) {
	b.writeScores("run.csv", 1, 100_000, fiveMetrics)
	b.writeScores("large.csv", 1, 1_000_000, fiveMetrics)
	r := rand.New(rand.NewPCG(1, 1))
	b.write("long.csv", func(w io.Writer) {
		for _, metric := range fiveMetrics {
			for i := range 100_000 {
				fmt.Fprintf(w, "%s,item%07d,%.6f\n", metric, i, r.Float64())
			}
		}
	})
	load := []string{"sqlite3", "peer.db",
		"CREATE TABLE scores (metric TEXT, item TEXT, value REAL, PRIMARY KEY (metric, item)) WITHOUT ROWID", ".import --csv long.csv scores"}
	costs := b.medians(b.removing("eval.db", "peer.db"), b.ours("import run.csv"), load)
	within("Import 100,000 items × 5 metrics", costs[0].seconds, "sqlite3, keyed table", costs[1].seconds, 3)
	large := b.do("import large.csv --db large.db")
	growth("Import 1,000,000 items × 5 metrics", costs[0], large)
	memory("Import 1,000,000 items × 5 metrics", large, 500)
}

func compareRuns(b *bench) {
	ours := map[int]cost{}
	for _, size := range []struct {
		items int
		label string
		goal  float64
	}{{5000, "5,000", 10}, {100_000, "100,000", 15}, {items: 1_000_000}} {
		b.removing("eval.db")()
		b.writeScores("a.csv", 1, size.items, fiveMetrics)
		b.writeScores("b.csv", 2, size.items, fiveMetrics)
		b.do("import a.csv b.csv")
		if size.goal == 0 {
			growth("Compare 1,000,000 items × 5 metrics", ours[100_000], b.do("compare a b"))
			continue
		}
		costs := b.medians(nil, b.ours("compare a b"), b.python("expert_compare.py", "a.csv", "b.csv"))
		ours[size.items] = costs[0]
		what := "Compare " + size.label + " items × 5 metrics"
		faster(what, costs[0].seconds, "DuckDB and NumPy", costs[1].seconds, size.goal)
		if size.items == 100_000 {
			scipy := printedSeconds(b.once(b.python("scipy_compare.py", "a.csv", "b.csv", "200")...))
			faster(what, costs[0].seconds, "SciPy, scaled from 200 draws", scipy*9999/200, 200)
			b.do("import --db sliced.db", b.writeTopics(2, size.items, 20, fiveMetrics)...)
			costs = b.medians(nil, b.ours("compare run0 run1 --by topic --db sliced.db"), b.python("expert_compare.py", "a.csv", "b.csv"))
			faster("The same in 20 slices", costs[0].seconds, "DuckDB and NumPy, unsliced", costs[1].seconds, 4)
		}
	}
}

func (b *bench) writeRuns(count, items int, metrics []string) (files []string) {
	for i := range count {
		files = append(files, fmt.Sprintf("run%d.csv", i))
		b.writeScores(files[i], uint64(i), items, metrics)
	}
	return files
}

// writeTopics writes runs whose items have a question, and are spread over some topics.
func (b *bench) writeTopics(count, items, topics int, metrics []string) (files []string) {
	for run := range count {
		r := rand.New(rand.NewPCG(uint64(run), 2))
		files = append(files, fmt.Sprintf("run%d.csv", run))
		b.write(files[run], func(w io.Writer) {
			fmt.Fprintln(w, "id,input,topic,"+strings.Join(metrics, ","))
			for i := range items {
				fmt.Fprintf(w, "item%07d,question %d,topic %d", i, i, i%topics)
				for range metrics {
					fmt.Fprintf(w, ",%.6f", r.Float64())
				}
				fmt.Fprintln(w)
			}
		})
	}
	return files
}

func largeFile(b *bench) {
	files := b.writeRuns(200, 10_000, fiveMetrics)
	b.do("import --db large.db", files...)
	b.do("import --db small.db run0.csv run199.csv")
	for _, c := range [][2]string{{"Compare", "compare run0 run199"}, {"Trace", "trace run199 item0005000"}} {
		costs := b.medians(nil, b.ours(c[1]+" --db large.db"), b.ours(c[1]+" --db small.db"))
		within(c[0]+" among 10 million measurements", costs[0].seconds, "those runs alone", costs[1].seconds, 1.5)
	}
}

func leaderboard(b *bench) {
	files := b.writeRuns(50, 10_000, fiveMetrics[:1])
	b.do("import", files...)
	const small = "SELECT run, value FROM summaries WHERE metric = 'score'"
	costs := b.medians(nil, b.ours("query leaderboard metric=score"), b.python("pandas_means.py", files...),
		b.ours("sql", small), []string{"sqlite3", "eval.db", small})
	faster("Leaderboard of 50 runs × 10,000 items", costs[0].seconds, "pandas, means only", costs[1].seconds, 1)
	within("A small query", costs[2].seconds, "sqlite3", costs[3].seconds, 10)
	b.do("import --db large.db", b.writeRuns(50, 100_000, fiveMetrics[:1])...)
	const what = "Leaderboard of 50 runs × 100,000 items"
	large := b.medians(nil, b.ours("query leaderboard metric=score --db large.db"), b.python("pandas_means.py", files...))
	faster(what, large[0].seconds, "pandas, means only", large[1].seconds, 2)
	memory(what, large[0], 321)
	growth(what, costs[0], large[0])
	byTopic := func(items, topics int) []string {
		file := fmt.Sprintf("%d-%d.db", items, topics)
		b.do("import --db "+file, b.writeTopics(5, items, topics, fiveMetrics[:1])...)
		return b.ours("query leaderboard metric=score by=topic --db " + file)
	}
	costs = b.medians(nil, byTopic(100_000, 50), byTopic(100_000, 5), byTopic(10_000, 50))
	within("Leaderboard of 5 runs × 100,000 items in 50 slices", costs[0].seconds, "5 slices", costs[1].seconds, 2)
	growth("Leaderboard of 5 runs × 100,000 items in 50 slices", costs[2], costs[0])
}

func analyze(b *bench) {
	b.once(b.python("trajectory_data.py", "episodes")...)
	b.once(b.python("trajectory_data.py", "tenth", "--episodes", "280")...)
	costs := b.medians(b.removing("eval.db"), b.ours("analyze episodes --gripper-dims=-1"), b.python("trajectory.py", "episodes"),
		b.ours("analyze tenth --gripper-dims=-1"))
	const what = "Analyze a million steps × 26 dimensions"
	faster(what, costs[0].seconds, "pyarrow and NumPy", costs[1].seconds, 5)
	memory(what, costs[0], 300)
	growth(what, costs[2], costs[0])
}
