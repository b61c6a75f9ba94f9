package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/content"
	"evaldb/internal/notes"
	"evaldb/queries"
)

// comparison is all that a page says about some candidates against one baseline. The viewer and the report share it.
type comparison struct {
	// Quoting lets the user's text onto the page.
	Quoting           bool
	Baseline          string
	Names             []string // of the candidates
	Scope             string   // which items, in words; empty for all
	Alpha, Confidence string
	Candidates        []*candidate
	Rulings           []*decision // of stored rules that judge the baseline
	Ranking           *ranking
	Fairness          []fact
	Flags, Outliers   []titledTable
	Steps, Paths      table
	Definitions       table
	SharedSettings    table
	Sources           map[string][]source // by section

	question ask.Question
	answer   *ask.Comparison
	units    units
	// checks names the judge that each metric of labels was drawn to check, if any.
	checks map[string]string
	asked  func()
	// visit is nil in a report, which has nowhere to link to.
	visit *visit
}

// candidate is all that a page says about one candidate.
type candidate struct {
	Page                 *comparison
	Name, Sentence       string
	Inputs, InputsNote   string
	Main                 *metric
	Counts               []itemCount
	Search               *search
	Confusions           []confusion
	Plots, Distributions []plot
	// Decision is what stored rules say of it against this baseline, and Elsewhere what they say against another.
	Decision, Elsewhere *decision
	Constant            []string // metrics with one value throughout, which get no plot
	Regressions         []regressions
	Items               []item
	Changed             int // how many items changed on ChangedOn
	ChangedOn           string
	Differences         []difference
	Commit              difference
	// Some settings differ and hold text; some are withheld; or only the producers' hashes show a difference.
	SettingsLeftOut, SettingsUnknown, ProducersDiffer bool

	metrics []*metric // the main one first, each with its tasks and slices
}

// metric is a row of compare.
type metric struct {
	ask.Row
	Title string
	Unit  unit
	of    *candidate
}

func (m *metric) Tone() string { return toneOf(string(m.Verdict)) }

// Leads reports a row of the main metric.
func (m *metric) Leads() bool { return m.Title == m.of.Main.Title }

func (m *metric) ByOverlap() bool { return m.Method == "interval-overlap" }

func (m *metric) fell() bool { return m.Verdict == ask.Worse || m.Verdict == ask.LeansWorse }

// Unlike reports a comparison that was made although the inputs differ.
func (c *candidate) Unlike() bool { return c.Inputs == "different" }

// whole returns the rows that are not about one task or slice.
func (c *candidate) whole() []*metric {
	return ask.Where(c.metrics, func(m *metric) bool { return m.Slice == "" })
}

// Several reports whether sections need a heading for each candidate.
func (c *comparison) Several() bool { return len(c.Candidates) > 1 }

// Alone reports a page about one run.
func (c *comparison) Alone() bool { return slices.Equal(c.Names, []string{c.Baseline}) }

// Heads name the two columns of figures: by their runs, if those are two with short names.
func (c *comparison) Heads() [2]string {
	if c.Several() || max(len(c.Baseline), len(c.Names[0])) > 12 {
		return [2]string{"Baseline", "Candidate"}
	}
	return [2]string{c.Baseline, c.Names[0]}
}

// Corrected reports whether labels were asked to correct a judge.
func (c *comparison) Corrected() bool { return c.question.CorrectedBy != "" }

// has reports whether any candidate has such a whole row.
func (c *comparison) has(such func(*metric) bool) bool {
	return slices.ContainsFunc(c.Candidates, func(one *candidate) bool { return slices.ContainsFunc(one.whole(), such) })
}

// words gives a note as the page may show it.
func (c *comparison) words(n notes.Note) string {
	if c.Quoting {
		return n.String()
	}
	return n.Public()
}

func (c *comparison) sentences(list notes.List) (all []string) {
	for _, n := range list {
		all = append(all, c.words(n))
	}
	return all
}

// key gives an item's key, or a slice's name, as the page may show it.
func (c *comparison) key(key string) string {
	if c.Quoting {
		return key
	}
	return content.PublicKey(key)
}

