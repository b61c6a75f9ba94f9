package reader

import (
	"cmp"
	"slices"
)

// Selection chooses among the items of a request. The first metric that it names decides, or else the main one.
type Selection struct {
	Request
	Slice  string // only the items with this value of the field, or of this task
	Only   string // a fate, or one of fell, rose, changed and failed, which overlap
	Grep   Names  // only the items that have each of these in their key or some text
	AlsoIn Names  // further runs or suites whose texts count
}

// Select returns blocks of the chosen items. They are listed and tested like any others.
func (r *Reader) Select(q Selection) Blocks {
	var chosen []Handle
	for _, pair := range r.pairsOf(q.Request) {
		for _, p := range r.wholeParts(pair) {
			c, all := &comparison{part: p, check: p.check, before: noSide, after: noSide}, r.comparisonsOf(p)
			if len(all) > 0 {
				c = all[max(0, slices.IndexFunc(all, func(c *comparison) bool { return len(pair.metrics) > 0 && c.metric == pair.metrics[0] }))]
			}
			keeps := r.filterOf(c, q)
			for _, among := range append(p.slices, p.all)[:max(len(p.slices), 1)] {
				// Without a slice's name, the first field's slices cover every item once.
				if whole := q.Slice == "" || q.Slice == p.task; whole && len(p.slices) > 0 && among.field != p.slices[0].field || !whole && (among == nil || among.slice != q.Slice) {
					continue
				}
				if keeps != nil {
					from := r.listOf(&block{comparison: c, items: among})
					among = &items{field: from.field, slice: from.slice, lowest: from.lowest}
					r.eachState(&block{comparison: c, items: from}, func(it item) {
						if it.state != edited && keeps(it) {
							among.add(it.id, it.unit)
						}
					})
				}
				chosen = append(chosen, r.newBlock(c, among).handle)
			}
		}
	}
	return Blocks(toJSON(chosen))
}

// gain is turned so that more is better. A single run is compared with itself, and its items go by their own values.
func (c *comparison) gain(before, after value) float64 {
	change := c.standing(after)
	if c.baseline.id != c.candidate.id {
		change -= c.standing(before)
	}
	return float64(cmp.Or(c.goodSign, 1))*change + 0
}

// filterOf returns nil if every item is kept.
func (r *Reader) filterOf(c *comparison, q Selection) func(item) bool {
	if q.Only == "" && q.Grep == "" && c.edited == nil {
		return nil
	}
	var matching, failedBefore, failedAfter map[uint32]bool
	if q.Grep != "" {
		matching = r.itemsHolding(r.namesIn(q.Grep), r.runsSearched(c, q.AlsoIn))
	}
	if q.Only == "failed" {
		failedBefore, failedAfter = r.failedItemsOf(c.baseline), r.failedItemsOf(c.candidate)
	}
	fateOf := r.fatesIn(c)
	return func(it item) bool {
		before, after := c.standing(it.before.value), c.standing(it.after.value)
		if matching != nil && !matching[it.id] {
			return false
		}
		switch q.Only {
		case "":
			return true
		case "fell":
			return c.movement(it) == worse || it.candidateErrored()
		case "rose":
			return c.movement(it) == better
		case "changed":
			return before != after && (known(before) || known(after)) && (it.state == tested || it.state == errored || it.state == unlabelled)
		case "failed":
			return c.metric != "" && it.state == errored || failedBefore[it.id] || failedAfter[it.id]
		}
		return fateOf(it) == fate(q.Only)
	}
}

// fate is the one list that an item belongs in.
type fate string

const (
	worse     fate = "worse"
	better    fate = "better"
	unchanged fate = "unchanged"
	inError   fate = "errored"
	notRun    fate = "not_run" // a run lacks the item, or a label on it, or was not meant to have a value for it
)

// movement goes by whatever values an item has. Within one run, an item is better if it has the run's best value, and otherwise worse.
func (c *comparison) movement(it item) fate {
	gain := c.gain(it.before.value, it.after.value)
	switch alone := c.baseline.id == c.candidate.id; {
	case !known(gain):
		return unchanged
	case alone && c.isBest(c.standing(it.after.value)), !alone && gain > 0:
		return better
	case alone || gain < 0:
		return worse
	}
	return unchanged
}

// isBest reports the candidate's best value, unless that is 0 where more is better.
func (c *comparison) isBest(score float64) bool {
	best := c.after.described().highest
	if c.goodSign < 0 {
		best = c.after.described().lowest
	}
	// A ratio has no best value, so its items go by whether they help it.
	return score == best && (c.goodSign < 0 || score != 0) || !known(best) && score*float64(cmp.Or(c.goodSign, 1)) >= 0
}

func (r *Reader) fatesIn(c *comparison) func(item) fate {
	isScored := c.before.series != nil && c.after.series != nil
	var failedBefore, failedAfter map[uint32]bool
	if !isScored {
		failedBefore, failedAfter = r.failedItemsOf(c.baseline), r.failedItemsOf(c.candidate)
	}
	return func(it item) fate {
		switch {
		case it.state == tested:
			return c.movement(it)
		// A run that lacks the metric altogether has only errored where it says so.
		case it.state == errored && isScored, (it.state == errored || it.state == unlabelled) && (failedBefore[it.id] || failedAfter[it.id]):
			return inError
		}
		return notRun
	}
}

