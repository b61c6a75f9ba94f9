package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/internal/content"
)

// item is what some runs made of one item, ready to show.
type item struct {
	ask.Item
	Link   string
	Name   []span
	Tags   []tag
	Given  []given
	Wanted []passage // the target and references
	Runs   []runTexts
	// Others are its scores on the other metrics.
	Others []named
}

// tag is a short field. The viewer makes it a link.
type tag struct {
	content.Field
	Shown []span
	Link  string
}

// passage is a text with its name. Absent says why the file lacks it.
type passage struct {
	Name, Absent string
	prose
}

type named struct{ Name, Text string }

// given is one input. An item has several if its runs were given different ones.
type given struct {
	To       string
	Passages []passage
	Choices  []choice
	IsScored bool     // the choices have likelihoods
	Pickers  []string // the runs that have a column beside the choices
}

type choice struct {
	content.Choice
	Shown []span
	Picks []pick
}

type pick struct{ Likelihood, Chosen, Tone string }

// runTexts is one run's side of an item.
type runTexts struct {
	ask.Side
	Run   string
	Score badge
	Tries []try
	// Notes are the fields that all its attempts share.
	Notes []passage
}

// shown is how much of each output comes before its fold.
func (r runTexts) shown() int { return shownOfText / min(len(r.Attempts), 3) }

type try struct {
	*ask.Attempt
	Title string // empty for an only attempt
	Score badge
	Said  *passage
	Notes []passage
	// Labels are everyone's on this attempt.
	Labels []ask.Detail
}

type badge struct{ Text, Tone string }

// mark spells an item's value: right or wrong as a sign, and any other in its unit.
func (u unit) mark(value ask.Number, goodSign int) string {
	x, known := value.Number()
	switch {
	case !known:
		return "–"
	case !u.IsRightOrWrong || x != 0 && x != 1:
		return u.Value(value)
	case goodSign > 0:
		return []string{"✗", "✓"}[int(x)]
	}
	return []string{"no", "yes"}[int(x)]
}

// markRightOrWrong takes the word of one who has read a metric's values, which the file's summary of a small or clustered run does not give.
func (all units) markRightOrWrong(metric string) {
	if r, stored := all[metric]; stored {
		r.IsRightOrWrong = true
		all[metric] = r
	}
}

// toneOfMark colours only what is right or wrong.
func toneOfMark(mark string) string {
	return cmp.Or(map[string]string{"✓": "good", "✗": "bad"}[mark], "plain")
}

// scoreAmong words the score on a metric. One repeat of a share is right or wrong, though their mean is not.
func (p pen) scoreAmong(scores []ask.Detail, listed ask.Listed, isRepeat bool) badge {
	at := slices.IndexFunc(scores, listed.GoesBy)
	if at < 0 {
		return badge{}
	}
	u := p.Of(listed.Metric)
	u.IsRightOrWrong = u.IsRightOrWrong || isRepeat && u.IsShare
	mark := u.mark(scores[at].Value, scores[at].GoodSign())
	return badge{scores[at].Title + " " + mark, toneOfMark(mark)}
}

// itemOf takes the names of the runs that were read.
func (p pen) itemOf(read ask.Item, runs []string) item {
	runs = runs[len(runs)-len(read.Sides):]
	shown := item{Item: read, Name: p.mark(span{Text: read.Key})}
	for i, input := range read.Inputs {
		shown.Given = append(shown.Given, p.givenOf(&shown, i, runs))
		isKnown := func(d ask.Detail) bool { return d.Text == input.Target }
		if input.Target != "" && !slices.ContainsFunc(read.References, isKnown) && !slices.ContainsFunc(input.Options, func(c content.Choice) bool { return c.Right }) {
			name := "Expected"
			if len(read.References) > 0 { // it is not what the scores go by
				name = "Imported with the answer"
			}
			shown.Wanted = append(shown.Wanted, passage{Name: name, prose: p.text(input.Target)})
		}
	}
	scores := read.Scores()
	for _, r := range read.References {
		name := "Expected"
		if len(read.References) > 1 || slices.ContainsFunc(scores, func(s ask.TitledScore) bool { return s.Title != s.Metric }) {
			name += " by " + r.Name
		}
		shown.Wanted = append(shown.Wanted, passage{name, r.Absent(), p.text(r.Text)})
	}
	for i, side := range read.Sides {
		shown.Runs = append(shown.Runs, p.runTextsOf(side, runs[i], read.Listed))
	}
	p.markChanges(shown.Runs)
	for _, s := range scores {
		var values []string
		for _, value := range s.Values {
			values = append(values, p.Of(s.Metric).mark(value, s.GoodSign))
		}
		if len(slices.Compact(slices.Clone(values))) == 1 {
			values = values[:1]
		}
		if !s.IsListed {
			shown.Others = append(shown.Others, named{s.Title, strings.Join(values, " → ")})
		}
	}
	return shown
}

