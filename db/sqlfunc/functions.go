// Package sqlfunc holds the functions that evaldb adds to SQL: statistics, text metrics and a few helpers.
package sqlfunc

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"modernc.org/sqlite"

	"evaldb/db/reader"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
	"evaldb/internal/stats"
	"evaldb/internal/textmetric"
)

// arguments are the values of one SQL call. They are valid only during it.
type arguments []driver.Value

func (a arguments) anyNull() bool {
	return slices.ContainsFunc(a, func(value driver.Value) bool { return value == nil })
}

// number refuses text, which SQLite's own functions would read as 0.
func (a arguments) number(i int) (float64, error) {
	switch v := a[i].(type) {
	case int64:
		return float64(v), nil
	case float64:
		if !math.IsInf(v, 0) {
			return v, nil
		}
	}
	return 0, fmt.Errorf("argument %d is %.40q, not a finite number", i+1, a.text(i))
}

// numbers fills into from the first arguments, or returns errSkipped if one of them is NULL.
func (a arguments) numbers(into []float64) (err error) {
	for i := range into {
		if a[i] == nil {
			return errSkipped
		}
		if into[i], err = a.number(i); err != nil && a.anyNull() {
			return errSkipped
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (a arguments) text(i int) string {
	if raw, isBlob := a[i].([]byte); isBlob {
		return string(raw)
	}
	if text, isText := a[i].(string); isText || a[i] == nil {
		return text
	}
	return fmt.Sprint(a[i])
}

// scalar is a SQL function whose result is NULL if any argument is, unless it takesNull.
type scalar struct {
	arity     int32 // -1 for any
	call      func(arguments) (driver.Value, error)
	takesNull bool
}

func strict(arity int32, call func(arguments) (driver.Value, error)) scalar {
	return scalar{arity, call, false}
}

func lenient(arity int32, call func(arguments) (driver.Value, error)) scalar {
	return scalar{arity, call, true}
}

// Connection tells the functions about the file and the statement that is calling them, and holds what they have read.
type Connection struct {
	Context func() context.Context
	Param   func(name string) driver.Value // nil for a parameter that is not set
	Source  reader.Source

	reader   *reader.Reader
	families []*family
}

// Forget drops what was read. It must be called before the file can change.
func (s *Connection) Forget() { s.reader, s.families = nil, nil }

// Names lists the public functions in alphabetical order. A private name starts with _.
func Names() []string {
	var s Connection
	names := slices.Concat(slices.Collect(maps.Keys(s.scalars())), slices.Collect(maps.Keys(s.aggregates())), slices.Collect(maps.Keys(s.tables())))
	return slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return name[0] == '_' })
}

// Register adds the functions to the connection that a driver opens.
func (s *Connection) Register(into *sqlite.Driver) error {
	for name, table := range s.tables() {
		if err := into.RegisterModule(name, table); err != nil {
			return err
		}
	}
	for name, function := range s.scalars() {
		err := into.RegisterFunction(name, &sqlite.FunctionImpl{
			NArgs: function.arity, Deterministic: true,
			Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
				if !function.takesNull && arguments(args).anyNull() {
					return nil, nil
				}
				result, err := function.call(args)
				return result, inFunction(name, err)
			},
		})
		if err != nil {
			return err
		}
	}
	for name, start := range s.aggregates() {
		err := into.RegisterFunction(name, &sqlite.FunctionImpl{
			NArgs: -1, Deterministic: true, VolatileArgs: true,
			MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) {
				return &aggregateAdapter{name: name, aggregate: start()}, nil
			},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func inFunction(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s(): %w", strings.Replace(name, "_family", "p_adjust", 1), err)
	}
	return nil
}

func (s *Connection) scalars() map[string]scalar {
	functions := map[string]scalar{
		"param":            strict(1, func(a arguments) (driver.Value, error) { return s.Param(a.text(0)), nil }),
		"first_difference": strict(2, firstDifference),
		"regexp":           strict(2, newRegexpMatcher()),
		"wilson":           strict(2, wilson),
		"items_needed":     strict(2, itemsNeeded),
		"correlation_ci":   strict(2, correlationCI),
		"pass_at_k":        overRepeats(stats.PassAtK),
		"pass_all_k":       overRepeats(stats.PassAllK),
		"units_needed":     strict(1, unitsNeeded),
		"note":             lenient(-1, note),
		"notes":            lenient(-1, joinNotes),
		"words":            strict(1, words),
		"_naming":          strict(3, naming),
		"p_adjust":         lenient(-1, s.adjust),
		"can_test":         scalarOf(s, (*reader.Reader).CanTest),
		"errors_matter":    scalarOf(s, (*reader.Reader).ErrorsMatter),
		"gate_margin":      scalarOf(s, (*reader.Reader).Margin),
		"gate_misuse":      scalarOf(s, (*reader.Reader).GateMisuse),
		"test_notes":       scalarOf(s, (*reader.Reader).Explain),
		"same_outputs":     scalarOf(s, (*reader.Reader).SameOutputs),
		"_units_to_find":   scalarOf(s, (*reader.Reader).UnitsToFind),
		"_labels_doubt":    scalarOf(s, (*reader.Reader).LabelsDoubt),
		"_part_figure":     scalarOf(s, (*reader.Reader).PartFigure),
		"_share_items":     scalarOf(s, (*reader.Reader).ShareItems),
		"_select":          scalarOf(s, (*reader.Reader).Select),
		"_public_key":      strict(1, func(a arguments) (driver.Value, error) { return content.PublicKey(a.text(0)), nil }),
		"_is_count":        strict(1, func(a arguments) (driver.Value, error) { return conversation.IsCount(a.text(0)), nil }),
		"_usual_rank":      strict(1, func(a arguments) (driver.Value, error) { return int64(content.UsualRank(a.text(0))), nil }),
		"_task_of":         strict(2, taskOf),
		"_describe_item":   lenient(3, describeItem),
		"holds_text": strict(2, func(a arguments) (driver.Value, error) {
			return strings.Contains(strings.ToLower(a.text(0)), strings.ToLower(a.text(1))), nil
		}),
	}
	for _, metric := range textmetric.OfTexts() {
		if metric.Name == "speaker_name_leak" {
			continue // it needs an item's speakers
		}
		name := strings.NewReplacer("rouge", "rouge_", "L_f1", "l", "1_f1", "1", "2_f1", "2").Replace(metric.Name)
		functions[name] = textMetricFunction(metric)
	}
	return functions
}

// taskOf(name, pattern) returns the part of a name that a pattern's * stands for, or NULL if it does not match.
func taskOf(a arguments) (driver.Value, error) {
	if task, matches := content.TaskOf(a.text(0), a.text(1)); matches {
		return task, nil
	}
	return nil, nil
}

// describeItem(format, input, metadata) returns an item's question, choices and target, as JSON.
func describeItem(a arguments) (driver.Value, error) {
	text, err := json.Marshal(content.Describe(a.text(0), a.text(1), a.text(2)), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(text), err
}

// textMetricFunction takes (reference, output), or (output) for a metric without a reference.
func textMetricFunction(metric textmetric.Metric) scalar {
	arity := int32(1)
	if metric.NeedsReference {
		arity = 2
	}
	return strict(arity, func(a arguments) (driver.Value, error) {
		c := textmetric.Case{Output: textmetric.NewText(a.text(len(a) - 1))}
		if metric.NeedsReference {
			c.Reference = textmetric.NewText(a.text(0))
		}
		if score, ok := metric.Score(c); ok && score.Weight > 0 {
			return score.Value, nil
		}
		return nil, nil
	})
}

func newRegexpMatcher() func(arguments) (driver.Value, error) {
	var last *regexp.Regexp
	return func(a arguments) (_ driver.Value, err error) {
		if pattern := a.text(0); last == nil || last.String() != pattern {
			if last, err = regexp.Compile(pattern); err != nil {
				return nil, err
			}
		}
		return last.MatchString(a.text(1)), nil
	}
}

// firstDifference returns the position, as substr counts, at which two texts part, or NULL if they are equal.
func firstDifference(a arguments) (driver.Value, error) {
	x, y := a.text(0), a.text(1)
	if x == y {
		return nil, nil
	}
	position := int64(1)
	for i, r := range x {
		if i > len(y) || !strings.HasPrefix(y[i:], string(r)) {
			break
		}
		position++
	}
	return position, nil
}

func wilson(a arguments) (driver.Value, error) {
	var x [2]float64
	if err := a.numbers(x[:]); err != nil {
		return nil, err
	}
	k, n := x[0], x[1]
	if k < 0 || k > n {
		return nil, fmt.Errorf("k is %g, and must be between 0 and n, %g", k, n)
	}
	if n == 0 {
		return nil, nil
	}
	interval := stats.Wilson(k, n, 0.05)
	return object{}.number("value", interval.Mean).number("ci_low", interval.Low).number("ci_high", interval.High).String(), nil
}

func correlationCI(a arguments) (driver.Value, error) {
	var x [2]float64
	if err := a.numbers(x[:]); err != nil {
		return nil, err
	}
	low, high := stats.CorrelationCI(x[0], x[1])
	if math.IsNaN(low) {
		return nil, nil
	}
	return object{}.number("ci_low", low).number("ci_high", high).String(), nil
}

// overRepeats makes a function of (passes, repeats, k). SQLite stores its NaN as NULL.
func overRepeats(chance func(passes, repeats, k int) float64) scalar {
	return strict(3, func(a arguments) (driver.Value, error) {
		var x [3]float64
		if err := a.numbers(x[:]); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(x[:], func(v float64) bool { return v != math.Trunc(v) || v < 0 || v > maxRepeats }) || x[0] > x[1] || x[2] < 1 {
			return nil, fmt.Errorf("got %g passes in %g repeats with k = %g; give whole numbers up to %d, k from 1, and no more passes than repeats", x[0], x[1], x[2], maxRepeats)
		}
		return chance(int(x[0]), int(x[1]), int(x[2])), nil
	})
}

const maxRepeats = 10_000_000

func unitsNeeded(a arguments) (driver.Value, error) {
	alpha, err := a.number(0)
	if err != nil || alpha <= 0 || alpha >= 1 {
		return nil, errors.New("alpha must be between 0 and 1")
	}
	return int64(stats.UnitsNeeded(alpha)), nil
}

// object builds the JSON that statistical functions return. Unknown numbers are null.
type object []string

func (o object) number(key string, x float64) object {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(o, `"`+key+`":null`)
	}
	// A point keeps SQLite from reading a whole number as an integer, which divides differently.
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return append(o, `"`+key+`":`+text)
}

func (o object) count(key string, n int) object { return append(o, `"`+key+`":`+strconv.Itoa(n)) }
func (o object) word(key, word string) object   { return append(o, `"`+key+`":"`+word+`"`) }
func (o object) String() string                 { return "{" + strings.Join(o, ",") + "}" }
