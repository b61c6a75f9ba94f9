package ask

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/queries"
)

// Options are what a question about some runs can choose among, so that nobody need type a name.
type Options struct {
	Runs, Suites                                    []string
	Metrics, Labels, References, Splits, Reductions []string
}

type optionRow struct {
	Kind  string `column:"kind"`
	Value string `column:"value"`
	Count int    `column:"count"`
}

// OptionsFor takes names as they were typed. One that the file lacks has no metrics.
func (a *Asker) OptionsFor(runs []string) (o Options, err error) {
	rows, err := rowsOf[optionRow](a, "question_options", queries.Args{}.Set("runs", string(db.JSON(runs))))
	lists := map[string]*[]string{"run": &o.Runs, "metric": &o.Metrics, "label": &o.Labels, "reference": &o.References, "split": &o.Splits}
	for _, r := range rows {
		if list := lists[r.Kind]; list != nil {
			*list = append(*list, r.Value)
		}
		for k := 2; r.Kind == "repeats" && k <= min(r.Count, 10); k++ {
			o.Reductions = append(o.Reductions, fmt.Sprint("pass@", k), fmt.Sprint("pass^", k))
		}
	}
	slices.SortStableFunc(o.Metrics, func(a, b string) int { return cmp.Compare(content.UsualRank(a), content.UsualRank(b)) })
	o.Suites = suitesAmong(o.Runs)
	return o, err
}

// suitesAmong finds patterns such as old.*, which have several tasks. A number after the dot is a model's version.
func suitesAmong(runs []string) (patterns []string) {
	tasks := map[string]int{}
	for _, run := range runs {
		if dot := strings.LastIndexByte(run, '.'); dot > 0 && dot+1 < len(run) && !unicode.IsDigit(rune(run[dot+1])) && !strings.ContainsAny(run, "@*") {
			pattern := run[:dot+1] + "*"
			if tasks[pattern]++; tasks[pattern] == 2 {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// LikeliestPair is the newest run, as the candidate of an earlier one on the same items. With none, it is the baseline alone.
func (a *Asker) LikeliestPair() (baseline, candidate string, err error) {
	pairs, err := rowsOf[struct {
		Baseline  string `column:"baseline"`
		Candidate string `column:"candidate"`
	}](a, "likeliest_pair", nil)
	if len(pairs) == 0 {
		return "", "", err
	}
	return pairs[0].Baseline, pairs[0].Candidate, err
}

// FieldValue is one of a field's commonest values.
type FieldValue struct {
	Field  string `column:"field"`
	Value  string `column:"value"`
	Items  int    `column:"items"`
	Values int    `column:"values"` // of the field
	// CanGroup says that items share its values, unlike those of an id.
	CanGroup bool `column:"can_group"`
}

// FieldValues lists those of some runs or suites.
func (a *Asker) FieldValues(runs []string) ([]FieldValue, error) {
	return rowsOf[FieldValue](a, "field_values", queries.Args{}.Set("run", runs...))
}

// Range is what all of a metric's values in the file have in common.
type Range struct {
	Metric         string  `column:"metric"`
	Highest        float64 `column:"highest"`
	IsShare        bool    `column:"is_share"`
	IsRightOrWrong bool    `column:"is_right_or_wrong"`
}

// Ranges lists every metric's.
func (a *Asker) Ranges() ([]Range, error) { return rowsOf[Range](a, "metric_ranges", nil) }
