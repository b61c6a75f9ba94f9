package web

import (
	"crypto/rand"
	"slices"
	"sync"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/db"
)

const pageItems = 50

// heldLists keep the order that lists had when they were opened. A list that goes by
// labels changes with each that is given, and paging through it would skip some items and repeat others.
type heldLists struct {
	sync.Mutex
	byName map[string]heldList
}

type heldList struct {
	items []ask.Listed
	total int
}

const mostHeldLists, mostHeldItems = 16, 5000

// page returns the items from one before a place to one after its page, and the length of the whole list.
func (v *visit) page(a *ask.Asker, s ask.Selection, at, total int) ([]ask.Listed, int, error) {
	from := max(at-1, 0)
	if !slices.ContainsFunc(v.Bar.Labels, func(label string) bool { return goesBy(s, label) }) {
		listed, err := a.List(s, from, at+pageItems+1-from)
		return listed, total, err
	}
	lists, question := &v.viewer.held, string(db.JSON(s))
	lists.Lock()
	defer lists.Unlock()
	held := lists.byName[v.Query.Get("held")+question]
	if n := len(held.items); n == 0 || from < held.items[0].Place || min(at+pageItems, held.total-1) > held.items[n-1].Place {
		items, err := a.List(s, max(0, from-mostHeldItems/5), mostHeldItems)
		if err != nil {
			return nil, 0, err
		}
		if lists.byName == nil || len(lists.byName) == mostHeldLists {
			lists.byName = map[string]heldList{}
		}
		held = heldList{items, total}
		v.Query.Set("held", rand.Text()[:8])
		lists.byName[v.Query.Get("held")+question] = held
	}
	listed, err := a.Relist(s.Question, ask.Where(held.items, func(l ask.Listed) bool { return from <= l.Place && l.Place <= at+pageItems }))
	return listed, held.total, err
}

// goesBy reports whether a metric may decide which items a selection has, or their order. With none named, any may be the main one.
func goesBy(s ask.Selection, metric string) bool {
	return len(s.Metrics) == 0 || s.Metrics[0] == metric || s.ByMetric == metric || len(s.Where)+len(s.Grep) > 0
}

// placeOfKey finds where the page starts that has the item which the address names, if the list has it.
func (v *visit) placeOfKey(a *ask.Asker, s ask.Selection) (int, error) {
	if v.Query.Get("key") == "" || v.Query.Get("at")+v.Query.Get("held") != "" {
		return v.whole("at") / pageItems * pageItems, nil
	}
	found, err := a.Seek(s, v.Query.Get("key"))
	if at := slices.IndexFunc(found, v.names); at >= 0 {
		return found[at].Place / pageItems * pageItems, err
	}
	return 0, err
}

// names reports the item that the address opens.
func (v *visit) names(l ask.Listed) bool {
	task := v.Query.Get("task")
	return l.Key == v.Query.Get("key") && (task == "" || task == l.Task)
}
