package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"evaldb/db"
	"evaldb/internal/testenv"
)

type expectedTest struct {
	Name, Method                    string
	Baseline, Candidate             []float64
	BaselineWeight, CandidateWeight []float64
	Delta, CILow, CIHigh, P         float64
}

// columnsSQL is a FROM clause with the given columns, named a, b, c and so on.
func columnsSQL(columns ...[]float64) string {
	var selected []string
	for i, column := range columns {
		selected = append(selected, fmt.Sprintf("'%s' ->> key AS %c", db.JSON(column), 'a'+i))
	}
	return fmt.Sprintf(" FROM (SELECT %s FROM json_each('%s'))", strings.Join(selected, ", "), db.JSON(columns[0]))
}

func TestStatisticsThroughSQL(t *testing.T) {
	t.Parallel()
	var expected struct {
		Paired, Unpaired []expectedTest
		Sample           struct {
			X, Y, MeanCIX                       []float64
			StddevX, MedianX, Pearson, Spearman float64
			QuantileX                           map[string]float64
		}
		Wilson []struct {
			K, N float64
			CI   []float64
		}
		Kappa struct {
			A, B  []float64
			Value float64
		}
		Adjust      struct{ P, Holm []float64 }
		ItemsNeeded []struct{ SD, Delta, N float64 }
	}
	raw, _ := os.ReadFile(testenv.Data(t, "statistics", "expected.json"))
	if err := json.Unmarshal(raw, &expected, json.MatchCaseInsensitiveNames(true)); err != nil || len(expected.Paired) == 0 {
		t.Fatal(err)
	}
	p := newProject(t)
	p.write("run.csv", "id,score\n1,1\n")
	p.run("import", "run.csv")
	near := func(statement string, want ...float64) {
		t.Helper()
		got := rowsOf[struct{ X float64 }](p, "sql", statement)
		if len(got) != len(want) {
			t.Fatalf("%.60s: %d rows, want %d", statement, len(got), len(want))
		}
		for i := range want {
			if math.Abs(got[i].X-want[i]) > 1e-9 {
				t.Errorf("%.60s: got %v, want %v", statement, got[i].X, want[i])
			}
		}
	}
	test := func(want expectedTest, statement string) {
		var got struct {
			Method                  string
			Delta, CILow, CIHigh, P float64
		}
		json.Unmarshal([]byte(rowsOf[struct{ X string }](p, "sql", statement)[0].X), &got, json.MatchCaseInsensitiveNames(true))
		tolerance := 1e-9
		if strings.HasSuffix(want.Method, "resampled") {
			tolerance = 4 * math.Sqrt(want.P*(1-want.P)/9999)
		}
		if got.Method != want.Method || math.Abs(got.P-want.P) > tolerance ||
			max(math.Abs(got.Delta-want.Delta), got.CILow-want.CILow, want.CIHigh-got.CIHigh) > 1e-9 { // ours holds the t interval
			t.Errorf("%s: got %+v, want %s %v %v %v %v", want.Name, got, want.Method, want.Delta, want.CILow, want.CIHigh, want.P)
		}
	}
	for _, c := range expected.Paired {
		if c.BaselineWeight == nil {
			test(c, "SELECT paired_test(a, b) x"+columnsSQL(c.Baseline, c.Candidate))
		} else {
			test(c, "SELECT paired_test(a, b, c, d) x"+columnsSQL(c.Baseline, c.Candidate, c.BaselineWeight, c.CandidateWeight))
		}
	}
	for _, c := range expected.Unpaired {
		test(c, "SELECT unpaired_test(side, a) x FROM (SELECT 0 side, a"+columnsSQL(c.Baseline)+" UNION ALL SELECT 1, a"+columnsSQL(c.Candidate)+")")
	}
	s := expected.Sample
	for call, want := range map[string]float64{
		"stddev(a)": s.StddevX, "median(a)": s.MedianX, "pearson(a, b)": s.Pearson, "spearman(a, b)": s.Spearman,
		fmt.Sprintf("max(mean_ci(a) ->> 'ci_low', %v)", s.MeanCIX[0]): s.MeanCIX[0], fmt.Sprintf("min(mean_ci(a) ->> 'ci_high', %v)", s.MeanCIX[1]): s.MeanCIX[1],
	} {
		near("SELECT "+call+" x"+columnsSQL(s.X, s.Y), want)
	}
	for q, want := range s.QuantileX {
		near("SELECT quantile(a, "+q+") x"+columnsSQL(s.X), want)
	}
	for _, c := range expected.Wilson {
		near(fmt.Sprintf("SELECT value x FROM json_each(wilson(%v, %v)) WHERE key LIKE 'ci%%'", c.K, c.N), c.CI...)
	}
	near("SELECT cohen_kappa(a, b) x"+columnsSQL(expected.Kappa.A, expected.Kappa.B), expected.Kappa.Value)
	for _, c := range expected.ItemsNeeded {
		near(fmt.Sprintf("SELECT items_needed(%v, %v) x", c.SD, c.Delta), c.N)
	}
	near(fmt.Sprintf("SELECT p_adjust(value, 'holm') OVER () x FROM json_each('%s') ORDER BY key", db.JSON(expected.Adjust.P)), expected.Adjust.Holm...)
	// These are from SciPy's false_discovery_control.
	near("SELECT p_adjust(value, 'bh') OVER () x FROM json_each('[0.001, 0.04, 0.012, 0.3, 0.04, 0.9, 0.02]') ORDER BY key", 0.007, 0.056, 0.042, 0.35, 0.056, 0.9, 0.14/3)
}
