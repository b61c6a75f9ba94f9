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
)

// comparison is all that a page says about some candidates against one baseline.
type comparison struct {
	// Quoting lets the user's text onto the page.
	Quoting            bool
	Baseline           string
	Names              []string // of the candidates
	Scope              string   // which items, in words
	Alpha, Confidence  string
	Candidates         []*candidate
	Rulings            []*decision // of stored rules that judge the baseline
	Ranking            titledTable
	Forest             []forestPart
	Overlaps, Untested table
	Flags, Outliers    []titledTable
	Steps, Paths       table
	Definitions        table
	SharedSettings     table
	Sources            map[string][]source // by section

	question ask.Question
	asked    func()
	// linkItem is set where items have pages of their own.
	linkItem func(candidate string, m *metric, p ask.Point) string
}

// candidate is all that a page says about one candidate.
type candidate struct {
	Name, Inputs, InputsNote string
	References               []string
	Summary                  summary
	// Decision is what stored rules say of it against this baseline, and Elsewhere what they say against another.
	Decision, Elsewhere *decision
	Plots               []plot
	Constant            []string // metrics with one value throughout, which get no plot
	Regressions         []regressions
	Items               []item
	Changed             int // how many items changed on ChangedOn
	ChangedOn           string
	Differences         table
	// Some settings differ and hold text; some are withheld; or only the producers' hashes show a difference.
	SettingsLeftOut, SettingsUnknown, ProducersDiffer bool

	metrics []*metric
}

// metric is a row of compare.
type metric struct {
	ask.Row
	Title   string
	Remarks []string // its notes in words, without those that the page states elsewhere
}

// Direction is higher, lower or neither.
func (m *metric) Direction() string { return []string{"lower", "neither", "higher"}[m.GoodSign+1] }

func (m *metric) Tone() string { return toneOf(string(m.Verdict)) }

func (m *metric) byOverlap() bool { return m.Method == "interval-overlap" }

// Unlike reports a comparison that was made although the inputs differ.
func (c *candidate) Unlike() bool { return c.Inputs == "different" }

// whole returns the rows that are not about one task or slice.
func (c *candidate) whole() []*metric {
	return ask.Where(c.metrics, func(m *metric) bool { return m.Slice == "" })
}

// Several reports whether sections need a heading for each candidate.
func (c *comparison) Several() bool { return len(c.Candidates) > 1 }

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
func (c *comparison) build(a *ask.Asker, q ask.Question, parts ...func(*ask.Asker) error) error {
	c.Sources = map[string][]source{}
	defer func() { a.Asked = nil }()
	c.cite(a, "comparison")
	answer, err := a.Compare(q)
	if err != nil {
		return err
	}
	// What was typed may be an old version's number; the rows have the labels.
	c.Baseline, c.Names = answer.Rows[0].Baseline, ask.Distinct(answer.Rows, func(r ask.Row) string { return r.Candidate })
	q.Baselines, q.Candidates = []string{c.Baseline}, c.Names
	c.question, c.Scope, c.Alpha = q, scopeOf(q), cmp.Or(q.Alpha, "0.05")
	alpha, _ := strconv.ParseFloat(c.Alpha, 64)
	c.Confidence = render.Round(100*(1-alpha), 6)
	for _, rows := range answer.Rows.Pairs() {
		c.Candidates = append(c.Candidates, c.candidateOf(rows, answer.Rows))
	}
	c.Forest, c.Overlaps, c.Untested = c.forest(), c.figuresTable(true), c.figuresTable(false)
	for _, add := range parts {
		if err := add(a); err != nil {
			return err
		}
	}
	return nil
}

func scopeOf(q ask.Question) string {
	scope := "all items"
	if q.Split != "" {
		scope = "the " + q.Split + " split"
	} else if len(q.Where) > 0 {
		scope = "the items"
	}
	if len(q.Where) > 0 {
		scope += " where " + list(q.Where)
	}
	return scope
}

func (c *comparison) candidateOf(rows, all ask.Rows) *candidate {
	whole := append(rows.Whole(), rows...)[0]
	one := &candidate{Name: whole.Candidate, References: rows.References(), Inputs: whole.Inputs, InputsNote: strings.Join(c.sentences(whole.InputsNotes), ", and ")}
	for _, r := range rows {
		r.Slice = c.key(r.Slice)
		one.metrics = append(one.metrics, &metric{r, cmp.Or(all.Title(r), "(no metric)"), c.sentences(r.Notes.Without(notes.NoDirection))})
	}
	// A metric's tasks and slices stay with it.
	urgency := map[string]int{}
	for _, m := range one.whole() {
		urgency[m.Title] = slices.Index(verdictOrder, m.Verdict) - len(verdictOrder)
	}
	slices.SortStableFunc(one.metrics, func(a, b *metric) int { return urgency[a.Title] - urgency[b.Title] })
	one.summarize(c.Baseline)
	return one
}

// addRanking ranks several candidates on the first metric that has a direction.
func (c *comparison) addRanking(a *ask.Asker) error {
	if c.question.EqualSlices || c.question.Unchanged {
		return nil // a leaderboard would count other items than the verdicts above it
	}
	tested := ask.Where(c.Candidates[0].whole(), func(m *metric) bool { return m.GoodSign != 0 && m.Tested() })
	if !c.Several() || len(tested) == 0 {
		return nil
	}
	m := slices.MinFunc(tested, func(a, b *metric) int {
		return cmp.Or(b.GoodSign-a.GoodSign, content.UsualRank(a.Metric)-content.UsualRank(b.Metric), strings.Compare(a.Title, b.Title))
	})
	q := c.question
	q.Metrics, q.By, q.Reference = []string{m.Metric}, nil, cmp.Or(q.Reference, m.Reference)
	c.cite(a, "ranking")
	board, err := a.Query("leaderboard", q.Args().Set("run", slices.Concat(q.Baselines, q.Candidates)...))
	if err == nil {
		c.Ranking = titledTable{m.Title, tableOf(board.Select("rank", "ranks", "run", "n", "value", "ci_low", "ci_high", "verdict", "errored").WithoutEmptyColumns())}
	}
	return err
}
