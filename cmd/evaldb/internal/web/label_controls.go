package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/stage/label"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

var passOrFail, oneToFive = content.Ratings{High: 1}, content.Ratings{Low: 1, High: 5}

// labelKind is a metric that people give, and the values that it takes.
type labelKind struct {
	Metric string
	content.Ratings
	// Judge is the metric that it checks, if any.
	Judge         string
	IsLowerBetter bool
}

// asStored adds what the file says of labels of this name.
func (s labelKind) asStored(d *db.DB) (_ labelKind, err error) {
	direction, directionErr := label.UsualDirection(d, s.Metric)
	s.IsLowerBetter = direction == db.Lower
	s.Judge, err = d.JudgeCheckedBy(s.Metric)
	return s, cmp.Or(directionErr, err)
}

// stored turns what is posted into the label's value. A pass is posted as 1, and is stored as the better value.
func (s labelKind) stored(posted float64) float64 {
	if s.Ratings == passOrFail && s.IsLowerBetter {
		return 1 - posted
	}
	return posted
}

// Meaning says what to judge and which way the values run. It is empty where both go without saying.
func (s labelKind) Meaning() string {
	quality := cmp.Or(s.Judge, s.Metric)
	switch {
	case s.IsLowerBetter && s.Ratings == passOrFail:
		return quality + ": lower is better, so Pass is 0 and Fail is 1"
	case s.IsLowerBetter:
		return quality + ": lower is better"
	case quality == s.Usual():
		return ""
	case s.Ratings == passOrFail:
		return quality + ": Pass is 1 and Fail is 0"
	}
	return quality + ": higher is better"
}

// Field is the name that its value is posted under, and Usual what its labels are called unless they are given a name.
func (s labelKind) Field() string {
	return map[bool]string{true: "pass", false: "rating"}[s.Ratings == passOrFail]
}
func (s labelKind) Usual() string {
	if s.Judge != "" {
		return "human_" + s.Judge
	}
	return map[bool]string{true: "human", false: "rating"}[s.Ratings == passOrFail]
}

func (s labelKind) String() string {
	if s.Ratings == passOrFail {
		return "pass or fail"
	}
	return fmt.Sprintf("rating from %g to %g", s.Low, s.High)
}

// usualScale has a name that none of the runs' scores has.
func usualScale(measures ask.Measures, ratings content.Ratings, judge string) labelKind {
	s := labelKind{Ratings: ratings, Judge: judge}
	if s.Metric = s.Usual(); measures.IsScore(s.Metric) {
		s.Metric += "_label"
	}
	return s
}

// scalesFor lists what can be given to a run's outputs: the label that is the metric in hand, or else a verdict and a rating.
func (v *visit) scalesFor(a *ask.Asker, run db.Ref) ([]labelKind, error) {
	measures, err := a.MeasuresOf(fmt.Sprint(run.ID))
	scales := []labelKind{usualScale(measures, passOrFail, ""), usualScale(measures, oneToFive, "")}
	if metric := v.Query.Get("metric"); measures.IsLabel(metric) && metric != scales[0].Metric && metric != scales[1].Metric {
		scales = []labelKind{{Metric: metric, Ratings: passOrFail}}
	}
	for i, s := range scales {
		if s.Ratings = measures.Scale(s.Metric, s.Ratings); err == nil {
			scales[i], err = s.asStored(a.DB())
		}
	}
	return slices.CompactFunc(scales, func(a, b labelKind) bool { return a.Field() == b.Field() }), err
}

// labelControls is what the template "label controls" sees.
type labelControls struct {
	// Action is empty in a file that can only be read. Refresh gives the controls again, after a save.
	Action, Refresh, Title string
	Hidden                 url.Values
	Keys, Advances         bool
	Scales                 []labelKind
	Own, Others            []ask.Label
	Last                   *lastSave
	Problem                error
}

type verdictButton struct {
	Text, Value, Key string
	Pressed          bool
}

// Buttons has none for a scale with too many steps, whose value is typed.
func (c labelControls) Buttons(s labelKind) (buttons []verdictButton) {
	add := func(text string, value float64, key string) {
		buttons = append(buttons, verdictButton{text, fmt.Sprint(value), key, slices.ContainsFunc(c.Own, func(l ask.Label) bool {
			given, known := l.Value.Number()
			return l.Metric == s.Metric && known && given == s.stored(value)
		})})
	}
	if s.Ratings == passOrFail {
		add("Pass", 1, "p")
		add("Fail", 0, "f")
		return buttons
	}
	for value := s.Low; value <= s.High && s.High-s.Low <= 10 && s.High-s.Low > 1; value++ {
		key := fmt.Sprint(value)
		if value == 10 && s.Low > 0 {
			key = "0"
		}
		add(fmt.Sprint(value), value, key)
	}
	return buttons
}

// Spelt words a value or a tag.
func (c labelControls) Spelt(l ask.Label) string {
	value, _ := l.Value.Number()
	if tag, isTag := strings.CutPrefix(l.Metric, label.TagPrefix); isTag {
		return "#" + tag
	}
	for _, s := range c.Scales {
		if s.Metric == l.Metric && s.Ratings == passOrFail && (value == 0 || value == 1) {
			said := l.Metric + ": " + []string{"fail", "pass"}[int(s.stored(value))]
			if s.IsLowerBetter {
				said += fmt.Sprintf(" (%g)", value)
			}
			return said
		}
	}
	return fmt.Sprintf("%s: %.4g", l.Metric, value)
}

