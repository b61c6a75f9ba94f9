package ask

import (
	"slices"
	"strconv"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/queries"
)

// Selection chooses among the items of a comparison. To read one run, compare it with itself.
type Selection struct {
	Question
	Slice string // a value of By, or a task
	Only  Only
	// Grep has texts, each of which an item must hold somewhere. AlsoIn are further runs to look in.
	Grep, AlsoIn []string
	Order
}

// Order is by the change on the first metric, the largest loss first, unless one of its fields says otherwise.
type Order struct {
	ByText   string // key or input
	ByMetric string // the change on another
	ByRun    string // one run's own values
	Reversed bool
}

// Only keeps the items that moved one way on the first metric.
type Only string

// Each item is in just one of these. Within one run, the better items have its best value. Where a metric has no direction, better is higher.
const (
	OnlyWorse     Only = "worse"
	OnlyBetter    Only = "better"
	OnlyUnchanged Only = "unchanged"
	OnlyErrored   Only = "errored"
	OnlyNotRun    Only = "not_run"
)

// These also take items that errored. An item fell if the candidate lost its value.
const (
	OnlyFell    Only = "fell"
	OnlyRose    Only = "rose"
	OnlyChanged Only = "changed"
	OnlyFailed  Only = "failed"
)

func (s Selection) args() queries.Args {
	args := s.Question.Args().Set("slice", s.Slice).Set("only", string(s.Only)).Set("sort", s.ByText).Set("sort_metric", s.ByMetric).Set("sort_run", s.ByRun)
	if len(s.Grep) > 0 {
		args.Set("grep", string(db.JSON(s.Grep))).Set("also_in", s.AlsoIn...)
	}
	if s.Reversed {
		args.Set("reversed", "true")
	}
	return args
}

// Source is the query that lists a selection of some size.
func (s Selection) Source(items int) (Source, error) {
	query, err := queries.Builtin("item_list")
	if err != nil {
		return Source{}, err
	}
	return sourceOf(query, s.args().Set("limit", strconv.Itoa(max(items, 1)))), nil
}

// ItemRef identifies an item of two runs.
type ItemRef struct {
	BaselineID  int64 `column:"baseline_id"`
	CandidateID int64 `column:"candidate_id"`
	ItemID      int64 `column:"item_id"`
}

// Listed is an item with its values on the metric that orders a list.
type Listed struct {
	ItemRef
	Key            string `column:"key"`
	Place          int    `column:"place"` // in the whole list, from 0
	Fate           Only   `column:"fate"`
	Task           string `column:"task"`
	Slice          string `column:"slice"`
	Metric         string `column:"metric"`
	Reference      string `column:"scored_against"`
	BaselineValue  Number `column:"baseline_value"`
	CandidateValue Number `column:"candidate_value"`
	Gain           Number `column:"gain"`
	Plan           string `column:"plan"`
}

// List returns some of the selected items, those that lost the most first.
func (a *Asker) List(s Selection, offset, limit int) ([]Listed, error) {
	return rowsOf[Listed](a, "item_list", s.args().Set("offset", strconv.Itoa(offset)).Set("limit", strconv.Itoa(limit)))
}

// Selected is how many items a Selection has, and the difference on them. It is exploratory, and no test.
type Selected struct {
	Items int `column:"items"`
	// These add up to Items.
	Better    int `column:"better"`
	Worse     int `column:"worse"`
	Unchanged int `column:"unchanged"`
	Errored   int `column:"errored"`
	NotRun    int `column:"not_run"`

	// Metric is main where a suite's tasks go by different ones.
	Metric string `column:"metric"`
	// ArePairs is false where the runs' items have nothing in common but, at most, their keys.
	ArePairs       bool   `column:"are_pairs"`
	RightOrWrong   bool   `column:"right_or_wrong"`
	OfLabels       bool   `column:"of_labels"`
	Plan           string `column:"plan"`
	GoodSign       int    `column:"good_sign"`
	Paired         Number `column:"paired"`
	BaselineValue  Number `column:"baseline_value"`
	CandidateValue Number `column:"candidate_value"`
	Delta          Number `column:"delta"`
	Low            Number `column:"ci_low"`
	High           Number `column:"ci_high"`
}

