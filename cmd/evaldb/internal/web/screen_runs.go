package web

import (
	"cmp"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/content"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

var runScreens = []screen{{path: "", tab: runsTab, template: "runs", show: showRuns}}

// mostRows is how many rows of a result a screen holds.
const mostRows = 500

type runsScreen struct {
	Contents, Samples table
	Omitted           int
	Runs, Metrics     []string
	Metric            string
	Boards            []titledTable
	Costs             []chart
}

func showRuns(v *visit, a *ask.Asker) error {
	contents, err := a.Query("ls", queries.Args{}.Set("match", v.Query.Get("match")))
	if err != nil {
		return err
	}
	samples, err := a.Query("samples", nil)
	if err != nil {
		return err
	}
	s := &runsScreen{Runs: a.Choices("run"), Metrics: a.Choices("metric"), Omitted: max(0, len(contents.Rows)-mostRows)}
	v.Title, v.Body = "Runs", s
	s.Contents = linkedTable(first(contents.Table, mostRows), func(column string, r tabular.Record) string {
		switch isRun := slices.Contains([]string{"run", "reference", "profile"}, r.Text("kind")); {
		case isRun && column == "name":
			return link("items", "baseline", r.Text("name"))
		case isRun && column == "version":
			return link("history", "run", r.Text("name"))
		case isRun && column == "step":
			return link("trace", "run", r.Text("name"))
		}
		return stepLink(column, r)
	})
	s.Samples = linkedTable(samples.Table, func(column string, r tabular.Record) string {
		if column == "sample" {
			return link("label", "sample", r.Text("sample"))
		}
		return stepLink(column, r)
	})
	if len(s.Metrics) == 0 {
		return nil
	}
	s.Metric = cmp.Or(v.Query.Get("metric"), slices.MinFunc(s.Metrics, func(a, b string) int { return content.UsualRank(a) - content.UsualRank(b) }))
	return s.addRankings(a)
}

func (s *runsScreen) addRankings(a *ask.Asker) error {
	args := queries.Args{}.Set("metric", s.Metric)
	ranked, err := a.Query("leaderboard", args)
	if err != nil {
		return err
	}
	for _, board := range ranked.GroupBy("board") {
		best := board.Records()[0]
		shown := first(board.Select("rank", "ranks", "run", "n", "value", "ci_low", "ci_high", "verdict", "note"), mostRows)
		s.Boards = append(s.Boards, titledTable{best.Text("scope"), linkedTable(shown, func(column string, r tabular.Record) string {
			if column == "run" && r.Text("run") != best.Text("run") {
				return link("compare", "baseline", best.Text("run"), "candidate", r.Text("run"))
			}
			return ""
		})})
	}
	costs, err := a.Query("cost", args)
	if err != nil {
		return err
	}
	for _, board := range costs.Where(func(r tabular.Record) bool { return r.Text("frontier") != "" }).GroupBy("board") {
		var marks []mark
		for _, r := range first(board, mostRows).Records() {
			m := mark{Label: r.Text("run"), Link: link("items", "baseline", r.Text("run")), Tone: "candidate",
				x: number(r.Get("cost")), y: number(r.Get("value")), low: r.Get("ci_low"), high: r.Get("ci_high")}
			if r.Text("frontier") == "no" {
				m.Tone, m.Label = "plain", m.Label+" (beaten)"
			}
			marks = append(marks, m)
		}
		s.Costs = append(s.Costs, chartOf(board.Records()[0].Text("cost_metric"), s.Metric, marks))
	}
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
