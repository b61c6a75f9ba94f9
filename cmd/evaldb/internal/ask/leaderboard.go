package ask

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/notes"
	"evaldb/queries"
)

// Entrant is a current run.
type Entrant struct {
	Run         string   `column:"run"`
	Subject     string   `column:"subject"` // its dataset or task, if that is known
	Metrics     []string `column:"metrics"`
	Main        string   `column:"main"` // empty for a run without scores
	Items       int      `column:"items"`
	Recordings  int      `column:"recordings"`
	MustBeNamed bool     `column:"must_be_named"`
}

// namesFor lists the runs that have a metric, unless a leaderboard takes them all without being told.
func namesFor(metric string, entrants []Entrant) []string {
	having := Where(entrants, func(e Entrant) bool { return slices.Contains(e.Metrics, metric) })
	if !slices.ContainsFunc(having, func(e Entrant) bool { return e.MustBeNamed }) {
		return nil
	}
	return Distinct(having, func(e Entrant) string { return e.Run })
}

// Entrants lists the runs, the oldest first. Those that have a preferred metric take it as their main one.
func (a *Asker) Entrants(preferred string) ([]Entrant, error) {
	return rowsOf[Entrant](a, "run_index", queries.Args{}.Set("metric", preferred))
}

// Standing is a row of the leaderboard.
type Standing struct {
	Board     int        `column:"board"`
	Metric    string     `column:"metric"`
	Reference string     `column:"reference"`
	Scope     string     `column:"scope"`
	Run       string     `column:"run"`
	Rank      int        `column:"rank"` // 0 for one that is not ranked
	RankLow   int        `column:"rank_low"`
	RankHigh  int        `column:"rank_high"`
	Tier      int        `column:"tier"` // shared by runs whose order is not settled; 0 where ranks are not tested
	N         int        `column:"n"`
	Errored   int        `column:"errored"`
	GoodSign  int        `column:"good_sign"`
	Value     Number     `column:"value"`
	Low       Number     `column:"ci_low"`
	High      Number     `column:"ci_high"`
	Delta     Number     `column:"delta"`
	Verdict   Verdict    `column:"verdict"`
	Inputs    string     `column:"inputs"`
	Notes     notes.List `column:"notes"`
	// IsOutsider marks a suite that shares only some of its board's tasks or items, and so has no figure there.
	IsOutsider bool
}

// Board is some runs or suites whose figures compare, the best first.
type Board struct {
	Rows   []Standing
	Source Source
}

// Boards puts each run on a board for its main metric, with all the others that have that metric and compare with it.
func (a *Asker) Boards(entrants []Entrant, q Question) (boards []Board, err error) {
	for _, alike := range GroupBy(Where(entrants, func(e Entrant) bool { return e.Main != "" }), func(e Entrant) string { return e.Main }) {
		found, err := a.Leaderboard(alike[0].Main, namesFor(alike[0].Main, entrants), q)
		if err != nil {
			return nil, err
		}
		isOwn := map[string]bool{}
		for _, e := range alike {
			isOwn[e.Run] = true
		}
		boards = append(boards, Where(found, func(b Board) bool {
			return slices.ContainsFunc(b.Rows, func(s Standing) bool { return isOwn[s.Run] })
		})...)
	}
	return boards, nil
}

// TasksOf returns the runs that a suite's pattern takes in.
func TasksOf(suite string, entrants []Entrant) []Entrant {
	return Where(entrants, func(e Entrant) bool { return strings.HasPrefix(e.Run, strings.TrimSuffix(suite, "*")) })
}

// SuiteBoards ranks the suites among some runs, on the main metric that their tasks share, or else on each task's own.
func (a *Asker) SuiteBoards(entrants []Entrant, q Question) (boards []Board, err error) {
	suites := suitesAmong(Distinct(entrants, func(e Entrant) string { return e.Run }))
	metricOf := func(suite string) string {
		if mains := Distinct(TasksOf(suite, entrants), func(e Entrant) string { return e.Main }); len(mains) == 1 {
			return mains[0]
		}
		return "main"
	}
	for _, alike := range GroupBy(suites, metricOf) {
		found, err := a.Leaderboard(metricOf(alike[0]), alike, q)
		if err != nil {
			return nil, err
		}
		boards = append(boards, Where(found, func(b Board) bool { return b.Rows[0].Rank > 0 })...)
	}
	return withOutsiders(boards, Where(entrants, func(e Entrant) bool { return e.Main != "" })), nil
}

