package reader

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"evaldb/internal/content"
)

// Page is a part of the list of some blocks' items, which has those that lost the most first, and those without a gain last.
type Page struct {
	Blocks        Blocks
	Reversed      bool
	Limit, Offset int
	// GainsOf are other blocks of the same tasks, whose gains order the list. ByText is key or input, and orders it in their place.
	GainsOf Blocks
	ByText  string
	// Among is a JSON array of item ids. If it is given, the page has just those.
	Among string
}

// Placed is an item with its place in the whole list, from 0.
type Placed struct {
	Item
	Place int  `sql:"place"`
	Fate  fate `sql:"fate"`
	// Reference is the bare name of what its values were scored against.
	Reference string `sql:"scored_against"`
}

type entry struct {
	// Of equal entries, those of the task that lost the most come first.
	order, ofTask float64
	text          string
	id            uint32
	*block
}

// Items lists a page of items.
func (r *Reader) Items(q Page) (rows []Placed) {
	sign := 1 - 2*oneIf(q.Reversed)
	compare := func(a, b entry) int {
		if a.order != b.order {
			return cmp.Compare(a.order, b.order)
		}
		return cmp.Or(sign*strings.Compare(a.text, b.text), cmp.Compare(a.ofTask, b.ofTask), cmp.Compare(a.baseline.id, b.baseline.id), cmp.Compare(a.id, b.id), cmp.Compare(a.handle, b.handle))
	}
	if q.Among != "" {
		return r.placeItems(q, compare)
	}
	// Only the first entries are kept, so that a page of a long list needs no sorting of it all.
	var first []entry
	wanted, isTrimmed := q.Offset+q.Limit, false
	trim := func() {
		slices.SortFunc(first, compare)
		first, isTrimmed = first[:min(len(first), wanted)], true
	}
	r.eachEntry(q, func(e entry) {
		if wanted > 0 && (!isTrimmed || compare(e, first[wanted-1]) < 0) {
			if first = append(first, e); len(first) > 2*wanted {
				trim()
			}
		}
	})
	trim()
	from := min(max(q.Offset, 0), len(first))
	rows = r.rowsOf(first[from:])
	for i := range rows {
		rows[i].Place = from + i
	}
	return rows
}

// placeItems finds some items, and counts those that come before each.
func (r *Reader) placeItems(q Page, compare func(a, b entry) int) []Placed {
	ids := slices.Sorted(slices.Values(fromJSON[[]uint32](r, q.Among)))
	var all, found []entry
	r.eachEntry(q, func(e entry) {
		if all = append(all, e); isAmong(ids, e.id) {
			found = append(found, e)
		}
	})
	slices.SortFunc(found, compare)
	justBefore := make([]int, len(found)+1)
	for _, e := range all {
		at, isOne := slices.BinarySearchFunc(found, e, compare)
		justBefore[at+oneIf(isOne)]++
	}
	rows, place := r.rowsOf(found), 0
	for i := range rows {
		place += justBefore[i]
		rows[i].Place = place
	}
	return rows
}

// rowsOf gives some entries their values and fates.
func (r *Reader) rowsOf(entries []entry) []Placed {
	rows, places := make([]Placed, len(entries)), map[*block]map[uint32]int{}
	for i, e := range entries {
		if places[e.block] == nil {
			places[e.block] = map[uint32]int{}
		}
		places[e.block][e.id] = i
	}
	for b, at := range places {
		fateOf := r.fatesIn(b.comparison)
		r.eachState(&block{comparison: b.comparison, items: &items{ids: slices.Sorted(maps.Keys(at))}}, func(it item) {
			rows[at[it.id]] = Placed{Item: b.item(it.id, it.before.value, it.after.value), Fate: fateOf(it), Reference: b.referenceName}
		})
	}
	return rows
}

func (r *Reader) eachEntry(q Page, visit func(entry)) {
	sign, ordering := float64(1-2*oneIf(q.Reversed)), map[string]*comparison{}
	for _, b := range r.blocksOf(q.GainsOf) {
		ordering[b.task] = b.comparison
	}
	for _, b := range r.blocksOf(q.Blocks) {
		texts := r.sortingTexts(b.part, q.ByText)
		c := cmp.Or(ordering[b.task], b.comparison)
		ofTask := sign * or(float64(cmp.Or(c.goodSign, 1))*(c.after.mean-c.before.mean), 0)
		r.eachItem(c, r.listOf(b), func(id uint32, _ int32, before, after value) {
			if texts != nil {
				visit(entry{text: texts[id], id: id, block: b})
			} else {
				visit(entry{or(sign*c.gain(before, after), math.Inf(1)), ofTask, "", id, b})
			}
		})
	}
}

// sortingTexts returns what each item sorts by, or nil if it is no text.
func (r *Reader) sortingTexts(p *part, by string) map[uint32]string {
	if by != "key" && by != "input" {
		return nil
	}
	texts := map[uint32]string{}
	for _, of := range []*run{p.baseline, p.candidate} {
		// The candidate adds only what the baseline lacks.
		if of != p.baseline && len(texts) == p.baseline.items && p.check.shared == of.items {
			break
		} else if by == "key" {
			r.each("SELECT i.id, i.key FROM main.members m JOIN main.items i ON i.id = m.item_id WHERE m.step_id = ?", func(row Row) {
				texts[uint32(row.Int(0))] = inNaturalOrder(row.Text(1))
			}, of.id)
			continue
		}
		format, holders := r.formatOf(of.id), map[int32][]member{}
		for _, m := range r.membersOf(of.id, of.items) {
			text := cmp.Or(m.input, m.metadata)
			holders[text] = append(holders[text], m)
		}
		r.eachTextWith(slices.Collect(maps.Keys(holders)), func(id int32, stored []byte) {
			text := string(stored)
			for _, m := range holders[id] {
				asked := text
				if m.input == 0 {
					asked = content.SheetOf(format, "", "", text, nil).Asked
				} else if content.IsHarness(format) {
					asked = content.SheetOf(format, text, "", "", nil).Asked
				}
				if texts[m.item] == "" {
					texts[m.item] = inNaturalOrder(strings.TrimSpace(asked))
				}
			}
		})
	}
	return texts
}

func (r *Reader) formatOf(run int64) string {
	return r.text("SELECT params ->> 'format' FROM main.steps WHERE id = ?", run)
}

// inNaturalOrder respells the start of a text so that q9 sorts before Q10. Each number is led by its length.
func inNaturalOrder(text string) string {
	const compared = 120
	var spelled []byte
	for text = strings.ToLower(text[:min(len(text), compared)]); text != ""; {
		digits := 0
		for digits < len(text) && '0' <= text[digits] && text[digits] <= '9' {
			digits++
		}
		if digits > 0 {
			spelled = append(spelled, '0', byte(digits))
		}
		spelled, text = append(spelled, text[:max(digits, 1)]...), text[max(digits, 1):]
	}
	return string(spelled)
}
