package reader

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// state is what became of an item on one metric. Each item in scope has exactly one.
type state uint8

const (
	tested        state = iota // both runs have a whole value
	errored                    // a run tried it, and lacks its value or a repeat
	unlabelled                 // no run errored on it, and an output has no label yet
	notInBaseline              // the run has no such item
	notInCandidate
	edited        // its content differs between the runs
	notApplicable // it hides nothing
)

// outcome is one run's side of an item. Of its repeats, lost have no value.
type outcome struct {
	value
	repeats, lost int
	// awaitsLabel says that what it lacks is only a label, which is no error of its run.
	awaitsLabel bool
}

// lacks reports an outcome that is wholly or partly unknown.
func (o outcome) lacks() bool { return !known(o.score) || o.lost > 0 }

func (o outcome) errored() bool { return o.lacks() && !o.awaitsLabel }

// item is an item of a block, with its state.
type item struct {
	id            uint32
	unit          int32
	before, after outcome
	state
}

// candidateErrored reports an item on which the baseline has a value, and the candidate tried and has none.
func (it item) candidateErrored() bool {
	return it.state == errored && known(it.before.weighed()) && !known(it.after.score) && it.after.errored()
}

// isWhole reports, without a look at any item, that every item of either run is tested.
func (c *comparison) isWhole() bool {
	whole := func(s side, of *run) bool {
		return s.series != nil && s.series.items == Count(of.items) && c.check.shared == of.items && !s.isRepeated
	}
	return whole(c.before, c.baseline) && whole(c.after, c.candidate) && len(c.edited) == 0
}

// eachState visits every item of a block.
func (r *Reader) eachState(b *block, visit func(item)) {
	c := b.comparison
	r.eachItem(c, r.listOf(b), func(id uint32, unit int32, before, after value) {
		it := item{id: id, unit: unit, before: outcome{value: before}, after: outcome{value: after}}
		if known(before.score) && c.before.isRepeated {
			it.before.repeats, it.before.lost = r.repeatsOn(id, c.baseline, c.before.series, c.after.series)
		}
		if known(after.score) && c.after.isRepeated {
			it.after.repeats, it.after.lost = r.repeatsOn(id, c.candidate, c.after.series, c.before.series)
		}
		if it.before.lacks() || it.after.lacks() {
			it.before.awaitsLabel = r.awaitsLabel(c.before.series, c.after.series, id, it.before)
			it.after.awaitsLabel = r.awaitsLabel(c.after.series, c.before.series, id, it.after)
			it.state = r.whyLacking(c, it)
		}
		visit(it)
	})
}

func (r *Reader) whyLacking(c *comparison, it item) state {
	has := func(of *run) bool {
		_, found := slices.BinarySearchFunc(r.membersOf(of.id, of.items), it.id, func(m member, id uint32) int { return cmp.Compare(m.item, id) })
		return found
	}
	switch {
	case c.edited[it.id]:
		return edited
	case !known(it.before.score) && !known(it.after.score) && (r.skips(c.baseline, c.before.series, it.id) || r.skips(c.candidate, c.after.series, it.id)):
		return notApplicable
	case !has(c.baseline):
		return notInBaseline
	case !has(c.candidate):
		return notInCandidate
	case !it.before.errored() && !it.after.errored():
		return unlabelled
	}
	return errored
}

// awaitsLabel reports an outcome of labels that has an output to give one to. Its run may have no such labels at all, and then own is nil.
func (r *Reader) awaitsLabel(own, other *series, id uint32, o outcome) bool {
	if own == nil {
		return r.labellingOf(other) != nil
	}
	l := r.labellingOf(own)
	return l != nil && (isAmong(l.lacking, id) || !known(o.score) && !isAmong(l.failed, id))
}

// skips reports an item that a series is not meant to have a value for: one outside its sample or its reference,
// or one that a built-in metric or a profile had before it and found nothing to measure in.
func (r *Reader) skips(of *run, s *series, id uint32) bool {
	if s == nil {
		return false
	}
	if s.skips == nil {
		const answered = "SELECT item_id FROM main.outputs WHERE step_id = ? AND output_id IS NOT NULL AND error_id IS NULL"
		sample := r.sampleOf(s)
		var referenced, measured map[uint32]bool
		if s.referenceID != 0 && r.listRuns().records[s.referenceID] != nil && r.runs.records[s.referenceID].role == "reference" {
			referenced = r.itemSet(answered, s.referenceID)
		}
		if strings.HasPrefix(s.definition, "built-in") {
			measured = r.itemSet(answered, of.id)
		}
		s.skips = func(id uint32) bool {
			return of.isProfile() || s.leavesOut(id) || sample != nil && !sample[id] || referenced != nil && !referenced[id] || measured[id]
		}
	}
	return s.skips(id)
}

