package reader

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"evaldb/internal/content"
)

// items are some items of a part, in order of id.
type items struct {
	ids []uint32
	// units is nil or has a number for each. Items with the same one, other than 0, count as one observation.
	units        []int32
	field, slice string
	// lowest is the least value of a slice's field as a number, which puts bins in order.
	lowest float64
	// unknownField is one that chooses or slices them, and that no item has. resultField is one that is a result of the runs.
	unknownField, resultField string
}

func (s *items) add(id uint32, unit int32) {
	if unit != 0 && s.units == nil {
		s.units = make([]int32, len(s.ids), cap(s.ids))
	}
	if s.ids = append(s.ids, id); s.units != nil {
		s.units = append(s.units, unit)
	}
}

func (s *items) unit(i int) int32 {
	if s.units == nil {
		return 0
	}
	return s.units[i]
}

// unitKey names a cluster or a group of exact copies within a task, or an input that several tasks have.
type unitKey struct {
	task             string
	clusters         [2]int32
	copyGroup, input int32
}

// listed is an item of either run of a part, with all that can describe it.
type listed struct {
	own, other, ofDataset *member // the last two may be noMember
	split                 int32
}

var noMember = &member{}

func (l listed) kind() int32    { return cmp.Or(l.own.kind, l.other.kind, l.ofDataset.kind) }
func (l listed) cluster() int32 { return cmp.Or(l.own.cluster, l.other.cluster) }

func (r *Reader) unitOf(p *part, l listed) int32 {
	switch {
	case p.hasTwin && l.own.input != 0:
		return r.units.of(unitKey{input: l.own.input})
	case l.cluster() != 0:
		return r.units.of(unitKey{task: p.task, clusters: r.clustersOf(l)})
	case l.other.copyGroup != 0 && l.own.copyGroup != 0:
		return r.units.of(unitKey{task: p.task, copyGroup: l.own.copyGroup})
	}
	return 0
}

// listItems returns the items of either run that are in a split, if one is given. Only if they are to be described does it read their dataset.
func (r *Reader) listItems(p *part, split string, described bool) []listed {
	own, others := r.membersOf(p.baseline.id, p.baseline.items), r.membersOf(p.candidate.id, p.candidate.items)
	var inDataset []member
	var splits map[uint32]int32
	if described {
		inDataset = r.membersOf(cmp.Or(p.baseline.dataset, p.candidate.dataset), 0)
	}
	if described || split != "" {
		splits = r.splitsOf(r.cohortOf(p))
	}
	take := func(members *[]member, id uint32) *member {
		for ; len(*members) > 0 && (*members)[0].item <= id; *members = (*members)[1:] {
			if first := &(*members)[0]; first.item == id {
				*members = (*members)[1:]
				return first
			}
		}
		return noMember
	}
	all, wanted := make([]listed, 0, max(len(own), len(others))), r.words.of(split)
	for len(own)+len(others) > 0 {
		if len(own) == 0 || len(others) > 0 && others[0].item < own[0].item {
			all, others = append(all, listed{own: &others[0], other: noMember}), others[1:]
		} else {
			all, own = append(all, listed{own: &own[0], other: take(&others, own[0].item)}), own[1:]
		}
		l := &all[len(all)-1]
		if l.ofDataset, l.split = take(&inDataset, l.own.item), splits[l.own.item]; wanted != 0 && l.split != wanted {
			all = all[:len(all)-1]
		}
	}
	return all
}

// itemsOf returns all the items that a part covers.
func (r *Reader) itemsOf(p *part) *items {
	if p.all != nil {
		return p.all
	}
	all := &items{lowest: unknown}
	for _, l := range r.listItems(p, "", false) {
		all.add(l.own.item, 0)
	}
	return all
}

// chooseItems gives the parts of one pair their items and slices, where it matters which those are.
// A leaderboard has many pairs of the same items, which are chosen once.
func (r *Reader) chooseItems(scope Scope, parts []*part) {
	key := fmt.Sprintf("%q", scope)
	for _, p := range parts {
		if key += ";"; p.needsItems(scope) {
			key += fmt.Sprintf("%p %p %d %d %q %t", r.membersOf(p.baseline.id, p.baseline.items), r.membersOf(p.candidate.id, p.candidate.items),
				cmp.Or(p.baseline.dataset, p.candidate.dataset), r.cohortOf(p), p.task, p.hasTwin)
			if len(r.ownFactsOf(p, r.fieldsOf(scope))) > 0 {
				key += fmt.Sprint(" ", p.baseline.id, p.candidate.id, p.pair.Reference)
			}
		}
	}
	if r.chosen[key] == nil {
		r.chooseAfresh(scope, parts)
		r.chosen[key] = parts
	}
	for i, p := range parts {
		p.all, p.slices = r.chosen[key][i].all, slices.Clip(r.chosen[key][i].slices)
	}
}

func (p *part) needsItems(scope Scope) bool {
	return p.isGrouped() || scope.narrows() || scope.By != ""
}

