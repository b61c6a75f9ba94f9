package ask

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/notes"
	"evaldb/internal/suggest"
	"evaldb/queries"
)

// checkScope explains a question whose patterns, fields or repeats leave nothing to compare.
func (a *Asker) checkScope(c *Comparison) error {
	q := c.Question
	for _, r := range c.Rows {
		if at := slices.IndexFunc(r.Notes, func(n notes.Note) bool { return n.Code == notes.TooFewRepeats }); at >= 0 {
			return usageError{fault.At("--reduce", "%s", r.Notes[at]).WithHint("Choose a smaller K, or run more repeats")}
		} else if r.Notes.Has(notes.WorstExceeded) {
			return usageError{fault.At("--worst", "%s", r.Notes).WithHint("Give it in the metric's own units")}
		}
	}
	if q.CorrectedBy != "" && len(c.Rows) > 0 && !slices.ContainsFunc(c.Rows, func(r Row) bool { return !strings.EqualFold(r.Metric, q.CorrectedBy) }) {
		return usageError{fault.At("--corrected-by", "%s is the only metric here, and cannot correct itself", q.CorrectedBy).WithHint("Name the labels here, and the judge with --metric")}
	}
	paired := Where(c.Rows, func(r Row) bool { return r.N.Integer > 0 })
	if len(paired) > 0 && !slices.ContainsFunc(paired, func(r Row) bool { return !r.Notes.Has(notes.NotReduced) }) {
		return usageError{fault.At("--reduce", "%s needs scores that are all 0 or 1, and none of these metrics is such: %s",
			q.Reduce, suggest.List(Distinct(paired, func(r Row) string { return r.Metric }), 8))}
	}
	noSlice := slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Notes.Has(notes.UnknownField) })
	noItem := len(q.Where) > 0 && len(paired) == 0 && !slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Verdict == Refused })
	if noItem && !noSlice { // items that meet the conditions and have no values are still there to read
		found, err := a.hasItems(q)
		if noItem = !found; err != nil {
			return err
		}
	}
	if noItem && len(c.Rows) == 0 { // the runs may have nothing to compare, whatever the conditions
		whole := q
		whole.Where = nil
		noItem, _ = a.hasItems(whole)
	}
	switch {
	case noSlice || noItem:
		return a.explainFields(q)
	case len(c.Rows) == 0:
		return a.explainPatterns(q)
	}
	return nil
}

// hasItems reports whether any pair of runs has an item in a question's scope. A selection is of one pair.
func (a *Asker) hasItems(q Question) (bool, error) {
	for _, baseline := range q.Baselines {
		for _, candidate := range q.Candidates {
			pair := Question{Baselines: []string{baseline}, Candidates: []string{candidate}, Reference: q.Reference, Split: q.Split, Where: q.Where}
			if selected, err := a.Summarize(Selection{Question: pair}); err != nil || selected.Items > 0 {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// Field is something that items can be chosen or sliced by.
type Field struct {
	Name      string `column:"field"`
	Values    int    `column:"values"`
	Commonest string `column:"commonest"`
}

// Fields lists those of some runs or suites.
func (a *Asker) Fields(runs ...string) ([]Field, error) {
	return rowsOf[Field](a, "fields", queries.Args{}.Set("run", runs...))
}

// explainFields names the field that no item has, or else the values that the conditions could have matched.
func (a *Asker) explainFields(q Question) error {
	fields, err := a.Fields(slices.Concat(q.Baselines, q.Candidates)...)
	if err != nil {
		return err
	}
	commonest := content.Facts{}
	for _, f := range fields {
		commonest[f.Name] = f.Commonest
	}
	conditions, _ := content.ParseConditions(q.Where) // the query has checked them
	names := slices.Sorted(maps.Keys(commonest))
	var values []string
	for _, field := range q.By {
		conditions = append(conditions, content.Condition{Field: field})
	}
	metrics, _ := a.db.MetricNames()
	for _, c := range conditions {
		const others = "You can also name a metric, the input or the right answer, as in --by reference"
		if known, found := commonest.Get(c.Field); found {
			values = append(values, c.Field+" has the values "+known)
		} else if c.Operator != "" && slices.ContainsFunc(append(metrics, "input", "input_length"), func(name string) bool { return strings.EqualFold(name, c.Field) }) {
			continue
		} else if len(names) > 0 {
			return usageError{fault.New("no item has a value for %s%s", c.Field, suggest.Hint(c.Field, names)).
				WithHint("The items have: %s\n%s", suggest.List(names, 20), others)}
		} else {
			return usageError{fault.New("no item has a value for %s", c.Field).
				WithHint("The items have no type, split or metadata. A shared copy has only the fields that share --keep-field named\n%s", others)}
		}
	}
	return usageError{fault.New("no item meets --where %s", strings.Join(q.Where, " --where ")).WithHint("%s", strings.Join(values, "\n"))}
}

func (a *Asker) explainPatterns(q Question) error {
	versions, err := a.db.Versions(db.RunName)
	var sides []string
	for _, pattern := range []string{q.Baselines[0], q.Candidates[0]} {
		var tasks []string
		for _, v := range versions {
			if task, matches := content.TaskOf(v.Name, pattern); matches && v.Current {
				tasks = append(tasks, task)
			}
		}
		if len(tasks) == 0 {
			return cmp.Or(err, error(usageError{fault.New("%s is one run, and the other side is a suite", pattern).
				WithHint("Give two patterns, such as 'old.*' 'new.*', or two names")}))
		}
		sides = append(sides, pattern+" has "+suggest.List(tasks, 8))
	}
	return usageError{fault.New("%s and %s share no task", q.Baselines[0], q.Candidates[0]).WithHint("%s", strings.Join(sides, "\n"))}
}
