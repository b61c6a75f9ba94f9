package ask

import (
	"slices"

	"evaldb/internal/fault"
	"evaldb/internal/notes"
	"evaldb/queries"
)

// Group is some items whose change differs from the rest or, in one run, on which it is weak.
type Group struct {
	Name           string     `column:"group"`
	Metric         string     `column:"metric"`
	Where          []string   `column:"where"`
	N              Number     `column:"n"`
	BaselineValue  Number     `column:"baseline_value"`
	CandidateValue Number     `column:"candidate_value"`
	Delta          Number     `column:"delta"`
	Low            Number     `column:"ci_low"`
	High           Number     `column:"ci_high"`
	PAdjusted      Number     `column:"p_adjusted"`
	RestDelta      Number     `column:"rest_delta"`
	ShareOfLosses  Number     `column:"share_of_losses"`
	Errored        int        `column:"errored"`
	Loses          bool       `column:"loses"` // it is worse than the rest, and than it was
	Notes          notes.List `column:"notes"`
}

// Searched is what a search for groups covered.
type Searched struct {
	Metric         string     `column:"metric"`
	Reference      string     `column:"reference"`
	Items          int        `column:"items"`
	BaselineValue  Number     `column:"baseline_value"`
	CandidateValue Number     `column:"candidate_value"`
	Delta          Number     `column:"delta"`
	Low            Number     `column:"ci_low"`
	High           Number     `column:"ci_high"`
	GoodSign       int        `column:"good_sign"`
	Notes          notes.List `column:"notes"`
}

// Habit is something that the candidate does differently on the items that it lost.
type Habit struct {
	Sign               string `column:"sign"`
	Kind               string `column:"kind"`
	Lost               Number `column:"lost"`
	BaselineValue      Number `column:"baseline_value"`
	CandidateValue     Number `column:"candidate_value"`
	BaselineElsewhere  Number `column:"baseline_elsewhere"`
	CandidateElsewhere Number `column:"candidate_elsewhere"`
	PAdjusted          Number `column:"p_adjusted"`
	// MayBeChance marks a mishap that is listed although it fails its test. Those come last.
	MayBeChance bool `column:"may_be_chance"`
}

// IsMishap reports answers that went wrong, as by an error.
func (h Habit) IsMishap() bool { return h.Kind == "mishap" }

// IsShare reports a figure that is a share of answers, and not an amount.
func (h Habit) IsShare() bool { return h.Kind != "amount" }

// Explanation says where two runs differ, or where one is weak.
type Explanation struct {
	Searched
	Groups []Group
	Habits []Habit
	Result Result // of the groups
}

// searchArgs are for a question's first pair of runs and first metric. It may have no baseline.
func (q Question) searchArgs() queries.Args {
	args := q.Args()
	for _, name := range []string{"baseline", "candidate", "metric"} {
		args[name] = args[name][:min(len(args[name]), 1)]
	}
	if slices.Equal(args["metric"], []string{queries.MainMetric}) {
		delete(args, "metric")
	}
	return args
}

// Groups is the search alone, for a comparison that has been answered.
func (a *Asker) Groups(q Question) ([]Group, error) {
	return rowsOf[Group](a, "explain", q.searchArgs())
}

// Explain refuses what Compare does. The habits are looked for only if asked.
func (a *Asker) Explain(q Question, withHabits bool) (e Explanation, err error) {
	// The queries share one snapshot, and so one search.
	err = a.db.Read(func() error {
		checked, args := q, q.searchArgs()
		if len(q.Baselines) == 0 {
			checked.Baselines = q.Candidates
		}
		if checked.Metrics = args["metric"]; len(checked.Metrics) == 0 {
			checked.Metrics = []string{queries.MainMetric}
		}
		c, err := a.Compare(checked)
		if err != nil {
			return err
		}
		if e, err = a.Search(q, withHabits); err == nil && e.Metric == "" {
			return fault.New("%s has no values to pair item by item, so there is nothing to search: %s", c.Rows[0].Metric, c.Rows[0].Notes).
				WithHint("Name another metric with --metric")
		}
		return err
	})
	return e, err
}

// Search is Explain for a comparison that has been answered in this snapshot. Where nothing can be searched, it has no Metric.
func (a *Asker) Search(q Question, withHabits bool) (e Explanation, err error) {
	args := q.searchArgs()
	searched, err := rowsOf[Searched](a, "explain_search", args)
	if err != nil || len(searched) == 0 {
		return e, err
	}
	e.Searched = searched[0]
	if e.Result, err = a.Query("explain", args); err != nil {
		return e, err
	}
	if e.Groups, err = decode[Group](e.Result.Table); err == nil && withHabits {
		e.Habits, err = rowsOf[Habit](a, "behaviour", args)
	}
	return e, err
}
