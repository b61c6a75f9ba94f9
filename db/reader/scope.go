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

// NoValue is the slice of the items that lack the field.
const NoValue = "(none)"

// items are some items of a part, in order of id.
type items struct {
	ids []uint32
	// units is nil or has a number for each. Items with the same one, other than 0, count as one observation.
	units []int32
	slice string
	// lowest is the least value of a slice's field as a number, which puts bins in order.
	lowest float64
	// unknownField is one that a condition names, and that no item has.
	unknownField string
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
	task                      string
	cluster, copyGroup, input int32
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
		return r.units.of(unitKey{task: p.task, cluster: l.cluster()})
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

func (r *Reader) chooseAfresh(scope Scope, parts []*part) {
	conditions, err := content.ParseConditions(r.namesIn(scope.Where))
	r.fail(err)
	wanted := []string{scope.By}
	for _, c := range conditions {
		wanted = append(wanted, c.Field)
	}
	describer := r.newDescriber(wanted)
	values := make([][]int32, len(parts)) // the word for each chosen item's value of the field
	for i, p := range parts {
		if !p.needsItems(scope) {
			continue
		}
		p.all = &items{lowest: unknown}
		all := r.listItems(p, scope.Split, scope.Where != "" || scope.By != "")
		// A type or a split is known without reading any text.
		direct := func(l listed) int32 {
			if scope.Where != "" {
				return 0
			}
			return int32(oneIf(scope.By == "type"))*l.kind() + int32(oneIf(scope.By == "split"))*l.split
		}
		needsFacts := func(l listed) bool { return scope.Where != "" || scope.By != "" && direct(l) == 0 }
		describer.readTexts(all, needsFacts)
		type outcome struct {
			kept  bool
			value int32
		}
		outcomes, held := map[description]outcome{}, map[string]bool{}
		for _, l := range all {
			o := outcome{true, direct(l)}
			if needsFacts(l) {
				d, seen := describer.describe(l), false
				if o, seen = outcomes[d]; !seen {
					facts := describer.factsOf(d, p.task)
					value, _ := facts.Get(scope.By)
					o = outcome{conditions.MetBy(facts), r.words.of(value)}
					outcomes[d] = o
					for _, c := range conditions {
						_, has := facts.Get(c.Field)
						held[c.Field] = held[c.Field] || has
					}
				}
			}
			if o.kept {
				p.all.add(l.own.item, r.unitOf(p, l))
				values[i] = append(values[i], o.value)
			}
		}
		if at := slices.IndexFunc(conditions, func(c content.Condition) bool { return !held[c.Field] }); at >= 0 && len(all) > 0 {
			p.all.unknownField = conditions[at].Field
		}
	}
	if scope.By != "" {
		r.sliceItems(parts, values)
	}
}

// sliceItems sorts each part's items by their values, or by bins of them that all parts share.
func (r *Reader) sliceItems(parts []*part, values [][]int32) {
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
				name, number := NoValue, unknown
				if text := r.words.value(value); value != 0 {
					name, number = bins.Name(text), leadingNumber(text)
				}
				slice := cmp.Or(byName[name], &items{slice: name, lowest: number})
				byName[name], byValue[value], slice.lowest = slice, slice, or(min(slice.lowest, number), or(slice.lowest, number))
			}
			byValue[value].add(p.all.ids[at], p.all.unit(at))
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			p.slices = append(p.slices, byName[name])
		}
	}
}

var numberAtStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`) })

// leadingNumber puts "2 shots" before "10 shots". It is 0 for a text that starts with no number.
func leadingNumber(text string) float64 {
	number, _ := strconv.ParseFloat(numberAtStart().FindString(text), 64)
	return number
}
