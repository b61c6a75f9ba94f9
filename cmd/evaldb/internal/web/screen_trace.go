package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/fault"
)

var traceScreens = []screen{{path: "trace", tab: historyTab, template: "trace", show: showTrace}}

const tracedItemsOnAPage = 25

type traceScreen struct {
	ask.Traced
	Figures []ask.Figure // all those of the run or step
	Figure  *ask.Figure  // the one that is traced
	// ShapedBy says why the figure that led here is another.
	ShapedBy []string
	// Steps starts with the one that is traced. Scorer is nil unless another step made the figure.
	Steps          []tracedStep
	Scorer         *tracedStep
	Scores, Items  []ask.TraceRow
	Texts          [][]ask.TraceRow
	From, To       int
	Previous, Next string
	Graph          graph
	Again          again
}

type tracedStep struct {
	ID                      int64
	Kind, Name              string
	Facts, Settings, Hashes []ask.TraceRow
}

// showTrace follows a run, one of its figures or items, or any step by its number.
func showTrace(v *visit, a *ask.Asker) (err error) {
	get := v.Query.Get
	s := &traceScreen{Traced: ask.Traced{Run: get("run"), Metric: get("metric"), Reference: get("reference"), Item: get("item")}}
	if s.Run == "" {
		s.Traced = ask.Traced{Step: get("step")}
	}
	if s.Run+s.Step == "" {
		return fault.New("the address names no run or step to trace")
	} else if s.Figures, err = a.Figures(s.Traced); err != nil {
		return err
	}
	// A metric or item that the run lacks leaves the rest of its trace to be shown.
	lack := s.chooseFigure()
	rows, err := a.TracePage(s.Traced, v.whole("at"), tracedItemsOnAPage+1)
	if err != nil {
		return err
	} else if s.Steps = stepsOf(rows); s.Steps == nil {
		return fault.New("the file has no step %s", s.Step)
	}
	s.ShapedBy = v.shapedBy()
	s.addItems(v, rows)
	if s.Item != "" && s.Texts == nil {
		lack, s.Item = fault.New("%s has no item %q", s.Run, s.Item), ""
	}
	if err := cmp.Or(s.addScorer(a), s.addGraph(a), s.addAgain(a)); err != nil {
		return err
	}
	v.Title, v.Body = "Trace of "+s.Steps[0].Name, s
	return lack
}

// chooseFigure takes the first of a metric's references, unless one is named.
func (s *traceScreen) chooseFigure() (lack error) {
	at := slices.IndexFunc(s.Figures, func(f ask.Figure) bool {
		return f.Metric == s.Metric && (s.Reference == "" || f.Reference == "" || f.Reference == s.Reference)
	})
	if at >= 0 {
		s.Figure, s.Reference = &s.Figures[at], s.Figures[at].Reference
		return nil
	} else if s.Metric != "" {
		lack = fault.New("%s has no figure for %s", s.Run, strings.TrimSuffix(s.Metric+" against "+s.Reference, " against "))
	}
	s.Metric, s.Reference = "", ""
	return lack
}

func partOf(rows []ask.TraceRow, parts ...string) []ask.TraceRow {
	return ask.Where(rows, func(r ask.TraceRow) bool { return slices.Contains(parts, r.Part) })
}

func stepsOf(rows []ask.TraceRow) (steps []tracedStep) {
	for _, own := range ask.GroupBy(partOf(rows, "fact", "setting"), func(r ask.TraceRow) int64 { return r.Step }) {
		step := tracedStep{ID: own[0].Step, Kind: own[0].Section, Name: own[0].Text, Facts: partOf(own[1:], "fact")}
		for _, r := range partOf(own, "setting") {
			if strings.HasPrefix(r.Text, "sha256:") {
				step.Hashes = append(step.Hashes, r)
			} else {
				step.Settings = append(step.Settings, r)
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (s *traceScreen) addItems(v *visit, rows []ask.TraceRow) {
	s.Scores, s.Items = partOf(rows, "score"), partOf(rows, "item")
	s.Texts = ask.GroupBy(partOf(rows, "text"), func(r ask.TraceRow) string { return r.Section })
	at := v.whole("at")
	if len(s.Items) > tracedItemsOnAPage {
		s.Items, s.Next = s.Items[:tracedItemsOnAPage], v.With("trace", "at", strconv.Itoa(at+tracedItemsOnAPage))
	}
	if s.From, s.To = at+1, at+len(s.Items); at > 0 {
		s.Previous = v.With("trace", "at", strconv.Itoa(max(0, at-tracedItemsOnAPage)))
	}
}

func (s *traceScreen) addScorer(a *ask.Asker) error {
	if s.Figure == nil || s.Figure.Step == s.Steps[0].ID {
		return nil
	}
	rows, err := a.TracePage(ask.Traced{Step: strconv.FormatInt(s.Figure.Step, 10)}, 0, 0)
	if err == nil {
		s.Scorer = &stepsOf(rows)[0]
	}
	return err
}

func (s *traceScreen) addGraph(a *ask.Asker) error {
	links, err := a.Graph(strconv.FormatInt(s.Steps[0].ID, 10))
	// Equal records have several names, and the trace says which this run used.
	for i, l := range links {
		if at := slices.IndexFunc(s.Steps, func(step tracedStep) bool { return step.ID == l.Step }); at >= 0 {
			links[i].Name = s.Steps[at].Name
		}
	}
	s.Graph = graphOf(links, s.Steps[0].ID)
	return err
}

// addAgain names the run's version, so that the command gives the same trace after the run is recorded again.
func (s *traceScreen) addAgain(a *ask.Asker) error {
	if s.Run == "" {
		sql := "SELECT * FROM provenance WHERE step = " + strconv.FormatInt(s.Steps[0].ID, 10)
		s.Again = again{Command: "evaldb sql " + ask.ShellWord(sql), SQL: link("sql", "sql", sql), CSV: link("csv", "sql", sql)}
		return nil
	}
	pinned := s.Traced
	pinned.Run = a.Pin(s.Run)
	source, err := ask.TraceSource(pinned)
	if err == nil {
		s.Again = againOf(source, "")
	}
	return err
}

// Titled is the figure that a row of an item's scores belongs to.
func (s *traceScreen) Titled(title string) ask.Figure {
	return append(ask.Where(s.Figures, func(f ask.Figure) bool { return f.Title == title }), ask.Figure{})[0]
}

// OfItem spells one item's value. That of a right-or-wrong metric is no share, and stays 1 or 0.
func (u unit) OfItem(value ask.Number) string {
	if u.IsRightOrWrong {
		u = units{}.Of("")
	}
	return cmp.Or(u.Value(value), "none")
}
