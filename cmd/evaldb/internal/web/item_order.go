package web

import (
	"crypto/rand"
	"slices"
	"strings"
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
func (v *visit) page(a *ask.Asker, s ask.Selection, of *itemsScreen, at int) ([]ask.Listed, int, error) {
	from, total := max(at-1, 0), of.Total
	if v.Query.Get("held") == "" && !v.goesByLabels(s, of.Metric) {
		listed, err := a.List(s, from, at+pageItems+1-from)
		return listed, total, err
	}
	anyMetric := s // a label may have become the main one
	anyMetric.Metrics = nil
	lists, question := &v.viewer.held, string(db.JSON(anyMetric))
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

// goesByLabels reports whether a label may decide which items a list has, or their order. One with no metric will go by the first that is given.
func (v *visit) goesByLabels(s ask.Selection, metric string) bool {
	deciding := strings.Join(append([]string{metric, s.ByMetric}, s.Where...), " ")
	return metric == "" || slices.ContainsFunc(v.Bar.Labels, func(label string) bool { return strings.Contains(deciding, label) })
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
