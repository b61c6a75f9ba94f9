// Package label records what people say about a run's outputs, and draws the samples that they are to label.
// A label never changes its run. Each metric's labels are tallied into a series, which compares like any other.
package label

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

const (
	// Note is the metric of a label that is only text.
	Note = "note"
	// TagPrefix starts the metric of a tag, whose value is 1.
	TagPrefix = "tag:"
)

// Given is some labels on one run.
type Given struct {
	Run        db.Ref
	Labels     []db.Label
	Directions map[string]db.Direction
	Worst      map[string]float64
	Source     string   // the file that they were read from, if any
	Beside     []string // the other files of the same import, whose labels were given apart from these
	AddsNotes  bool     // a note joins the earlier ones, and corrects none
	Corrects   string   // if set, the time of the only earlier label that these may replace
}

// Saved counts the labels that said something new, and the earlier ones that they replaced.
type Saved struct{ New, Replaced int }

// labelParams are the parameters of a step that records labels.
type labelParams struct {
	Directions map[string]db.Direction `json:"directions,omitempty"`
	Worst      map[string]float64      `json:"worst,omitempty"`
}

// Save records the labels that say something new.
func Save(tx *db.Tx, all ...Given) (saved Saved, err error) {
	metrics := map[string]bool{}
	for _, given := range all {
		header, err := tx.LoadHeader(given.Run.ID)
		if err != nil {
			return saved, err
		}
		fresh, replaced, err := news(tx, given)
		if err == nil && len(fresh) > 0 {
			err = checkMetrics(tx, header, fresh)
		}
		if err != nil {
			return saved, err
		} else if len(fresh) == 0 {
			continue
		}
		for i, l := range fresh {
			fresh[i].LabelledAt, metrics[l.Metric] = cmp.Or(l.LabelledAt, db.Now()), true
		}
		step := db.Step{Kind: "label", Name: header.Name, Params: db.JSON(labelParams{given.Directions, given.Worst}), Public: []string{"directions.*"},
			Inputs: []db.Input{{Role: "run", Ref: given.Run}}, Source: given.Source}
		if _, err := tx.Record(&db.Record{Step: step, Labels: fresh}); err != nil {
			return saved, err
		}
		saved.New, saved.Replaced = saved.New+len(fresh), saved.Replaced+replaced
	}
	for _, metric := range slices.Sorted(maps.Keys(metrics)) {
		_, contradicted := measuredBy(tx, metric)
		err = cmp.Or(err, contradicted, tally(tx, metric))
	}
	return saved, err
}

// CheckName refuses what cannot name a label or a tag.
func CheckName(metric string) error {
	if strings.TrimSpace(strings.TrimPrefix(metric, TagPrefix)) == "" || db.IsProseLabel(metric) {
		return fault.New("%q cannot name a label or a tag", metric).WithHint("Use a short name. Put sentences in a note, which is private")
	}
	return nil
}

// checkMetrics keeps labels from taking the place of a score that the run has.
func checkMetrics(tx *db.Tx, run *db.Record, labels []db.Label) error {
	taken, err := scoredMetrics(tx, run.ID)
	for _, l := range labels {
		if slices.Contains(taken, l.Metric) {
			return fault.New("%s already has a metric named %s, and labels never replace a score", run.Name, l.Metric).WithHint("Give the labels another name, such as human")
		}
		err = cmp.Or(err, CheckName(l.Metric))
	}
	return err
}

// scoredMetrics lists a run's metrics that do not come from labels.
func scoredMetrics(tx *db.Tx, run int64) ([]string, error) {
	return db.Column[string](tx.DB, "SELECT c.metric FROM current_series c JOIN steps s ON s.id = c.step_id WHERE c.run_id = ? AND s.kind != 'tally'", run)
}
