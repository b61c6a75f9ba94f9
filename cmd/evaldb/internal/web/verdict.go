package web

import (
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/notes"
)

// summary is a candidate's verdicts in a sentence and a few lists.
type summary struct {
	Word, Tone, Sentence string
	Sizes                []string // the difference and its interval, for the metrics that matter most
	Groups               []verdictGroup
	Notes                []string
}

type verdictGroup struct {
	Verdict, Tone string
	Metrics       []string
}

// verdictOrder puts first the verdicts that a reader should see first.
var verdictOrder = []ask.Verdict{ask.Worse, ask.LeansWorse, ask.Incomplete, ask.Better, ask.LeansBetter, ask.Changed, ask.Inconclusive, ask.Same, ask.Untested}

const sizesShown = 3

func (c *candidate) summarize(baseline string) {
	s, titles, worseSlices := &c.Summary, map[ask.Verdict][]string{}, []string{}
	for _, m := range c.metrics {
		title := m.Title
		if m.Slice != "" {
			if m.Verdict == ask.Worse || m.Verdict == ask.LeansWorse {
				worseSlices = append(worseSlices, m.Slice+" ("+title+" "+render.Signed(m.Delta, 3)+")")
			}
			continue
		}
		if m.byOverlap() && m.Verdict != ask.Inconclusive {
			title += " (by interval overlap alone)"
		}
		titles[m.Verdict] = append(titles[m.Verdict], title)
		if !m.Low.IsNull() && m.Verdict != ask.Same && len(s.Sizes) < sizesShown {
			s.Sizes = append(s.Sizes, fmt.Sprintf("%s %s (%s)", title, render.Signed(m.Delta, 4), render.Range(m.Low, m.High)))
		}
	}
	for _, verdict := range verdictOrder {
		if names := titles[verdict]; len(names) > 0 {
			if verdict == ask.Untested && len(names) > 6 {
				names = append(names[:4:4], "and others")
			}
			s.Groups = append(s.Groups, verdictGroup{string(verdict), toneOf(string(verdict)), names})
		}
	}
	s.Word, s.Sentence = headline(c.Name, baseline, titles)
	if len(worseSlices) > 0 {
		s.Groups = append(s.Groups, verdictGroup{"worse in", "bad", worseSlices})
		if s.Word == string(ask.Better) || s.Word == string(ask.LeansBetter) {
			s.Word, s.Sentence = "mixed", s.Sentence+" overall, and worse in "+render.Count(len(worseSlices), "part")
		}
	}
	s.Tone, s.Notes = toneOf(s.Word), c.liftNotes()
	if c.Unlike() {
		s.Word, s.Tone, s.Sentence = "not like for like", "warn", "On different inputs, "+s.Sentence
	}
}

// headline claims no more than the verdicts do: it names the metrics, or says "some".
func headline(name, baseline string, titles map[ask.Verdict][]string) (word, sentence string) {
	on := func(verdict ask.Verdict, many string) string {
		if names := titles[verdict]; len(names) <= 2 {
			return " on " + list(names)
		} else if len(titles) == 1 {
			return " on every metric"
		}
		return " on " + many
	}
	first := func(verdicts ...ask.Verdict) ask.Verdict {
		return append(ask.Where(verdicts, func(v ask.Verdict) bool { return len(titles[v]) > 0 }), "")[0]
	}
	claims := map[ask.Verdict]string{ask.Better: "is better than", ask.Worse: "is worse than", ask.LeansBetter: "leans better than",
		ask.LeansWorse: "leans worse than", ask.Changed: "differs from", ask.Same: "scores the same as"}
	good, bad := first(ask.Better, ask.LeansBetter), first(ask.Worse, ask.LeansWorse)
	switch verdict := first(verdictOrder...); {
	case good != "" && bad != "":
		return "mixed", name + " " + claims[good] + " " + baseline + on(good, "some metrics") + ", and " + strings.ReplaceAll(string(bad), "-", " ") + on(bad, "several others")
	case verdict == ask.Incomplete:
		return string(verdict), name + " cannot be judged against " + baseline + on(verdict, "some metrics") + ", since the verdict hangs on items that errored"
	case claims[verdict] != "":
		return string(verdict), name + " " + claims[verdict] + " " + baseline + on(verdict, "some metrics")
	case verdict == ask.Inconclusive:
		return string(verdict), name + " is not shown to be better or worse than " + baseline
	}
	return string(ask.Untested), name + " could not be tested against " + baseline
}

// liftNotes moves up to the verdict the notes that all tested rows share. It repeats there
// why none was conclusive, and that items were left out, which a verdict must not hide.
func (c *candidate) liftNotes() []string {
	tested := ask.Where(c.whole(), (*metric).Tested)
	lifted, incomplete := sharedNotes(tested), false
	for _, m := range tested {
		incomplete = incomplete || slices.ContainsFunc(m.Notes, func(n notes.Note) bool {
			return slices.Contains(notes.LeftOut, n.Code) && !slices.Contains(lifted, n.String())
		})
		m.Remarks = slices.DeleteFunc(m.Remarks, func(note string) bool { return slices.Contains(lifted, note) })
	}
	if c.Summary.Word == string(ask.Inconclusive) {
		lifted = append(lifted, sharedNotes(ask.Where(tested, func(m *metric) bool { return m.Verdict != ask.Same }))...)
	}
	if incomplete {
		lifted = append(lifted, "some metrics leave out items that lack a value, as their rows say")
	}
	return lifted
}

func sharedNotes(metrics []*metric) []string {
	if len(metrics) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(metrics[0].Remarks), func(note string) bool {
		return slices.ContainsFunc(metrics, func(m *metric) bool { return !slices.Contains(m.Remarks, note) })
	})
}
