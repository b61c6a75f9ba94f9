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
	// Items have a value in both runs, if only from some of their repeats, and are in the figures.
	Items         Count `sql:"items"`
	OnlyBaseline  Count `sql:"only_baseline"`
	OnlyCandidate Count `sql:"only_candidate"`
	InNeither     Count `sql:"in_neither"`

	// Each item of the Scope is in one state. ErroredBoth is a part of both of the counts before it.
	Scope            Count `sql:"scope"`
	Tested           Count `sql:"tested"`
	ErroredBaseline  Count `sql:"errored_baseline"`
	ErroredCandidate Count `sql:"errored_candidate"`
	ErroredBoth      Count `sql:"errored_both"`
	NotInBaseline    Count `sql:"not_run_baseline"`
	NotInCandidate   Count `sql:"not_run_candidate"`
	Edited           Count `sql:"edited"`
	NotApplicable    Count `sql:"not_applicable"`
	Unlabelled       Count `sql:"unlabelled"`
	// Doubtful items could hide a loss.
	Doubtful int `sql:"doubtful"`
	// LostRepeats are repeats of items in the figures for which the candidate has no value.
	LostRepeats int `sql:"lost_repeats"`
	// ownErrors counts, for each run, the items on which it errored and the other has a value.
	ownErrors [2]int
	// outages are the strata or classes in which both runs errored on too many items for those to be ignored.
	outages map[share]bool
	// LostTasks names the tasks that an overall row leaves out.
	LostTasks notes.List `sql:"lost_tasks"`
}

type pairedItems struct {
	values []stats.Pair
	// runs take the place of values where some figure is no mean.
	runs     [2]stats.Sample
	hasTerms bool
	layout   layoutBuilder
}

func (t *Test) noItems(buffer []stats.Pair) *pairedItems {
	return &pairedItems{values: buffer, hasTerms: slices.ContainsFunc(t.pairedBlocks(), hasStatistic)}
}

// pairItems gathers the items that a test can use, and counts the others. Its result holds until the next call.
func (r *Reader) pairItems(t *Test) *pairedItems {
	t.Counts = Counts{Items: Count(unknown), OnlyBaseline: Count(unknown), OnlyCandidate: Count(unknown), InNeither: Count(unknown), LostTasks: t.lostTasks()}
	paired, strata := t.noItems(r.pairBuffer[:0]), numbering[string]{}
	var ofBaseline, ofCandidate, listed Count = Count(unknown), Count(unknown), 0
	for _, b := range t.blocks {
		t.PerItem = t.PerItem || known(b.before.items) || known(b.after.items)
		if t.Plan != Paired {
			ofBaseline, ofCandidate = ofBaseline.plus(b.before.items), ofCandidate.plus(b.after.items)
		}
		if t.Plan != Paired || b.plan != Paired {
			continue
		}
		stratum := strata.of(t.stratumOf(b))
		size := b.size()
		var withBefore, withAfter int
		paired.values = slices.Grow(paired.values, size)
		r.eachItem(b.comparison, b.items, func(_ uint32, unit int32, before, after value) {
			withBefore, withAfter = withBefore+oneIf(known(before.score)), withAfter+oneIf(known(after.score))
			if known(before.score) && known(after.score) {
				paired.add(b.comparison, before, after, unit, stratum)
			}
		})
		if b.items == nil { // then only the baseline's items were visited
			withAfter = 0
			values := r.valuesOf(b.after.series, b.reduce)
			for i, score := range values.scores {
				withAfter += oneIf(known(score) && (b.edited == nil || !b.edited[values.ids[i]]))
			}
		}
		ofBaseline, ofCandidate, listed = ofBaseline.plus(Count(withBefore)), ofCandidate.plus(Count(withAfter)), listed+Count(size)
	}
	r.countStates(t, listed)
	switch first := t.blocks[0]; {
	case t.Plan == Paired:
		t.Items = Count(paired.layout.n)
		if t.OnlyBaseline, t.OnlyCandidate = ofBaseline-t.Items, ofCandidate-t.Items; listed > 0 {
			t.InNeither = listed - t.OnlyBaseline - t.OnlyCandidate - t.Items - t.Edited - t.NotApplicable
		}
	case t.Plan != Refused && first.check.inputs != Independent:
		if !first.check.isPairable() || first.after.series == nil {
			t.OnlyBaseline = ofBaseline
		}
		if !first.check.isPairable() || first.before.series == nil {
			t.OnlyCandidate = ofCandidate
		}
	}
	r.pairBuffer = paired.values
	return paired
}