func (r *Reader) conditionsIn(scope Scope) content.Conditions {
	conditions, err := content.ParseConditions(r.namesIn(scope.Where))
	r.fail(err)
	return conditions
}

// fieldsOf lists those that slice, and then those of the conditions.
func (r *Reader) fieldsOf(scope Scope) []string {
	fields := r.namesIn(scope.By)
	for _, c := range r.conditionsIn(scope) {
		fields = append(fields, c.Field)
	}
	return fields
}

// choice is what a scope makes of an item: whether it is kept, and the word for its value of each field that slices.
type choice struct {
	kept   bool
	values []int32
}

func (r *Reader) chooseAfresh(scope Scope, parts []*part) {
	conditions, by, fields := r.conditionsIn(scope), r.namesIn(scope.By), r.fieldsOf(scope)
	describer, held, ofResults := r.newDescriber(append([]string{""}, fields...)), map[string]bool{}, map[string]bool{}
	values := make([][][]int32, len(by)) // by field, part and chosen item
	for f := range by {
		values[f] = make([][]int32, len(parts))
	}
	for i, p := range parts {
		if !p.needsItems(scope) {
			continue
		}
		for _, of := range []*run{p.baseline, p.candidate} {
			if of != nil && len(fields) > 0 {
				r.checkSteady(of, fields)
			}
		}
		p.all = &items{lowest: unknown}
		all, own := r.listItems(p, scope.Split, len(fields) > 0), r.ownFactsOf(p, fields)
		// A type or a split is known without reading any text.
		describer.readTexts(all, func(l listed) bool {
			return slices.ContainsFunc(fields, func(field string) bool {
				return !(field == "type" && l.kind() != 0 || field == "split" && l.split != 0)
			})
		})
		choices := map[description]choice{}
		sortedBefore, sortedAfter := r.sortedRepeatsOf(p.baseline, conditions), r.sortedRepeatsOf(p.candidate, conditions)
		for _, l := range all {
			d := describer.describe(l)
			c, seen := choices[d]
			if !seen {
				joint, before, after := describer.factsOf(d, p.task), describer.factsOf(d.of(baselineSide), p.task), describer.factsOf(d.of(candidateSide), p.task)
				for _, field := range addOwnFacts(own, l.own.item, joint, before, after) {
					ofResults[field] = true
				}
				// An item that meets the conditions in either run is kept, so that no run can slip out of a filter.
				c.kept = conditions.MetBy(joint) || metByAnyRepeat(conditions, before, sortedBefore, l.own.item) || metByAnyRepeat(conditions, after, sortedAfter, l.own.item)
				for f, field := range fields {
					value, has := joint.Get(field)
					if held[field] = held[field] || has; f < len(by) {
						c.values = append(c.values, r.words.of(value))
					}
				}
				if len(own) == 0 {
					choices[d] = c
				}
			}
			if c.kept {
				p.all.add(l.own.item, r.unitOf(p, l))
				for f := range by {
					values[f][i] = append(values[f][i], c.values[f])
				}
			}
		}
	}
	for _, p := range parts {
		for _, c := range conditions {
			p.all.noteField(c.Field, held, ofResults)
		}
	}
	for f, field := range by {
		for _, slice := range r.sliceItems(parts, values[f]) {
			if slice.field = field; len(by) > 1 {
				slice.slice = field + "=" + slice.slice
			}
			slice.noteField(field, held, ofResults)
		}
	}
}

func (s *items) noteField(field string, held, ofResults map[string]bool) {
	if len(held) > 0 && !held[field] {
		s.unknownField = field
	} else if ofResults[field] {
		s.resultField = field
	}
}

// sliceItems sorts each part's items by their values, or by bins of them that all parts share. It returns the new slices.
func (r *Reader) sliceItems(parts []*part, values [][]int32) (added []*items) {
	counts := map[int32]int{}
	for _, value := range slices.Concat(values...) {
		counts[value]++
	}
	byText := map[string]int{}
	for value, count := range counts {
		if value != 0 {
			byText[r.words.value(value)] = count
		}
	}
	bins := content.BinsOf(byText)
	for i, p := range parts {
		byName, byValue := map[string]*items{}, map[int32]*items{}
		for at, value := range values[i] {
			if byValue[value] == nil {
				name, number := content.NoValue, unknown
				if text := r.words.value(value); value != 0 {
					name, number = bins.Name(text), leadingNumber(text)
				}
				slice := cmp.Or(byName[name], &items{slice: name, lowest: number, resultField: p.all.resultField})
				byName[name], byValue[value], slice.lowest = slice, slice, or(min(slice.lowest, number), or(slice.lowest, number))
			}
			byValue[value].add(p.all.ids[at], p.all.unit(at))
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			p.slices, added = append(p.slices, byName[name]), append(added, byName[name])
		}
	}
	return added
}

var numberAtStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`) })

// leadingNumber puts "2 shots" before "10 shots". It is 0 for a text that starts with no number.
func leadingNumber(text string) float64 {
	number, _ := strconv.ParseFloat(numberAtStart().FindString(text), 64)
	return number
}
