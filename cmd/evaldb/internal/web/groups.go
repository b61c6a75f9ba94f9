package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/content"
	"evaldb/internal/notes"
	"evaldb/internal/tabular"
)

// search is what explain found on the main metric.
type search struct {
	*metric
	Groups []group
	Rows   []group // the groups, and then all items
	Habits []habit
	Notes  []string
	// Withheld says that some names are left out, since they quote inputs or fields.
	Withheld bool
}

type group struct {
	ask.Group
	Words, Tone, Link, MovedLink string
	Items                        int
	Interval                     interval
	Remarks                      []string
}

type habit struct{ Name, OnLost, Elsewhere string }

// CanSearch is false for a corrected judge, since a search would go by its uncorrected scores.
func (c *candidate) CanSearch() bool {
	return c.Main.Paired() && c.Main.Slice == "" && c.Page.question.CorrectedBy == ""
}

func (c *comparison) addGroups(a *ask.Asker) error {
	c.cite(a, "groups")
	for _, one := range ask.Where(c.Candidates, (*candidate).CanSearch) {
		q := one.Main.question()
		if c.Alone() {
			q.Baselines = nil
		}
		found, err := a.Search(q, !c.Alone())
		if err != nil {
			return err
		} else if found.Metric != "" {
			one.Search = c.searchOf(one.Main, found)
		}
	}
	return nil
}

func (c *comparison) searchOf(m *metric, found ask.Explanation) *search {
	s, ends := &search{metric: m}, []ask.Number{found.Delta, found.Low, found.High}
	for _, g := range found.Groups {
		ends = append(ends, g.Delta, g.Low, g.High)
	}
	drawn := func(g ask.Group, words, tone string) group {
		return group{Group: g, Items: int(number(g.N)), Words: words, Tone: tone,
			Interval: axisAround(m.GoodSign, ends...).draw(g.Delta, g.Low, g.High, tone, m.Unit.Change(g.Delta)+", from "+m.Unit.Changes(g.Low, g.High))}
	}
	all := drawn(ask.Group{N: tabular.IntegerCell(int64(found.Items)), BaselineValue: found.BaselineValue, CandidateValue: found.CandidateValue,
		Delta: found.Delta, Low: found.Low, High: found.High}, "All items", m.Tone())
	for _, g := range found.Groups {
		tone, only := "plain", ask.OnlyChanged
		if sign := float64(m.GoodSign); sign != 0 && (g.Loses || c.Alone()) {
			tone, only = "bad", ask.OnlyWorse
		} else if sign*number(g.Low) > 0 && sign*number(g.High) > 0 {
			tone, only = "good", ask.OnlyBetter
		}
		if 2*g.Errored > int(g.N.Integer) {
			only = ask.OnlyErrored
		} else if c.Alone() && only == ask.OnlyChanged {
			only = ""
		}
		words, isWhole := c.groupInWords(g)
		shown := drawn(g, words, tone)
		shown.Link, shown.MovedLink = m.address("items", g.Where, "split", ""), m.address("items", g.Where, "split", "", "only", string(only))
		shown.Remarks = c.searchNotes(g.Notes.Without("found_by_search"))
		s.Groups, s.Withheld = append(s.Groups, shown), s.Withheld || !isWhole
	}
	if s.Rows = s.Groups; !c.Alone() {
		s.Rows = append(s.Rows, all)
	}
	if s.Notes = c.searchNotes(inUnits(found.Notes, m.Unit)); len(found.Groups) > 0 {
		s.Notes = append(s.Notes, c.sentences(ask.Where(found.Groups[0].Notes, func(n notes.Note) bool { return n.Code == "found_by_search" }))...)
	}
	for _, h := range found.Habits {
		u, isMetric := unit{factor: 1}, c.units[h.Sign].Metric != ""
		if h.IsShare() {
			u = unit{IsShare: true, factor: 100, after: "%"}
		} else if isMetric {
			u = c.units.Of(h.Sign)
		}
		arrow := func(before, after ask.Number) string {
			return strings.TrimPrefix(u.Value(before)+" → "+u.Value(after), " → ")
		}
		onLost := arrow(h.BaselineValue, h.CandidateValue)
		if h.MayBeChance {
			onLost += " (may be chance)"
		}
		// Other habits are named for tools and the values of fields.
		if c.Quoting || isMetric || h.IsMishap() {
			s.Habits = append(s.Habits, habit{h.Sign, onLost, arrow(h.BaselineElsewhere, h.CandidateElsewhere)})
		} else {
			s.Withheld = true
		}
	}
	return s
}

