package ask

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/notes"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// Question says which runs to compare, and on what.
type Question struct {
	// Baselines and Candidates are runs, or patterns such as old.* for suites.
	Baselines, Candidates []string
	Metrics               []string // none means all
	Reference, Split      string
	Where                 []string // conditions such as subject=law
	By                    []string // fields to slice by
	EqualSlices           bool     // the overall row counts the slices of By equally
	Unchanged             bool     // leave out the items whose content differs
	Pooled                bool     // the overall row counts items equally, not tasks
	Reduce                string   // pass@K or pass^K
	CorrectedBy           string   // a metric of labels
	Alpha                 string   // as typed
	BestEffort            bool     // compare even if the inputs differ
	Worst, Gate, GateEach ByMetric
}

// ByMetric holds a number for each metric, such as the loss that a gate allows. The key "" stands for the only metric.
type ByMetric map[string]float64

// Args are the question as parameters of compare and the queries that share its chain.
func (q Question) Args() queries.Args {
	args := queries.Args{}.Set("baseline", q.Baselines...).Set("candidate", q.Candidates...).Set("reference", q.Reference).Set("split", q.Split).
		Set("where", q.Where...).Set("by", q.By...).Set("reduce", q.Reduce).Set("corrected_by", q.CorrectedBy).Set("alpha", q.Alpha)
	for name, set := range map[string]bool{"best_effort": q.BestEffort, "pooled": q.Pooled, "equal_slices": q.EqualSlices, "unchanged": q.Unchanged} {
		if set {
			args.Set(name, strconv.FormatBool(true))
		}
	}
	for name, values := range map[string]ByMetric{"worst": q.Worst, "gate": q.Gate, "gate_each": q.GateEach} {
		if len(values) > 0 {
			args.Set(name, string(db.JSON(values)))
		}
	}
	metrics := slices.Concat(q.Metrics, slices.Sorted(maps.Keys(q.Gate)), slices.Sorted(maps.Keys(q.GateEach)))
	return args.Set("metric", slices.DeleteFunc(metrics, func(metric string) bool { return metric == "" })...)
}

// Verdict is what a test concluded about a candidate.
type Verdict string

const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	LeansBetter  Verdict = "leans-better"
	LeansWorse   Verdict = "leans-worse"
	Changed      Verdict = "changed"
	Same         Verdict = "same"
	Inconclusive Verdict = "inconclusive"
	Incomplete   Verdict = "incomplete"
	Untested     Verdict = "untested"
	Refused      Verdict = "refused"
)

// GateOutcome is what a gate made of a row. It is empty where there is no gate.
type GateOutcome string

const (
	Pass         GateOutcome = "pass"
	Regression   GateOutcome = "regression"
	Insufficient GateOutcome = "insufficient"
	invalidGate  GateOutcome = "invalid"
)

// Row compares two runs on one metric.
type Row struct {
	Baseline         string      `column:"baseline"`
	Candidate        string      `column:"candidate"`
	Metric           string      `column:"metric"`
	Reference        string      `column:"reference"`
	Inputs           string      `column:"inputs"`
	InputsNotes      notes.List  `column:"inputs_notes"`
	Slice            string      `column:"slice"`     // a task or a slice; empty for a whole comparison or an overall row
	GoodSign         int         `column:"good_sign"` // 1 if higher is better, -1 if lower is
	Test             int         `column:"test"`
	N                Number      `column:"n"`
	OnlyBaseline     Number      `column:"only_baseline,optional"`
	OnlyCandidate    Number      `column:"only_candidate,optional"`
	ErroredBaseline  Number      `column:"errored_baseline"`
	ErroredCandidate Number      `column:"errored_candidate"`
	NotRunBaseline   Number      `column:"not_run_baseline"`
	NotRunCandidate  Number      `column:"not_run_candidate"`
	Edited           Number      `column:"edited"`
	BaselineValue    Number      `column:"baseline_value"`
	CandidateValue   Number      `column:"candidate_value"`
	Delta            Number      `column:"delta"`
	Low              Number      `column:"ci_low"`
	High             Number      `column:"ci_high"`
	P                Number      `column:"p"`
	PAdjusted        Number      `column:"p_adjusted"`
	Method           string      `column:"method"`
	Wins             Number      `column:"wins"`
	Losses           Number      `column:"losses"`
	Detectable       Number      `column:"detectable"`
	Verdict          Verdict     `column:"verdict"`
	Gate             GateOutcome `column:"gate"`
	GateReason       notes.List  `column:"gate_notes"`
	Notes            notes.List  `column:"notes"`

	// An analyst's copy of compare need not give these.
	Plan   string `column:"plan,optional"`
	Field  string `column:"field,optional"` // that the slice is a value of; empty for a task
	IsMain bool   `column:"is_main,optional"`
}

