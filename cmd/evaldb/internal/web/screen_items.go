package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"evaldb/cmd/evaldb/internal/ask"
)

var itemScreens = []screen{
	{path: "items", tab: itemsTab, template: "items", bar: itemsBar, prepare: prepareItems, show: showItems},
	{path: "pane", template: "pane", show: showPane},
}

type itemsScreen struct {
	// Selected is about all the tabs together.
	ask.Selected
	itemTable
	Tabs []option
	// Runs chooses the run that the list is about, where it could be another.
	Runs           menu
	IsAlone, Apart bool // Apart is one run of several that cannot be paired
	Figure         selectionFigure
	Watch          []option
	LacksText      bool

	From, To, Total int
	Previous, Next  string
	// Before and After open the items beside the page's first and last.
	Before, After string
	Again         again

	Pane        *pane
	PaneAddress string
	PaneProblem error
}

type selectionFigure struct{ Values, Change, Interval, Tone string }

// selection is about one candidate, or one run alone. Further candidates only have their columns.
func (v *visit) selection() ask.Selection {
	get := v.Query.Get
	s := ask.Selection{Question: v.question(), Slice: get("slice"), Only: ask.Only(get("only")), Grep: wordsOf(get("grep"))}
	s.Baselines = s.Baselines[:min(1, len(s.Baselines))]
	if slices.Contains(slices.Concat(s.Baselines, s.Candidates), get("alone")) {
		s.Baselines, s.Candidates = v.Query["alone"][:1], v.Query["alone"][:1]
		// Nothing got worse or better in a run that has no counterpart.
		if s.Only != ask.OnlyErrored {
			s.Only = ""
		}
	} else if at := max(0, slices.Index(s.Candidates, get("against"))); len(s.Candidates) > 0 {
		s.Candidates, s.AlsoIn = s.Candidates[at:at+1], slices.Delete(slices.Clone(s.Candidates), at, at+1)
	}
	if s.Slice == "" && !s.EqualSlices {
		s.By = nil
	}
	switch kind, name, _ := strings.Cut(get("sort"), ":"); kind {
	case "metric":
		s.ByMetric = name
	case "run":
		s.ByRun = name
	default:
		s.ByText = kind
	}
	s.Reversed = get("reversed") != ""
	return s
}

// ofAllTabs is a selection before a tab narrows it.
func ofAllTabs(s ask.Selection) ask.Selection {
	s.Only = ""
	return s
}

// prepareItems lists and counts on two connections at once. The pool keeps the results, and showItems reports any error.
func prepareItems(v *visit) {
	var all sync.WaitGroup
	s, at := v.selection(), v.whole("at")/pageItems*pageItems
	all.Go(func() {
		v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error {
			_, err := a.Summarize(ofAllTabs(s))
			return err
		})
	})
	v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error {
		_, err := a.List(s, max(at-1, 0), at+pageItems+1-max(at-1, 0))
		return err
	})
	all.Wait()
}

func showItems(v *visit, a *ask.Asker) (err error) {
	s, selection := &itemsScreen{}, v.selection()
	if s.Selected, err = a.Summarize(ofAllTabs(selection)); err != nil {
		return err
	} else if !s.ArePairs {
		v.Query.Set("alone", selection.Candidates[0])
		return showItems(v, a)
	}
	// Only the comparison itself can say why its runs are refused, or have no such item.
	if s.Items == 0 || s.Plan != "paired" {
		if err := a.CheckSelection(selection); err != nil {
			return err
		}
	}
	if s.RightOrWrong {
		v.Units.markRightOrWrong(s.Metric)
	}
	s.IsAlone, s.Apart = selection.Baselines[0] == selection.Candidates[0], v.Query.Get("alone") == selection.Baselines[0]
	s.LacksText = selection.Grep != nil && a.WithholdsText(slices.Concat(selection.Baselines, selection.Candidates))
	s.Runs, s.Figure = v.runsMenu(s, selection), v.figureOf(s)
	if err := v.addTabs(a, s, selection); err != nil {
		return err
	}
	if err := v.addPage(a, s, selection); err != nil {
		return err
	}
	v.Title, v.Body = "Items of "+list(slices.Compact(slices.Concat(selection.Baselines, selection.Candidates, selection.AlsoIn))), s
	s.PaneProblem = v.addPane(a, s, selection)
	source, err := selection.Source(s.Total)
	if err == nil {
		s.Again = againOf(source, "")
	}
	return err
}

// afresh is this list from its start, with some state changed.
func (v *visit) afresh(pairs ...string) string {
	return linkFrom(v.Kept("at", "key", "task", "held"), "items", pairs)
}

func (v *visit) runsMenu(s *itemsScreen, selection ask.Selection) menu {
	if s.Apart {
		runs := slices.Concat(v.Query["baseline"], v.Query["candidate"])
		return menuOf("Showing", selection.Baselines[0], runs, func(run string) string { return v.afresh("alone", run, "sort", "") })
	} else if len(selection.AlsoIn) > 0 {
		return menuOf("Change in", selection.Candidates[0], v.Query["candidate"], func(run string) string { return v.afresh("against", run) })
	}
	return menu{}
}

