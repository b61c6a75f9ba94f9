package sqlfunc

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/internal/stats"
)

// labels numbers the values of a column that names units, strata or items. NULL is 0.
type labels struct {
	numbers map[driver.Value]int
	rows    []int // nil until a row has a label
	skipped int   // rows before that one
}

func (l *labels) number(value driver.Value) int {
	switch v := value.(type) {
	case nil:
		return 0
	case []byte:
		value = string(v)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			value = int64(v) // as SQL holds 1.0 equal to 1
		}
	}
	number, known := l.numbers[value]
	if !known {
		if text, isText := value.(string); isText {
			value = strings.Clone(text)
		}
		if l.numbers == nil {
			l.numbers = map[driver.Value]int{}
		}
		number = len(l.numbers) + 1
		l.numbers[value] = number
	}
	return number
}

func (l *labels) add(value driver.Value) {
	switch {
	case l.rows != nil:
		l.rows = append(l.rows, l.number(value))
	case value == nil:
		l.skipped++
	default:
		l.rows = append(make([]int, l.skipped), l.number(value))
	}
}

func (l *labels) dropOldest() {
	if l.rows == nil {
		l.skipped--
	} else {
		l.rows = l.rows[1:]
	}
}

// grouped holds what the rows of a test say besides their numbers.
type grouped struct {
	unit, stratum labels
	options       options
}

// addLabels takes a unit and a stratum, or fewer.
func (g *grouped) addLabels(a arguments) {
	var both [2]driver.Value
	copy(both[:], a)
	g.unit.add(both[0])
	g.stratum.add(both[1])
}

func (g *grouped) dropOldest() {
	g.unit.dropOldest()
	g.stratum.dropOldest()
}

func (g *grouped) layout() stats.Layout {
	return stats.Layout{Unit: g.unit.rows, Stratum: g.stratum.rows}
}

type pairedTest struct {
	grouped
	ctx    context.Context
	values []stats.Pair
}

func (p *pairedTest) add(a arguments) error {
	if len(a) < 2 || len(a) > 7 {
		return errors.New("takes (baseline, candidate [, baseline_weight, candidate_weight [, unit, stratum]] [, options])")
	}
	a, err := p.options.take(a, 2, 4, 6)
	if err != nil {
		return err
	}
	x, numbers := [4]float64{2: 1, 3: 1}, min(len(a), 4)
	if err := a[:numbers].numbers(x[:numbers]); err != nil {
		return err
	}
	if len(p.values) == cap(p.values) {
		p.values = slices.Grow(p.values, len(p.values)) // append grows a large slice by only a quarter
	}
	p.values = append(p.values, stats.Pair{Baseline: x[0], Candidate: x[1], BaselineWeight: x[2], CandidateWeight: x[3]})
	p.addLabels(a[numbers:])
	return nil
}

func (p *pairedTest) dropOldest() {
	p.values = p.values[1:]
	p.grouped.dropOldest()
}

func (p *pairedTest) result() (driver.Value, error) {
	r, err := stats.PairedTest(p.ctx, p.values, p.layout(), p.options.Options)
	return testObject(r, len(p.values)).String(), err
}

func testObject(r stats.Result, items int) object {
	o := object{}.word("method", string(r.Method)).count("n", r.N).count("items", items).count("strata", r.Strata).
		number("baseline", r.Baseline).number("candidate", r.Candidate).number("delta", r.Delta).
		number("ci_low", r.CILow).number("ci_high", r.CIHigh).number("p", r.P).number("worst", r.Worst).
		number("se", r.SE).number("sd", r.Outlook.SD).number("skew", r.Outlook.Skew).number("unseen", r.Outlook.Unseen).
		number("unseen_in_many", r.Outlook.UnseenInMany).number("detectable", r.Detectable).
		count("differing", r.Differing).count("higher", r.Higher).count("lower", r.Lower).count("draws", r.Draws)
	if r.Needed < 1<<53 {
		return o.count("needed", int(r.Needed))
	}
	return o.number("needed", math.NaN())
}

// weighted gathers one run's values.
type weighted struct {
	grouped
	values, weights []float64
}

// addValue takes (value [, weight [, unit [, stratum]]]).
func (w *weighted) addValue(a arguments) error {
	x, numbers := [2]float64{1: 1}, min(len(a), 2)
	if err := a[:numbers].numbers(x[:numbers]); err != nil {
		return err
	}
	w.values, w.weights = append(w.values, x[0]), append(w.weights, x[1])
	w.addLabels(a[numbers:])
	return nil
}

func (w *weighted) dropOldest() {
	w.values, w.weights = w.values[1:], w.weights[1:]
	w.grouped.dropOldest()
}