// Paired reports a row that sets each item against itself.
func (r Row) Paired() bool { return r.Plan == "paired" }

// Unlike reports a row that was compared although the inputs differ.
func (r Row) Unlike() bool { return r.Inputs == "different" }

// Tested reports whether any method was applied, however weak.
func (r Row) Tested() bool { return r.Method != "untested" }

// Rows are some rows of a comparison.
type Rows []Row

// Pairs returns the rows of each pair of runs.
func (rows Rows) Pairs() [][]Row {
	return GroupBy(rows, func(r Row) [2]string { return [2]string{r.Candidate, r.Baseline} })
}

// References lists the references that the metrics are scored against.
func (rows Rows) References() []string {
	return Distinct(rows, func(r Row) string { return r.Reference })
}

// Title names a row's metric, with its reference if the rows have several.
func (rows Rows) Title(r Row) string {
	if r.Reference != "" && len(rows.References()) > 1 {
		return r.Metric + " vs " + r.Reference
	}
	return r.Metric
}

// Whole returns the rows that are about a whole comparison, and not one task or slice.
func (rows Rows) Whole() Rows { return Where(rows, func(r Row) bool { return r.Slice == "" }) }

// Gated returns the rows on which the gate had an outcome.
func (rows Rows) Gated(outcome GateOutcome) Rows {
	return Where(rows, func(r Row) bool { return r.Gate == outcome })
}

// Comparison is the answer to a Question.
type Comparison struct {
	Question Question
	Rows     Rows
	Result   Result
}

// Compare answers a question. Runs that saw different inputs are a *Refusal.
func (a *Asker) Compare(q Question) (*Comparison, error) {
	builtin, err := queries.Builtin("compare")
	if err != nil {
		return nil, err
	}
	return a.CompareBy(builtin, q)
}

// CompareBy answers with compare or an analyst's copy of it. A copy cannot pass a gate by ignoring it.
func (a *Asker) CompareBy(query *queries.Query, q Question) (*Comparison, error) {
	const hint = "Start from a copy of the built-in query: evaldb query --show compare > mine.sql"
	if q.EqualSlices && (len(q.By) != 1 || q.Pooled) {
		return nil, usageError{fault.At("--equal-slices", "it needs just one --by, and no --pooled")}
	}
	for _, name := range slices.Sorted(maps.Keys(q.Args())) {
		if !query.IsBuiltin() && !query.Reads(name) {
			return nil, usageError{fault.At(query.Name, "it does not read the parameter %s, which this command gives", name).WithHint(hint)}
		}
	}
	result, err := a.run(query, q.Args())
	if err != nil {
		return nil, err
	}
	c := &Comparison{Question: q, Result: result}
	if c.Rows, err = decode[Row](result.Table); err != nil {
		return nil, fault.At(query.Name, "%w", err).WithHint(hint)
	}
	for _, r := range c.Rows {
		if !slices.Contains([]GateOutcome{"", Pass, Regression, Insufficient, invalidGate}, r.Gate) {
			return nil, fault.At(query.Name, "%q is no outcome of a gate", r.Gate).WithHint("Use pass, regression, insufficient or invalid")
		}
	}
	if len(c.Rows) == 0 && !query.IsBuiltin() {
		return nil, fault.At(query.Name, "it gave no rows").WithHint(hint)
	} else if err := cmp.Or(a.checkScope(c), c.check()); err != nil || query.IsBuiltin() {
		return c, err
	}
	for _, metric := range slices.Concat(slices.Sorted(maps.Keys(q.Gate)), slices.Sorted(maps.Keys(q.GateEach))) {
		for _, pair := range c.Rows.Pairs() {
			if !slices.ContainsFunc(pair, func(r Row) bool {
				return r.Gate != "" && (metric == "" || metric == queries.MainMetric || strings.EqualFold(r.Metric, metric))
			}) {
				return c, fault.At(query.Name, "it gave the gate no outcome for %s of %s", cmp.Or(metric, "the metric"), pair[0].Candidate).WithHint(hint)
			}
		}
	}
	return c, nil
}

