package web

import (
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
)

var historyScreens = []screen{{path: "history", tab: historyTab, template: "history", show: showHistory}}

// timeline is one metric over a name's recordings.
type timeline struct {
	Metric  string
	Chart   chart
	Table   table
	Omitted int
}

func showHistory(v *visit, a *ask.Asker) error {
	name := v.Query.Get("run")
	history, err := a.History(name, v.Query["metric"], v.Query.Get("alpha"))
	var timelines []timeline
	for _, recordings := range history.Metrics {
		timelines = append(timelines, timelineOf(name, recordings))
	}
	v.Title, v.Body = "History of "+name, timelines
	return err
}

func timelineOf(name string, recordings []ask.Recording) timeline {
	rows := &tabular.Table{Columns: []string{"recording", "recorded_at", "commit", "version", "value", "ci_low", "ci_high", "change", "note"}}
	var marks []mark
	links := map[int64]string{}
	for i, r := range recordings {
		at := int64(i + 1)
		if links[at] = link("items", "baseline", fmt.Sprint(name, "@", r.Version)); i > 0 {
			links[at] = link("compare", "baseline", fmt.Sprint(name, "@", recordings[i-1].Version), "candidate", fmt.Sprint(name, "@", r.Version), "metric", r.Metric)
		}
		rows.Add([]tabular.Cell{tabular.IntegerCell(at), text(fmt.Sprintf("%.16sZ", r.RecordedAt)), text(r.ShortCommit()), tabular.IntegerCell(int64(r.Version)),
			r.Value, r.Low, r.High, text(string(r.Change)), text(strings.Join(r.Notes.Sentences(), "; "))})
		if m := (mark{Link: links[at], Tone: toneOf(string(r.Change)), x: float64(at), y: number(r.Value), low: r.Low, high: r.High}); !r.Value.IsNull() {
			if r.Change != "" {
				m.Label = strings.TrimSpace(string(r.Change) + " " + r.ShortCommit())
			}
			marks = append(marks, m)
		}
	}
	slices.Reverse(rows.Rows)
	t := timeline{Metric: recordings[0].Metric, Omitted: max(0, len(rows.Rows)-mostRows)}
	t.Table = linkedTable(first(rows, mostRows), func(column string, r tabular.Record) string {
		if column == "recorded_at" {
			return links[r.Get("recording").Integer]
		}
		return ""
	})
	if len(marks) > 1 {
		t.Chart = chartOf("recording", t.Metric, marks)
	}
	return t
}
