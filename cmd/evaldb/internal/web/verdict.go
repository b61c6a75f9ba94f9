package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
)

// verdictOrder puts first the verdicts that a reader should see first.
var verdictOrder = []ask.Verdict{ask.Worse, ask.LeansWorse, ask.Incomplete, ask.Better, ask.LeansBetter, ask.Changed, ask.Inconclusive, ask.Same, ask.Untested}

// claims word each verdict before the baseline's name, and without it.
var claims = map[ask.Verdict]struct{ against, short string }{
	ask.Better:       {"is better than", "is better"},
	ask.Worse:        {"is worse than", "is worse"},
	ask.LeansBetter:  {"leans better than", "leans better"},
	ask.LeansWorse:   {"leans worse than", "leans worse"},
	ask.Changed:      {"differs from", "differs"},
	ask.Same:         {"scores the same as", "scores the same"},
	ask.Inconclusive: {"is not shown to be better or worse than", "is not shown to differ"},
	ask.Incomplete:   {"cannot be judged against", "cannot be judged for errors"},
	ask.Untested:     {"could not be tested against", "could not be tested"},
}

// headline claims no more than the verdicts do. It gives the main metric's, and then the strongest gain and loss among the others.
func (c *candidate) headline() string {
	if value := c.Main.Unit.Value(c.Main.CandidateValue); c.Page.Alone() && value != "" {
		return c.Name + " scores " + value + " on " + strings.TrimSuffix(c.Main.Title+" in "+c.Main.Slice, " in ") + c.Main.leavingOut(", with %s left out")
	}
	titles := map[ask.Verdict][]string{}
	for _, m := range slices.Compact(append([]*metric{c.Main}, c.whole()...)) {
		if m.Slice != "" {
			titles[m.Verdict] = append(titles[m.Verdict], m.Title+" in "+m.Slice)
		} else if m.ByOverlap() && m.Verdict != ask.Inconclusive {
			titles[m.Verdict] = append(titles[m.Verdict], m.Title+" (by interval overlap alone)")
		} else {
			titles[m.Verdict] = append(titles[m.Verdict], m.Title)
		}
	}
	on := func(verdict ask.Verdict) string {
		switch names := titles[verdict]; {
		case len(names) <= 2:
			return " on " + list(names)
		case len(titles) > 1 && (verdict == ask.Inconclusive || verdict == ask.Untested):
			return " on " + names[0]
		case len(titles) > 1:
			return " on " + names[0] + " and " + render.Count(len(names)-1, "other metric")
		case verdict == ask.Inconclusive || verdict == ask.Untested:
			return " on any metric"
		}
		return " on every metric"
	}
	main := c.Main.Verdict
	sentence := c.Name + " " + claims[main].against + " " + c.Page.Baseline + on(main)
	if main == ask.Incomplete {
		sentence += ", since the verdict hangs on items that errored"
	}
	var others []string
	for _, alike := range [][]ask.Verdict{{ask.Worse, ask.LeansWorse}, {ask.Better, ask.LeansBetter}} {
		if at := slices.IndexFunc(alike, func(v ask.Verdict) bool { return len(titles[v]) > 0 }); at >= 0 && alike[at] != main {
			others = append(others, claims[alike[at]].short+on(alike[at]))
		}
	}
	if len(others) > 0 {
		sentence += ", but " + strings.Join(others, ", and ")
	}
	sentence += c.Main.leavingOut(", with %s left out")
	if c.Unlike() {
		return "Not like for like: " + sentence
	}
	return sentence
}

// leavingOut is the clause that a claim needs if it is about only some of a suite's tasks.
func (m *metric) leavingOut(format string) string {
	if lost := m.LostTasks(); lost != nil {
		return fmt.Sprintf(format, some(lost))
	}
	return ""
}

// Sentence is what a page opens on. For several candidates it gives their verdicts on the main metric.
func (c *comparison) Sentence() string {
	first := c.Candidates[0]
	if !c.Several() {
		return first.Sentence
	}
	var clauses []string
	for _, one := range c.Candidates {
		clause := one.Name + " " + claims[one.Main.Verdict].short
		if one.Main.Title != first.Main.Title {
			clause += " on " + one.Main.Title
		}
		clause += one.Main.leavingOut(" (with %s left out)")
		if one.Unlike() {
			clause += " (not like for like)"
		}
		if d := cmp.Or(one.Decision, one.Elsewhere); d != nil && d.Tone == "bad" {
			clause += " (but the stored rules reject it)"
		}
		clauses = append(clauses, clause)
	}
	return "Against " + c.Baseline + " on " + first.Main.Title + ", " + list(clauses)
}

// WorseParts are the tasks and slices that fell on a metric that as a whole did not.
func (c *candidate) WorseParts() []*metric {
	fallen := ask.Distinct(ask.Where(c.whole(), (*metric).fell), func(m *metric) string { return m.Title })
	return ask.Where(c.metrics, func(m *metric) bool { return m.Slice != "" && m.fell() && !slices.Contains(fallen, m.Title) })
}

// Size spells how large a difference is, without a sign. It is empty for none.
func (u unit) Size(c ask.Number) string {
	if number(c) <= 0 {
		return ""
	}
	return strings.TrimPrefix(u.Change(c), "+")
}