// Summarize counts a selection's items.
func (a *Asker) Summarize(s Selection) (Selected, error) {
	rows, err := rowsOf[Selected](a, "item_selection", s.args())
	return append(rows, Selected{})[0], err
}

// Seek returns the selected items that have a key, each with its place in the list. A suite may have one in each task.
func (a *Asker) Seek(s Selection, key string) ([]Listed, error) {
	return rowsOf[Listed](a, "item_list", s.args().Set("key", key))
}

// Relist returns some items as a question has them now, in their order. One that it lacks has no values.
func (a *Asker) Relist(q Question, items []Listed) ([]Listed, error) {
	ids := []int64{}
	for _, l := range items {
		ids = append(ids, l.ItemID)
	}
	q.Where, q.Split, q.By, q.EqualSlices = nil, "", nil, false
	found, err := rowsOf[Listed](a, "item_list", q.Args().Set("among", string(db.JSON(ids))))
	again := make([]Listed, len(items))
	for i, l := range items {
		again[i] = Listed{ItemRef: ItemRef{BaselineID: l.BaselineID, ItemID: l.ItemID}, Key: l.Key, Task: l.Task, Fate: OnlyNotRun}
		if at := slices.IndexFunc(found, func(f Listed) bool { return f.ItemID == l.ItemID && f.Task == l.Task }); at >= 0 {
			again[i] = found[at]
		}
		again[i].Place = l.Place
	}
	return again, err
}

// Glance is what a table shows of an item beside its values. All of a page have the same metrics.
type Glance struct {
	Input  Input
	Scores []TitledScore
}

// Glances reads those of some items. It prefers the wanted metrics.
func (a *Asker) Glances(listed []Listed, reference, besides string, wanted []string) ([]Glance, error) {
	ids := [][3]int64{}
	for _, l := range listed {
		ids = append(ids, [3]int64{l.ItemID, l.BaselineID, l.CandidateID})
	}
	rows, err := rowsOf[struct {
		Place     int    `column:"place"`
		Kind      string `column:"kind"`
		Name      string `column:"name"`
		Title     string `column:"title"`
		Text      string `column:"text"`
		State     string `column:"state"`
		Fields    string `column:"fields"`
		Baseline  Number `column:"baseline_value"`
		Candidate Number `column:"candidate_value"`
	}](a, "item_rows", queries.Args{}.Set("items", string(db.JSON(ids))).Set("reference", reference).Set("besides", besides).Set("wanted", string(db.JSON(wanted))))
	glances := make([]Glance, len(listed))
	for _, r := range rows {
		if g := &glances[r.Place]; r.Kind == "input" {
			g.Input = Input{content.SheetOf(r.Name, r.Text, "", r.Fields, nil), r.State}
		} else {
			g.Scores = append(g.Scores, TitledScore{Score: Score{r.Name, Detail{Text: r.Text}.GoodSign(), []Number{r.Baseline, r.Candidate}}, Title: r.Title})
		}
	}
	return glances, err
}

// WithholdsText reports a file in which the inputs or outputs of some runs or suites were left out when it was shared.
func (a *Asker) WithholdsText(runs []string) bool {
	return a.db.ScanRow(`SELECT 1 FROM json_each(?) j JOIN versions v ON v.kind = 'run' AND (v.label = j.value OR v.label GLOB j.value)
		WHERE EXISTS (SELECT 1 FROM texts WHERE state = 'withheld') AND EXISTS (
		  SELECT 1 FROM members m LEFT JOIN outputs o USING (step_id, item_id) JOIN texts t ON t.id IN (m.input_id, o.output_id)
		  WHERE m.step_id = v.step_id AND t.state = 'withheld')`, []any{string(db.JSON(runs))}, new(int)) == nil
}