func (w *weighted) sample() stats.Sample {
	return stats.Sample{Values: w.values, Weights: w.weights, Layout: w.layout()}
}

type meanCI struct{ weighted }

func (m *meanCI) add(a arguments) error {
	if len(a) < 1 || len(a) > 5 {
		return errors.New("takes (x [, weight [, unit, stratum]] [, options])")
	}
	counts := []int{1, 2, 4}
	if len(a) == 2 {
		if _, isText := a[1].(string); !isText && a[1] != nil { // then it is a weight
			counts = nil
		}
	}
	a, err := m.options.take(a, counts...)
	if err != nil {
		return err
	}
	return m.addValue(a)
}

func (m *meanCI) result() (driver.Value, error) {
	interval, method, err := stats.MeanInterval(m.sample(), m.options.Options)
	return intervalObject(interval, method, len(m.values)).String(), err
}

func intervalObject(i stats.Interval, method stats.Method, items int) object {
	return object{}.word("method", string(method)).count("n", i.N).count("items", items).
		number("mean", i.Mean).number("ci_low", i.Low).number("ci_high", i.High)
}

type unpairedTest struct {
	ctx     context.Context
	sides   [2]weighted
	sideOf  []uint8 // each row's
	options options
}

func (u *unpairedTest) add(a arguments) error {
	if len(a) < 2 || len(a) > 5 {
		return errors.New("takes (is_candidate, value [, weight, unit] [, options])")
	}
	a, err := u.options.take(a, 2, 4)
	if err != nil {
		return err
	}
	x, numbers := [3]float64{}, min(len(a), 3)
	if err := a[:numbers].numbers(x[:numbers]); err != nil {
		return err
	}
	if x[0] != 0 && x[0] != 1 {
		return fmt.Errorf("is_candidate is %g, and must be 0 or 1", x[0])
	}
	u.sideOf = append(u.sideOf, uint8(x[0]))
	return u.sides[int(x[0])].addValue(a[1:])
}

func (u *unpairedTest) dropOldest() {
	u.sides[u.sideOf[0]].dropOldest()
	u.sideOf = u.sideOf[1:]
}

func (u *unpairedTest) result() (driver.Value, error) {
	r, err := stats.UnpairedTest(u.ctx, u.sides[0].sample(), u.sides[1].sample(), u.options.Options)
	return testObject(r, len(u.sideOf)).String(), err
}

// itemsNeeded takes (test, delta), or (sd, delta) for a plain t test.
func itemsNeeded(a arguments) (driver.Value, error) {
	delta, err := a.number(1)
	if err != nil {
		return nil, err
	}
	needed := math.NaN()
	if sd, notNumber := a.number(0); notNumber == nil {
		needed = stats.ItemsNeeded(sd, delta)
	} else {
		var test struct {
			Method       stats.Method
			SD           *float64
			Skew, Unseen float64
			UnseenInMany float64 `json:"unseen_in_many"`
		}
		if json.Unmarshal([]byte(a.text(0)), &test, json.MatchCaseInsensitiveNames(true)) != nil || test.Method == "" {
			return nil, fmt.Errorf("argument 1 is %.40q, neither a standard deviation nor the result of a test", a.text(0))
		}
		if test.SD != nil {
			needed = stats.Outlook{SD: *test.SD, Skew: test.Skew, Unseen: test.Unseen, UnseenInMany: test.UnseenInMany}.UnitsToFind(test.Method, delta)
		}
	}
	if needed < math.MaxInt64 {
		return int64(needed), nil
	}
	return nil, nil
}

type correctedTest struct {
	items   []stats.Judged
	options options
}

func (c *correctedTest) add(a arguments) error {
	if len(a) < 4 || len(a) > 5 {
		return errors.New("takes (baseline, candidate, baseline_label, candidate_label [, options])")
	}
	a, err := c.options.take(a, 4)
	var x [4]float64
	if err = cmp.Or(err, a[:2].numbers(x[:2])); err != nil {
		return err
	}
	unlabelled := a[2:].numbers(x[2:])
	if unlabelled != nil && unlabelled != errSkipped {
		return unlabelled
	}
	c.items = append(c.items, stats.Judged{Baseline: x[0], Candidate: x[1], Labelled: unlabelled == nil, BaselineLabel: x[2], CandidateLabel: x[3]})
	return nil
}

func (c *correctedTest) dropOldest() { c.items = c.items[1:] }

func (c *correctedTest) result() (driver.Value, error) {
	r, err := stats.CorrectedTest(c.items, c.options.Options)
	return testObject(r, len(c.items)).String(), err
}