// build asks for the comparison, and then for each further part of the page.
func (c *comparison) build(a *ask.Asker, q ask.Question, parts ...func(*ask.Asker) error) (err error) {
	c.Sources = map[string][]source{}
	defer func() { a.Asked = nil }()
	c.cite(a, "comparison")
	if c.answer, err = a.Compare(q); err != nil {
		return err
	}
	// What was typed may be an old version's number; the rows have the labels.
	rows := c.answer.Rows
	c.Baseline, c.Names = rows[0].Baseline, ask.Distinct(rows, func(r ask.Row) string { return r.Candidate })
	q.Baselines, q.Candidates = []string{c.Baseline}, c.Names
	c.question, c.Scope, c.Alpha = q, c.scopeOf(q), cmp.Or(q.Alpha, "0.05")
	alpha, _ := strconv.ParseFloat(c.Alpha, 64)
	c.Confidence = render.Round(100*(1-alpha), 6)
	for _, pair := range rows.Pairs() {
		c.Candidates = append(c.Candidates, c.candidateOf(pair))
	}
	for _, add := range parts {
		if err := add(a); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) scopeOf(q ask.Question) (scope string) {
	if q.Split != "" {
		scope = "the " + q.Split + " split"
	}
	if len(q.Where) > 0 {
		scope = cmp.Or(scope, "the items") + " where " + list(ask.Distinct(c.conditions(q.Where), conditionInWords))
	}
	return scope
}

func (c *comparison) candidateOf(rows ask.Rows) *candidate {
	// One metric that was scored differently marks them all.
	whole := slices.Concat(ask.Where(rows.Whole(), ask.Row.Unlike), rows.Whole(), rows)[0]
	one := &candidate{Page: c, Name: whole.Candidate, Inputs: whole.Inputs, InputsNote: list(c.sentences(whole.InputsNotes))}
	for _, r := range rows {
		if r.Slice = c.key(r.Slice); c.Alone() {
			r.Notes = r.Notes.Without(notes.Overlap, "figures_only") // nothing is tested
		}
		one.metrics = append(one.metrics, &metric{r, cmp.Or(c.answer.Rows.Title(r), "(no metric)"), c.unitOf(r, rows), one})
	}
	one.Main = one.mainMetric()
	urgency := map[string]int{}
	for _, m := range one.whole() {
		urgency[m.Title] = slices.Index(verdictOrder, m.Verdict) - len(verdictOrder)
	}
	urgency[one.Main.Title] = -len(verdictOrder) - 1
	slices.SortStableFunc(one.metrics, func(a, b *metric) int { return urgency[a.Title] - urgency[b.Title] })
	one.Sentence = one.headline()
	return one
}

// mainMetric is the row that the page opens on.
func (c *candidate) mainMetric() *metric {
	named, whole := c.Page.question.Metrics, c.whole()
	// A profile has no main metric, so the most pressing verdict leads, and one with an interval before one without.
	if c.Inputs == "independent" && len(named) == 0 && len(whole) > 0 {
		return slices.MinFunc(slices.Concat(ask.Where(whole, func(m *metric) bool { return !m.Low.IsNull() }), whole), func(a, b *metric) int {
			return slices.Index(verdictOrder, a.Verdict) - slices.Index(verdictOrder, b.Verdict)
		})
	}
	// As in a list of items, the first metric that is named leads. To ask for a correction is to name the judge.
	chosen := ask.Where(whole, func(m *metric) bool {
		return len(named) == 0 && m.Notes.Has("corrected") || len(named) > 0 && m.Metric == named[0]
	})
	isMain := func(m *metric) bool { return m.IsMain }
	return slices.Concat(ask.Where(chosen, isMain), chosen, ask.Where(whole, isMain), whole, c.metrics)[0]
}

// unitOf gives the mean of tasks' own main metrics their unit, if they share one.
func (c *comparison) unitOf(r ask.Row, rows ask.Rows) unit {
	ofMains := ask.GroupBy(ask.Where(rows, func(task ask.Row) bool { return task.IsMain && task.Metric != r.Metric }), func(task ask.Row) unit {
		u := c.units.Of(task.Metric)
		u.IsRightOrWrong = false
		return u
	})
	if r.Metric == queries.MainMetric && len(ofMains) == 1 {
		return c.units.Of(ofMains[0][0].Metric)
	}
	return c.units.Of(r.Metric)
}

// question is the comparison's, on this row's candidate and metric alone.
func (m *metric) question() ask.Question {
	q := m.of.Page.question
	q.Candidates, q.Metrics, q.By, q.Reference = []string{m.Candidate}, []string{m.Metric}, nil, cmp.Or(q.Reference, m.reference())
	if q.EqualSlices {
		q.By = m.of.Page.question.By
	}
	return q
}

// reference is empty unless it tells this row from another.
func (m *metric) reference() string {
	if m.Title == m.Metric {
		return ""
	}
	name, _, _ := strings.Cut(m.Reference, "@")
	return name
}

// Shows reports whether any candidate has something for a section.
func (c *comparison) Shows(section string) bool {
	return slices.ContainsFunc(c.Candidates, func(one *candidate) bool {
		return map[string]bool{"groups": one.Search != nil, "confusion": one.Confusions != nil, "distributions": one.Distributions != nil,
			"regressions": c.hasPairs() && !c.Alone()}[section]
	})
}