// ErrNoMetric is the answer for runs without scores.
var ErrNoMetric = fault.New("these runs have no metric to compare").WithHint("Measure their outputs with: evaldb score")

// Check refuses a question as Compare does, except that the runs need have no metric.
func (a *Asker) Check(q Question) error { return a.CheckSelection(Selection{Question: q}) }

// CheckSelection also refuses to take a side as worse or better on a metric that has no direction.
func (a *Asker) CheckSelection(s Selection) error {
	c, err := a.Compare(s.Question)
	if errors.Is(err, ErrNoMetric) {
		return nil
	} else if err != nil || s.Only != OnlyFell && s.Only != OnlyRose || slices.ContainsFunc(c.Rows, func(r Row) bool { return r.GoodSign != 0 }) {
		return err
	}
	return usageError{fault.New("%s has no direction, so no item is %s on it", c.Rows[0].Metric, map[Only]Only{OnlyFell: OnlyWorse, OnlyRose: OnlyBetter}[s.Only]).
		WithHint("Give it one at import, with --higher-is-better or --lower-is-better")}
}

func (c *Comparison) check() error {
	const refusalHint = "Run both on the same items. If a harness shuffles items or choices, seed the shuffle or give the items ids\nOr compare them anyway with --best-effort"
	refusal := &Refusal{Hint: refusalHint}
	for _, pair := range c.Rows.Pairs() {
		// An overall row comes after its tasks, and names those that were refused.
		if refused := Where(pair, func(r Row) bool { return r.Verdict == Refused }); len(refused) > 0 {
			r := refused[len(refused)-1]
			what := strings.Replace(r.Candidate, "*", cmp.Or(r.Slice, "*"), 1) + " did not see the same inputs as " + strings.Replace(r.Baseline, "*", cmp.Or(r.Slice, "*"), 1)
			if refusal.Pairs = append(refusal.Pairs, RefusedPair{what, r.InputsNotes}); r.InputsNotes.Has(notes.DatasetDiffers) {
				refusal.Hint = "Run both on one materialization, or compare them anyway with --best-effort"
			} else if (r.InputsNotes.Has("items_different") || r.InputsNotes.Has("in_task")) && !c.Question.Unchanged {
				refusal.Hint = "If those items were corrected, compare the rest with --unchanged\n" + refusalHint
			}
		}
	}
	switch invalid := c.Rows.Gated(invalidGate); {
	case len(refusal.Pairs) > 0:
		return refusal
	case c.Question.Reference != "" && len(c.Rows.References()) == 0:
		return fault.New("none of these metrics is scored against a reference named %q", c.Question.Reference).
			WithHint("See each metric's reference with: evaldb trace RUN")
	case !slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Metric != "" }):
		return ErrNoMetric
	case len(invalid) > 0:
		return usageError{fault.At("--gate", "%s", invalid[0].GateReason)}
	}
	return nil
}

// Table returns the documented columns, for programs.
func (c *Comparison) Table() *tabular.Table {
	table := c.Result.Printed().Without("inputs_note")
	if len(c.Rows.Whole()) == len(c.Rows) {
		table = table.Without("slice")
	}
	if len(c.Question.Gate)+len(c.Question.GateEach) == 0 {
		return table.Without("gate", "gate_reason")
	}
	return table
}

// Refusal is the error for runs that cannot be fairly compared.
type Refusal struct {
	Pairs []RefusedPair
	Hint  string
}

// RefusedPair says which runs were refused, and each cause.
type RefusedPair struct {
	What   string
	Causes notes.List
}

func (r *Refusal) Error() string { return r.Unwrap().Error() }

// Unwrap returns the refusal in the form of every other error. Several causes are a list.
func (r *Refusal) Unwrap() error {
	var lines []string
	for _, pair := range r.Pairs {
		separator := " "
		if len(pair.Causes) > 1 {
			separator = "\n  - "
		}
		lines = append(lines, "refused: "+pair.What+":"+separator+pair.Causes.Join(separator))
	}
	return fault.New("%s", strings.Join(lines, "\n  ")).WithHint("%s", r.Hint)
}
