package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/fault"
)

// mostOfText is what the pane keeps of a text, in bytes.
const mostOfText = 200_000

// pane is the open item.
type pane struct {
	item
	Traces    []option
	Dialogues []dialogue
	Edits     []edited
	Spreads   []spread
}

// shownOutput is one attempt in the open item, under which its labels are shown and given.
type shownOutput struct {
	ask.ItemRef
	Key string
	// Run is the name of the run that made it, and Digest that run's.
	Run, Digest string
	Repeat      int64
	// Title is the run's name, with the repeat if there are several.
	Title string
	// Labels are everyone's on this attempt.
	Labels []ask.Detail
	// Keys says that the keyboard acts on this one.
	Keys bool
}

// OutputOf gives the keys to the first attempt of the run that the list is about.
func (p pane) OutputOf(side, attempt int) shownOutput {
	run := p.Runs[side]
	t := run.Tries[attempt]
	return shownOutput{p.ItemRef, p.Key, run.Run, run.Digest, t.Repeat, strings.TrimSuffix(run.Run+", "+t.Title, ", "), t.Labels, run.RunID == p.CandidateID && attempt == 0}
}

// edited is a document with one run's proposals in it. Those that have no place in it come after.
type edited struct {
	Run, Review string
	Pieces      []editedPiece
	Apart       []editedPiece
}

// editedPiece is a proposal, or the text between two.
type editedPiece struct {
	Spans            []span
	Outcome, Message string
}

func (e editedPiece) Tone() string {
	return cmp.Or(map[string]string{"accepted": "good", "rejected": "bad", "ambiguous": "warn"}[e.Outcome], "plain")
}

type spread struct {
	Metric, Value, Usual string
	Odd                  badge
	Place                interval
}

// paneOf is the address of an item's pane. It names the item by ids, so that no list need be made to open it.
func (v *visit) paneOf(l ask.Listed, further []int64) string {
	ids := strings.Trim(fmt.Sprint(append([]int64{l.ItemID, l.BaselineID, l.CandidateID}, further...)), "[]")
	return v.With("pane", "key", l.Key, "task", l.Task, "ids", ids, "main", l.Metric, "scored_against", l.Reference, "marks", strconv.FormatBool(v.Units.Of(l.Metric).IsRightOrWrong))
}

func showPane(v *visit, a *ask.Asker) error {
	var ids []int64
	for _, word := range strings.Fields(v.Query.Get("ids")) {
		id, _ := strconv.ParseInt(word, 10, 64)
		ids = append(ids, id)
	}
	if len(ids) < 3 || len(ids) != 3+len(v.selection().AlsoIn) {
		return errNoItem
	}
	l := ask.Listed{ItemRef: ask.ItemRef{ItemID: ids[0], BaselineID: ids[1], CandidateID: ids[2]}, Task: v.Query.Get("task"), Metric: v.Query.Get("main"), Reference: v.Query.Get("scored_against")}
	if v.Query.Get("marks") == "true" {
		v.Units.markRightOrWrong(l.Metric)
	}
	v.Query = v.Kept("ids", "main", "scored_against", "marks")
	open, err := v.open(a, l, ids[3:])
	if err == nil && open.Key != v.Query.Get("key") { // ids of what was forgotten go to other things
		err = errNoItem
	} else if err == nil {
		v.Body = &itemsScreen{Pane: open}
	}
	return err
}

var errNoItem = fault.New("these runs have no such item").WithHint("Choose one from the list")

