package queries

import (
	"database/sql"
	"math"
	"slices"
	"strings"
	"testing"

	"evaldb/db"
	"evaldb/internal/tabular"
)

// splitBench has two runs that differ on every holdout item and on no other.
func splitBench(t testing.TB) bench {
	b := newBench(t)
	dataset := b.addSplitDataset(20)
	b.add(sampleRun{name: "old", dataset: dataset, input: itemKey, scores: scoresOf(20, func(i int) float64 { return float64(i % 2) })},
		sampleRun{name: "new", dataset: dataset, input: itemKey, scores: append(rightOnFirst(19, 19), math.NaN())})
	return b
}

func TestSplitsAndDatasetMetadata(t *testing.T) {
	b := splitBench(t)
	b.want("slices baseline=old candidate=new by=split", "slice n missing delta p verdict", "train|9|1|0|1|incomplete; holdout|10|0|1|0.001953|better")
	b.want("slices baseline=old candidate=new by=position.even", "slice n verdict", "false|9|incomplete; true|10|better")
	b.want("slices baseline=old candidate=new split=train", "slice n", "question|9")
	b.want("leaderboard metric=score split=holdout", "run n value ci_low ci_high verdict", "new|10|1|0.7225|1|best; old|10|0|0|0.2775|worse")
	b.want("regressions baseline=new candidate=old split=train", "item", "")
	b.want("regressions baseline=new candidate=old split=holdout limit=2", "item delta", "q00000|-1; q00002|-1")
	b.want("hardest metric=score split=train limit=1", "item mean", "q00001|1")
	b.want("dependents of=data", "kind name depth", "run|old|1; run|new|1")
}

func TestValuesWithoutWeightAreNotScores(t *testing.T) {
	b := newBench(t)
	b.add(sampleRun{name: "old", scores: []float64{1, 1, 1}}, sampleRun{name: "new", scores: []float64{0, 0.5, 1}, weights: []float64{0, 2, 2}})
	b.want("regressions baseline=old candidate=new", "item", "q00001")
	b.want("hardest metric=score limit=2", "item runs missing mean", "q00001|2|0|0.75; q00002|2|0|1")
}

