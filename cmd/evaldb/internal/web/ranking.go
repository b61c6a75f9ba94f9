package web

import (
	"cmp"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
)

// ranking sets the runs' own figures on the main metric side by side. For one run alone, it gives that figure its interval.
type ranking struct {
	*metric
	Rows []rankedRun
}

type rankedRun struct {
	Ranks, Run, Value, Range, Verdict string
	Interval                          interval
}

// CanRank is false where a leaderboard would count other items or values than the verdicts do.
func (c *comparison) CanRank() bool {
	m, q := c.Candidates[0].Main, c.question
	return (c.Several() || c.Alone()) && m.GoodSign != 0 && m.Slice == "" && (m.Tested() || c.Alone()) && !q.EqualSlices && !q.Unchanged && q.CorrectedBy == ""
}

func (c *comparison) addRanking(a *ask.Asker) error {
	if !c.CanRank() {
		return nil
	}
	c.cite(a, "ranking")
	m := c.Candidates[0].Main
	board, err := a.Query("leaderboard", m.question().Args().Set("run", slices.Compact(append([]string{c.Baseline}, c.Names...))...))
	if err != nil {
		return err
	}
	var ends []ask.Number
	for _, r := range board.Records() {
		ends = append(ends, r.Get("value"), r.Get("ci_low"), r.Get("ci_high"))
	}
	c.Ranking = &ranking{metric: m}
	for _, r := range board.Records() {
		value, low, high := r.Get("value"), r.Get("ci_low"), r.Get("ci_high")
		c.Ranking.Rows = append(c.Ranking.Rows, rankedRun{Ranks: cmp.Or(r.Text("ranks"), r.Text("rank"), "not ranked"), Run: r.Text("run"), Verdict: r.Text("verdict"),
			Value: m.Unit.Value(value), Range: m.Unit.Values(low, high), Interval: axisOver(m.GoodSign, ends...).draw(value, low, high, "plain", cmp.Or(m.Unit.Values(low, high), "no interval"))})
	}
	return nil
}
