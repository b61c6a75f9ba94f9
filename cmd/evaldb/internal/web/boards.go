package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
)

// leadingRows is how many of a board's rows show until its reader asks for all.
const leadingRows = 12

// board is a leaderboard, whose runs are compared with one baseline.
type board struct {
	ID, Sentence, Subject, Metric, Reference, Scope, Baseline string
	Runs, Items, GoodSign                                     int
	Tiers                                                     []tier
	Tasks                                                     []string // of suites
	TaskBoards                                                []*board
	Baselines, Metrics                                        menu
	All, Costs                                                string
	Again                                                     again
	Kept                                                      url.Values // all but the candidates of a comparison
	entries                                                   []entry
}

// tier is a stretch of a board. Where it has a Caption, the evidence does not settle the order within it.
type tier struct {
	Caption string
	Entries []entry
}

type entry struct {
	ask.Standing
	Name, Ranks, Figure, Likely, Gap, Word, Tone string
	Link, Trace                                  string
	Interval                                     interval
	IsBaseline, CanCompare                       bool
	Recordings                                   int
	Remarks                                      []string
	Advice                                       *advice
	Tasks                                        []option
}

// boardMaker has what all the boards of a page need.
type boardMaker struct {
	*visit
	entrants []ask.Entrant
	ages     map[string]int // a run's place among the entrants
	ruled    string         // the baseline of the stored rules
	advice   []advice
	made     int
}

func (s *runsScreen) addBoards(v *visit, a *ask.Asker, entrants []ask.Entrant) error {
	m := &boardMaker{visit: v, entrants: entrants, ages: map[string]int{}, ruled: s.Rules.Baseline, advice: s.Advice}
	for i, e := range entrants {
		m.ages[e.Run] = i
	}
	ofRuns, err := a.Boards(entrants, v.question())
	if err != nil {
		return err
	}
	ofSuites, err := a.SuiteBoards(entrants, v.question())
	var loose []*board
	shown := map[string]entry{}
	for _, ranked := range ofRuns {
		// A link names the reference only where there is a choice, since it would stand in the way of picking another metric.
		top, reference := ranked.Rows[0], ""
		if v.Query.Get("reference") != "" || slices.ContainsFunc(ofRuns, func(b ask.Board) bool { return b.Rows[0].Metric == top.Metric && b.Rows[0].Reference != top.Reference }) {
			reference, _, _ = strings.Cut(top.Reference, "@")
		}
		b := m.boardOf(ranked, reference)
		loose = append(loose, b)
		for _, e := range b.entries {
			if _, has := shown[e.Run]; !has && e.Metric == m.entrant(e.Run).Main {
				shown[e.Run] = e
			}
		}
	}
	for _, ranked := range ofSuites {
		b := m.boardOf(ranked, "")
		if len(b.entries) == 1 {
			s.Alone = append(s.Alone, b.entries[0])
			continue
		}
		m.addTasks(b, shown)
		s.Boards = append(s.Boards, b)
		// A task's board goes under its suites', unless it has other runs too.
		loose = slices.DeleteFunc(loose, func(task *board) bool {
			isWithin := b.takesIn(task)
			if isWithin && task.Runs > 1 {
				b.TaskBoards = append(b.TaskBoards, task)
			}
			return isWithin
		})
	}
	for _, b := range loose {
		if b.Runs == 1 {
			s.Alone = append(s.Alone, b.entries[0])
		} else {
			s.Boards = append(s.Boards, b)
		}
	}
	slices.SortStableFunc(s.Boards, func(a, b *board) int { return b.Runs*max(1, len(b.Tasks)) - a.Runs*max(1, len(a.Tasks)) })
	for _, b := range s.Boards {
		for _, each := range append(slices.Clip(b.TaskBoards), b) {
			m.addTiers(each)
		}
	}
	s.Unscored = ask.Where(entrants, func(e ask.Entrant) bool { return e.Main == "" })
	return err
}

// takesIn reports a task's board whose runs are all of the suites here, and not only of those that are outsiders.
func (b *board) takesIn(task *board) (isOwn bool) {
	for _, run := range task.entries {
		at := slices.IndexFunc(b.entries, func(suite entry) bool { return strings.HasPrefix(run.Run, suite.Name+".") })
		if at < 0 {
			return false
		}
		isOwn = isOwn || !b.entries[at].IsOutsider
	}
	return isOwn
}

// entrant takes a suite's first task for the suite.
func (m *boardMaker) entrant(name string) ask.Entrant {
	if isSuite(name) {
		return ask.TasksOf(name, m.entrants)[0]
	}
	return m.entrants[m.ages[name]]
}

