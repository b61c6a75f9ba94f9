package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/notes"
	"evaldb/queries"
)

// Every link here is empty in a report, and where it would lead to nothing.

func (c *comparison) linkIf(exists bool, address string) string {
	if c.visit == nil || !exists {
		return ""
	}
	return address
}

// asking leads to a screen with the page's question, changed as the names and values say.
func (c *comparison) asking(path string, pairs ...string) string {
	if c.visit == nil {
		return ""
	}
	return c.visit.Asking(path, pairs...)
}

// address is that of a screen about this row's runs and metric, among the items that meet some conditions.
func (m *metric) address(path string, where []string, pairs ...string) string {
	c, q := m.of.Page, m.question()
	if q.Where = where; m.Field != "" {
		q.By = c.question.By
	}
	if c.Alone() {
		q.Candidates = nil
	}
	state := url.Values(q.Args())
	state.Del("worst") // the address spells it another way, and it moves no item
	return c.linkIf(m.Metric != "", linkFrom(state, path, pairs))
}

// Items leads to those behind this row. Unpaired ones are listed for the candidate alone.
func (m *metric) Items(pairs ...string) string {
	c := m.of.Page
	if pairs = append([]string{"slice", m.Slice}, pairs...); m.Plan == "unpaired" {
		pairs = append(pairs, "baseline", m.Candidate, "candidate", "")
	}
	return c.linkIf(m.Paired() || m.Plan == "unpaired", m.address("items", c.question.Where, pairs...))
}

// Moved leads to the items that went the way of the verdict.
func (m *metric) Moved() string {
	only := map[ask.Verdict]ask.Only{ask.Worse: ask.OnlyWorse, ask.LeansWorse: ask.OnlyWorse, ask.Better: ask.OnlyBetter, ask.LeansBetter: ask.OnlyBetter,
		ask.Changed: ask.OnlyChanged, ask.Incomplete: ask.OnlyErrored}[m.Verdict]
	return m.of.Page.linkIf(only != "" && m.Paired(), m.Items("only", string(only)))
}

// figure is a run's value in the reader's units.
type figure struct{ Text, Link string }

func (m *metric) Before() figure {
	return m.figureOf(m.Baseline, m.Candidate, m.BaselineValue, m.OnlyBaseline)
}
func (m *metric) After() figure {
	return m.figureOf(m.Candidate, m.Baseline, m.CandidateValue, m.OnlyCandidate)
}

// figureOf leads to the trace of a metric that one run stores. Unshared counts its items that the figure leaves out, since the other run has no value for them.
func (m *metric) figureOf(run, other string, value, unshared ask.Number) figure {
	c, group, f := m.of.Page, m.Slice, figure{Text: cmp.Or(m.Unit.Value(value), "–")}
	if m.Slice != "" && m.Field == "" {
		run, other, group = strings.Replace(run, "*", m.Slice, 1), strings.Replace(other, "*", m.Slice, 1), ""
	}
	if !m.Paired() || !(number(unshared) > 0) {
		other = ""
	}
	if _, isStored := c.units[m.Metric]; c.visit != nil && isStored && !isSuite(run) && !value.IsNull() {
		f.Link = c.visit.tracing(figureChoices, "run", run, "metric", m.Metric, "reference", cmp.Or(m.reference(), c.question.Reference), "slice", group, "paired_with", other)
	}
	return f
}

// remark is a note, with the control that does what it advises.
type remark struct {
	Text   string
	Remedy option
	// Worst is set where the note asks for a metric's worst value.
	Worst *worstForm
}

type worstForm struct{ Kept url.Values }

func (m *metric) remarksOf(list notes.List) (all []remark) {
	c := m.of.Page
	for _, n := range list {
		r := remark{Text: c.words(n)}
		offer := func(text, path string, pairs ...string) {
			r.Remedy = option{Text: text, Link: c.asking(path, pairs...)}
		}
		switch n.Code {
		case "rescored", "rescaled":
			offer("Compare anyway", "compare", "best_effort", "true")
		case "counted_equally":
			offer("Count items equally", "compare", "pooled", "true")
		case "tasks_lack_metric":
			offer("Use each task's own", "compare", "metric", queries.MainMetric)
		case "lost_to_adjustment", "which_judge":
			if len(c.question.Metrics) != 1 && m.Slice == "" {
				offer(map[notes.Code]string{"which_judge": "This is the judge"}[n.Code], "compare", "metric", m.Metric)
				r.Remedy.Text = cmp.Or(r.Remedy.Text, "I chose this metric beforehand")
			}
		case "labels_other_scale", "labels_oppose":
			offer("Compare the labels", "compare", "metric", n.Text("metric"), "corrected_by", "")
		case "too_few_labels", "labels_not_drawn", "sample_unfinished", "labels_for_other":
			offer("Label a sample", "labels")
		case "errors_unbounded":
			if c.visit != nil {
				r.Worst = &worstForm{c.visit.Kept("worst")}
				r.Worst.Kept.Set("metric", m.Metric)
			}
		}
		all = append(all, r)
	}
	return all
}

// Remarks are all the row's notes.
func (m *metric) Remarks() []remark { return m.remarksOf(m.Notes.Without(notes.NoDirection)) }

// command is what a person would type for the comparison.
func (c *comparison) command() string {
	q := c.question
	words, args := slices.Concat([]string{"evaldb", "compare"}, q.Baselines, q.Candidates), q.Args()
	for _, name := range questionNames[2:] {
		for _, value := range args[name] {
			words = append(words, "--"+strings.ReplaceAll(name, "_", "-"))
			if name == "worst" {
				words = append(words, strings.TrimPrefix(c.visit.Query.Get("metric")+"="+c.visit.Query.Get(name), "="))
			} else if !slices.Contains([]string{"pooled", "best_effort", "unchanged", "equal_slices"}, name) {
				words = append(words, value)
			}
		}
	}
	for i, word := range words {
		words[i] = ask.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// DiffLink leads to all that the file knows of how the runs differ.
func (c *candidate) DiffLink() string {
	return c.Page.linkIf(!isSuite(c.Name), link("queries", "-", "diff", "baseline", c.Page.Baseline, "candidate", c.Name))
}