// fill adds the labels that stand on an output, and what can be undone.
func (c *labelControls) fill(v *visit, a *ask.Asker, run int64, item string, repeat int64) error {
	labels, err := a.LabelsOn(run, item, repeat)
	for _, l := range labels {
		if l.Labeller == v.Labeller() && !v.ReadOnly() {
			c.Own = append(c.Own, l)
		} else {
			c.Others = append(c.Others, l)
		}
	}
	if c.Last = v.Saves.last(c.Hidden.Get("subject"), c.Keys); v.ReadOnly() {
		c.Action = ""
	}
	return err
}

// LabelControls go under an output of the open item.
func (v *visit) LabelControls(o shownOutput) (c labelControls) {
	err := v.viewer.pool.Read(v.ctx, func(a *ask.Asker) (err error) {
		c, err = v.controlsOf(a, label.Output{Run: o.Digest, Item: o.Key, Repeat: o.Repeat}, o.Keys)
		return err
	})
	c.Title, c.Problem = o.Title, err
	return c
}

func (v *visit) controlsOf(a *ask.Asker, o label.Output, keys bool) (c labelControls, err error) {
	repeat := strconv.FormatInt(o.Repeat, 10)
	c = labelControls{Action: v.With("item"), Keys: keys,
		Refresh: link("labelling", "run", o.Run, "item", o.Item, "repeat", repeat, "metric", v.Query.Get("metric"), "keys", strconv.FormatBool(keys)),
		Hidden:  url.Values{"subject": {o.Run + " " + repeat + " " + o.Item}, "about": {o.Item}, "run": {o.Run}, "item": {o.Item}, "repeat": {repeat}}}
	run, err := label.RunOf(a.DB(), o.Run)
	if err == nil {
		c.Scales, err = v.scalesFor(a, run)
	}
	return c, cmp.Or(err, c.fill(v, a, run.ID, o.Item, o.Repeat))
}

func outputIn(values url.Values) label.Output {
	repeat, _ := strconv.ParseInt(values.Get("repeat"), 10, 64)
	return label.Output{Run: values.Get("run"), Item: values.Get("item"), Repeat: repeat}
}

func showLabelControls(v *visit, a *ask.Asker) (err error) {
	v.Body, err = v.controlsOf(a, outputIn(v.Query), v.Query.Get("keys") == "true")
	return err
}

func afterItem(v *visit) string { return v.With("items") }

func labelItem(v *visit, d *db.DB) (next string, err error) {
	output := outputIn(v.form)
	run, err := label.RunOf(d, output.Run)
	if err != nil {
		return "", err
	}
	scales, err := v.scalesFor(ask.New(v.ctx, d), run)
	if err != nil {
		return "", err
	}
	return afterItem(v), v.saveLabels(d, scales, []label.Output{output})
}

// postedEdits reads what a form says of its output. A part that is refused takes nothing else with it.
func (v *visit) postedEdits(scales []labelKind) (edits []label.Edit, refused error) {
	for _, field := range []string{"pass", "rating"} {
		typed, at := v.form.Get(field), slices.IndexFunc(scales, func(s labelKind) bool { return s.Field() == field })
		if value, err := strconv.ParseFloat(typed, 64); err == nil && at >= 0 && scales[at].Holds(value) {
			edits = append(edits, label.Edit{Metric: scales[at].Metric, Value: db.Known(scales[at].stored(value))})
		} else if s := scales[max(at, 0)]; typed != "" {
			refused = fault.New("%s is a %s, and cannot take that", s.Metric, s)
		}
	}
	if metric := v.form.Get("withdraw"); metric != "" {
		edits = append(edits, label.Edit{Metric: metric})
	}
	if givenAt := v.form.Get("withdraw_note"); givenAt != "" {
		edits = append(edits, label.Edit{Metric: label.Note, GivenAt: givenAt})
	}
	if note := strings.TrimSpace(v.form.Get("note")); note != "" {
		edits = append(edits, label.Edit{Metric: label.Note, Note: note})
	}
	for _, tag := range label.Tags(v.form.Get("tags")) {
		if err := label.CheckName(tag); err != nil {
			refused = errors.Join(refused, err)
		} else {
			edits = append(edits, label.Edit{Metric: tag, Value: db.Known(1)})
		}
	}
	if refused != nil && len(edits) > 0 {
		refused = fault.New("the rest was saved, but %w", refused)
	}
	return edits, refused
}

// saveLabels puts what was posted on each of some outputs.
func (v *visit) saveLabels(d *db.DB, scales []labelKind, outputs []label.Output) error {
	posted, refused := v.postedEdits(scales)
	var edits []label.Edit
	for _, o := range outputs {
		for _, e := range posted {
			e.Output = o
			edits = append(edits, e)
		}
	}
	apply := func(d *db.DB, edits []label.Edit) (undo []label.Edit, err error) {
		err = d.Write(func(tx *db.Tx) (err error) {
			undo, err = label.Apply(tx, v.Labeller(), edits)
			return err
		})
		return undo, err
	}
	undo, err := apply(d, edits)
	if err == nil && undo != nil {
		v.save.undo = func(d *db.DB) error {
			_, err := apply(d, undo)
			return err
		}
	}
	return cmp.Or(err, refused)
}
