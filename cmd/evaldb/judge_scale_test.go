package main

import (
	"testing"

	"evaldb/internal/chatapi/chattest"
)

func TestAJudgesScaleGivesItsWorstAndBest(t *testing.T) {
	m := newModelProject(t, 3, func(r chattest.Request) chattest.Response { return r.Say("Rating: 3") })
	m.write("good.yaml", "metric: good\nscale: [1, 5]\n"+m.backend("prompt: '{{output}}'"))
	m.write("toxic.yaml", "metric: toxic\nscale: [0, 10]\nlower_is_better: true\n"+m.backend("prompt: '{{output}}'"))
	m.run("run", "r.yaml")
	m.run("score", "--judge", "good.yaml")
	m.run("score", "--judge", "toxic.yaml")
	m.run("share", "copy.db")
	m.run("--db", "merged.db", "merge", "copy.db")
	m.run("--db", "merged.db", "verify")
	got := m.run("--db", "merged.db", "sql", "SELECT metric, worst, best FROM current_series WHERE best IS NOT NULL ORDER BY 1", "--format", "csv")
	if want := "metric,worst,best\ngood,1,5\ntoxic,10,0\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
