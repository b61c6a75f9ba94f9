package reader

import (
	"slices"

	"evaldb/internal/stats"
)

// sampledLabels returns both runs' labels on the items that evaldb drew for them, of which either may be unknown.
// Labels on other items are not random, and correct nothing.
func (r *Reader) sampledLabels(p *part, metric string) map[uint32][2]float64 {
	labelsOf := func(run *run) cursor {
		all := r.seriesOf(run)
		if at := slices.IndexFunc(all, func(s *series) bool { return s.metric == metric }); at >= 0 {
			return cursor{columns: r.valuesOf(all[at], "")}
		}
		return cursor{columns: &columns{}}
	}
	labels, before, after := map[uint32][2]float64{}, labelsOf(p.baseline), labelsOf(p.candidate)
	r.each(`SELECT item_id FROM main.sampled WHERE step_id = (
		SELECT s.id FROM main.steps s WHERE s.kind = 'sample' AND s.params ->> 'metric' = ?3
		  AND (SELECT count(*) FROM main.step_inputs WHERE step_id = s.id AND input_id IN (?1, ?2)) = 1 + (?1 != ?2)
		ORDER BY s.params ->> 'size' DESC, s.created_at) ORDER BY item_id`, func(row Row) {
		id := uint32(row.Int(0))
		labels[id] = [2]float64{before.at(id).score, after.at(id).score}
	}, p.baseline.id, p.candidate.id, metric)
	return labels
}

// judgedItems returns a judge's scores, with the labels where those can correct them.
func (r *Reader) judgedItems(t *Test) (judged []stats.Judged) {
	first := t.blocks[0]
	labels := r.sampledLabels(first.part, t.request.CorrectedBy)
	// A label far above all that the judge gives is mistyped, or on another scale.
	limit := 2.5 * max(1, or(first.before.described().highest, 0), or(first.after.described().highest, 0))
	for _, both := range labels {
		if label := max(both[0], both[1]); label > limit {
			t.strayLabel = max(or(t.strayLabel, label), label)
		}
		t.unlabelled += oneIf(!known(both[0] + both[1]))
	}
	if t.Grouped || !t.oneComparison || t.request.Overall != "" || known(t.strayLabel) {
		labels = nil
	}
	for _, b := range t.blocks {
		if b.plan != Paired {
			continue
		}
		r.eachItem(b.comparison, b.items, func(id uint32, _ int32, before, after value) {
			item := stats.Judged{Baseline: before.score, Candidate: after.score}
			if both, drawn := labels[id]; drawn && known(both[0]+both[1]) {
				item.Labelled, item.BaselineLabel, item.CandidateLabel = true, both[0], both[1]
			}
			if known(before.score) && known(after.score) {
				judged = append(judged, item)
			}
		})
	}
	return judged
}

// sampleOf returns the items of the random sample that a series of labels is on, or nil.
func (r *Reader) sampleOf(s *series) map[uint32]bool {
	if s == nil || s.definition != "mean of labels" {
		return nil
	}
	drawn := r.itemSet(`SELECT d.item_id FROM main.series x CROSS JOIN main.steps s CROSS JOIN main.sampled d ON d.step_id = s.id
		WHERE x.id = ? AND s.kind = 'sample' AND s.params ->> 'metric' = ?
		  AND EXISTS (SELECT 1 FROM main.step_inputs WHERE step_id = s.id AND input_id = x.run_id)`, s.id, s.metric)
	if len(drawn) == 0 {
		return nil
	}
	return drawn
}
