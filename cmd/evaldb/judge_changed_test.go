package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"evaldb/internal/chatapi/chattest"
)

func TestAJudgeThatAnotherModelServedIsUntested(t *testing.T) {
	var release atomic.Int64
	m := newModelProject(t, 12, func(r chattest.Request) chattest.Response {
		r.Model = fmt.Sprint("small-", release.Load())
		return r.Say(fmt.Sprint("Rating: ", 2+release.Load()))
	})
	m.write("judge.yaml", "metric: kind\nscale: [1, 10]\n"+m.backend("prompt: '{{output}}'"))
	for _, run := range []string{"old", "new"} {
		release.Add(1)
		m.writeLines(run+".csv", "id,input,output,tone", 30, func(i int) string { return fmt.Sprintf("q%d,Q%[1]d,kind %s %[1]d,1", i, run) })
		m.run("import", run+".csv")
		m.run("score", run, "--judge", "judge.yaml")
	}
	m.wantNoVerdict("small-", "kind")
	m.run("share", "copy.db")
	m.run("verify", "--db", "copy.db")
	m.wantNoVerdict("the model that served the judge changed", "kind", "--db", "copy.db")

	m.run("score", "old", "new", "--judge", "judge.yaml", "--fresh")
	if c := rowsOf[comparison](m.project, "compare", "old", "new", "--metric", "kind")[0]; c.Verdict != "same" {
		t.Errorf("judged again: %+v", c)
	}
	// Labels correct this judge and not the imported score, on the scale that it declares and not the one that it used.
	m.fillSheet("human", "20", "", "9", "")
	for _, c := range rowsOf[comparison](m.project, "compare", "old", "new", "--corrected-by", "human") {
		if (c.Method == "corrected-judge") != (c.Metric == "kind") || c.Metric == "tone" && !strings.Contains(c.Note, "not the judge") {
			t.Errorf("%+v", c)
		}
	}
}

// No model is asked about the run that the others are set against, and it still shares their board.
func TestAJudgeOfTwoOutputsRanksItsRunsTogether(t *testing.T) {
	m := newModelProject(t, 12, func(r chattest.Request) chattest.Response { return r.Say("tie") })
	m.write("judge.yaml", "metric: preferred\n"+m.backend("prompt: '{{output_a}} or {{output_b}}'"))
	for _, run := range []string{"old", "new"} {
		m.writeLines(run+".csv", "id,input,output", 12, func(i int) string { return fmt.Sprintf("q%d,Q%[1]d,%s", i, run) })
	}
	m.runLine("import old.csv new.csv")
	m.runLine("score new --judge judge.yaml --against old")
	if board := rowsOf[struct{ Board int }](m.project, "query", "leaderboard", "metric=preferred"); len(board) != 2 || board[0] != board[1] {
		t.Errorf("%+v", board)
	}
}
