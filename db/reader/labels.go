package reader

import (
	"iter"
	"maps"
	"slices"

	"evaldb/internal/content"
	"evaldb/internal/notes"
)

// Labels speak for all items only if every item has one, or every item of a sample that evaldb drew.
// Items that someone chose, or did not skip, are no random sample.

// labelling is what a series of labels covers.
type labelling struct {
	run    int64
	metric string
	// Of the run's items, in order, failed have no output to label, and lacking have one without a label.
	items, failed, lacking []uint32
	samples                []*draw // the largest first
	// keptTo is the sample that the series was cut down to, if it was.
	keptTo *draw
}

// draw is a random sample of the items that some runs all answered.
type draw struct {
	step  int64
	items map[uint32]bool
	// among is nil unless a filter chose the items that it was drawn from.
	among map[uint32]bool
}

// speaksFor reports whether each of some items, which are all if nil, had its chance to be drawn.
func (d *draw) speaksFor(some *items) bool {
	return d.among == nil || some != nil && !slices.ContainsFunc(some.ids, func(id uint32) bool { return !d.among[id] })
}

// labellingOf returns nil for a series that is not of labels. s may be nil.
func (r *Reader) labellingOf(s *series) *labelling {
	if s == nil || s.definition != content.LabelsDefinition {
		return nil
	}
	if s.labels == nil {
		s.labels = &labelling{metric: s.metric}
		r.each("SELECT run_id FROM main.series WHERE id = ?", func(row Row) { s.labels.run = row.Int(0) }, s.id)
		r.readLabelling(s)
	}
	return s.labels
}

func (r *Reader) readLabelling(s *series) {
	l, values, repeats := s.labels, cursor{columns: r.valuesOf(s, "")}, r.repeatsOf(s).counts
	// Any other item needs one label, even if the run was imported without its outputs.
	outputs := map[uint32]int{}
	r.each(`SELECT item_id, max(count(output_id) FILTER (WHERE error_id IS NULL), max(error_id IS NULL)) FROM main.outputs
		WHERE step_id = ?1 AND item_id IN (SELECT item_id FROM main.outputs WHERE step_id = ?1 AND (repeat OR error_id)) GROUP BY item_id`, func(row Row) {
		outputs[uint32(row.Int(0))] = int(row.Int(1))
	}, l.run)
	r.each("SELECT item_id FROM main.members WHERE step_id = ? ORDER BY item_id", func(row Row) {
		id := uint32(row.Int(0))
		needed, counted := outputs[id]
		if l.items = append(l.items, id); !counted {
			needed = 1
		}
		if needed == 0 {
			l.failed = append(l.failed, id)
		} else if max(repeats[id], oneIf(known(values.at(id).score))) < needed {
			l.lacking = append(l.lacking, id)
		}
	}, l.run)
	isFiltered := map[*draw]bool{}
	r.each(`SELECT s.id, s.params ->> 'among' IS NOT NULL FROM main.steps s JOIN main.step_inputs i ON i.step_id = s.id
		WHERE s.kind = 'sample' AND s.params ->> 'metric' = ? AND i.input_id = ? ORDER BY s.params ->> 'size' DESC, s.digest`, func(row Row) {
		d := &draw{step: row.Int(0)}
		l.samples, isFiltered[d] = append(l.samples, d), row.Int(1) != 0
	}, l.metric, l.run)
	for _, d := range l.samples {
		d.items = r.itemSet("SELECT item_id FROM main.sampled WHERE step_id = ? AND position > 0", d.step)
		if isFiltered[d] {
			d.among = r.itemSet("SELECT item_id FROM main.sampled WHERE step_id = ?", d.step)
		}
	}
}

func isAmong(sorted []uint32, id uint32) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

// countUnlabelled counts the items on which some run lacks a label.
func countUnlabelled(ids iter.Seq[uint32], of []*labelling) (count int) {
	for id := range ids {
		count += oneIf(slices.ContainsFunc(of, func(l *labelling) bool { return isAmong(l.lacking, id) }))
	}
	return count
}

// sharedSample returns, of the samples that were drawn for all the runs and speak for some items, the largest that is fully labelled,
// or else the nearest to it. It returns nil if there is none.
func sharedSample(among *items, of ...*labelling) (best *draw, unlabelled int) {
	for _, d := range of[0].samples {
		lacksIt := func(l *labelling) bool {
			return !slices.ContainsFunc(l.samples, func(other *draw) bool { return other.step == d.step })
		}
		if count := countUnlabelled(maps.Keys(d.items), of); !slices.ContainsFunc(of, lacksIt) && d.speaksFor(among) && (best == nil || count < unlabelled) {
			best, unlabelled = d, count
		}
	}
	return best, unlabelled
}

