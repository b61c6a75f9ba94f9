package sqlfunc

import (
	"database/sql/driver"
	"errors"
	"slices"
	"strings"

	"modernc.org/sqlite"

	"evaldb/internal/stats"
)

// aggregate gathers rows and hands them to package stats. A row with a NULL
// among its values is skipped, as SQL's own aggregates do.
type aggregate interface {
	add(arguments) error
	dropOldest()
	result() (driver.Value, error)
}

func (statement *Connection) aggregates() map[string]func() aggregate {
	statistic := func(of func([]float64) float64) func() aggregate {
		return func() aggregate {
			return &sample{usage: "(x)", columns: 1, finish: func(s *sample) (driver.Value, error) { return of(slices.Clone(s.x)), nil }}
		}
	}
	correlation := func(of func(x, y []float64) float64) func() aggregate {
		return func() aggregate {
			return &sample{usage: "(x, y)", columns: 2, finish: func(s *sample) (driver.Value, error) { return of(s.x, s.y), nil }}
		}
	}
	return map[string]func() aggregate{
		"paired_test":    func() aggregate { return &pairedTest{ctx: statement.Context()} },
		"unpaired_test":  func() aggregate { return &unpairedTest{ctx: statement.Context()} },
		"mean_ci":        func() aggregate { return &meanCI{} },
		"corrected_test": func() aggregate { return &correctedTest{} },
		"_family":        func() aggregate { return &family{connection: statement} },
		"quantile":       func() aggregate { return &sample{usage: "(x, q)", columns: 2, finish: quantile} },
		"pooled_mean":    func() aggregate { return &sample{usage: "(value, weight)", columns: 2, finish: pooledMean} },
		"median":         statistic(func(x []float64) float64 { return stats.Quantile(x, 0.5) }),
		"stddev":         statistic(stats.StdDev),
		"pearson":        correlation(stats.Pearson),
		"spearman":       correlation(stats.Spearman),
		"cohen_kappa":    func() aggregate { return &ratings{} },
	}
}

// errSkipped is what add returns for a row that holds a NULL.
var errSkipped = errors.New("skipped")

// aggregateAdapter makes an aggregate work in GROUP BY and in moving windows.
type aggregateAdapter struct {
	aggregate
	name   string
	failed bool
	taken  []bool // for each row in the window, whether add kept it
}

func (a *aggregateAdapter) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	err := a.add(args)
	a.taken = append(a.taken, err == nil)
	if err == nil || err == errSkipped {
		return nil
	}
	a.failed = true
	return inFunction(a.name, err)
}

func (a *aggregateAdapter) WindowInverse(*sqlite.FunctionContext, []driver.Value) error {
	if a.taken[0] {
		a.dropOldest()
	}
	a.taken = a.taken[1:]
	return nil
}

func (a *aggregateAdapter) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if a.failed {
		return nil, nil
	}
	result, err := a.result()
	return result, inFunction(a.name, err)
}

func (a *aggregateAdapter) Final(*sqlite.FunctionContext) {}

// sample gathers one or two columns of numbers.
type sample struct {
	usage   string
	columns int
	finish  func(*sample) (driver.Value, error)
	x, y    []float64
}

func (s *sample) add(a arguments) error {
	if len(a) != s.columns {
		return errors.New("takes " + s.usage)
	}
	var x [2]float64
	if err := a.numbers(x[:len(a)]); err != nil {
		return err
	}
	s.x, s.y = append(s.x, x[0]), append(s.y, x[1])
	return nil
}

func (s *sample) dropOldest()                   { s.x, s.y = s.x[1:], s.y[1:] }
func (s *sample) result() (driver.Value, error) { return s.finish(s) }

// pooledMean is a weighted mean that no row order changes, and 0 for no weight.
func pooledMean(s *sample) (driver.Value, error) {
	if len(s.x) == 0 {
		return nil, nil
	}
	if slices.Min(s.y) < 0 {
		return nil, errors.New("a weight is negative")
	}
	if slices.Max(s.y) == 0 {
		return 0.0, nil
	}
	return stats.WeightedMean(s.x, s.y), nil
}

func quantile(s *sample) (driver.Value, error) {
	if len(s.x) == 0 {
		return nil, nil
	}
	if q := s.y[0]; q < 0 || q > 1 || slices.Min(s.y) != slices.Max(s.y) {
		return nil, errors.New("q must be one number between 0 and 1")
	}
	return stats.Quantile(slices.Clone(s.x), s.y[0]), nil
}

// ratings gathers two raters' labels, which may be numbers or text.
type ratings struct{ a, b []string }

func (r *ratings) add(a arguments) error {
	if len(a) != 2 {
		return errors.New("takes (a, b)")
	}
	if a.anyNull() {
		return errSkipped
	}
	r.a, r.b = append(r.a, strings.Clone(a.text(0))), append(r.b, strings.Clone(a.text(1)))
	return nil
}

func (r *ratings) dropOldest()                   { r.a, r.b = r.a[1:], r.b[1:] }
func (r *ratings) result() (driver.Value, error) { return stats.CohenKappa(r.a, r.b), nil }
