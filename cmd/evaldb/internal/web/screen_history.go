package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
)

var historyScreens = []screen{{path: "history", tab: historyTab, template: "history", show: showHistory}}

// latestRecordings is how many of a metric's recordings are listed, beside those at which it changed, until it is picked.
const latestRecordings = 6

type historyScreen struct {
	Run           ask.Entrant
	Runs, Metrics menu
	Chips         []chip
	Timelines     []timeline
	Again         again
}

// timeline is one metric, against one reference, over a name's recordings.
type timeline struct {
	Metric, Reference string // the reference only where the metric has several
	Unit              unit
	Chart             chart
	Rows              []recording // the latest first
	Omitted           int
}

type recording struct {
	ask.Recording
	Time              string
	Comparison, Trace string
}

// Stretches says which recordings a change is between, since it is seldom the difference of two neighbouring figures.
func (r recording) Stretches() string {
	stretch := func(from, count int) string {
		if count == 1 {
			return fmt.Sprintf("No. %d", from)
		}
		return fmt.Sprintf("the mean of Nos. %d–%d", from, from+count-1)
	}
	return "from " + stretch(r.Place-r.Before, r.Before) + " to " + stretch(r.Place, r.After) + ", on the items that they share"
}

func showHistory(v *visit, a *ask.Asker) error {
	entrants, err := a.Entrants("")
	s := &historyScreen{Chips: v.chips("alpha")}
	if v.Title, v.Body = "History", s; err != nil || len(entrants) == 0 {
		return err
	}
	s.Run = runForHistory(v, entrants)
	s.Runs = menu{Label: "Run", Value: s.Run.Run}
	for _, e := range entrants {
		s.Runs.Options = append(s.Runs.Options, option{Text: e.Run, Detail: render.Count(e.Recordings, "recording"), Link: v.With("history", "run", e.Run), Chosen: e.Run == s.Run.Run})
	}
	if v.Title = "History of " + s.Run.Run; s.Run.Recordings > 0 && s.Run.Main == "" {
		return nil
	}
	// The question in hand may be about a metric that this run lacks.
	metrics := ask.Where(v.Query["metric"], func(metric string) bool { return slices.Contains(s.Run.Metrics, metric) })
	s.Metrics = menuOf("Metric", cmp.Or(strings.Join(metrics, ", "), "all"), s.Run.Metrics, func(metric string) string { return v.With("history", "metric", metric) })
	s.Metrics.Options = slices.Insert(s.Metrics.Options, 0, option{Text: "All", Link: v.With("history", "metric", ""), Chosen: metrics == nil})
	history, err := a.History(s.Run.Run, metrics, v.Query.Get("alpha"))
	if err != nil {
		return err
	}
	for _, recordings := range history.Metrics {
		t := timeline{Metric: recordings[0].Metric, Unit: v.Units.Of(recordings[0].Metric)}
		if len(ask.Where(history.Metrics, func(other []ask.Recording) bool { return other[0].Metric == t.Metric })) > 1 {
			t.Reference = recordings[0].ReferenceName
		}
		t.add(recordings, metrics != nil)
		s.Timelines = append(s.Timelines, t)
	}
	s.Again = againOf(history.Result.Source, "")
	return nil
}

// runForHistory takes the run that is named, else one of the question's, else the one with the longest history.
func runForHistory(v *visit, entrants []ask.Entrant) ask.Entrant {
	name := cmp.Or(v.Query.Get("run"), v.Query.Get("candidate"), v.Query.Get("baseline"))
	bare, _, _ := strings.Cut(name, "@")
	if isSuite(name) || name == "" {
		if tasks := ask.TasksOf(name, entrants); tasks != nil {
			entrants = tasks
		}
		return slices.MaxFunc(entrants, func(a, b ask.Entrant) int { return a.Recordings - b.Recordings })
	} else if at := slices.IndexFunc(entrants, func(e ask.Entrant) bool { return e.Run == bare }); at >= 0 {
		return entrants[at]
	}
	return ask.Entrant{Run: name}
}

func (t *timeline) add(recordings []ask.Recording, listsAll bool) {
	var marks []mark
	for i, r := range recordings {
		row := recording{Recording: r, Time: shortTime(r.RecordedAt), Trace: link("trace", "run", r.Run, "metric", r.Metric, "reference", t.Reference)}
		if r.Earlier != "" {
			row.Comparison = linkTo(r.Earlier, r.Run, r.Metric, t.Reference)
		}
		if listsAll || r.Change != "" || len(r.Notes) > 0 || i >= len(recordings)-latestRecordings {
			t.Rows = append(t.Rows, row)
		}
		if !r.Value.IsNull() {
			marks = append(marks, mark{Label: string(r.Change), Says: strings.TrimSpace(row.Time + ": " + t.Unit.Value(r.Value) + " " + string(r.Change)), Tone: toneOf(string(r.Change)),
				Link: cmp.Or(row.Comparison, row.Trace), x: float64(row.Place), y: r.Value, low: r.Low, high: r.High, follows: marks != nil && !r.Notes.Has("series_breaks")})
		}
	}
	slices.Reverse(t.Rows)
	if t.Omitted = len(recordings) - len(t.Rows); len(marks) > 1 {
		t.Chart = chartOf("recording", ruler{low: float64(recordings[0].Place), high: float64(recordings[len(recordings)-1].Place)}, func(x float64) string {
			if x != math.Trunc(x) {
				return ""
			}
			return strconv.Itoa(int(x))
		}, t.Metric, t.Unit, marks)
	}
}

// shortTime spells a stored time to the minute.
func shortTime(stamp string) string { return strings.Replace(stamp[:min(len(stamp), 16)], "T", " ", 1) }
