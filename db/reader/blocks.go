package reader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// block is some items of one comparison: all that it covers, or one slice.
type block struct {
	*comparison
	handle Handle
	// items is nil if the block covers every item, and each is its own unit.
	items *items
	// slice is the value of the field, or else the task. It is empty for a plain comparison.
	slice             string
	field             string // that it is a slice of
	inOverall, inMain bool
}

func (r *Reader) newBlock(c *comparison, items *items) *block {
	b := &block{comparison: c, items: items, slice: c.task}
	if items != nil {
		b.slice, b.field = cmp.Or(items.slice, c.task), items.field
	}
	b.handle = r.blocks.add(b)
	return b
}

// size counts a block's items, whether or not they have values.
func (b *block) size() int {
	if b.items != nil {
		return len(b.items.ids)
	}
	return b.baseline.items + b.candidate.items - b.check.shared
}

// eachItem visits the given items, or if those are nil the baseline's, with both runs' values. All pairing is done here.
func (r *Reader) eachItem(c *comparison, among *items, visit func(id uint32, unit int32, before, after value)) {
	before, after := cursor{columns: r.valuesOf(c.before.series, c.reduce)}, cursor{columns: r.valuesOf(c.after.series, c.reduce)}
	if among == nil {
		among = &items{ids: before.ids}
	}
	for i, id := range among.ids {
		if c.edited != nil && c.edited[id] {
			visit(id, among.unit(i), noValue, noValue)
		} else {
			visit(id, among.unit(i), before.at(id), after.at(id))
		}
	}
}

func (r *Reader) planBlocks(p *pair) []*block {
	if p.blocks != nil {
		return p.blocks
	}
	p.blocks = []*block{}
	for _, part := range r.wholeParts(p) {
		// A condition can choose among tasks, and those that it leaves no item are not missed.
		if part.task != "" && p.Where != "" && len(part.all.ids) == 0 {
			continue
		}
		for _, c := range r.comparisonsOf(part) {
			// Slices only add blocks, unless the overall row is to be made of them. A suite has its tasks as slices already.
			isSliced := c.plan == Paired && len(part.slices) > 0
			if !isSliced || !p.EqualSlices {
				p.blocks = append(p.blocks, r.newBlock(c, part.all))
			}
			for _, slice := range part.slices {
				if isSliced && (p.EqualSlices || part.task == "" || slice.field != "task") {
					p.blocks = append(p.blocks, r.newBlock(c, slice))
				}
			}
		}
	}
	p.markOverall()
	return p.blocks
}

// markOverall finds the blocks that have an overall row. Unless metrics are named, that takes a metric which every
// task has. Where no such metric is one to raise, a row called main takes each task's own.
func (p *pair) markOverall() {
	tasks, partsWith := map[*part]bool{}, map[string]map[*part]bool{}
	blocks := slices.DeleteFunc(slices.Clone(p.blocks), func(b *block) bool { return b.field != "" && !p.EqualSlices })
	for _, b := range blocks {
		if partsWith[b.metric] == nil {
			partsWith[b.metric] = map[*part]bool{}
		}
		if partsWith[b.metric][b.part] = true; b.slice != "" {
			tasks[b.part] = true
		}
	}
	p.tasks = len(tasks)
	inEvery := func(b *block) bool { return b.metric != "" && len(partsWith[b.metric]) == p.tasks }
	needsMain := p.tasks > 1 && !slices.ContainsFunc(blocks, func(b *block) bool { return inEvery(b) && b.goodSign > 0 })
	for _, b := range blocks {
		if b.slice != "" && p.Metrics == "" {
			b.inOverall, b.inMain = inEvery(b), b.isMain && needsMain
		} else if b.slice != "" {
			b.inOverall, b.inMain = slices.Contains(p.metrics, b.metric), b.isMain && slices.Contains(p.metrics, mainMetric)
		}
	}
}

// Block is a row of pairs().
type Block struct {
	Block     Handle `sql:"block"`
	Pair      int    `sql:"pair"`
	Baseline  string `sql:"baseline"`
	Candidate string `sql:"candidate"`
	Metric    string `sql:"metric"`
	// Reference is the bare name, and is empty in a suite, where each task has its own.
	Reference string `sql:"reference"`
	Slice     string `sql:"slice"`
	Field     string `sql:"field"` // that it is a slice of
	InOverall bool   `sql:"in_overall"`
	InMain    bool   `sql:"in_main"`
	IsMain    bool   `sql:"is_main"`
	Plan      Plan   `sql:"plan"`
	GoodSign  int    `sql:"good_sign"`

	// ScoredAgainst is the reference as it is shown, with its version if that is no longer current.
	ScoredAgainst   string `sql:"scored_against"`
	Part            Handle `sql:"part"`
	BaselineSeries  ID     `sql:"baseline_series"`
	CandidateSeries ID     `sql:"candidate_series"`
}

// Pairs lists the blocks of a request.
func (r *Reader) Pairs(q Request) (rows []Block) {
	if q.Candidates == "" {
		r.fail(errors.New("it needs a baseline and a candidate"))
	}
	if q.EqualSlices && len(r.namesIn(q.By)) != 1 {
		r.fail(errors.New("equal slices need just one field to slice by"))
	}
	for _, name := range slices.Concat(r.namesIn(q.Baselines), r.namesIn(q.Candidates)) {
		if len(r.runsNamed(name)) == 0 {
			r.fail(fmt.Errorf("no run named %q", name))
		}
	}
	for _, p := range r.pairsOf(q) {
		for _, b := range r.planBlocks(p) {
			rows = append(rows, Block{b.handle, p.number, p.baseline, p.candidate, b.metric, b.apartBy(), b.slice, b.field, b.inOverall, b.inMain, b.isMain,
				b.plan, b.goodSign, b.reference(), b.part.handle, ID(b.before.described().id), ID(b.after.described().id)})
		}
	}
	return rows
}

// planOf says how some blocks are tested together, and which way their metric is better.
func planOf(blocks []*block) (plan Plan, goodSign int) {
	has := func(holds func(*block) bool) bool { return slices.ContainsFunc(blocks, holds) }
	plan = blocks[0].plan
	for _, b := range blocks {
		plan, goodSign = min(plan, b.plan), goodSign+b.goodSign
	}
	switch {
	case has(func(b *block) bool { return b.plan == Refused }):
		plan = Refused
	case has(func(b *block) bool { return b.goodSign < 0 }) && has(func(b *block) bool { return b.goodSign > 0 }):
		plan = UnlikeTasks
	case has(func(b *block) bool { return b.plan == Paired }):
		plan = Paired
	}
	return plan, cmp.Compare(goodSign, 0)
}

// CanTest reports whether some blocks have per-item values to test.
func (r *Reader) CanTest(q struct{ Blocks Blocks }) bool {
	blocks := r.blocksOf(q.Blocks)
	if len(blocks) == 0 {
		return false
	}
	plan, _ := planOf(blocks)
	return plan == Paired || plan == Unpaired
}
