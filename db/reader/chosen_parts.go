package reader

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"evaldb/internal/notes"
)

// A scorer may be given only the items that meet some conditions. Its series then speaks for those items, and never for the run.

// ChosenItem is an item that meets some conditions. A row without one names a field that no item has.
type ChosenItem struct {
	ItemID       ID     `sql:"item_id"`
	UnknownField string `sql:"unknown_field"`
}

// Chosen lists the items of one run that compare would choose by the same conditions.
func (r *Reader) Chosen(q struct {
	Run   string
	Where Names
}) (rows []ChosenItem) {
	for _, p := range r.wholeParts(r.newPair(Request{Scope: Scope{Where: q.Where}}, q.Run, q.Run)) {
		if p.all.unknownField != "" {
			return []ChosenItem{{UnknownField: p.all.unknownField}}
		}
		for _, id := range p.all.ids {
			rows = append(rows, ChosenItem{ItemID: ID(id)})
		}
	}
	return rows
}

// PartMark ends the definition of a metric that was scored on some items. They are the rows of its step in the table sampled.
func PartMark(items int, hash string) string {
	return fmt.Sprintf(", on %d chosen items %s", items, hash)
}

var partMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`, on \d+ chosen items [0-9a-f]+$`) })

// IsOfPart reports a definition with that mark.
func IsOfPart(definition string) bool { return partMark().MatchString(definition) }

// readParts finds the series that were scored on a chosen part, and works out their figures, which the file does not give.
func (r *Reader) readParts(all []*series) {
	for _, s := range all {
		if known(s.mean) || !(s.items > 0) {
			continue
		}
		if at := partMark().FindStringIndex(s.definition); at != nil {
			s.definition = s.definition[:at[0]]
			s.chosen = []map[uint32]bool{r.itemSet("SELECT item_id FROM main.sampled WHERE step_id = ?", s.step)}
			s.mean = r.figureOn(s, r.valuesOf(s, "").ids).mean
		}
	}
}

// leavesOut reports an item that a series, or one of its sources, was not meant to score.
func (s *series) leavesOut(id uint32) bool {
	return slices.ContainsFunc(s.chosen, func(part map[uint32]bool) bool { return !part[id] })
}

// countChosen counts, among some items, those that each run was scored on, and says whether those are the same.
func (r *Reader) countChosen(c *comparison, among *items) (before, after, all int, same bool) {
	b, a := c.before.described(), c.after.described()
	if b.chosen == nil && a.chosen == nil {
		return 0, 0, 0, true
	}
	if same = true; among == nil {
		among = r.itemsOf(c.part)
	}
	for _, id := range among.ids {
		before, after, same = before+oneIf(!b.leavesOut(id)), after+oneIf(!a.leavesOut(id)), same && b.leavesOut(id) == a.leavesOut(id)
	}
	return before, after, len(among.ids), same
}

// areOnOtherParts reports two series that were scored on different items of those in scope. The items that they share are no fair sample of either.
func (r *Reader) areOnOtherParts(c *comparison) bool {
	_, _, _, same := r.countChosen(c, c.all)
	return !same
}

// partDoubt says that some blocks have items which their metric was not scored on.
// Its way out is to choose the scored ones, so it leaves runs that were scored on different items to their own note.
func (r *Reader) partDoubt(blocks []*block) (doubt notes.List) {
	var scored, all int
	for _, b := range blocks {
		if b.plan == OtherParts {
			continue
		}
		_, after, items, _ := r.countChosen(b.comparison, b.items)
		scored, all = scored+after, all+items
	}
	if scored < all {
		doubt.Add("scored_on_part", scored, all)
	}
	return doubt
}