func (v *visit) figureOf(s *itemsScreen) (f selectionFigure) {
	u := v.Units.Of(s.Metric)
	if f.Values = u.Value(s.CandidateValue); s.IsAlone || f.Values == "" {
		return f
	}
	f = selectionFigure{u.Value(s.BaselineValue) + " → " + f.Values, u.Change(s.Delta), u.Changes(s.Low, s.High), "plain"}
	if low, high := number(s.Low)*float64(s.GoodSign), number(s.High)*float64(s.GoodSign); min(low, high) > 0 {
		f.Tone = "good"
	} else if max(low, high) < 0 {
		f.Tone = "bad"
	}
	return f
}

// addTabs offers the lists that mean something here, and the one that the address asks for.
func (v *visit) addTabs(a *ask.Asker, s *itemsScreen, selection ask.Selection) error {
	worse, better, moves := "Worse", "Better", s.Plan == "paired"
	switch {
	case s.IsAlone && s.GoodSign > 0 && v.Units.Of(s.Metric).IsRightOrWrong && !s.Apart:
		worse, better = "Wrong", "Right"
	case s.IsAlone:
		worse, better, moves = "Short of the best", "At the best", false
	case s.GoodSign == 0:
		worse, better = "Lower", "Higher"
	}
	type tab struct {
		only    ask.Only
		name    string
		items   int
		offered bool
	}
	tabs := []tab{{"", "All", s.Items, true}, {ask.OnlyWorse, worse, s.Worse, moves}, {ask.OnlyBetter, better, s.Better, moves}, {ask.OnlyUnchanged, "Unchanged", s.Unchanged, false},
		{ask.OnlyErrored, "Errored", s.Errored, !s.Apart || s.Errored > 0}, {ask.OnlyNotRun, map[bool]string{true: "Unlabelled", false: "Not run"}[s.OfLabels], s.NotRun, 0 < s.NotRun && s.NotRun < s.Items && !s.Apart}}
	if !slices.ContainsFunc(tabs, func(t tab) bool { return t.only == selection.Only }) {
		own, err := a.Summarize(selection)
		if err != nil {
			return err
		}
		tabs = append(tabs, tab{selection.Only, cmp.Or(map[ask.Only]string{ask.OnlyChanged: "Changed"}[selection.Only], string(selection.Only)), own.Items, true})
	}
	for _, t := range tabs {
		if t.only == selection.Only {
			s.Total = t.items
		}
		if t.offered || t.only == selection.Only {
			s.Tabs = append(s.Tabs, option{t.name, commas(t.items), v.afresh("only", string(t.only)), t.only == selection.Only})
		}
	}
	return nil
}

func (v *visit) addPage(a *ask.Asker, s *itemsScreen, selection ask.Selection) error {
	at, err := v.placeOfKey(a, selection)
	if err != nil {
		return err
	}
	if v.Query.Get("held") == "" {
		at = min(at, max(s.Total-1, 0)/pageItems*pageItems)
	}
	var listed []ask.Listed
	if listed, s.Total, err = v.page(a, selection, s, at); err != nil {
		return err
	}
	// The other pages go by this one's metric, even if a label has become the main one by then.
	paging := &visit{Query: v.Kept("key", "task")}
	if len(selection.Metrics) == 0 && s.Metric != "" && s.Metric != "main" {
		paging.Query.Set("metric", s.Metric)
	}
	if len(listed) > 0 && listed[0].Place < at {
		s.Previous, s.Before = paging.With("items", "at", strconv.Itoa(at-pageItems)), paging.opening(listed[0])
		listed = listed[1:]
	}
	if len(listed) > pageItems {
		s.Next, s.After = paging.With("items", "at", strconv.Itoa(at+pageItems)), paging.opening(listed[pageItems])
		listed = listed[:pageItems]
	}
	s.From, s.To = at+1, at+len(listed)
	s.itemTable, err = v.tableOfItems(a, s, selection, listed)
	return err
}

// opening is the address of the list with an item open.
func (v *visit) opening(l ask.Listed) string {
	return v.With("items", "at", strconv.Itoa(l.Place/pageItems*pageItems), "key", l.Key, "task", l.Task)
}

// addPane opens the item that the address names, even if the list lacks it, or else the first.
func (v *visit) addPane(a *ask.Asker, s *itemsScreen, selection ask.Selection) (err error) {
	rows, key := s.Rows, v.Query.Get("key")
	at := slices.IndexFunc(rows, func(r itemRow) bool { return key == "" || v.names(r.Listed) })
	if at < 0 && key != "" {
		whole := ask.Selection{Question: selection.Question}
		whole.Where, whole.Split = nil, ""
		found, err := a.Seek(whole, key)
		if err != nil {
			return err
		}
		alone, err := v.tableOfItems(a, s, selection, ask.Where(found, v.names))
		if rows, at = alone.Rows, 0; err != nil || len(rows) == 0 {
			return cmp.Or(err, errNoItem)
		}
	} else if at < 0 {
		return nil
	}
	rows[at].Open, s.PaneAddress = true, rows[at].Pane
	if s.Pane, err = v.open(a, rows[at].Listed, rows[at].further); err != nil || len(s.Pane.Spreads) == 0 {
		return err
	}
	odd, err := a.OddEpisodes(s.Pane.Runs[0].Run)
	for _, of := range ask.GroupBy(odd, func(e ask.OddEpisode) string { return e.Key }) {
		if len(s.Watch) < mostWatched {
			s.Watch = append(s.Watch, option{Text: of[0].Key, Detail: list(ask.Distinct(of, func(e ask.OddEpisode) string { return e.Metric })), Link: v.afresh("key", of[0].Key)})
		}
	}
	return err
}

const mostWatched = 12
