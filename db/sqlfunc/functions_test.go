package sqlfunc_test

import (
	"database/sql/driver"
	"fmt"
	"io"
	"strings"
	"testing"

	"modernc.org/sqlite"
	"pgregory.net/rapid"

	"evaldb/db/sqlfunc"
)

func open(t *testing.T) driver.QueryerContext {
	functions := &sqlite.Driver{}
	if err := (&sqlfunc.Connection{Context: t.Context}).Register(functions); err != nil {
		t.Fatal(err)
	}
	conn, err := functions.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.(driver.QueryerContext)
}

// ask returns a statement's rows, with | between cells and a space between rows, or else its error.
func ask(t *testing.T, d driver.QueryerContext, statement string) string {
	rows, err := d.QueryContext(t.Context(), statement, nil)
	if err != nil {
		return "error: " + err.Error()
	}
	defer rows.Close()
	var lines []string
	for row := make([]driver.Value, len(rows.Columns())); ; {
		if err := rows.Next(row); err == io.EOF {
			return strings.Join(lines, " ")
		} else if err != nil {
			return "error: " + err.Error()
		}
		cells := make([]string, len(row))
		for i, cell := range row {
			if cell != nil {
				cells[i] = fmt.Sprint(cell)
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
}

func TestFunctions(t *testing.T) {
	d := open(t)
	const sample = " FROM (SELECT column1 x, column2 y FROM (VALUES (1, 2), (2, 4), (NULL, 9), (4, 5), (9, 10)))"
	for statement, want := range map[string]string{
		"SELECT median(x), quantile(x, 0.25), round(stddev(x), 4), spearman(x, y)" + sample:                     "3|1.75|3.559|1",
		"SELECT median(x) OVER (ROWS 1 PRECEDING)" + sample:                                                     "1 1.5 2 4 6.5",
		"SELECT paired_test(x, y) ->> 'n', paired_test(x, y) ->> 'p'" + sample:                                  "4|0.125",
		"SELECT paired_test(x, y, y, y) ->> 'baseline' = 120.0 / 21" + sample:                                   "1",
		`SELECT mean_ci(x) ->> 'ci_low' < mean_ci(x, '{"alpha": 0.5}') ->> 'ci_low'` + sample:                   "1",
		"SELECT unpaired_test(y > 4, x) ->> 'delta', pooled_mean(x, y) = 120.0 / 21" + sample:                   "5|1",
		"SELECT median(x), stddev(x), paired_test(x, y) ->> 'delta'" + sample + " WHERE x > 100":                "||",
		"SELECT cohen_kappa(column1, column2) FROM (VALUES ('a', 'a'), ('b', 'b'), ('a', 'b'), ('b', 'b'))":     "0.5",
		"SELECT 'abc' REGEXP '^a.c$', 'abd' REGEXP '^a.c$', NULL REGEXP 'a'":                                    "1|0|",
		"SELECT rouge_l('the cats sat', 'the cat'), wer('a b', 'a c'), truncation('and...'), chrf(NULL, 'a')":   "0.8|0.5|1|",
		"SELECT wilson(0, 0), items_needed(1, 0), units_needed(0.05), units_needed(0.01)":                       "||6|8",
		"SELECT first_difference('café au', 'café o'), first_difference('a', 'ab'), first_difference('a', 'a')": "6|2|",
	} {
		if got := ask(t, d, statement); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", statement, got, want)
		}
	}
	for statement, message := range map[string]string{
		"SELECT median('seven')":                   `median(): argument 1 is "seven", not a finite number`,
		"SELECT paired_test(1)":                    "takes (baseline, candidate",
		`SELECT paired_test(1, 2, '{"draw": 5}')`:  "give JSON such as",
		`SELECT paired_test(1, 2, '{"alpha": 5}')`: "alpha must be between 0 and 1",
		"SELECT paired_test(1, 2, -1, 1)":          "weight",
		"SELECT unpaired_test(2, 1)":               "must be 0 or 1",
		"SELECT quantile(1, 50)":                   "between 0 and 1",
		"SELECT wilson(3, 2)":                      "between 0 and n",
		"SELECT 'a' REGEXP '('":                    "regexp(): ",
	} {
		if got := ask(t, d, statement); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, message) {
			t.Errorf("%s\ngot %s, want an error with %q", statement, got, message)
		}
	}
}

func TestRowOrderChangesNoResult(t *testing.T) {
	d := open(t)
	const everything = `SELECT paired_test(x, y), paired_test(x, y, v, w), unpaired_test(v > 2, x), mean_ci(x), pooled_mean(x, w),
		median(x), quantile(x, 0.3), stddev(x), pearson(x, y), spearman(x, y), cohen_kappa(v, w)
		FROM (SELECT column1 x, column2 y, column3 v, column4 w FROM (VALUES %s))`
	value := rapid.OneOf(rapid.Float64Range(-100, 100), rapid.SampledFrom([]float64{0, 0.1, 1}))
	rapid.Check(t, func(rt *rapid.T) {
		rows := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) string {
			weight := rapid.IntRange(0, 5)
			return fmt.Sprintf("(%v, %v, %d, %d)", value.Draw(rt, "x"), value.Draw(rt, "y"), weight.Draw(rt, "v"), weight.Draw(rt, "w"))
		}), 1, 60).Draw(rt, "rows")
		shuffled := rapid.Permutation(rows).Draw(rt, "order")
		if a, b := ask(t, d, fmt.Sprintf(everything, strings.Join(rows, ","))), ask(t, d, fmt.Sprintf(everything, strings.Join(shuffled, ","))); a != b || strings.HasPrefix(a, "error") {
			rt.Fatalf("in one order:\n%s\nin another:\n%s", a, b)
		}
	})
}