func TestQueriesOfNumbersReadNoText(t *testing.T) {
	b := splitBench(t)
	lines := []string{"leaderboard metric=score", "cost metric=score", "hardest metric=score", "comparable", "agreement a=score b=score", "failures", "dependents of=data"}
	for _, name := range []string{"regressions", "slices", "slices by=split", "diff", "power metric=score delta=0.1"} {
		lines = append(lines, name+" baseline=new candidate=old")
	}
	var before []*tabular.Table
	for _, line := range lines {
		before = append(before, b.ask(line))
	}
	raw, err := sql.Open("sqlite", b.Path)
	if err == nil {
		defer raw.Close()
		_, err = raw.Exec("UPDATE packs SET data = x'00'")
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Ask(t.Context(), b.DB, "slices", Args{"baseline": {"old"}, "candidate": {"new"}, "by": {"position.even"}}); err == nil {
		t.Fatal("text can still be read")
	}
	for i, line := range lines {
		if after := b.ask(line); len(after.Rows) == 0 || !slices.EqualFunc(after.Rows, before[i].Rows, slices.Equal) {
			t.Errorf("%s: without text it gives %v, and with it %v", line, after.Rows, before[i].Rows)
		}
	}
}

// wholeScans returns the statements of a query that read all of item_values, members or repeats. It reads
// the program behind the query plan, since the plan itself names a table only by its alias.
func wholeScans(b bench, q *Query) (found []string) {
	b.Helper()
	var roots tabular.Table
	if err := b.Query(b.DB.Context(), db.Query{Select: "SELECT rootpage FROM sqlite_schema WHERE tbl_name IN ('item_values', 'members', 'repeats')"}, &roots); err != nil {
		b.Fatal(err)
	}
	planned := q.planFor(b.DB).forSQLite()
	statements := append(planned.Setup, planned.Select)
	for i, statement := range statements {
		switch h := headOf(statement); {
		case h.action == fills:
			statement = statement[strings.Index(statement, "\nSELECT"):]
		case h.action == createsTable && h.body > 0:
			statement = statement[h.body:]
		case h.action != reads || h.firstWord == "create" || h.firstWord == "explain":
			continue // a view is planned with what reads it
		}
		program, unset := &tabular.Table{}, map[string]tabular.Cell{}
		for _, p := range q.Params {
			unset[p.Name] = tabular.Cell{}
		}
		if err := b.Query(b.DB.Context(), db.Query{Setup: statements[:i], Select: "EXPLAIN " + statement, Params: unset}, program); err != nil {
			b.Fatalf("%s: %v", q.Name, err)
		}
		large := map[string]bool{}
		for _, op := range program.Records() {
			switch cursor := op.Text("p1"); op.Text("opcode") {
			case "OpenRead", "ReopenIdx":
				large[cursor] = op.Text("p3") == "0" && slices.Contains(roots.Distinct("rootpage"), op.Text("p2"))
			case "Rewind", "Last", "Count":
				if large[cursor] {
					found = append(found, statement)
				}
			}
		}
	}
	return found
}

func TestNoQueryScansAllMeasurements(t *testing.T) {
	b := splitBench(t)
	for _, name := range Names() {
		q, err := Builtin(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range wholeScans(b, q) {
			t.Errorf("%s scans every measurement in:\n%s", name, statement)
		}
	}
	careless, _ := Parse("careless", "CREATE TEMP TABLE t AS SELECT * FROM item_values x WHERE id & 0xffffffff = :item; SELECT * FROM t")
	if len(wholeScans(b, careless)) != 1 {
		t.Error("a scan went unnoticed")
	}
}

// A wrong plan for one of these takes time in the square of the items, or in items times metrics.
func TestScoresAreReadBySeriesOrLookedUpByItem(t *testing.T) {
	b := splitBench(t)
	const whole, one = "rowid>? AND rowid<?", "rowid=?"
	for sql, want := range map[string][]string{
		"SELECT avg(value) FROM scores":                                                                               {whole},
		"SELECT value FROM measurements WHERE series_id = 1":                                                          {whole},
		"SELECT value FROM measurements WHERE series_id = 1 AND item_id = 2":                                          {one},
		"SELECT value FROM scores WHERE item = 'q00001'":                                                              {one},
		"SELECT c.value - b.value FROM scores b JOIN scores c USING (item, metric) WHERE b.run = 'a' AND c.run = 'b'": {whole, one},
		"SELECT item FROM scores b WHERE NOT EXISTS (SELECT 1 FROM scores c WHERE c.run = 'b' AND c.item = b.item)":   {whole, one},
	} {
		var plan tabular.Table
		if err := b.Query(t.Context(), db.Query{Select: "EXPLAIN QUERY PLAN " + sql}, &plan); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, step := range plan.Records() {
			if words := strings.Fields(step.Text("detail")); words[1] == "x" || words[0] == "SCAN" && words[1] == "i" {
				_, key, _ := strings.Cut(step.Text("detail"), "(")
				got = append(got, strings.TrimSuffix(key, ")"))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s reads values by %q, want %q", sql, got, want)
		}
	}
}

func TestEveryQueryIsDescribedAndCanBeCopied(t *testing.T) {
	b := splitBench(t)
	for _, name := range Names() {
		q, _ := Builtin(name)
		if q.Description == "" || slices.ContainsFunc(q.Params, func(p Param) bool { return p.Type == anyType || p.Description == "" }) {
			t.Errorf("%s lacks a description, or has a parameter without a type or description", name)
		}
		copied, err := Parse(name, q.Show())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !slices.Equal(copied.Views(), q.Views()) || copied.Description != q.Description || copied.Needs() != q.Needs() {
			t.Errorf("%s: what --show prints is another query", name)
		}
		result, err := copied.dryRun(t.Context(), b.DB, "")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, column := range slices.Concat(q.Heading, q.Detail, q.Data) {
			if !slices.Contains(result.Columns, column) {
				t.Errorf("%s lays out the column %s, which it lacks", name, column)
			}
		}
	}
}

func TestThePolicyIsShortEnoughToRead(t *testing.T) {
	for name, most := range map[string]int{"compare": 120, "leaderboard": 150, "scorecard": 200} {
		q, _ := Builtin(name)
		lines := slices.Collect(strings.Lines(q.Show()))
		if widest := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) }); len(lines) > most || len(widest) > 101 {
			t.Errorf("%s has %d lines, and may have %d of 100 columns. The widest is:\n%s", name, len(lines), most, widest)
		}
	}
}

func TestOnlyWhatIsReadIsBuilt(t *testing.T) {
	for sql, want := range map[string]int{
		"select count(*) as results from scores":                       0,
		"with results as (select 1) select * from results":             0,
		"select a.results, 'from results' from scores a, main.results": 0,
		"select * from scores s, (text_values) order by 1, results":    1,
		"select 1 where 2 in text_values":                              1,
	} {
		if q, _ := Parse("sql", sql); len(q.Views()) != want {
			t.Errorf("%s reads %v", sql, q.Views())
		}
	}
}
