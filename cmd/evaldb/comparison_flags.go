package main

import (
	"math"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/fault"
)

// itemFlags choose the items of a comparison, for every command that makes one.
type itemFlags struct {
	Reference  string   `group:"For writing with references or splits:" help:"Use only this reference, where a metric has several." placeholder:"RUN"`
	Split      string   `group:"For writing with references or splits:" help:"Use only the items of a split: train, development or holdout." placeholder:"S"`
	Where      []string `help:"Use only the items with this type, split, field or metric. It may be repeated, and also takes !=, <, <=, >, >= and input~WORD." placeholder:"KEY=VALUE" sep:"none"`
	Reduce     string   `help:"How an item's repeats become one value: mean (the default), pass@K or pass^K." placeholder:"HOW"`
	Unchanged  bool     `help:"Leave out the items whose content differs between the runs, and compare the rest."`
	BestEffort bool     `help:"Compare runs whose inputs, scoring or scale differ. Rows on other inputs are labelled as not like for like."`
}

func (f itemFlags) question(baselines, candidates []string) ask.Question {
	return ask.Question{Baselines: baselines, Candidates: candidates, Reference: f.Reference,
		Split: f.Split, Where: f.Where, Reduce: f.Reduce, BestEffort: f.BestEffort, Unchanged: f.Unchanged}
}

// scopeFlags also choose its metrics and slices.
type scopeFlags struct {
	Metric []string `help:"Test only these metrics, chosen beforehand. In a suite, main stands for each task's own main metric." placeholder:"M" sep:"none"`
	By     []string `help:"Add a row for each value of type, split, a field, a metric or reference. Numbers are binned. It may be repeated." placeholder:"KEY" sep:"none"`
	itemFlags
}

func (f scopeFlags) question(baselines, candidates []string) ask.Question {
	q := f.itemFlags.question(baselines, candidates)
	q.Metrics, q.By = f.Metric, f.By
	return q
}

// comparisonFlags also say how to test, for compare and report alike.
type comparisonFlags struct {
	scopeFlags
	Pooled      bool     `help:"In a suite, count each item equally, not each task."`
	EqualSlices bool     `help:"In the overall row, count each slice of --by equally."`
	Alpha       string   `help:"The significance level. The default is 0.05." placeholder:"A"`
	Worst       []string `help:"The worst value that a metric can have, which the interval allows for and errored items count as." placeholder:"METRIC=VALUE" sep:"none"`
	CorrectedBy string   `help:"Take a judge's bias out, with these labels on a sample from export labels." placeholder:"METRIC"`
}

func (f comparisonFlags) question(baselines, candidates []string) (q ask.Question, err error) {
	q = f.scopeFlags.question(baselines, candidates)
	q.Pooled, q.EqualSlices, q.Alpha, q.CorrectedBy = f.Pooled, f.EqualSlices, f.Alpha, f.CorrectedBy
	q.Worst, err = parseByMetric("--worst", f.Worst, math.Inf(-1), "the value must be a number", "rating=1")
	return q, err
}

func parseMargins(flag string, typed []string) (ask.ByMetric, error) {
	return parseByMetric(flag, typed, 0, "the margin must be a number of 0 or more", "accuracy=0.01")
}

// parseByMetric reads [METRIC=]NUMBER. A bare number has the key "".
func parseByMetric(flag string, typed []string, least float64, rule, example string) (ask.ByMetric, error) {
	numbers := ask.ByMetric{}
	for _, one := range typed {
		at := strings.LastIndexByte(one, '=')
		metric := one[:max(at, 0)]
		number, err := strconv.ParseFloat(one[at+1:], 64)
		if err != nil || !(number >= least) || math.IsInf(number, 0) {
			return nil, exitWith(statusUsage, fault.New("%s %s: %s, in the metric's own units", flag, one, rule).WithHint("For example: %s %s", flag, example))
		}
		if _, repeated := numbers[metric]; repeated {
			return nil, exitf(statusUsage, "%s %s: that metric already has a value", flag, one)
		}
		numbers[metric] = number
	}
	return numbers, nil
}
