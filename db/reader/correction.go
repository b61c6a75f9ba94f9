package reader

import (
	"slices"

	"evaldb/internal/content"
	"evaldb/internal/notes"
	"evaldb/internal/stats"
)

// labelUse is what labels mean for a test.
type labelUse struct {
	// doubt says why the test can have no p and no interval.
	doubt notes.List
	// uncorrected says that a correction was asked for, and that this metric is not the judge.
	uncorrected notes.List
	// judged is set if the labels correct the test's metric.
	judged []stats.Judged
}

// weighLabels decides whether labels correct a test, leave it as it is, or keep it from a verdict.
func (r *Reader) weighLabels(t *Test) (use labelUse) {
	if t.Plan != Paired && t.Plan != Unpaired {
		return use
	}
	for _, b := range t.blocks {
		if use.doubt = r.labelsDoubt(b.all, b.before.series, b.after.series); use.doubt != nil {
			return use
		}
	}
	labels := t.request.CorrectedBy
	if labels == "" || labels == t.Metric {
		return use
	}
	judges, checked := r.judgesOf(t.blocks[0].pair), r.judgesCheckedBy(labels)
	// A merge may bring labels of one name that were drawn for two judges. Their mean speaks for neither.
	isAsked := len(checked) == 1 && slices.ContainsFunc(t.blocks[0].pair.blocks, func(b *block) bool { return b.metric == checked[0] })
	if isAsked {
		judges = checked
	}
	switch {
	case !slices.ContainsFunc(t.blocks, func(b *block) bool { return slices.Contains(judges, b.metric) }):
		use.uncorrected.Add("not_the_judge", labels)
	case len(checked) > 0 && !isAsked:
		use.doubt.Add("labels_for_other", labels, checked)
	case len(judges) > 1:
		use.doubt.Add("which_judge", labels, judges)
	case t.Plan != Paired || t.Grouped || !t.oneComparison || t.request.Overall != "" || t.blocks[0].reduce != "" || hasStatistic(t.blocks[0]):
		use.doubt.Add("cannot_correct")
	default:
		use.judged, use.doubt = r.judgedItems(t)
	}
	return use
}

// judgesCheckedBy lists the metrics that samples of some labels were drawn to check.
func (r *Reader) judgesCheckedBy(labels string) (judges []string) {
	r.each(`SELECT DISTINCT params ->> 'judge' FROM main.steps
		WHERE kind = 'sample' AND params ->> 'metric' = ? AND params ->> 'judge' IS NOT NULL ORDER BY 1`, func(row Row) {
		judges = append(judges, row.Text(0))
	}, labels)
	return judges
}

// judgesOf lists the metrics of a request that labels could be meant to correct.
func (r *Reader) judgesOf(p *pair) []string {
	var all []content.Scored
	for _, b := range p.blocks {
		if s := b.after.series; b.before.series != nil && s != nil && known(s.items) {
			all = append(all, content.Scored{Metric: s.metric, Definition: s.definition, HigherIsBetter: b.goodSign > 0})
		}
	}
	return content.Judges(all)
}

// scaleOf returns the scale that one of evaldb's own judges declared, or else the usual one that holds a judge's scores.
func (r *Reader) scaleOf(c *comparison) content.Ratings {
	scale := content.UsualRatings(min(c.before.lowest, c.after.lowest), max(c.before.highest, c.after.highest))
	r.each(`SELECT coalesce(min(j.value), s.params ->> '$.settings.rubric.low', 0), coalesce(max(j.value), s.params ->> '$.settings.rubric.high', 0)
		FROM main.steps s LEFT JOIN json_each(s.params, '$.settings.rubric.choices') j
		WHERE s.id = ? AND NOT s.withheld`, func(row Row) {
		if low, high := row.Float(0), row.Float(1); low < high {
			scale = content.Ratings{Low: low, High: high}
		}
	}, c.after.step)
	return scale
}

func (r *Reader) seriesNamed(of *run, metric string) *series {
	all := r.seriesOf(of)
	if at := slices.IndexFunc(all, func(s *series) bool { return s.metric == metric }); at >= 0 {
		return all[at]
	}
	return nil
}

// judgedItems returns a judge's scores with the labels that correct them, or why those cannot.
func (r *Reader) judgedItems(t *Test) (judged []stats.Judged, doubt notes.List) {
	c, name := t.blocks[0].comparison, t.request.CorrectedBy
	labels := r.keptToSample(c.part, r.seriesNamed(c.baseline, name), r.seriesNamed(c.candidate, name))
	before, after := r.labellingOf(labels[0]), r.labellingOf(labels[1])
	if before == nil || after == nil {
		doubt.Add("too_few_labels", 0, name)
	} else {
		doubt = coverageDoubt(c.all, before, after)
	}
	if doubt != nil {
		if before == nil || before.keptTo == nil {
			doubt = append(r.outdatedSample(name, c.baseline, c.candidate), doubt...)
		}
		return nil, doubt
	}
	// The judge is set beside the labels on all items, so that every slice gets the same answer.
	all := r.withLabels(c, c.all, labels)
	given, scale := r.givenLabels(before.keptTo, before, after), r.scaleOf(c)
	stray := slices.IndexFunc(given, func(label float64) bool { return !scale.Holds(label) })
	switch {
	case len(given) == 0:
	case !scale.Fits(given):
		doubt.Add("labels_other_scale", name, slices.Min(given), slices.Max(given), scale.Low, scale.High)
	case stray >= 0:
		doubt.Add("stray_label", given[stray], name, scale.Low, scale.High)
	case t.GoodSign*labels[1].goodSign < 0:
		doubt.Add("labels_other_way", name, oneIf(t.GoodSign < 0))
	case stats.LabelsOppose(all):
		doubt.Add("labels_oppose", name)
	}
	if doubt != nil {
		return nil, doubt
	}
	labelled := 0
	for _, b := range t.blocks {
		judged = append(judged, r.withLabels(c, b.items, labels)...)
	}
	for _, item := range judged {
		labelled += oneIf(item.Labelled)
	}
	if labelled < stats.FewestLabels {
		doubt.Add("too_few_labels", labelled, name)
		return nil, doubt
	}
	return judged, nil
}

// withLabels pairs a judge's scores with the baseline's and the candidate's labels.
func (r *Reader) withLabels(c *comparison, among *items, labels []*series) (judged []stats.Judged) {
	ofBaseline, ofCandidate := cursor{columns: r.valuesOf(labels[0], "")}, cursor{columns: r.valuesOf(labels[1], "")}
	r.eachItem(c, among, func(id uint32, _ int32, before, after value) {
		item := stats.Judged{Baseline: before.score, Candidate: after.score}
		if x, y := ofBaseline.at(id).score, ofCandidate.at(id).score; known(x + y) {
			item.Labelled, item.BaselineLabel, item.CandidateLabel = true, x, y
		}
		if known(before.score) && known(after.score) {
			judged = append(judged, item)
		}
	})
	return judged
}
