package reader

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/content"
	"evaldb/internal/groups"
	"evaldb/internal/notes"
	"evaldb/internal/stats"
)

// SearchRequest holds the arguments of group_search() and found_groups(), in order.
type SearchRequest struct {
	Blocks Blocks // paired ones of one pair of runs, which cover no item twice
	Alpha  float64
	Alone  bool // they set one run against itself, and the search is for where it is weak
}

// searched is an item that takes part in a search. Its gain counts an error as the worst value.
type searched struct {
	block        int32
	id           uint32
	unit         int32
	gain, weight float64
	lacks        [2]bool // each run errored on it
}

func (it searched) isLost() bool { return it.gain < 0 }

// search is the items of some blocks, with those of a unit together.
type search struct {
	blocks []*block
	alone  bool
	items  []searched
	places []map[uint32]int // for each block, the index of each item
	groups.Result
	fields    itemFields
	hasInputs bool
}

func (r *Reader) searchOf(q SearchRequest) *search {
	if s := r.searches[q]; s != nil {
		return s
	}
	s := &search{blocks: r.blocksOf(q.Blocks), alone: q.Alone}
	if len(s.blocks) == 0 {
		return nil
	} else if slices.ContainsFunc(s.blocks, func(b *block) bool { return b.plan != Paired || b.pair != s.blocks[0].pair }) {
		r.fail(errors.New("its blocks must be paired, and of one pair of runs"))
		return nil
	}
	for i, b := range s.blocks {
		items := r.gainsOf(b, int32(i), s.alone)
		s.items, s.places = append(s.items, items...), append(s.places, make(map[uint32]int, len(items)))
	}
	slices.SortStableFunc(s.items, func(a, b searched) int { return cmp.Compare(a.unit, b.unit) })
	items := make([]groups.Item, len(s.items))
	for i, it := range s.items {
		items[i], s.places[it.block][it.id] = groups.Item{Value: it.gain, Weight: it.weight, Unit: it.unit}, i
	}
	s.Result = groups.Search(items, r.candidatesOf(s), groups.Options{Alpha: q.Alpha, WeakOnly: s.alone && s.blocks[0].goodSign != 0})
	r.searches[q] = s
	return s
}

// gainsOf lists the items that have a value, or that a run errored on. A group in which every answer failed must not vanish.
func (r *Reader) gainsOf(b *block, number int32, alone bool) (items []searched) {
	before, after := b.before.described(), b.after.described()
	worst := r.boundsOf(b.comparison, nil).worst
	if !known(worst) {
		worst = map[int]float64{1: min(before.lowest, after.lowest), -1: max(before.highest, after.highest), 0: unknown}[b.goodSign]
	}
	usual := r.usualWeight(b.after.series)
	r.eachState(b, func(it item) {
		values := [2]value{it.before.value, it.after.value}
		if it.state == errored && known(worst) && (alone || known(values[0].score) || known(values[1].score)) {
			weight := or(values[0].weight, or(values[1].weight, usual))
			values = [2]value{r.filled(b.comparison, b.before, it.id, it.before, worst, weight), r.filled(b.comparison, b.after, it.id, it.after, worst, weight)}
		}
		gain := b.gain(values[0], values[1])
		if !alone && b.baseline.id == b.candidate.id { // two names of one record
			gain *= 0
		}
		if known(gain) {
			items = append(items, searched{number, it.id, it.unit, gain, (values[0].weight + values[1].weight) / 2, [2]bool{it.before.errored(), it.after.errored()}})
		}
	})
	return items
}

// Search is the row of group_search(): what was searched, and how large a difference could have been found.
type Search struct {
	Items    int        `sql:"items"`
	Units    int        `sql:"units"`
	Fields   int        `sql:"field_groups"`
	Words    int        `sql:"word_groups"`
	Findings int        `sql:"findings"`
	Notes    notes.List `sql:"notes"`
}

// Search searches some blocks for groups that differ from the rest.
func (r *Reader) Search(q SearchRequest) []Search {
	s := r.searchOf(q)
	if s == nil {
		return nil
	}
	row, first := Search{Items: len(s.items), Units: s.Units, Fields: s.Fields, Words: s.Words, Findings: len(s.Findings)}, s.blocks[0]
	var reach notes.List
	for _, one := range s.Reach {
		reach.Add("reach", one.Items, one.Difference)
	}
	switch isLevel := !slices.ContainsFunc(s.items, func(it searched) bool { return it.gain != s.items[0].gain }); {
	case s.Units < 2*groups.Smallest:
		row.Notes.Add("too_few_to_search", s.Units, len(s.items), 2*groups.Smallest)
	case isLevel:
		row.Notes.Add("all_items_alike", oneIf(s.alone))
	case s.Fields+s.Words == 0:
		row.Notes.Add("nothing_to_search", groups.Smallest)
	case len(s.Findings) == 0:
		row.Notes.Add("no_group", s.Fields, s.Words, reach)
	default:
		row.Notes.Add("groups_searched", s.Fields, s.Words)
	}
	if len(s.fields.results) > 0 {
		row.Notes.Add("results_not_searched", slices.Sorted(maps.Keys(s.fields.results)))
	}
	if unnamed := slices.DeleteFunc(slices.Sorted(maps.Keys(s.fields.values)), groups.CanBeNamed); len(unnamed) > 0 {
		row.Notes.Add("names_not_searched", unnamed)
	}
	if len(s.blocks) > 1 {
		row.Notes.Add("counted_by_item")
	}
	if !s.hasInputs && len(s.items) > 0 {
		row.Notes.Add("inputs_not_searched")
	}
	if hasStatistic(first) {
		row.Notes.Add("searched_by_item", first.metric)
	}
	return []Search{row}
}

