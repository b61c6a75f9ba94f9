package main

import (
	"fmt"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/tabular"
)

type historyCmd struct {
	Name   string   `arg:"" name:"run" help:"The name that each recording was given."`
	Metric []string `help:"Only these metrics." placeholder:"M" sep:"none"`
	Alpha  string   `help:"The chance of any false alarm. The default is 0.05." placeholder:"A"`
}

func (*historyCmd) Help() string {
	return `A change is marked on the first recording after a step. NAME@-1 is the recording before the last, and NAME@git:REV the one at a commit.

Examples:
  evaldb history nightly --metric accuracy
  evaldb show nightly@6 nightly@7 --worse accuracy`
}

func (c *historyCmd) Run(a *app) error {
	asker, err := a.asker()
	if err != nil {
		return err
	}
	history, err := asker.History(c.Name, c.Metric, c.Alpha)
	if err != nil {
		return err
	}
	if !a.out.Format.ForPeople() {
		return a.out.Print(history.Result.Printed())
	}
	var page render.Page
	for _, recordings := range history.Metrics {
		page.AddSection(recordingsSection(recordings))
	}
	return a.out.PrintPage(&page)
}

func recordingsSection(recordings []ask.Recording) render.Section {
	section := render.Section{Columns: []string{"recorded (UTC)", "commit", "version", "errored", "value", "interval", "step", "change"}}
	var values []tabular.Cell
	for _, r := range recordings {
		values = append(values, r.Value)
		section.Add(r.Notes.Sentences(), text(strings.Replace(fmt.Sprintf("%.16s", r.RecordedAt), "T", " ", 1)), text(r.ShortCommit()), count(r.Version),
			r.Errored, figure(r.Value, 4), text(render.Range(r.Low, r.High)), text(render.Signed(r.Delta, 3)), text(string(r.Change)))
	}
	section.Heading = []render.Fact{{Label: recordings[0].Metric, Text: render.Sparkline(values, 60)}}
	return section
}