// repeatsOn expects of an item as many repeats as its run tried, or as its fullest item has, but no more than the other run gave it.
// A run that is set against itself goes by the other runs that the query has read.
func (r *Reader) repeatsOn(id uint32, of *run, own, other *series) (repeats, lost int) {
	if of.tried == nil {
		of.tried, of.failedTries = map[uint32]int{}, map[uint32]int{}
		r.each("SELECT item_id, count(*), count(error_id) FROM main.outputs WHERE step_id = ? GROUP BY item_id", func(row Row) {
			of.tried[uint32(row.Int(0))], of.failedTries[uint32(row.Int(0))] = int(row.Int(1)), int(row.Int(2))
		}, of.id)
	}
	got := max(r.repeatsOf(own).counts[id], 1)
	expected, enough := max(r.repeatsOf(own).most, of.tried[id], got+of.failedTries[id]), 0
	for _, s := range r.seriesOf(of) {
		if s.step == own.step && s.hasRepeats { // a blank cell shows only beside the row's other cells
			expected = max(expected, r.repeatsOf(s).counts[id])
		}
	}
	if other == own {
		enough = max(r.mostRepeatsOn(own.metric)[id], got+of.failedTries[id])
	} else if other != nil {
		enough = r.repeatsOf(other).counts[id]
	}
	if enough > 0 {
		expected = min(expected, enough)
	}
	return max(expected, got), max(0, expected-got)
}

// mostRepeatsOn returns the most repeats that any run that has been read has of each item.
func (r *Reader) mostRepeatsOn(metric string) map[uint32]int {
	if r.runs.mostRepeats[metric] == nil {
		most := map[uint32]int{}
		for _, of := range r.runs.records {
			for _, s := range of.series {
				if s.metric != metric || !s.hasRepeats {
					continue
				}
				for id, count := range r.repeatsOf(s).counts {
					most[id] = max(most[id], count)
				}
			}
		}
		r.runs.mostRepeats[metric] = most
	}
	return r.runs.mostRepeats[metric]
}

// ShortItems lists the items of a block on which the candidate has a value from only some of its repeats.
func (r *Reader) ShortItems(q struct{ Block Handle }) (rows []PartItem) {
	for _, b := range r.blocks.get(r, q.Block) {
		if b.after.described().isRepeated {
			r.eachState(b, func(it item) {
				if it.after.lost > 0 {
					rows = append(rows, PartItem{ID(it.id)})
				}
			})
		}
	}
	return rows
}

// bounds are the worst and the best value that an item can have. Either may be unknown.
type bounds struct{ worst, best float64 }

// boundsOf takes what was stated, or else 0 for values that are never negative, and 1 for shares.
func (r *Reader) boundsOf(c *comparison, given *float64) bounds {
	b, a := c.before.described(), c.after.described()
	lowest, highest, low, high := min(b.lowest, a.lowest), max(b.highest, a.highest), unknown, unknown
	if lowest >= 0 {
		low = 0
	}
	// A cost or a time may well be below 1, so where less is better only right-or-wrong values are shares.
	if lowest >= 0 && highest <= 1 && (c.goodSign > 0 || r.repeatsOf(b).rightOrWrong && r.repeatsOf(a).rightOrWrong) {
		high = 1
	}
	found := map[int]bounds{1: {low, high}, -1: {high, low}, 0: {unknown, unknown}}[c.goodSign]
	if given != nil && c.contradicts(*given) {
		return bounds{unknown, found.best}
	} else if given != nil {
		return bounds{*given, or(b.best, or(a.best, found.best))}
	}
	return bounds{or(b.worst, or(a.worst, found.worst)), or(b.best, or(a.best, found.best))}
}

// contradicts reports a run that has a value beyond what is given as the worst.
func (c *comparison) contradicts(worst float64) bool {
	return slices.ContainsFunc([]*series{c.before.described(), c.after.described()}, func(s *series) bool {
		return c.goodSign > 0 && s.lowest < worst || c.goodSign < 0 && s.highest > worst
	})
}

// filled returns an outcome with what it lacks at a bound, unless that is a label. A value that is wholly lacking gets a weight.
func (r *Reader) filled(c *comparison, s side, id uint32, o outcome, bound, weight float64) value {
	if o.awaitsLabel {
		return o.value
	} else if !known(o.score) {
		return value{bound, weight, unknown, nil}
	} else if o.lost == 0 {
		return o.value
	}
	means := cursor{columns: r.valuesOf(s.series, "")}
	sum := means.at(id).score*float64(o.repeats-o.lost) + bound*float64(o.lost)
	if c.reduce == "" || !known(sum) {
		return value{sum / float64(o.repeats), o.weight, unknown, nil}
	}
	chance, k, err := c.reduce.parse()
	if r.fail(err); err != nil {
		return noValue
	}
	return value{chance(min(max(int(math.Round(sum)), 0), o.repeats), o.repeats, k), o.weight, unknown, nil}
}

// usualWeight is what an item is taken to weigh if neither run has a value for it.
func (r *Reader) usualWeight(s *series) float64 {
	weights, total := r.valuesOf(s, "").weights, 0.0
	for _, weight := range weights {
		total += weight
	}
	return or(total/float64(len(weights)), 1)
}

// leaveOutEdits has a part compare the items that are the same in both runs, if nothing else is in the way.
func (p *part) leaveOutEdits() {
	k := *p.check
	if len(k.differing) == 0 || len(k.differing) == k.shared || k.profiles > 0 || k.apart {
		return
	}
	p.edited = map[uint32]bool{}
	for _, id := range k.differing {
		p.edited[id] = true
	}
	k.inputs, k.differing, k.causes, k.onlyAnswersDiffer, p.check = Unverified, nil, nil, false, &k
	if k.unknown+len(k.unlikeFields) == 0 {
		k.inputs = Identical
		k.causes.Add("equal_hashes", k.shared-len(p.edited))
	}
}
