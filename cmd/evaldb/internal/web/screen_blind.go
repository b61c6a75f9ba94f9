package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/stage/label"
	"evaldb/db"
	"evaldb/internal/fault"
)

// blindScreen shows one output of a sample. Until all are labelled, it has no field that could tell a run or a score.
type blindScreen struct {
	place
	ask.Blind
	Scale    labelKind
	Controls labelControls
	Result   option
}

// Opening is what a conversation starts with, which need not be shown as its input too.
func (s blindScreen) Opening() string {
	if len(s.Turns) == 0 {
		return ""
	}
	return s.Turns[0][0].Text
}

// sampleInHand returns the sample that the address names, with the labeller's own labels.
func (v *visit) sampleInHand(a *ask.Asker) (ask.Sample, drawnSample, error) {
	sample, err := a.Sample(v.Query.Get("sample"), v.Labeller())
	all, listErr := a.Samples()
	at := slices.IndexFunc(all, func(d ask.Drawn) bool { return d.Sample == v.Query.Get("sample") })
	if err = cmp.Or(err, listErr); err != nil || at < 0 {
		return sample, drawnSample{}, cmp.Or(err, error(fault.New("the address names no sample").WithHint("Choose one under Labels")))
	}
	drawn, err := v.describeSample(a, all[at])
	return sample, drawn, err
}

func showBlind(v *visit, a *ask.Asker) error {
	sample, drawn, err := v.sampleInHand(a)
	if err != nil {
		return err
	}
	done := make([]bool, len(sample.Outputs))
	for i, output := range sample.Outputs {
		done[i] = !output[0].Value.IsNull() || v.Saves.settles(output[0].ID)
	}
	s := &blindScreen{place: v.placeAmong(done), Scale: drawn.Scale}
	s.Controls = labelControls{Action: v.With("label"), Refresh: v.placeAt(s.At), Title: "this output", Keys: true, Advances: true, Scales: []labelKind{drawn.Scale},
		Hidden: url.Values{"subject": {drawn.Sample}}, Last: v.Saves.last(drawn.Sample, true)}
	if v.Title, v.Body = "Label a sample", s; s.At == 0 {
		if s.Open() == 0 {
			s.Result = drawn.Result
		}
		return nil
	}
	output := sample.Outputs[s.At-1]
	s.Controls.Hidden = url.Values{"subject": {drawn.Sample}, "id": {output[0].ID}, "at": {fmt.Sprint(s.At)}, "about": {fmt.Sprint("Output ", s.At)}}
	blind, err := a.ReadBlind([][]ask.Sampled{output})
	if err != nil {
		return err
	}
	s.Blind, err = blind[0], s.Controls.fill(v, a, output[0].CandidateID, output[0].Item, output[0].Repeat)
	// What others gave would sway the labeller, and so would the labeller's own values under another name.
	s.Controls.Others = nil
	s.Controls.Own = ask.Where(s.Controls.Own, func(l ask.Label) bool { return l.Metric == sample.Metric || !label.IsValue(l.Metric) })
	return err
}

func labelBlind(v *visit, d *db.DB) (next string, err error) {
	sample, drawn, err := v.sampleInHand(ask.New(v.ctx, d))
	if err != nil || !v.form.Has("id") {
		return afterAnswer(v), err
	}
	at := indexOfPosted(v, sample.Outputs, func(output []ask.Sampled) string { return output[0].ID })
	if at < 0 {
		return "", fault.New("the sample has no such output")
	}
	var outputs []label.Output
	for _, o := range sample.Outputs[at] {
		run, err := d.RefOf(o.CandidateID)
		if err != nil {
			return "", err
		}
		outputs = append(outputs, label.Output{Run: run.Digest.String(), Item: o.Item, Repeat: o.Repeat})
	}
	return afterAnswer(v), v.saveLabels(d, []labelKind{drawn.Scale}, outputs)
}
