package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

var runScreens = []screen{
	{path: "", tab: runsTab, template: "runs", show: showRuns},
	{path: "standings", template: "standings", show: showStandings},
	{path: "costs", template: "costs", show: showCosts},
	{path: "contents", template: "contents", show: showContents},
}

// mostRows is how many rows of a result a screen holds.
const mostRows = 500

// Up to these sizes, the leaderboards come with the page. Beyond them they follow it.
const quickRuns, quickItems = 100, 50_000

type runsScreen struct {
	IsEmpty, IsSlow bool
	Chips           []chip
	Rules           ask.Rules
	Advice          []advice
	Boards          []*board
	Alone           []entry // have no other run to be ranked with
	Unscored        []ask.Entrant
}

// advice is what the stored rules say of one candidate.
type advice struct {
	Run, Word, Tone, Sentence, Link string
	Reasons                         []string
}

func showRuns(v *visit, a *ask.Asker) error {
	entrants, err := a.Entrants(v.Query.Get("metric"))
	items := 0
	for _, e := range entrants {
		items += e.Items
	}
	s := &runsScreen{Chips: v.chips(ask.BoardChoices...), IsEmpty: err == nil && len(entrants) == 0, IsSlow: len(entrants) > quickRuns || items > quickItems}
	if v.Title, v.Body = "Runs", s; err != nil || s.IsSlow {
		return err
	}
	return s.addStandings(v, a)
}

func showStandings(v *visit, a *ask.Asker) error {
	s := &runsScreen{Chips: v.chips(ask.BoardChoices...)}
	v.Body = s
	return s.addStandings(v, a)
}

func (s *runsScreen) addStandings(v *visit, a *ask.Asker) error {
	entrants, err := a.Entrants(v.Query.Get("metric"))
	if err != nil {
		return err
	}
	if s.Rules, err = a.ProjectRules(); err != nil {
		return err
	}
	// Rules that cannot be applied leave the boards to be shown.
	return cmp.Or(s.addAdvice(a, entrants), s.addBoards(v, a, entrants))
}

func (s *runsScreen) addAdvice(a *ask.Asker, entrants []ask.Entrant) error {
	if s.Rules.Step == 0 {
		return nil
	}
	card, err := a.Scorecard("")
	if err != nil {
		return err
	}
	canCompare := func(name string) bool {
		return isSuite(name) || slices.ContainsFunc(entrants, func(e ask.Entrant) bool { return e.Run == name && e.Main != "" })
	}
	for _, d := range card.Decisions {
		word := string(d.Recommendation)
		one := advice{Run: d.Candidate, Word: strings.ReplaceAll(word, "-", " "), Tone: toneOf(word), Reasons: d.Notes.Sentences(),
			Sentence: fmt.Sprintf(decisionSentences[d.Recommendation], d.Candidate, d.Baseline)}
		if d.Recommendation != ask.NotComparable && canCompare(d.Baseline) && canCompare(d.Candidate) {
			one.Link = link("compare", "baseline", d.Baseline, "candidate", d.Candidate, "metric", s.Rules.Metric, "split", s.Rules.Split, "reference", s.Rules.Reference)
		}
		s.Advice = append(s.Advice, one)
	}
	return nil
}

type costsPart struct {
	Chart     chart
	AnyBeaten bool
}

// showCosts draws one board's quality against its cost, if it has one.
func showCosts(v *visit, a *ask.Asker) error {
	metric, baseline := v.Query.Get("metric"), v.Query.Get("baseline")
	costs, err := a.Costs(metric, v.whole("board"))
	if len(costs) < 2 {
		return err
	}
	quality, cost := v.Units.Of(metric), v.Units.Of(costs[0].CostMetric)
	task := sharedTask(ask.Distinct(costs, func(c ask.Costed) string { return c.Run }))
	var marks []mark
	for _, c := range costs {
		m := mark{Label: strings.TrimSuffix(c.Run, "."+task), Tone: "candidate", x: number(c.Cost), y: c.Value, low: c.Low, high: c.High,
			Link: linkTo(baseline, c.Run, metric, v.Query.Get("reference")), Says: c.Run + ": " + quality.Value(c.Value) + " at " + cost.Value(c.Cost)}
		if m.IsHollow = c.BeatenBy != ""; m.IsHollow {
			m.Tone, m.Says = "plain", m.Says+", beaten by "+c.BeatenBy
		}
		marks = append(marks, m)
	}
	v.Body = costsPart{chartOf("mean "+costs[0].CostMetric, costScale(marks), cost.Tick, metric, quality, marks),
		slices.ContainsFunc(marks, func(m mark) bool { return m.IsHollow })}
	return err
}

type contentsPart struct {
	Table   table
	Omitted int
	Again   again
}

// showContents lists all that has a name.
func showContents(v *visit, a *ask.Asker) error {
	contents, err := a.Query("ls", queries.Args{}.Set("match", v.Query.Get("match")))
	if err != nil {
		return err
	}
	v.Body = contentsPart{Omitted: max(0, len(contents.Rows)-mostRows), Again: againOf(contents.Source, ""),
		Table: linkedTable(first(contents.Table, mostRows), func(column string, r tabular.Record) string {
			switch isRun := r.Text("kind") == "run" || r.Text("kind") == "profile"; {
			case isRun && column == "name":
				return link("trace", "run", r.Text("name"))
			case isRun && column == "items" && r.Get("items").Integer > 0:
				return link("items", "baseline", r.Text("name"))
			case isRun && column == "version":
				return link("history", "run", r.Text("name"))
			case column == "name":
				return stepLink("step", r)
			}
			return stepLink(column, r)
		})}
	return nil
}

func first(rows *tabular.Table, most int) *tabular.Table {
	return &tabular.Table{Columns: rows.Columns, Rows: rows.Rows[:min(len(rows.Rows), most)]}
}

func stepLink(column string, r tabular.Record) string {
	if column == "step" && r.Get(column).Kind == tabular.Integer {
		return link("trace", "step", r.Text(column))
	}
	return ""
}