// Item is an item of two runs, with their values.
type Item struct {
	BaselineID     ID      `sql:"baseline_id"`
	CandidateID    ID      `sql:"candidate_id"`
	ItemID         ID      `sql:"item_id"`
	Slice          string  `sql:"slice"`
	Task           string  `sql:"task"`
	Metric         string  `sql:"metric"`
	Plan           Plan    `sql:"plan"`
	BaselineValue  float64 `sql:"baseline_value"`
	CandidateValue float64 `sql:"candidate_value"`
	Gain           float64 `sql:"gain"`
}

func (b *block) item(id uint32, before, after value) Item {
	return Item{ID(b.baseline.id), ID(b.candidate.id), ID(id), b.slice, b.task, b.metric, b.plan, before.weighed(), after.weighed(), b.gain(before, after)}
}

// listOf returns a block's items, whether or not they have values.
func (r *Reader) listOf(b *block) *items {
	if b.items != nil {
		return b.items
	}
	// Where the baseline has a value for every item of either run, no list of items need be read.
	if ids := r.valuesOf(b.before.series, "").ids; len(ids) == b.baseline.items && b.check.shared == b.candidate.items {
		return &items{ids: ids, lowest: unknown}
	}
	return r.itemsOf(b.part)
}

// Tally counts the items of some blocks, whether or not they have values. Its fates add up to Items.
type Tally struct {
	Items     int `sql:"items"`
	Better    int `sql:"better"`
	Worse     int `sql:"worse"`
	Unchanged int `sql:"unchanged"`
	Errored   int `sql:"errored"`
	NotRun    int `sql:"not_run"`
	// Metric is main where tasks go by different ones.
	Metric string `sql:"metric"`
	// ArePairs is false where items of two runs have nothing in common but, at most, their keys.
	ArePairs bool `sql:"are_pairs"`
	// RightOrWrong says that the runs have no value but 0 and 1, here or on any other item.
	RightOrWrong bool `sql:"right_or_wrong"`
	// OfLabels says that the values are labels, so that an item without one may well have been run.
	OfLabels bool `sql:"of_labels"`
}

// TallyItems returns one row.
func (r *Reader) TallyItems(q struct{ Blocks Blocks }) []Tally {
	blocks := r.blocksOf(q.Blocks)
	t := Tally{ArePairs: len(blocks) == 0, RightOrWrong: len(blocks) > 0}
	for _, b := range blocks {
		if t.Metric = cmp.Or(t.Metric, b.metric); differ(t.Metric, b.metric) {
			t.Metric = mainMetric
		}
		t.Items, t.ArePairs = t.Items+b.size(), t.ArePairs || b.check.isPairable() || b.baseline.id == b.candidate.id
		for _, s := range []*series{b.before.series, b.after.series} {
			t.OfLabels = t.OfLabels || r.labellingOf(s) != nil
			t.RightOrWrong = t.RightOrWrong && !slices.ContainsFunc(r.valuesOf(s, b.reduce).scores, func(x float64) bool { return known(x) && x != 0 && x != 1 })
		}
		fateOf := r.fatesIn(b.comparison)
		r.eachState(b, func(it item) {
			switch fateOf(it) {
			case unchanged:
				t.Unchanged++
			case better:
				t.Better++
			case worse:
				t.Worse++
			case inError:
				t.Errored++
			case notRun:
				t.NotRun++
			}
		})
	}
	return []Tally{t}
}

// Moved lists the items of some paired blocks on which the baseline has a value, and the candidate another or an error.
func (r *Reader) Moved(q struct{ Blocks Blocks }) (rows []Item) {
	for _, b := range r.blocksOf(q.Blocks) {
		if b.plan != Paired {
			continue
		}
		r.eachState(b, func(it item) {
			if it.candidateErrored() || known(it.before.weighed()+it.after.weighed()) && b.standing(it.before.value) != b.standing(it.after.value) {
				rows = append(rows, b.item(it.id, it.before.value, it.after.value))
			}
		})
	}
	return rows
}

// Values lists every item of a block. Here a rate with no denominator has the value that is stored for it.
func (r *Reader) Values(q struct{ Block Handle }) (rows []Item) {
	for _, b := range r.blocks.get(r, q.Block) {
		r.eachItem(b.comparison, r.listOf(b), func(id uint32, _ int32, before, after value) {
			before.weight, after.weight = 1, 1
			rows = append(rows, b.item(id, before, after))
		})
	}
	return rows
}

// PartItem is an item that a part covers.
type PartItem struct {
	ItemID ID `sql:"item_id"`
}

// PartItems lists the items of either run of a part that are in its scope.
func (r *Reader) PartItems(q struct{ Part Handle }) (rows []PartItem) {
	for _, p := range r.parts.get(r, q.Part) {
		for _, id := range r.itemsInScope(p) {
			rows = append(rows, PartItem{ID(id)})
		}
	}
	return rows
}

func (r *Reader) itemsInScope(p *part) []uint32 {
	if p.check == nil { // a task that only one side has is set against itself
		alone, run := &pair{Request: p.pair.Request}, cmp.Or(p.baseline, p.candidate)
		p = r.addPart(alone, p.task, run, run)
	}
	r.wholeParts(p.pair)
	return r.itemsOf(p).ids
}
