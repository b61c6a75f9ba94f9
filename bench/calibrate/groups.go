package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"evaldb/db"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// described is an item with fields and a question. One in 20 has the language de, and as many the word refund.
type described struct {
	language, topic, question, cluster string
	price                              float64
	// shared is what the items of a cluster have in common, from 0 to 1.
	shared float64
}

func (it described) hasWord() bool { return strings.HasSuffix(it.question, "refund") }

// describedItems have about 500 groups among 1,000. Those of a cluster share their fields and half of their words.
func describedItems(r *rand.Rand, n int, clustered bool) []described {
	words := func(text string) string {
		for range 15 {
			text += fmt.Sprintf("w%d ", int(math.Pow(2000, r.Float64())))
		}
		return text
	}
	var items []described
	for len(items) < n {
		first, size := described{language: []string{"en", "en", "fr", "es"}[r.IntN(4)], topic: fmt.Sprint("t", r.IntN(12)), question: words(""), shared: r.Float64()}, 1
		if clustered {
			first.cluster, size = strconv.Itoa(len(items)), 1+r.IntN(15)
		}
		for range min(size, n-len(items)) {
			it := first
			it.question, it.price = words(first.question), math.Round(100*math.Exp(r.NormFloat64()))
			items = append(items, it)
		}
	}
	for i := range n / 20 {
		items[i].language = "de"
		items[n-1-i].question += "refund"
	}
	return items
}

// scoring gives an item's values in the baseline and the candidate.
type scoring func(r *rand.Rand, it described) (before, after float64)

// changing has right-or-wrong scores of 70%, of which 15% change by chance, and a mean change.
func changing(change func(described) float64) scoring {
	return func(r *rand.Rand, it described) (before, after float64) {
		wins, losses := 0.075+max(0, change(it)), 0.075+max(0, -change(it))
		if before = successes(r, 1, 0.7); before == 1 {
			return before, 1 - successes(r, 1, losses/0.7)
		}
		return before, successes(r, 1, wins/0.3)
	}
}

func by(change float64) scoring { return changing(func(described) float64 { return change }) }

func where(inGroup func(described) bool, inside, outside float64) scoring {
	return changing(func(it described) float64 { return map[bool]float64{true: inside, false: outside}[inGroup(it)] })
}

func isGerman(it described) bool { return it.language == "de" }

// explain records two runs, and returns the groups that are found. With no baseline it asks about one.
func explain(r *rand.Rand, d *db.DB, items []described, score scoring, baseline string) (*tabular.Table, error) {
	err := d.Write(func(tx *db.Tx) error {
		var runs [2]*db.Builder
		for side, name := range []string{"old", "new"} {
			runs[side] = tx.NewRun(db.Step{Kind: "import", Name: name, Params: db.JSON(map[string]int{"recording": side})}, db.Run{Role: db.RoleRun})
		}
		for i, it := range items {
			before, after := score(r, it)
			member := db.Member{Item: strconv.Itoa(i), Input: tx.StoreText(it.question), Cluster: it.cluster,
				Metadata: tx.StoreText(fmt.Sprintf(`{"language": %q, "topic": %q, "price": %v}`, it.language, it.topic, it.price))}
			for side, value := range []float64{before, after} {
				runs[side].Measure(db.Metric{Name: "score", Direction: db.Higher, Definition: db.Reported}).Add(member.Item, 0, value)
				if err := runs[side].AddItem(member); err != nil {
					return err
				}
			}
		}
		for _, run := range runs {
			if _, err := run.Save(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return &tabular.Table{}, err
	}
	return queries.Ask(context.Background(), d, "explain", queries.Args{}.Set("baseline", baseline).Set("candidate", "new"))
}

func groupCalls() (calls []call) {
	normal := func(spread func(described) float64) scoring {
		return func(r *rand.Rand, it described) (float64, float64) { return 10, 10 + spread(it)*r.NormFloat64() }
	}
	for _, c := range []struct {
		name      string
		items     int
		clustered bool
		baseline  string
		score     scoring
	}{
		{"equal runs", 1000, false, "old", by(0)},
		{"equal runs", 100, false, "old", by(0)},
		{"all lose 8 points", 1000, false, "old", by(-0.08)},
		{"3% are lost and none won", 1000, false, "old", func(r *rand.Rand, _ described) (float64, float64) { return 1, successes(r, 1, 0.97) }},
		{"clusters that move together", 1000, true, "old", changing(func(it described) float64 { return 0.44*it.shared - 0.22 })},
		{"one cluster in 10 is lost whole", 1000, true, "old", func(_ *rand.Rand, it described) (float64, float64) { return 1, math.Min(1, math.Floor(10*it.shared)) }},
		{"5% have 4 times the spread", 1000, false, "old", normal(func(it described) float64 { return map[bool]float64{true: 4, false: 1}[isGerman(it)] })},
		{"spread grows with a field", 1000, false, "old", normal(func(it described) float64 { return it.price / 100 })},
		{"only 5% change, either way", 1000, false, "old", func(r *rand.Rand, it described) (float64, float64) {
			before := successes(r, 1, 0.5)
			return before, map[bool]float64{true: successes(r, 1, 0.5), false: before}[it.hasWord()]
		}},
		{"lognormal values", 1000, false, "old", func(r *rand.Rand, _ described) (float64, float64) { return 1, math.Exp(1.5 * r.NormFloat64()) }},
		{"one run", 1000, false, "", by(0)},
	} {
		calls = append(calls, call{fmt.Sprintf("explain on %d items: %s", c.items, c.name), "any group is named", 0.06, func(r *rand.Rand, d *db.DB) (bool, error) {
			rows, err := explain(r, d, describedItems(r, c.items, c.clustered), c.score, c.baseline)
			return len(rows.Rows) > 0, err
		}})
	}
	for _, c := range []struct {
		group   string
		inGroup func(described) bool
		loss    float64
		limit   float64
	}{{"language=de", isGerman, 0.4, 0.1}, {"input~refund", described.hasWord, 0.4, 0.1}} {
		calls = append(calls, call{fmt.Sprintf("explain on 1000 items: the 5%% with %s lose %.0f points", c.group, 100*c.loss), "it is not named first", c.limit, func(r *rand.Rand, d *db.DB) (bool, error) {
			rows, err := explain(r, d, describedItems(r, 1000, false), where(c.inGroup, -c.loss, 0.03), "old")
			return slices.Index(rows.Distinct("group"), c.group) != 0, err
		}})
	}
	return calls
}