// withOutsiders lists on each board the other suites that share a task with it, so that none is beaten by being left off.
// A suite that is listed so needs no board to itself.
func withOutsiders(boards []Board, scored []Entrant) (kept []Board) {
	size := func(b Board) int { return len(TaskNames(b.Rows[0].Run, scored)) }
	slices.SortStableFunc(boards, func(a, b Board) int { return cmp.Or(len(b.Rows)-len(a.Rows), size(b)-size(a)) })
	for _, b := range boards {
		top := b.Rows[0]
		if len(b.Rows) == 1 && slices.ContainsFunc(kept, func(other Board) bool { return other.has(top.Run) }) {
			continue
		}
		tasks := TaskNames(top.Run, scored)
		for _, e := range scored {
			for _, task := range tasks {
				if name, hasTask := strings.CutSuffix(e.Run, "."+task); hasTask && !b.has(name+".*") {
					b.Rows = append(b.Rows, Standing{Run: name + ".*", Metric: top.Metric, Verdict: Untested, IsOutsider: true, Notes: whyOutside(TaskNames(name+".*", scored), tasks)})
				}
			}
		}
		kept = append(kept, b)
	}
	return kept
}

func (b Board) has(run string) bool {
	return slices.ContainsFunc(b.Rows, func(s Standing) bool { return s.Run == run })
}

// TaskNames lists what a suite's pattern stands for in each of its runs.
func TaskNames(suite string, entrants []Entrant) []string {
	return Distinct(TasksOf(suite, entrants), func(e Entrant) string { return strings.TrimPrefix(e.Run, strings.TrimSuffix(suite, "*")) })
}

func whyOutside(own, tasks []string) (why notes.List) {
	var causes notes.List
	if lacking := Where(tasks, func(task string) bool { return !slices.Contains(own, task) }); len(lacking) > 0 {
		causes.Add("lacks_tasks", lacking)
	}
	if more := Where(own, func(task string) bool { return !slices.Contains(tasks, task) }); len(more) > 0 {
		causes.Add("more_tasks", more)
	}
	if causes == nil {
		causes.Add("suite_apart")
	}
	why.Add("not_ranked", causes)
	return why
}

// BoardChoices are the parts of a question that a leaderboard applies.
var BoardChoices = []string{"where", "split", "reference", "reduce", "worst", "alpha", "pooled"}

// Leaderboard ranks some runs, or else all that have the metric.
func (a *Asker) Leaderboard(metric string, runs []string, q Question) (boards []Board, err error) {
	args := q.Args()
	maps.DeleteFunc(args, func(name string, _ []string) bool { return !slices.Contains(BoardChoices, name) })
	result, err := a.Query("leaderboard", args.Set("metric", metric).Set("run", runs...))
	if err != nil {
		return nil, err
	}
	rows, err := decode[Standing](result.Table)
	for _, board := range GroupBy(rows, func(s Standing) int { return s.Board }) {
		boards = append(boards, Board{board, result.Source})
	}
	return boards, err
}

// Costed is a run's quality and cost.
type Costed struct {
	Board      int        `column:"board"`
	Run        string     `column:"run"`
	CostMetric string     `column:"cost_metric"`
	Cost       Number     `column:"cost"`
	Value      Number     `column:"value"`
	Low        Number     `column:"ci_low"`
	High       Number     `column:"ci_high"`
	Frontier   string     `column:"frontier"` // empty for a run that cannot be placed
	BeatenBy   string     `column:"beaten_by"`
	Notes      notes.List `column:"notes"`
}

// Costs lists the runs of one board that have a cost, the cheapest first. It lists none where their costs are not in one unit.
func (a *Asker) Costs(metric string, board int) ([]Costed, error) {
	entrants, err := a.Entrants("")
	if err != nil {
		return nil, err
	}
	rows, err := rowsOf[Costed](a, "cost", queries.Args{}.Set("metric", metric).Set("run", namesFor(metric, entrants)...))
	return Where(rows, func(c Costed) bool {
		return c.Board == board && c.Frontier != "" && c.CostMetric != metric && !c.Notes.Has("tokens_of_one_model") && !c.Notes.Has("cost_defined_apart")
	}), err
}

// Rules say what a project's scorecard judges on.
type Rules struct {
	Step      int64  `column:"step"` // 0 where there are none
	Baseline  string `column:"baseline"`
	Split     string `column:"split"`
	Metric    string `column:"metric"`
	Reference string `column:"reference"`
}

// ProjectRules returns the project's own, and not an experiment's.
func (a *Asker) ProjectRules() (Rules, error) {
	rules, err := rowsOf[Rules](a, "project_rules", nil)
	return append(rules, Rules{})[0], err
}