func (t *Test) pairedBlocks() []*block {
	return slices.DeleteFunc(slices.Clone(t.blocks), func(b *block) bool { return t.Plan != Paired || b.plan != Paired })
}

// stratumOf names the part of a test that a block counts equally with the others as. It is empty if items count equally.
func (t *Test) stratumOf(b *block) string {
	switch {
	case t.tasksApart && b.pair.EqualSlices:
		return b.task + " " + b.slice
	case t.tasksApart:
		return b.task
	case t.request.Pooled || t.oneComparison && t.request.Overall == "":
		return ""
	case b.pair.EqualSlices && t.request.Overall != "":
		return b.slice
	}
	return b.task
}

func (r *Reader) countStates(t *Test, scope Count) {
	var states [notApplicable + 1]Count
	var erroredBefore, erroredAfter, inBoth Count
	sizes, inNeither := map[share]int{}, map[share]int{}
	for _, b := range t.pairedBlocks() {
		hasClasses := b.after.kind.HasClasses()
		if sizes[share{stratum: t.stratumOf(b)}] += b.size(); b.isWhole() {
			continue
		}
		r.eachState(b, func(it item) {
			if hasClasses {
				sizes[r.shareOf(t, b, it)]++
			}
			if states[it.state]++; it.state != errored {
				return
			}
			before, after := it.before.errored(), it.after.errored()
			bothLack := before && after && !known(it.before.score) && !known(it.after.score)
			erroredBefore, erroredAfter, inBoth = erroredBefore+Count(oneIf(before)), erroredAfter+Count(oneIf(after)), inBoth+Count(oneIf(before && after))
			inNeither[r.shareOf(t, b, it)] += oneIf(bothLack)
			t.ownErrors[baselineSide] += oneIf(before && (!after || known(it.after.score)))
			t.ownErrors[candidateSide] += oneIf(after && (!before || known(it.before.score)))
			t.LostRepeats += it.after.lost
		})
	}
	t.Scope, t.ErroredBaseline, t.ErroredCandidate, t.ErroredBoth = scope, erroredBefore, erroredAfter, inBoth
	t.NotInBaseline, t.NotInCandidate, t.Edited, t.NotApplicable = states[notInBaseline], states[notInCandidate], states[edited], states[notApplicable]
	t.Unlabelled = states[unlabelled]
	t.Tested = scope - states[errored] - t.Unlabelled - t.NotInBaseline - t.NotInCandidate - t.Edited - t.NotApplicable
	t.Doubtful, t.outages = int(states[errored]+t.Unlabelled+t.NotInCandidate+t.Edited), map[share]bool{}
	for stratum, count := range inNeither {
		if t.outages[stratum] = float64(count) > mostErroredInBoth*float64(sizes[stratum]); !t.outages[stratum] {
			t.Doubtful -= count
		}
	}
	if t.Plan != Paired {
		for _, count := range []*Count{&t.Scope, &t.Tested, &t.ErroredBaseline, &t.ErroredCandidate, &t.ErroredBoth, &t.NotInBaseline, &t.NotInCandidate, &t.Edited, &t.NotApplicable, &t.Unlabelled} {
			*count = Count(unknown)
		}
	}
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