// Group is a row of found_groups().
type Group struct {
	Rank  int    `sql:"rank"`
	Name  string `sql:"name"`
	Where Names  `sql:"conditions"` // with those of the request
	// Blocks hold its items, and Rest those of no finding so far. Both can be tested.
	Blocks          Blocks  `sql:"blocks"`
	Rest            Blocks  `sql:"rest"`
	Items           int     `sql:"items"`
	Errored         int     `sql:"errored"`
	ErroredBaseline int     `sql:"errored_baseline"`
	IsWorse         bool    `sql:"is_worse"` // than the rest
	ShareOfLosses   float64 `sql:"share_of_losses"`
	P               float64 `sql:"p_adjusted"`
	Aliases         Names   `sql:"aliases"`
}

// Groups lists the findings of a search, the clearest first.
func (r *Reader) Groups(q SearchRequest) (rows []Group) {
	s := r.searchOf(q)
	if s == nil || len(s.Findings) == 0 {
		return nil
	}
	// In one run, an item's loss is what it lacks of the best value that any has.
	var level, allLosses float64
	if s.alone {
		level = slices.MaxFunc(s.items, func(a, b searched) int { return cmp.Compare(a.gain, b.gain) }).gain
	}
	lossOf := func(it searched) float64 { return it.weight * max(0, level-it.gain) }
	for _, it := range s.items {
		allLosses += lossOf(it)
	}
	isFound := make([]bool, len(s.items))
	for rank, found := range s.Findings {
		g := Group{Rank: rank + 1, Name: found.Name, Where: r.narrowed(s.blocks[0].pair.Scope, found.Where), Items: len(found.Members), IsWorse: found.IsWorse, P: found.P}
		isMember := make([]bool, len(s.items))
		for _, i := range found.Members {
			isMember[i], isFound[i] = true, true
			g.ErroredBaseline += oneIf(s.items[i].lacks[baselineSide] && !s.alone)
			g.Errored, g.ShareOfLosses = g.Errored+oneIf(s.items[i].lacks[candidateSide]), g.ShareOfLosses+lossOf(s.items[i])
		}
		if g.ShareOfLosses /= allLosses; s.blocks[0].goodSign == 0 {
			g.ShareOfLosses = unknown
		}
		g.Blocks, g.Rest = r.blocksAmong(s, func(i int) bool { return isMember[i] }), r.blocksAmong(s, func(i int) bool { return !isFound[i] })
		var aliases []string
		for _, alias := range found.Aliases {
			// Other ranges of the same number add nothing.
			if alias.Kind == groups.ByWord || fieldOf(alias.Where[0]) != fieldOf(found.Where[0]) {
				aliases = append(aliases, alias.Name)
			}
		}
		if aliases != nil {
			g.Aliases = Names(toJSON(aliases))
		}
		rows = append(rows, g)
	}
	return rows
}

func fieldOf(condition string) string {
	parsed, _ := content.ParseConditions([]string{condition})
	return strings.ToLower(parsed[0].Field)
}

// narrowed adds a group's conditions to a scope's. Several values of one field are alternatives, so the group's takes the place of the others.
func (r *Reader) narrowed(scope Scope, conditions []string) Names {
	var all []string
	if scope.Split != "" {
		all = append(all, "split="+scope.Split)
	}
	own, _ := content.ParseConditions(conditions)
	for i, c := range r.conditionsIn(scope) {
		if c.Operator != "=" || own[0].Operator != "=" || !strings.EqualFold(c.Field, own[0].Field) {
			all = append(all, r.namesIn(scope.Where)[i])
		}
	}
	return Names(toJSON(append(all, conditions...)))
}

// blocksAmong makes a block of the chosen items of each block of a search.
func (r *Reader) blocksAmong(s *search, chosen func(i int) bool) Blocks {
	byBlock, handles := make([][]searched, len(s.blocks)), []Handle{}
	for i, it := range s.items {
		if chosen(i) {
			byBlock[it.block] = append(byBlock[it.block], it)
		}
	}
	for i, list := range byBlock {
		slices.SortFunc(list, func(a, b searched) int { return cmp.Compare(a.id, b.id) })
		among := &items{lowest: unknown}
		for _, it := range list {
			among.add(it.id, it.unit)
		}
		if len(list) > 0 {
			handles = append(handles, r.newBlock(s.blocks[i].comparison, among).handle)
		}
	}
	return Blocks(toJSON(handles))
}

// Contrast is the interval of the difference between a run's means on two sets of items.
type Contrast struct {
	Low  float64 `sql:"ci_low"`
	High float64 `sql:"ci_high"`
}

// Contrast gives no row where the figure is no mean.
func (r *Reader) Contrast(q struct{ Blocks, Rest Blocks }) []Contrast {
	var samples [2]stats.Sample
	options := stats.Options{Draws: 1} // only the interval is wanted
	for side, list := range []Blocks{q.Rest, q.Blocks} {
		var layout layoutBuilder
		for _, b := range r.blocksOf(list) {
			if options.LowerIsBetter = b.goodSign < 0; hasStatistic(b) {
				return nil
			}
			r.eachItem(b.comparison, b.items, func(_ uint32, unit int32, _, v value) {
				if known(v.score) {
					samples[side].Values, samples[side].Weights = append(samples[side].Values, v.score), append(samples[side].Weights, v.weight)
					layout.add(unit, 0)
				}
			})
		}
		samples[side].Layout = layout.Layout
	}
	if len(samples[0].Values) == 0 || len(samples[1].Values) == 0 {
		return nil
	}
	result, err := stats.UnpairedTest(r.ctx, samples[0], samples[1], options)
	r.fail(err)
	return []Contrast{{result.CILow, result.CIHigh}}
}