// baselineOf is the run that the address names, else that of the stored rules, else the first to be recorded.
func (m *boardMaker) baselineOf(names []string) string {
	for _, wanted := range []string{m.Query.Get("baseline"), m.ruled} {
		// A suite's baseline holds for its tasks too.
		if at := slices.IndexFunc(names, func(name string) bool {
			return name == wanted || isSuite(wanted) && strings.HasPrefix(name, strings.TrimSuffix(wanted, "*"))
		}); at >= 0 {
			return names[at]
		}
	}
	return slices.MinFunc(names, func(a, b string) int { return m.ages[m.entrant(a).Run] - m.ages[m.entrant(b).Run] })
}

func (m *boardMaker) boardOf(ranked ask.Board, reference string) *board {
	m.made++
	top, runOf := ranked.Rows[0], func(s ask.Standing) string { return s.Run }
	names, task := ask.Distinct(ranked.Rows, runOf), ""
	// Only runs that are ranked together are sure to compare.
	eligible := ask.Distinct(ask.Where(ranked.Rows, func(s ask.Standing) bool { return (s.Rank > 0) == (top.Rank > 0) }), runOf)
	if len(names) > 1 {
		task = sharedTask(names)
	}
	b := &board{ID: "board" + strconv.Itoa(m.made), Subject: cmp.Or(task, m.entrant(top.Run).Subject), Metric: top.Metric, Reference: reference,
		Scope: top.Scope, Runs: len(names), Items: top.N, GoodSign: top.GoodSign, Baseline: m.baselineOf(eligible), Again: againOf(ranked.Source, "")}
	m.addMenus(b, eligible)
	b.Kept = m.questionOn(b.Metric, "baseline", b.Baseline, "candidate", "", "reference", reference)
	// A cost is that of the whole run, and is not set against a figure that a choice has changed.
	if !isSuite(top.Run) && !slices.ContainsFunc(ask.BoardChoices, m.isChosen) {
		b.Costs = link("costs", "metric", b.Metric, "board", strconv.Itoa(top.Board), "baseline", b.Baseline, "reference", reference)
	}
	var figures []ask.Number
	for _, r := range ranked.Rows {
		figures = append(figures, r.Value, r.Low, r.High)
	}
	along, u := axisOver(top.GoodSign, figures...), m.unitOf(top)
	for _, r := range ranked.Rows {
		e := m.entryOf(r, b, u)
		e.Word, e.Tone = standingOf(r, ranked.Rows)
		e.Name = strings.TrimSuffix(r.Run, "."+cmp.Or(task, "*"))
		e.Interval = along.draw(r.Value, r.Low, r.High, "plain", strings.TrimSuffix(e.Figure+", likely "+e.Likely, ", likely "))
		if e.Interval.Zero = ""; e.Tone == "good" {
			e.Interval.Tone = e.Tone
		}
		b.entries = append(b.entries, e)
	}
	b.Sentence = leadOf(b.entries)
	return b
}

func leadOf(entries []entry) string {
	top, rivals := entries[0], ask.Where(entries[1:], func(e entry) bool { return isRival(e.Standing) })
	switch {
	case !slices.ContainsFunc(entries, func(e entry) bool { return e.Figure != "" }):
		return "None of these runs has a figure for " + top.Metric
	case top.Rank == 0:
		return "These runs cannot be ranked on " + top.Metric
	case len(entries) == 1 || entries[1].Rank == 0:
		return "Only " + top.Name + " can be ranked"
	case rivals == nil && entries[len(entries)-1].Rank == 0:
		return top.Name + " is best of those that can be ranked"
	case rivals == nil && isSuite(top.Run):
		return top.Name + " is best overall"
	case rivals == nil:
		return top.Name + " is best on " + top.Metric
	case rivals[0].Verdict == "untested":
		return top.Name + " leads, but no test backs that"
	case len(rivals) > 2:
		return fmt.Sprintf("%s leads, but %d others may be as good", top.Name, len(rivals))
	}
	return top.Name + " leads, but " + list(ask.Distinct(rivals, func(e entry) string { return e.Name })) + " may be as good"
}

// addMenus drops a choice that was made on another board, since the tabs take the baseline and the metric together.
func (m *boardMaker) addMenus(b *board, baselines []string) {
	kept := func(name, own string) string { return map[bool]string{true: own}[m.Query.Get(name) == own] }
	choose := func(baseline, metric string) string {
		return m.askingOn(metric, "", "baseline", baseline, "candidate", "", "all", kept("all", b.ID)) + "#" + b.ID
	}
	b.Baselines = menuOf("Baseline", b.Baseline, baselines, func(run string) string { return choose(run, kept("metric", b.Metric)) })
	b.Metrics = menuOf("Metric", b.Metric, m.entrant(b.Baseline).Metrics, func(metric string) string { return choose(kept("baseline", b.Baseline), metric) })
	if m.Query.Has("metric") {
		b.Metrics.Options = slices.Insert(b.Metrics.Options, 0, option{Text: "The main one", Link: choose(kept("baseline", b.Baseline), "")})
	}
}

