package web

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
)

// itemTable is a page of items.
type itemTable struct {
	Columns  []itemColumn
	Rows     []itemRow
	HasInput bool
	// Against is the reference that the list goes by, where its runs have several.
	Against string
}

// itemColumn is a heading that sorts. Sorted says how it does now, if it does, and Order is that as aria-sort has it.
type itemColumn struct {
	Text, Link, Sorted, Order, Arrow string
	IsNumber                         bool
}

type itemRow struct {
	ask.Listed
	Link, Pane  string
	Open        bool
	Name, Input []span
	Cells       []badge
	further     []int64 // the runs beyond its two
}

func (v *visit) tableOfItems(a *ask.Asker, s *itemsScreen, selection ask.Selection, listed []ask.Listed) (t itemTable, err error) {
	glances, err := a.Glances(listed, selection.Reference, s.Metric, slices.Concat(selection.Metrics, []string{selection.ByMetric}))
	if err != nil || len(listed) == 0 {
		return t, err
	}
	p := v.pen()
	for i, l := range listed {
		input := glances[i].Input
		start := strings.Join(strings.Fields(cut(cmp.Or(input.Asked, input.Question), 160)), " ")
		t.Rows = append(t.Rows, itemRow{Listed: l, Link: v.opening(l), Name: p.mark(span{Text: cut(l.Key, 80)}), Input: p.mark(span{Text: start})})
		t.HasInput = t.HasInput || start != ""
	}
	t.addColumn(v, "Item", "key")
	if t.HasInput {
		t.addColumn(v, "Input", "input")
	}
	if references := ask.Distinct(listed, func(l ask.Listed) string { return l.Reference }); len(v.Bar.References) > 1 && len(references) == 1 {
		t.Against = references[0]
	}
	if len(selection.AlsoIn) > 0 {
		err = t.addRuns(v, a, s, selection, listed)
	} else if s.Metric != "" {
		t.addChanges(v, s)
		t.addOtherMetrics(v, s, glances)
	}
	for i, row := range t.Rows {
		t.Rows[i].Pane = v.paneOf(row.Listed, row.further)
	}
	return t, err
}

func (t *itemTable) addColumn(v *visit, text, sort string) {
	c := itemColumn{Text: text, Link: v.afresh("sort", sort, "reversed", ""), IsNumber: sort != "key" && sort != "input"}
	if v.Query.Get("sort") == sort {
		ways := map[bool][3]string{false: {"A to Z", "ascending", "↓"}, true: {"Z to A", "descending", "↑"}}
		if c.IsNumber {
			ways = map[bool][3]string{false: {"worst or lowest first", "other", "↓"}, true: {"best or highest first", "other", "↑"}}
		}
		isReversed := v.Query.Get("reversed") != ""
		if c.Sorted, c.Order, c.Arrow = ways[isReversed][0], ways[isReversed][1], ways[isReversed][2]; !isReversed {
			c.Link = v.afresh("reversed", "true")
		}
	}
	t.Columns = append(t.Columns, c)
}

// toneOfFate colours a change only if the runs can be compared, and the metric has a direction.
func (s *itemsScreen) toneOfFate(l ask.Listed) string {
	if l.Fate == ask.OnlyErrored {
		return "warn"
	} else if l.Plan != "paired" || s.GoodSign == 0 {
		return ""
	}
	return map[ask.Only]string{ask.OnlyWorse: "bad", ask.OnlyBetter: "good"}[l.Fate]
}

func (t *itemTable) addChanges(v *visit, s *itemsScreen) {
	t.addColumn(v, strings.TrimSuffix(s.Metric+" vs "+t.Against, " vs "), "")
	for i, row := range t.Rows {
		u := v.Units.Of(row.Metric)
		cell := badge{u.mark(row.CandidateValue, s.GoodSign), s.toneOfFate(row.Listed)}
		if !s.IsAlone {
			cell.Text = u.mark(row.BaselineValue, s.GoodSign) + " → " + cell.Text
		} else if row.Fate != ask.OnlyErrored {
			cell.Tone = strings.TrimPrefix(toneOfMark(cell.Text), "plain")
		}
		t.Rows[i].Cells = append(row.Cells, cell)
	}
}

// addOtherMetrics adds as many as there is room for.
func (t *itemTable) addOtherMetrics(v *visit, s *itemsScreen, glances []ask.Glance) {
	for at, score := range glances[0].Scores {
		if at > 0 && t.HasInput {
			break
		}
		t.addColumn(v, score.Title, "metric:"+score.Metric)
		for i, g := range glances {
			u, values := v.Units.Of(score.Metric), g.Scores[at].Values
			cell := badge{Text: u.mark(values[1], score.GoodSign)}
			if !s.IsAlone {
				cell.Text = u.mark(values[0], score.GoodSign) + " → " + cell.Text
			}
			t.Rows[i].Cells = append(t.Rows[i].Cells, cell)
		}
	}
}

// addRuns gives each of three or more runs a column, coloured by how it stands to the baseline.
func (t *itemTable) addRuns(v *visit, a *ask.Asker, s *itemsScreen, selection ask.Selection, listed []ask.Listed) error {
	t.addColumn(v, selection.Baselines[0], "run:"+selection.Baselines[0])
	for i, l := range listed {
		t.Rows[i].Cells = []badge{{Text: v.Units.Of(l.Metric).mark(l.BaselineValue, s.GoodSign)}}
	}
	for at, run := range slices.Concat(selection.Candidates, selection.AlsoIn) {
		own, sort := listed, ""
		if at > 0 {
			q := selection.Question
			q.Candidates, q.Metrics, sort = []string{run}, []string{cmp.Or(s.Metric, "main")}, "run:"+run
			if !isSuite(run) { // each task has its own
				q.Reference = cmp.Or(q.Reference, t.Against)
			}
			var err error
			if own, err = a.Relist(q, listed); err == nil && slices.ContainsFunc(own, func(l ask.Listed) bool { return l.Plan == "refused" }) {
				err = a.CheckSelection(ask.Selection{Question: q})
			}
			if err != nil {
				return err
			}
		}
		t.addColumn(v, run, sort)
		for i, l := range own {
			t.Rows[i].Cells = append(t.Rows[i].Cells, badge{v.Units.Of(l.Metric).mark(l.CandidateValue, s.GoodSign), s.toneOfFate(l)})
			if at > 0 {
				t.Rows[i].further = append(t.Rows[i].further, l.CandidateID)
			}
		}
	}
	return nil
}
