package web

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/stage/label"
	"evaldb/db"
	"evaldb/internal/fault"
)

var labelScreens = []screen{
	{path: "label", tab: labelsTab, template: "blind", show: showBlind},
	{path: "review", tab: labelsTab, template: "review", show: showReview},
}

// The metrics that the buttons give, unless a form names another.
const passMetric, ratingMetric = "human", "rating"

// postedLabels reads what a form says: a value under the name pass or rating, and any note and tags.
func (v *visit) postedLabels(tx *db.Tx, metric string) (given label.Given, err error) {
	given.Directions, given.AddsNotes = map[string]db.Direction{}, true
	add := func(l db.Label) {
		l.Labeller = v.Labeller()
		given.Labels = append(given.Labels, l)
	}
	for field, usual := range map[string]string{"pass": passMetric, "rating": ratingMetric} {
		if typed, name := v.form.Get(field), cmp.Or(metric, usual); typed != "" {
			value, err := strconv.ParseFloat(typed, 64)
			if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
				return given, fault.New("%q is not a number", typed)
			}
			add(db.Label{Metric: name, Value: db.Known(value)})
			given.Directions[name] = label.UsualDirection(tx, name)
		}
	}
	if note := strings.TrimSpace(v.form.Get("note")); note != "" {
		add(db.Label{Metric: label.Note, Note: tx.StoreText(note)})
	}
	for _, tag := range label.Tags(v.form.Get("tags")) {
		if label.CheckName(tag) == nil {
			add(db.Label{Metric: tag, Value: db.Known(1)})
		}
	}
	withdrawn := v.form.Get("withdraw")
	if withdrawn == label.Note { // one that was typed meanwhile takes their place
		given.AddsNotes = false
	}
	if withdrawn != "" && !slices.ContainsFunc(given.Labels, func(l db.Label) bool { return l.Metric == withdrawn }) {
		add(db.Label{Metric: withdrawn})
	}
	return given, nil
}

// saveLabels puts what was posted on each of some outputs. A tag that is refused takes nothing else with it.
func (v *visit) saveLabels(d *db.DB, metric string, outputs []ask.Sampled) error {
	err := d.Write(func(tx *db.Tx) error {
		var all []label.Given
		for _, o := range outputs {
			given, err := v.postedLabels(tx, metric)
			if err != nil {
				return err
			}
			if given.Run, err = tx.RefOf(o.CandidateID); err != nil {
				return err
			}
			for i := range given.Labels {
				given.Labels[i].Item, given.Labels[i].Repeat = o.Item, o.Repeat
			}
			all = append(all, given)
		}
		_, err := label.Save(tx, all...)
		return err
	})
	for _, tag := range label.Tags(v.form.Get("tags")) {
		if refusal := label.CheckName(tag); err == nil && refusal != nil {
			err = fault.New("the rest was saved, but %w", refusal)
		}
	}
	return err
}

func afterItem(v *visit) string  { return v.With("items", "as", strings.TrimSpace(v.form.Get("as"))) }
func afterBlind(v *visit) string { return v.With("label", "at", "") }

func labelItem(v *visit, d *db.DB) (next string, err error) {
	output := ask.Sampled{Item: v.form.Get("about")}
	if d.ScanRow("SELECT id FROM steps WHERE digest = unhex(?)", []any{v.form.Get("run")}, &output.CandidateID) != nil {
		return "", fault.New("the run was forgotten after this page was opened").WithHint("Choose one from the list of runs")
	}
	output.Repeat, _ = strconv.ParseInt(v.form.Get("repeat"), 10, 64)
	return afterItem(v), v.saveLabels(d, strings.TrimSpace(v.form.Get("as")), []ask.Sampled{output})
}

func drawSample(v *visit, d *db.DB) (next string, err error) {
	q := v.question()
	size, err := strconv.Atoi(v.form.Get("size"))
	if err != nil || size < 1 {
		return "", fault.New("the size of a sample must be a whole number above 0")
	}
	err = d.Write(func(tx *db.Tx) error {
		drawn, err := label.Draw(tx, slices.Concat(q.Baselines, q.Candidates), cmp.Or(strings.TrimSpace(v.form.Get("as")), passMetric), size)
		next = link("label", "sample", drawn.Digest.String()[:12])
		return err
	})
	return next, err
}

// blindScreen shows one output of a sample. It has no field that could tell the run or a score.
type blindScreen struct {
	ask.Blind
	ID, Metric      string
	Given           ask.Number
	At, Done, Total int
	Previous, Next  string
}

func showBlind(v *visit, a *ask.Asker) error {
	sample, err := a.Sample(v.Query.Get("sample"), v.Labeller())
	if err != nil {
		return err
	}
	unlabelled := func(output []ask.Sampled) bool {
		return output[0].Value.IsNull() && !slices.ContainsFunc(v.Saves.Waiting, func(s *save) bool {
			return s.form.Get("id") == output[0].ID && s.form.Get("pass")+s.form.Get("rating") != ""
		})
	}
	s := &blindScreen{Metric: sample.Metric, Total: len(sample.Outputs), At: cmp.Or(v.whole("at"), slices.IndexFunc(sample.Outputs, unlabelled)+1)}
	s.Done = s.Total - len(ask.Where(sample.Outputs, unlabelled))
	if v.Title, v.Body = "Label a sample", s; s.At < 1 || s.At > s.Total {
		s.Previous = v.With("label", "at", strconv.Itoa(s.Total))
		return nil
	}
	if s.At > 1 {
		s.Previous = v.With("label", "at", strconv.Itoa(s.At-1))
	}
	output := sample.Outputs[s.At-1]
	blind, err := a.ReadBlind([][]ask.Sampled{output})
	if err == nil {
		s.Blind, s.ID, s.Given, s.Next = blind[0], output[0].ID, output[0].Value, v.With("label", "at", strconv.Itoa(s.At+1))
	}
	return err
}

func labelBlind(v *visit, d *db.DB) (next string, err error) {
	sample, err := ask.New(v.ctx, d).Sample(v.Query.Get("sample"), v.Labeller())
	at := slices.IndexFunc(sample.Outputs, func(output []ask.Sampled) bool { return output[0].ID == v.form.Get("id") })
	if err != nil || at < 0 {
		return "", cmp.Or(err, error(fault.New("the sample has no such output")))
	}
	return afterBlind(v), v.saveLabels(d, sample.Metric, sample.Outputs[at])
}
