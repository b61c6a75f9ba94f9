package reader

import (
	"slices"

	"evaldb/internal/notes"
	"evaldb/internal/stats"
)

// Counts account for the items of a test.
type Counts struct {
	// PerItem says that some run has per-item values.
	PerItem bool `sql:"per_item"`
	// Items have a value in both runs, and were tested.
	Items         Count `sql:"items"`
	OnlyBaseline  Count `sql:"only_baseline"`
	OnlyCandidate Count `sql:"only_candidate"`
	InNeither     Count `sql:"in_neither"`
	// LostRepeats are repeats of tested items for which the candidate has no value.
	LostRepeats int `sql:"lost_repeats"`
	// LostTasks names the tasks that an overall row leaves out.
	LostTasks notes.List `sql:"lost_tasks"`
}

type pairedItems struct {
	values []stats.Pair
	layout stats.Layout
}

// pairItems gathers the items that a test can use, and counts the others. Its result holds until the next call.
func (r *Reader) pairItems(t *Test) pairedItems {
	t.Counts = Counts{Items: Count(unknown), OnlyBaseline: Count(unknown), OnlyCandidate: Count(unknown), InNeither: Count(unknown), LostTasks: t.lostTasks()}
	pairs, layout, strata := r.pairBuffer[:0], layoutBuilder{}, numbering[string]{}
	var ofBaseline, ofCandidate, listed Count = Count(unknown), Count(unknown), 0
	for _, b := range t.blocks {
		t.PerItem = t.PerItem || known(b.before.items) || known(b.after.items)
		if b.plan == Paired {
			t.LostRepeats += r.lostRepeats(b)
		}
		if t.Plan != Paired {
			ofBaseline, ofCandidate = ofBaseline.plus(b.before.items), ofCandidate.plus(b.after.items)
		}
		if t.Plan != Paired || b.plan != Paired {
			continue
		}
		var stratum int32
		if t.request.Overall != "" && !t.request.Pooled {
			stratum = strata.of(b.slice)
		}
		size := b.baseline.items + b.candidate.items - b.check.shared
		if b.items != nil {
			size = len(b.items.ids)
		}
		var withBefore, withAfter int
		pairs = slices.Grow(pairs, size)
		r.eachItem(b.comparison, b.items, func(_ uint32, unit int32, before, after value) {
			withBefore, withAfter = withBefore+oneIf(known(before.score)), withAfter+oneIf(known(after.score))
			if known(before.score) && known(after.score) {
				pairs = append(pairs, stats.Pair{Baseline: before.score, Candidate: after.score, BaselineWeight: before.weight, CandidateWeight: after.weight})
				layout.add(unit, stratum)
			}
		})
		if b.items == nil { // then only the baseline's items were visited
			withAfter = 0
			for _, score := range r.valuesOf(b.after.series, b.reduce).scores {
				withAfter += oneIf(known(score))
			}
		}
		ofBaseline, ofCandidate, listed = ofBaseline.plus(Count(withBefore)), ofCandidate.plus(Count(withAfter)), listed+Count(size)
	}
	switch first := t.blocks[0]; {
	case t.Plan == Paired:
		t.Items = Count(len(pairs))
		if t.OnlyBaseline, t.OnlyCandidate = ofBaseline-t.Items, ofCandidate-t.Items; listed > 0 {
			t.InNeither = listed - t.OnlyBaseline - t.OnlyCandidate - t.Items
		}
	case t.Plan != Refused && first.check.inputs != Independent:
		if !first.check.isPairable() || first.after.series == nil {
			t.OnlyBaseline = ofBaseline
		}
		if !first.check.isPairable() || first.before.series == nil {
			t.OnlyCandidate = ofCandidate
		}
	}
	r.pairBuffer = pairs
	return pairedItems{pairs, layout.Layout}
}

// lostRepeats expects of an item as many repeats as the candidate tried, or as its fullest item has, but no more than the baseline's.
func (r *Reader) lostRepeats(b *block) (lost int) {
	if !b.after.hasRepeats {
		return 0
	}
	if b.candidate.tried == nil {
		b.candidate.tried = map[uint32]int{}
		r.each("SELECT item_id, count(*) FROM main.outputs WHERE step_id = ? GROUP BY item_id", func(row Row) {
			b.candidate.tried[uint32(row.Int(0))] = int(row.Int(1))
		}, b.candidate.id)
	}
	ofBaseline, ofCandidate := r.repeatsOf(b.before.series), r.repeatsOf(b.after.series)
	r.eachItem(b.comparison, b.items, func(id uint32, _ int32, before, after value) {
		if known(before.weight) && known(after.weight) {
			expected := max(ofCandidate.most, b.candidate.tried[id])
			if enough := ofBaseline.counts[id]; enough > 0 {
				expected = min(expected, enough)
			}
			lost += max(0, expected-ofCandidate.counts[id])
		}
	})
	return lost
}

func (t *Test) lostTasks() (list notes.List) {
	if t.request.Overall == "" {
		return nil
	}
	pair, covered := t.blocks[0].pair, map[*part]bool{}
	var onlyIn [2][]string
	var untested, lacking []string
	for _, b := range t.blocks {
		if covered[b.part] = true; b.plan != Paired && b.task != "" {
			untested = appendNew(untested, b.task)
		}
	}
	for _, p := range pair.parts {
		if side := oneIf(p.baseline == nil); p.check == nil {
			onlyIn[side] = append(onlyIn[side], p.task)
		} else if !covered[p] {
			lacking = append(lacking, p.task)
		}
	}
	for side, tasks := range onlyIn {
		if len(tasks) > 0 {
			list.Add("tasks_only_in", sideNames[side], tasks)
		}
	}
	if len(untested) > 0 {
		list.Add("tasks_untested", untested)
	}
	if len(covered) < pair.tasks {
		list.Add("tasks_lack_metric", lacking)
	}
	return list
}

// SameOutputs reports whether the runs' stored outputs are equal on every item of a test that the baseline has a value for.
func (r *Reader) SameOutputs(q struct{ Test Handle }) bool {
	for _, t := range r.tests.get(r, q.Test) {
		same := t.Plan == Paired
		for _, b := range t.blocks {
			if b.plan != Paired || !same {
				continue
			}
			if b.check.sameOutputs == nil {
				b.check.sameOutputs = r.itemSet(`SELECT b.item_id FROM main.outputs b
					LEFT JOIN main.outputs c ON c.step_id = ?2 AND c.item_id = b.item_id AND c.repeat = b.repeat
					WHERE b.step_id = ?1 GROUP BY b.item_id HAVING min(coalesce(b.output_id = c.output_id, 0))`, b.baseline.id, b.candidate.id)
			}
			r.eachItem(b.comparison, b.items, func(id uint32, _ int32, before, _ value) {
				same = same && (!known(before.weight) || b.check.sameOutputs[id])
			})
		}
		return same
	}
	return false
}
