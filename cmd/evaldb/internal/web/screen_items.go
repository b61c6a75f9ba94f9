package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/fault"
)

var itemScreens = []screen{
	{path: "items", tab: itemsTab, template: "items", bar: itemsBar, prepare: prepareItems, show: showItems},
	{path: "item", tab: itemsTab, template: "one item", bar: itemsBar, show: showItem},
}

const (
	pageItems = 25
	// windowItems are sorted out at a time. The pool keeps them, so the pages after the first only read their texts.
	windowItems = 80 * pageItems
	// A list shows the start of each text, and an item's own page far more.
	listedCharacters, itemCharacters = 600, 200_000
)

type itemsScreen struct {
	ask.Selected
	Runs, Metrics  []string
	Metric         string
	Items          []item
	From, To       int
	Previous, Next string
	CanReview      bool
}

func (v *visit) selection() ask.Selection {
	s := ask.Selection{Question: v.question(), Slice: v.Query.Get("slice"), Only: ask.Only(v.Query.Get("only")), Grep: v.Query.Get("grep")}
	s.BestFirst = v.Query.Get("order") == "best"
	s.Baselines, s.Candidates = s.Baselines[:min(1, len(s.Baselines))], s.Candidates[:min(1, len(s.Candidates))]
	return s
}

func runsOf(s ask.Selection) []string {
	return slices.Compact(slices.Concat(s.Baselines, s.Candidates))
}

// listFrom returns up to n items of a selection, which must not cross a multiple of windowItems.
func listFrom(a *ask.Asker, s ask.Selection, offset, n int) ([]ask.Listed, error) {
	window, err := a.List(s, offset/windowItems*windowItems, windowItems)
	// Only the comparison itself can say why its runs are refused, or have no such item.
	if err == nil && (len(window) == 0 || s.Only == ask.OnlyWorse || s.Only == ask.OnlyBetter || slices.ContainsFunc(window, ask.Listed.MayBeRefused)) {
		err = a.CheckSelection(s)
	}
	window = window[min(offset%windowItems, len(window)):]
	return window[:min(n, len(window))], err
}

// prepareItems lists and counts on two connections at once. The pool keeps the results, and showItems reports any error.
func prepareItems(v *visit) {
	var both sync.WaitGroup
	both.Go(func() {
		v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error {
			_, err := listFrom(a, v.selection(), v.whole("at"), 1)
			return err
		})
	})
	v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error {
		_, err := a.Summarize(v.selection())
		return err
	})
	both.Wait()
}

func showItems(v *visit, a *ask.Asker) error {
	selection, offset := v.selection(), v.whole("at")/pageItems*pageItems
	s := &itemsScreen{Runs: runsOf(selection), Metrics: a.Choices("metric")}
	listed, err := listFrom(a, selection, offset, pageItems)
	if err == nil {
		s.Selected, err = a.Summarize(selection)
	}
	if err != nil {
		return err
	}
	read, err := a.Read(listed)
	for i, one := range read {
		shown := itemOf(one, s.Runs, listedCharacters)
		shown.Link, s.Metric = v.With("item", "at", strconv.Itoa(offset+i), "ids", idsOf(one.ItemRef)), one.Metric
		s.Items = append(s.Items, shown)
	}
	if s.From, s.To = offset+1, offset+len(read); offset > 0 {
		s.Previous = v.With("items", "at", strconv.Itoa(offset-pageItems))
	}
	if s.To < s.Selected.Items {
		s.Next = v.With("items", "at", strconv.Itoa(s.To))
	}
	s.CanReview = len(s.Runs) == 1 && !v.ReadOnly() && a.ProposesEdits(s.Runs[0])
	v.Title, v.Body = "Items of "+list(s.Runs), s
	return err
}

// idsOf spells an item for an address. It stays the same item when a label changes its place in a list.
func idsOf(r ask.ItemRef) string {
	return fmt.Sprintf("%d-%d-%d", r.BaselineID, r.CandidateID, r.ItemID)
}

// readItem fetches the item that the address names.
func (v *visit) readItem(a *ask.Asker) (ask.Item, error) {
	var r ask.ItemRef
	if _, err := fmt.Sscanf(v.Query.Get("ids"), "%d-%d-%d", &r.BaselineID, &r.CandidateID, &r.ItemID); err != nil {
		return ask.Item{}, fault.New("the address names no item").WithHint("Choose one from a list of items")
	}
	read, err := a.Read([]ask.Listed{{ItemRef: r, Metric: v.Query.Get("metric")}})
	if err != nil || read[0].Key == "" {
		return ask.Item{}, cmp.Or(err, error(fault.New("the file has no such item")))
	}
	return read[0], nil
}

type itemScreen struct {
	item
	Previous, Next string
	Outputs        []shownOutput
}

// shownOutput is one attempt in the open item, under which its labels are shown and given.
type shownOutput struct {
	ask.ItemRef
	Key string
	// Run is the name of the run that made it, and Digest that run's.
	Run, Digest string
	Repeat      int64
	// Title is the run's name, with the repeat if there are several.
	Title string
	// Labels are everyone's on this attempt.
	Labels []ask.Detail
	// Keys says that the keyboard acts on this one.
	Keys bool
}

func showItem(v *visit, a *ask.Asker) error {
	read, err := v.readItem(a)
	if err != nil {
		return err
	}
	s := &itemScreen{item: itemOf(read, a.RunsOf(read.ItemRef, v.Query.Get("baseline"), cmp.Or(v.Query.Get("candidate"), v.Query.Get("baseline"))), itemCharacters)}
	v.Title, v.Body = cut(s.Key, 80), s
	digests := a.DigestsOf(read.ItemRef)
	for side, run := range s.Runs {
		for i, attempt := range run.Attempts {
			own := ask.Where(run.Labels, func(l ask.Detail) bool { return l.Repeat == attempt.Repeat })
			s.Outputs = append(s.Outputs, shownOutput{read.ItemRef, read.Key, run.Run, digests[side], attempt.Repeat, run.Run, own, side == len(s.Runs)-1 && i == 0})
		}
	}
	for step, address := range map[int]*string{-1: &s.Previous, 1: &s.Next} {
		if at := v.whole("at") + step; at >= 0 && v.Query.Get("at") != "" {
			neighbour, err := listFrom(a, v.selection(), at, 1)
			if err != nil {
				return err
			} else if len(neighbour) > 0 {
				*address = v.With("item", "at", strconv.Itoa(at), "ids", idsOf(neighbour[0].ItemRef))
			}
		}
	}
	return nil
}