// keptToSample leaves out of some series of labels those that were given outside their shared sample.
// It returns other series as they are, and so too labels that cover every item.
func (r *Reader) keptToSample(p *part, all ...*series) []*series {
	var of []*labelling
	for _, s := range all {
		of = append(of, r.labellingOf(s))
	}
	if slices.Contains(of, nil) || !slices.ContainsFunc(of, func(l *labelling) bool { return len(l.lacking) > 0 }) {
		return all
	}
	r.wholeParts(p.pair)
	sample, _ := sharedSample(p.all, of...)
	if sample == nil {
		return all
	}
	// An item that a run did not answer could not be drawn. It stays, so that the sample does not hide it.
	covered := &draw{step: sample.step, items: maps.Clone(sample.items)}
	for _, l := range of {
		for _, id := range l.failed {
			covered.items[id] = true
		}
		for _, other := range of {
			if slices.Equal(l.items, other.items) {
				continue
			}
			for _, id := range l.items {
				if !isAmong(other.items, id) {
					covered.items[id] = true
				}
			}
		}
	}
	kept, ids := make([]*series, len(all)), slices.Sorted(maps.Keys(sample.items))
	for i, s := range all {
		values, drawn := cursor{columns: r.valuesOf(s, "")}, &columns{}
		for _, id := range ids {
			if v := values.at(id); v.terms != nil {
				drawn.add(id, v.score, *v.terms)
			} else if known(v.score) {
				drawn.ids, drawn.scores = append(drawn.ids, id), append(drawn.scores, v.score)
			}
		}
		kept[i] = new(*s)
		kept[i].values, kept[i].labels = map[Reduction]*columns{"": drawn}, new(*of[i])
		kept[i].labels.keptTo, kept[i].skips = covered, nil
	}
	return kept
}

// keepToSample has a comparison of labels use only those of the runs' sample.
func (r *Reader) keepToSample(c *comparison) {
	kept := r.keptToSample(c.part, c.before.series, c.after.series)
	c.before.series, c.after.series = kept[0], kept[1]
}

// sampleOf returns the items that a comparison's series of labels is about, if those are a random sample, and else nil.
// They include the items that could not be drawn because a run did not answer them.
func (r *Reader) sampleOf(s *series) map[uint32]bool {
	if l := r.labellingOf(s); l != nil && l.keptTo != nil {
		return l.keptTo.items
	}
	return nil
}

// coverageDoubt says why some runs' labels do not speak for the given items, which are all if nil. It is empty if they do.
func coverageDoubt(among *items, of ...*labelling) (doubt notes.List) {
	sample, unlabelled := sharedSample(among, of...)
	if sample != nil && unlabelled == 0 {
		return nil
	}
	if among == nil {
		among = &items{}
		for _, l := range of {
			among.ids = append(among.ids, l.lacking...)
		}
		slices.Sort(among.ids)
		among.ids = slices.Compact(among.ids)
	}
	switch count := countUnlabelled(slices.Values(among.ids), of); {
	case count == 0:
	case sample == nil:
		doubt.Add("labels_not_drawn", count, of[0].metric)
	default:
		doubt.Add("sample_unfinished", unlabelled, len(sample.items), of[0].metric)
	}
	return doubt
}

// outdatedSample says that the labels of some name were drawn for an earlier version of one of two runs. It is empty if they were not.
func (r *Reader) outdatedSample(metric string, baseline, candidate *run) (doubt notes.List) {
	r.each(`SELECT earlier.label, now.label FROM main.steps s JOIN main.step_inputs i ON i.step_id = s.id
		JOIN main.versions earlier ON earlier.kind = 'run' AND earlier.step_id = i.input_id AND earlier.step_id NOT IN (?2, ?3)
		JOIN main.versions now ON now.kind = 'run' AND now.name = earlier.name AND now.step_id IN (?2, ?3) AND now.is_current
		WHERE s.kind = 'sample' AND s.params ->> 'metric' = ?1 ORDER BY s.id DESC LIMIT 1`, func(row Row) {
		doubt.Add("sample_outdated", metric, row.Text(0), row.Text(1))
	}, metric, baseline.id, candidate.id)
	return doubt
}

// givenLabels returns each labeller's own values on some items, or if those are nil on all. A mean could hide a slip.
func (r *Reader) givenLabels(among *draw, of ...*labelling) (values []float64) {
	for _, l := range of {
		r.each("SELECT item_id, value FROM main.current_labels WHERE run_id = ? AND metric = ? AND value IS NOT NULL", func(row Row) {
			if among == nil || among.items[uint32(row.Int(0))] {
				values = append(values, row.Float(1))
			}
		}, l.run, l.metric)
	}
	return values
}

// labelsDoubt says why labels that are compared for themselves allow no verdict. It is empty for series of another kind.
func (r *Reader) labelsDoubt(among *items, all ...*series) notes.List {
	var of []*labelling
	for _, s := range all {
		of = append(of, r.labellingOf(s))
	}
	if slices.Contains(of, nil) {
		return nil
	}
	doubt := coverageDoubt(among, of...)
	// A sheet holds passes or ratings. Labels that came another way may be any measurement.
	if sample, _ := sharedSample(among, of...); doubt == nil && sample != nil {
		if stray, scale, found := content.StrayRating(r.givenLabels(sample, of...)); found {
			doubt.Add("stray_label", stray, of[0].metric, scale.Low, scale.High)
		}
	}
	return doubt
}

// LabelsDoubt says why a sample's own figure cannot be ranked, if it is of labels, or of a chosen part, that do not speak for all its items.
func (r *Reader) LabelsDoubt(q struct{ Sample Handle }) notes.List {
	for _, s := range r.samples.get(r, q.Sample) {
		if doubt := r.partDoubt(s.blocks); doubt != nil {
			return doubt
		}
		for _, b := range s.blocks {
			if doubt := r.labelsDoubt(b.all, b.after.series); doubt != nil {
				return doubt
			}
		}
	}
	return nil
}

// arePartlyLabelled reports recordings of which some have an item without a label.
func (r *Reader) arePartlyLabelled(recordings []*block) bool {
	return slices.ContainsFunc(recordings, func(b *block) bool {
		l := r.labellingOf(b.after.series)
		return l != nil && len(l.lacking) > 0
	})
}
