package queries

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"evaldb/db"
	"evaldb/internal/tabular"
)

func TestSplit(t *testing.T) {
	statements, rest := Split("select ';' -- ;\n; ; select \"a;\" /* ; */, [;]; select 'open;")
	if want := []string{"select ';' -- ;\n", `select "a;" /* ; */, [;]`}; !slices.Equal(statements, want) || rest != "select 'open;" {
		t.Errorf("got %q and %q", statements, rest)
	}
}

func TestOneLine(t *testing.T) {
	if got, want := OneLine("select a, -- why\n  '--\nb'\nfrom t;\n"), "select a, ('--' || char(10) || 'b') from t;"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUndeclaredParameters(t *testing.T) {
	q, err := Parse("q", "select param('a'), :a, @b, param('c'), ':d', price$usd")
	if err != nil || q.Usage() != "a=VALUE b=VALUE [c=VALUE]" {
		t.Errorf("got %q, %v", q.Usage(), err)
	}
}

func TestSetupCannotWriteToTheFile(t *testing.T) {
	b := newBench(t)
	for _, statement := range []string{"INSERT INTO items VALUES (1, 'a')", "INSERT INTO main.items VALUES (1, 'a')", "UPDATE steps SET name = ''"} {
		query := db.Query{Setup: []string{"CREATE TEMP TABLE t (x)", statement}, Select: "SELECT 1"}
		if err := b.Query(t.Context(), query, &tabular.Table{}); !errors.Is(err, db.ErrNotReadOnly) {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

type cancellingSink struct {
	tabular.Table
	cancel context.CancelFunc
}

// Add cancels once the query has had time to start on its next row.
func (s *cancellingSink) Add([]tabular.Cell) error {
	time.AfterFunc(20*time.Millisecond, s.cancel)
	return nil
}

func TestCancellingStopsAQueryAfterItsFirstRow(t *testing.T) {
	b := splitBench(t)
	q, _ := Parse("endless", "CREATE TEMP VIEW c AS WITH RECURSIVE n (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n; SELECT x FROM c WHERE x = 1")
	for range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		if err := q.Run(ctx, b.DB, nil, &cancellingSink{cancel: cancel}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	b.want("comparable", "run", "new; old")
}

// A script that parses has distinct parameters, and ends in one statement.
func FuzzParse(f *testing.F) {
	f.Add("-- Low items.\n-- param: bar real=0.5 the bar\n-- heading: run\nCREATE TEMP VIEW v AS SELECT ';' -- why\n;\nSELECT :bar, param('x') FROM v;")
	f.Add("-- param: run runs?\nselect \"a;\" /* ; */ from [b;] where @run;\r\n")
	f.Fuzz(func(t *testing.T, script string) {
		q, err := Parse("q", script)
		if err != nil {
			return
		}
		if names := q.paramNames(); len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
			t.Errorf("a parameter is listed twice: %q", names)
		}
		statements, rest := Split(q.statement.text + "\n;")
		if rest == "" && len(statements) != 1 {
			t.Errorf("the last statement splits into %q", statements)
		}
		q.Usage()
		q.Summary()
		q.Views()
		OneLine(script)
	})
}