func (v *visit) open(a *ask.Asker, l ask.Listed, further []int64) (*pane, error) {
	s := v.selection()
	// The pane shows what is stored, however it is reached. A list may have reduced the repeats.
	read, err := a.Read([]ask.Listed{{ItemRef: l.ItemRef, Task: l.Task, Metric: l.Metric, Reference: l.Reference}}, s.Reference, further...)
	if err == nil {
		err = a.ReadConversations(read, append(s.Grep, "")[0])
	}
	if err != nil {
		return nil, err
	}
	var runs []string
	for _, name := range slices.Concat(s.Baselines, s.Candidates, s.AlsoIn) {
		runs = append(runs, strings.Replace(name, "*", cmp.Or(l.Task, "*"), 1))
	}
	pen := v.pen()
	p := &pane{item: pen.itemOf(read[0], runs)}
	p.Dialogues = pen.dialoguesOf(p.item)
	list := &visit{Path: "items", Query: v.Query}
	for i, t := range p.Tags {
		if condition := t.Field.Name + "=" + t.Text; !slices.Contains(v.Query["where"], condition) {
			p.Tags[i].Link = list.Adding("where", condition)
		}
	}
	for _, run := range p.Runs {
		if run.HasItem {
			p.Traces = append(p.Traces, option{Text: run.Run, Link: link("trace", "run", run.Run, "reference", s.Reference, "item", p.Key)})
		}
		if run.ProposesEdits && err == nil {
			err = v.addEdits(a, p, run)
		}
		if run.IsProfile && len(p.Runs) == 1 && err == nil {
			err = v.addSpreads(a, p, run)
		}
	}
	return p, err
}

func (v *visit) pen() pen {
	return pen{units: v.Units, most: mostOfText}.seeking(wordsOf(v.Query.Get("grep")))
}

func (v *visit) addEdits(a *ask.Asker, p *pane, run runTexts) error {
	proposals, err := a.ProposalsIn(run.Side, p.ItemID)
	e, pen, document, end := edited{Run: run.Run}, v.pen(), "", 0
	if run.Input >= 0 {
		document = p.Inputs[run.Input].Question
	}
	for _, one := range proposals {
		if one.Start < end || one.End < one.Start || one.End > len(document) || document[one.Start:one.End] != one.Original || one.Original+one.Proposed == "" {
			e.Apart = append(e.Apart, editedPiece{pen.mark(span{Text: one.InWords}), one.Outcome, one.Message})
			continue
		}
		e.Pieces = append(e.Pieces, editedPiece{Spans: pen.shorten(pen.mark(span{Text: document[end:one.Start]}))},
			editedPiece{pen.mark(editsWithin(one.Original, one.Proposed)...), one.Outcome, one.Message})
		end = one.End
	}
	if e.Pieces = append(e.Pieces, editedPiece{Spans: pen.shorten(pen.mark(span{Text: document[end:]}))}); !v.ReadOnly() && len(proposals) > 0 {
		e.Review = link("review", "run", run.Run)
	}
	p.Edits = append(p.Edits, e)
	return err
}

// EditsOf is nil for a run that proposes none.
func (p pane) EditsOf(run string) *edited {
	if at := slices.IndexFunc(p.Edits, func(e edited) bool { return e.Run == run }); at >= 0 {
		return &p.Edits[at]
	}
	return nil
}

func (v *visit) addSpreads(a *ask.Asker, p *pane, run runTexts) error {
	odd, err := a.OddEpisodes(run.Run)
	if err != nil {
		return err
	}
	spreads, err := a.SpreadsOf(run.Side, p.ItemID)
	for _, s := range spreads {
		u := v.Units.Of(s.Metric)
		shown := spread{Metric: s.Metric, Value: u.Value(s.Value), Usual: u.Values(s.Q1, s.Q3), Odd: badge{Tone: "plain"}}
		if at := slices.IndexFunc(odd, func(e ask.OddEpisode) bool { return e.Key == p.Key && e.Metric == s.Metric }); at >= 0 {
			shown.Odd = badge{"far " + odd[at].Side, cmp.Or(map[string]string{"worse": "bad", "better": "good"}[odd[at].Side], "warn")}
		}
		shown.Place = axisOver(1, s.Lowest, s.Highest).draw(s.Value, s.Q1, s.Q3, shown.Odd.Tone, shown.Value+", where all lie from "+u.Values(s.Lowest, s.Highest))
		shown.Place.Zero = ""
		p.Spreads = append(p.Spreads, shown)
	}
	return err
}