// givenOf also adds the input's short fields to the item's tags.
func (p pen) givenOf(shown *item, at int, runs []string) (g given) {
	const longestTag = 40
	input := shown.Inputs[at]
	g.Passages = p.passagesOf(input.Passages)
	if input.Asked+input.Absent() != "" {
		g.Passages = append(g.Passages, passage{"Input", input.Absent(), p.text(input.Asked)})
	}
	for _, f := range input.Fields {
		if len(f.Text) > longestTag && f.Text == input.Target {
			continue
		} else if len(f.Text) > longestTag || strings.ContainsAny(f.Text, "\n[{") {
			g.Passages = append(g.Passages, passage{Name: f.Name, prose: p.fold(shownOfResult, span{Text: f.Text})})
		} else if !slices.ContainsFunc(shown.Tags, func(t tag) bool { return t.Field == f }) {
			shown.Tags = append(shown.Tags, tag{Field: f, Shown: p.mark(span{Text: f.Text})})
		}
	}
	for _, option := range input.Options {
		g.Choices = append(g.Choices, choice{Choice: option, Shown: p.shorten(p.mark(span{Text: option.Text}))})
	}
	var to []string
	for i, side := range shown.Sides {
		if side.Input != at {
			continue
		}
		if to = append(to, runs[i]); slices.ContainsFunc(side.Attempts, func(a ask.Attempt) bool { return len(a.Picks) > 0 }) {
			g.Pickers = append(g.Pickers, runs[i])
			for c := range g.Choices {
				g.Choices[c].Picks = append(g.Choices[c].Picks, pickOf(side, input.Options, c))
				g.IsScored = g.IsScored || g.Choices[c].Picks[len(g.Pickers)-1].Likelihood != ""
			}
		}
	}
	if len(shown.Inputs) > 1 {
		g.To = list(to)
	}
	return g
}

func pickOf(side ask.Side, options []content.Choice, at int) (p pick) {
	if p.Tone = "plain"; options[at].Right {
		p.Tone = "good"
	} else if slices.ContainsFunc(options, func(c content.Choice) bool { return c.Right }) {
		p.Tone = "bad"
	}
	if chosen := ask.Where(side.Attempts, func(a ask.Attempt) bool { return at < len(a.Picks) && a.Picks[at].Chosen }); len(side.Attempts) > 1 {
		if len(chosen) > 0 {
			p.Chosen = fmt.Sprintf("chosen %d of %d", len(chosen), len(side.Attempts))
		}
		return p
	} else if at >= len(side.Attempts[0].Picks) {
		return p
	}
	own := side.Attempts[0].Picks[at]
	if own.Scored {
		p.Likelihood = strings.Replace(render.Round(own.LogProb, 4), "-", "−", 1)
	}
	if own.Chosen {
		p.Chosen = "chosen"
	} else if own.ChosenByLength && slices.ContainsFunc(side.Scores, func(d ask.Detail) bool { return d.Name == "acc_norm" }) {
		p.Chosen = "for acc_norm"
	}
	return p
}

func (p pen) passagesOf(fields []content.Field) (passages []passage) {
	for _, f := range fields {
		passages = append(passages, passage{Name: f.Name, prose: p.text(f.Text)})
	}
	return passages
}

func (p pen) runTextsOf(side ask.Side, run string, listed ask.Listed) runTexts {
	own := runTexts{Side: side, Run: run, Score: p.scoreAmong(side.Scores, listed, false), Notes: p.passagesOf(side.Fields)}
	for i, attempt := range side.Attempts {
		t := try{Attempt: &side.Attempts[i], Score: p.scoreAmong(attempt.Scores, listed, true)}
		t.Labels = ask.Where(side.Labels, func(l ask.Detail) bool { return l.Repeat == attempt.Repeat })
		if len(side.Attempts) > 1 {
			t.Title = fmt.Sprint("repeat ", attempt.Repeat)
		}
		if o := attempt.Output; o != nil {
			t.Said = &passage{Absent: o.Absent(), prose: p.fold(own.shown(), span{Text: o.Text})}
		}
		for _, r := range attempt.Remarks {
			t.Notes = append(t.Notes, passage{remarkName(r.Name, listed.Metric), r.Absent(), p.text(r.Text)})
		}
		t.Notes = append(t.Notes, p.passagesOf(slices.Concat(attempt.Reasons, attempt.Fields))...)
		own.Tries = append(own.Tries, t)
	}
	return own
}

// remarkName leaves out the metric that the item is listed by.
func remarkName(name, metric string) string {
	kind, of, _ := strings.Cut(name, " of ")
	kind = cmp.Or(map[db.RemarkKind]string{db.RemarkExtracted: "Read as", db.RemarkExplanation: "Reason"}[db.RemarkKind(kind)], kind)
	if of == "" || of == metric {
		return kind
	}
	return kind + " (" + of + ")"
}

// markChanges sets each output against the first run's of the same repeat. That one shows what the second run dropped.
func (p pen) markChanges(runs []runTexts) {
	isText := func(t try) bool { return t.Output != nil && !t.Output.Failed() && t.Output.Absent() == "" }
	for i, run := range runs[1:] {
		for at := range min(len(runs[0].Tries), len(run.Tries)) {
			if before, after := runs[0].Tries[at], run.Tries[at]; isText(before) && isText(after) {
				left, right := p.diff(before.Output.Text, after.Output.Text)
				if after.Said.prose = p.fold(run.shown(), right...); i == 0 {
					before.Said.prose = p.fold(runs[0].shown(), left...)
				}
			}
		}
	}
}