// inUnits restates how large a group a search could have found in the reader's units.
func inUnits(all notes.List, u unit) (restated notes.List) {
	for _, n := range all {
		var sizes []string
		for _, reach := range n.Inner("reach") {
			difference, _ := strconv.ParseFloat(reach.Text("difference"), 64)
			sizes = append(sizes, reach.Text("items")+" items that differ from the rest by about "+u.Size(tabular.RealCell(difference)))
		}
		if sizes == nil {
			restated = append(restated, n)
			continue
		}
		restated.Add(notes.OwnWords, fmt.Sprintf("no group stands out among %s by field or length and %s by word. The search would mostly have found %s",
			n.Text("fields"), n.Text("words"), strings.Join(sizes, ", or ")))
	}
	return restated
}

// searchNotes leaves out what the page says of the inputs elsewhere and, unless it may quote, the notes that name fields.
func (c *comparison) searchNotes(list notes.List) []string {
	if list = list.Without(notes.AboutInputs...); !c.Quoting {
		list = list.Without("group_aliases", "results_not_searched", "names_not_searched")
	}
	return c.sentences(list)
}

// groupInWords spells the conditions that a search added. Unless the page may quote, it gives only tasks, lengths and the values of fields that it is grouped by.
func (c *comparison) groupInWords(g ask.Group) (words string, isWhole bool) {
	var parts []string
	isWhole = true
	for _, typed := range g.Where {
		parsed, err := content.ParseConditions([]string{typed})
		if err != nil || c.isAsked(typed) {
			continue
		}
		switch one := parsed[0]; {
		case c.Quoting, one.Field == "input_length" && strings.ContainsAny(one.Operator, "<>"):
			parts = append(parts, conditionInWords(typed))
		case one.Operator == "=" && (slices.Contains(c.question.By, one.Field) || one.Field == "task" && isSuite(c.Baseline)):
			parts = append(parts, one.Field+" = "+c.key(one.Value))
		case one.Field == "input":
			parts, isWhole = append(parts, "the input has a certain word"), false
		default:
			parts, isWhole = append(parts, "a field has a certain value"), false
		}
	}
	return list(slices.Compact(parts)), isWhole
}

// Losing are the groups that got worse, or in which one run is weak. They stand under the opening sentence,
// unless the tasks and slices that fell name them there.
func (s *search) Losing() []group {
	return ask.Where(s.Groups, func(g group) bool { return g.Tone == "bad" && !slices.ContainsFunc(s.of.WorseParts(), g.is) })
}

// is reports a row of the main metric that is about just this group.
func (g group) is(part *metric) bool {
	c := part.of.Page
	added := ask.Where(g.Where, func(typed string) bool { return !c.isAsked(typed) })
	parsed, err := content.ParseConditions(added)
	return err == nil && len(parsed) == 1 && part.Leads() && parsed[0].Operator == "=" &&
		strings.EqualFold(parsed[0].Field, cmp.Or(part.Field, "task")) && c.key(parsed[0].Value) == part.Slice
}

// isAsked reports a condition that the question has, and no search added.
func (c *comparison) isAsked(typed string) bool {
	return slices.Contains(c.question.Where, typed) || typed == "split="+c.question.Split
}

// Share spells the group's part of all the losses.
func (g group) Share() string { return render.Percent(g.ShareOfLosses) }