// unitOf a suite that takes each task's own metric is the unit that those have in common, if any.
func (m *boardMaker) unitOf(s ask.Standing) unit {
	if !isSuite(s.Run) || s.Metric != "main" {
		return m.Units.Of(s.Metric)
	}
	u := m.Units.Of(m.entrant(s.Run).Main)
	if u.IsShare && !slices.ContainsFunc(ask.TasksOf(s.Run, m.entrants), func(e ask.Entrant) bool { return !m.Units.Of(e.Main).IsShare }) {
		return u
	}
	return m.Units.Of("")
}

func (m *boardMaker) entryOf(r ask.Standing, b *board, u unit) entry {
	e := entry{Standing: r, Figure: u.Value(r.Value), Likely: u.Values(r.Low, r.High), Ranks: ranksOf(r),
		IsBaseline: r.Run == b.Baseline, Remarks: r.Notes.Without("no_test_can_pass", "name_the_runs").Sentences()}
	if at := slices.IndexFunc(m.advice, func(a advice) bool { return a.Run == r.Run }); at >= 0 {
		e.Advice = &m.advice[at]
	}
	if r.Rank > 0 {
		e.Gap = u.Change(r.Delta)
	}
	switch e.CanCompare = !e.IsBaseline && !r.IsOutsider && r.Inputs != "different" && (r.Rank > 0 || r.Verdict != "untested" || r.GoodSign == 0); {
	case e.CanCompare:
		e.Link = m.comparing(b.Baseline, r.Run, b.Metric, b.Reference)
	case r.IsOutsider:
		e.Link = m.comparing(r.Run, "", "", "")
	case r.Value.IsNull(): // the choices may be why
		e.Link = linkTo(r.Run, r.Run, b.Metric, b.Reference)
	default:
		e.Link = m.comparing(r.Run, "", b.Metric, b.Reference)
	}
	if !isSuite(r.Run) {
		e.Trace, e.Recordings = m.tracing(ask.BoardChoices, "run", r.Run, "metric", b.Metric, "reference", b.Reference), m.entrant(r.Run).Recordings
	}
	return e
}

// linkTo is a run's comparison with the baseline. The baseline itself has only its own figures to show.
func linkTo(baseline, run, metric, reference string) string {
	if run == baseline {
		run = ""
	}
	return link("compare", "baseline", baseline, "candidate", run, "metric", metric, "reference", reference)
}

// comparing leads to a comparison under the choices in hand.
func (m *boardMaker) comparing(baseline, candidate, metric, reference string) string {
	return m.askingOn(metric, "compare", "baseline", baseline, "candidate", candidate, "reference", reference)
}

// addTasks gives each suite the figure that each of its runs has on its own board.
func (m *boardMaker) addTasks(b *board, shown map[string]entry) {
	baseline := strings.TrimSuffix(b.Baseline, "*")
	b.Tasks, b.Subject = ask.TaskNames(b.Baseline, m.entrants), ""
	for i, suite := range b.entries {
		for _, task := range b.Tasks {
			run, cell := shown[strings.TrimSuffix(suite.Run, "*")+task], option{}
			// An outsider's figure stands beside the others only where its task's own board ranks them together.
			base := shown[baseline+task]
			if !suite.IsOutsider || run.Rank > 0 && run.Board == base.Board && run.Metric == base.Metric {
				if cell.Text, cell.Link, cell.Chosen = run.Figure, run.Trace, run.Tone == "good"; (suite.CanCompare || suite.IsOutsider) && run.Figure != "" {
					cell.Link = m.comparing(baseline+task, run.Run, run.Metric, "")
				}
			}
			b.entries[i].Tasks = append(b.entries[i].Tasks, cell)
		}
	}
}

// addTiers keeps the baseline among the rows that show.
func (m *boardMaker) addTiers(b *board) {
	room := leadingRows
	if m.Query.Get("all") == b.ID || b.Runs <= leadingRows+3 {
		room = b.Runs
	} else {
		b.All = m.With("", "all", b.ID) + "#" + b.ID
	}
	for _, entries := range ask.GroupBy(b.entries, func(e entry) int { return e.Tier }) {
		t := tier{Entries: ask.Where(entries, func(e entry) bool { room--; return room >= 0 || e.IsBaseline })}
		if len(entries) > 1 && entries[0].Tier > 0 {
			t.Caption = fmt.Sprintf("The order of these %d is not settled", len(entries))
		}
		if t.Entries != nil {
			b.Tiers = append(b.Tiers, t)
		}
	}
}

// sharedTask is what follows the last dot of every name, if that is the same word.
func sharedTask(names []string) string {
	dot := strings.LastIndexByte(names[0], '.')
	if dot <= 0 || strings.Trim(names[0][dot:], ".*0123456789") == "" || slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, names[0][dot:]) }) {
		return ""
	}
	return names[0][dot+1:]
}
