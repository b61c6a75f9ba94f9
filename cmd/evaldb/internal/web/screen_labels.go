package web

import (
	"cmp"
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

var labelScreens = []screen{
	{path: "labels", tab: labelsTab, template: "labels", bar: itemsBar, show: showLabels},
	{path: "label", tab: labelsTab, template: "blind", show: showBlind},
	{path: "review", tab: labelsTab, template: "review", show: showReview},
	{path: "labelling", template: "label controls alone", show: showLabelControls},
	{path: "reviews", template: "reviews", show: showReviews},
}

type labelsScreen struct {
	Samples   []drawnSample
	Runs      []string
	Kinds     []labelKind // of a new sample, the judge's first
	IsSuite   bool
	Disputes  []disputes
	Labellers []ask.Labeller
	HasEdits  bool
	Again     again
}

type drawnSample struct {
	ask.Drawn
	Scale  labelKind
	Filter []string
	// Result is where its labels lead once they are all given.
	Result option
}

// disputes are the items of a run on which people disagree with each other or, if one is named, with the judge.
type disputes struct {
	Run, Metric, Judge string
	IsOtherScale       bool
	ask.Agreement
	Items []ask.Dispute
	More  string
}

// judgeAmong prefers the metric in hand.
func (v *visit) judgeAmong(judges []string) string {
	if metric := v.Query.Get("metric"); slices.Contains(judges, metric) {
		return metric
	}
	return cmp.Or(judges...)
}

func (v *visit) runsInHand() []string {
	return ask.Distinct(slices.Concat(v.Query["baseline"], v.Query["candidate"]), func(run string) string { return run })
}

func (v *visit) measuresInHand(a *ask.Asker) (ask.Measures, error) {
	var steps []string
	for _, run := range v.runsInHand() {
		version, err := a.DB().Resolve(db.RunName, run)
		if err != nil {
			return nil, err
		}
		steps = append(steps, fmt.Sprint(version.ID))
	}
	return a.MeasuresOf(steps...)
}

func showLabels(v *visit, a *ask.Asker) (err error) {
	s := &labelsScreen{Runs: v.runsInHand(), IsSuite: slices.ContainsFunc(v.runsInHand(), isSuite)}
	v.Title, v.Body = "Labels", s
	listed, err := a.Query("samples", nil)
	samples, samplesErr := a.Samples()
	editing, editingErr := a.EditingRuns()
	if err = cmp.Or(err, samplesErr, editingErr); err != nil {
		return err
	}
	s.Again, s.HasEdits = againOf(listed.Source, ""), len(editing) > 0
	for _, drawn := range slices.Backward(samples) {
		described, err := v.describeSample(a, drawn)
		if s.Samples = append(s.Samples, described); err != nil {
			return err
		}
	}
	if s.Labellers, err = a.Labellers(); err != nil || s.IsSuite {
		return err
	}
	measures, err := v.measuresInHand(a)
	if err != nil {
		return err
	}
	inHand := v.judgeAmong(measures.Judges())
	for _, judge := range ask.Distinct(append([]string{inHand}, measures.Judges()...), func(judge string) string { return judge }) {
		if judge != "" {
			s.Kinds = append(s.Kinds, usualScale(measures, scaleOfJudge(measures, judge), judge))
		}
	}
	s.Kinds = append(s.Kinds, usualScale(measures, passOrFail, ""), usualScale(measures, oneToFive, ""))
	for _, metric := range measures.Labels() {
		checked, err := a.DB().JudgeCheckedBy(metric)
		if err != nil {
			return err
		} else if checked == "" {
			checked = inHand
		} else if !measures.IsScore(checked) {
			checked = ""
		}
		judged := scaleOfJudge(measures, checked)
		for _, run := range s.Runs {
			for _, judge := range slices.Compact([]string{"", checked}) {
				d := disputes{Run: run, Metric: metric, Judge: judge, IsOtherScale: judge != "" && measures.Scale(metric, judged) != judged}
				if err := d.find(v, a); err != nil {
					return err
				} else if len(d.Items) > 0 || d.Agreement.Items > 0 {
					s.Disputes = append(s.Disputes, d)
				}
			}
		}
	}
	return nil
}

// scaleOfJudge is pass or fail if there is no judge.
func scaleOfJudge(measures ask.Measures, judge string) content.Ratings {
	return measures.Scale(judge, passOrFail)
}

func (d *disputes) find(v *visit, a *ask.Asker) (err error) {
	if d.Judge != "" {
		d.Agreement, err = a.AgreementOf(d.Run, d.Judge, d.Metric)
	}
	if err != nil || d.IsOtherScale {
		return err
	}
	limit := cmp.Or(v.whole("disputes"), 8)
	if d.Items, err = a.Disputes(d.Run, d.Metric, d.Judge, limit); len(d.Items) > 0 && d.Items[0].Disputed > limit {
		d.More = v.With("labels", "disputes", strconv.Itoa(10*limit))
	}
	return err
}

func (v *visit) describeSample(a *ask.Asker, drawn ask.Drawn) (drawnSample, error) {
	measures, err := a.MeasuresOf(drawn.RunIDs...)
	scale, scaleErr := labelKind{Metric: drawn.Metric}.asStored(a.DB())
	scale.Ratings = measures.Scale(drawn.Metric, scaleOfJudge(measures, cmp.Or(scale.Judge, v.judgeAmong(measures.Judges()))))
	s, judge := drawnSample{Drawn: drawn, Scale: scale}, scale.Judge
	runs := slices.Clone(drawn.Runs)
	if at := slices.Index(runs, v.Query.Get("baseline")); at > 0 {
		runs[0], runs[at] = runs[at], runs[0]
	}
	question := url.Values{"baseline": runs[:1], "candidate": runs[1:]}
	for _, condition := range drawn.Where {
		// A copy without text lacks it.
		if _, err := content.ParseConditions([]string{condition}); err == nil {
			question.Add("where", condition)
			s.Filter = append(s.Filter, conditionInWords(condition))
		}
	}
	if drawn.Split != "" {
		question.Set("split", drawn.Split)
		s.Filter = append(s.Filter, "split "+drawn.Split)
	}
	switch {
	case len(runs) == 1:
		s.Result = option{Text: "See the labelled items", Link: linkFrom(question, "items", []string{"metric", drawn.Metric})}
	case !measures.IsScore(judge):
		s.Result = option{Text: "Compare the runs on these labels", Link: linkFrom(question, "compare", []string{"metric", drawn.Metric})}
	default:
		s.Result = option{Text: "See the corrected comparison", Link: linkFrom(question, "compare", []string{"metric", judge, "corrected_by", drawn.Metric})}
	}
	return s, cmp.Or(err, scaleErr)
}

func drawSample(v *visit, d *db.DB) (next string, err error) {
	q, a := v.question(), ask.New(v.ctx, d)
	drawing := label.Drawing{Runs: v.runsInHand(), Where: q.Where, Split: q.Split}
	if drawing.Size, err = strconv.Atoi(v.form.Get("size")); err != nil || drawing.Size < 1 {
		return "", fault.New("the size of a sample must be a whole number above 0")
	}
	// A kind is posted as the ends of its scale, and then the judge that it checks, if any.
	kind := cmp.Or(v.form.Get("scale"), "0 1")
	drawing.Judge = append(strings.SplitN(kind, " ", 3), "", "")[2]
	if _, err := fmt.Sscan(kind, &drawing.Scale.Low, &drawing.Scale.High); err != nil || !(drawing.Scale.Low < drawing.Scale.High) {
		return "", fault.New("a sample's labels must be a pass or fail, or a rating")
	}
	measures, err := v.measuresInHand(a)
	if err != nil {
		return "", err
	}
	drawing.Metric = cmp.Or(strings.TrimSpace(v.form.Get("as")), usualScale(measures, drawing.Scale, drawing.Judge).Metric)
	if held := measures.Scale(drawing.Metric, drawing.Scale); measures.IsLabel(drawing.Metric) && held != drawing.Scale {
		return "", fault.New("%s is a %s on these runs; choose that kind, or give the new labels another name", drawing.Metric, labelKind{Ratings: held})
	}
	if len(q.Where) > 0 || q.Split != "" {
		if drawing.Among, err = a.KeysInScope(q); err != nil {
			return "", err
		}
	}
	err = d.Write(func(tx *db.Tx) error {
		drawn, err := label.Draw(tx, drawing)
		next = link("label", "sample", drawn.Digest.String()[:12])
		return err
	})
	return next, err
}
