package web

import (
	"cmp"
	"slices"
	"strconv"

	"evaldb/cmd/evaldb/internal/ask"
)

// ranking sets the runs' own figures on the main metric side by side. For one run alone, it gives that figure its interval.
type ranking struct {
	*metric
	Rows []rankedRun
}

type rankedRun struct {
	Ranks, Run, Value, Range, Word, Tone string
	Interval                             *interval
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
	boards, err := a.Leaderboard(m.Metric, slices.Compact(append([]string{c.Baseline}, c.Names...)), m.question())
	if len(boards) == 0 {
		return err
	}
	var ends []ask.Number
	for _, r := range boards[0].Rows {
		ends = append(ends, r.Value, r.Low, r.High)
	}
	c.Ranking = &ranking{metric: m}
	for i, b := range boards {
		for _, r := range b.Rows {
			row := rankedRun{Ranks: "not ranked", Run: r.Run, Value: m.Unit.Value(r.Value), Range: m.Unit.Values(r.Low, r.High)}
			// The figures of a later board are of other items or tasks, and have no place among the first's.
			if i > 0 {
				row.Value, row.Word, row.Tone = "", "other items or tasks", "warn"
			} else {
				row.Ranks = cmp.Or(ranksOf(r), row.Ranks)
				row.Word, row.Tone = standingOf(r, b.Rows)
				row.Interval = new(axisOver(m.GoodSign, ends...).draw(r.Value, r.Low, r.High, "plain", cmp.Or(row.Range, "no interval")))
			}
			c.Ranking.Rows = append(c.Ranking.Rows, row)
		}
	}
	return nil
}

// standingOf words a run's verdict on its board. The leader is best only if it is clear of all the others.
func standingOf(r ask.Standing, board []ask.Standing) (word, tone string) {
	switch {
	case r.Verdict != "best":
		return string(r.Verdict), toneOf(string(r.Verdict))
	case slices.ContainsFunc(board[1:], isRival) || board[1].Rank == 0:
		return "leads", "plain"
	}
	return "best", "good"
}

// isRival reports a ranked run that is not shown to be behind the leader.
func isRival(s ask.Standing) bool { return s.Rank > 0 && (s.Verdict != "worse" || s.RankLow == 1) }

// ranksOf spells the ranks that the tests allow, as in 1–3.
func ranksOf(r ask.Standing) string {
	switch {
	case r.Rank == 0:
		return ""
	case r.RankLow < r.RankHigh:
		return strconv.Itoa(r.RankLow) + "–" + strconv.Itoa(r.RankHigh)
	}
	return strconv.Itoa(cmp.Or(r.RankLow, r.Rank))
}
