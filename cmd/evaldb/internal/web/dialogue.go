package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
)

// dialogue is one conversation, or two that are aligned.
type dialogue struct {
	Titles    []string
	Absent    string
	Open      bool
	Parting   string // where their calls first differ, in words
	Stretches []stretch
}

// stretch is some rows, which are folded if it has a Summary.
type stretch struct {
	Summary string
	Open    bool
	Rows    []exchange
}

// exchange has one turn if that is shared, and otherwise two, either of which may be nil.
type exchange struct {
	Turns []*turn
	// Answers says that it holds the results of the calls just above it.
	Answers bool
}

type turn struct {
	Head     string
	IsResult bool
	First    bool // it holds the first difference
	Parts    []turnPart
}

// turnPart is folded whole if it has a Summary.
type turnPart struct {
	ask.Part
	Summary string
	Found   bool
	prose
}

func (p turnPart) Failed() bool { return p.Outcome == conversation.Failed }

func (t *turn) hasMatch() bool {
	return t != nil && slices.ContainsFunc(t.Parts, func(p turnPart) bool { return p.Found })
}

func (e exchange) hasMatch() bool { return slices.ContainsFunc(e.Turns, (*turn).hasMatch) }

// dialoguesOf gives an item's aligned pair first, and then each other conversation.
func (p pen) dialoguesOf(shown item) (all []dialogue) {
	titles, pair := map[*ask.Attempt]string{}, cmp.Or(shown.Pair, &ask.Pair{})
	for _, run := range shown.Runs {
		for _, t := range run.Tries {
			titles[t.Attempt] = strings.TrimSuffix(run.Run+", "+t.Title, ", ")
			if t.Conversation == nil || slices.Contains(pair.Attempts[:], t.Attempt) {
				continue
			}
			var rows []exchange
			for _, parts := range t.Conversation.Turns {
				rows = addExchange(rows, p.turnOf(parts, nil, nil, 0))
			}
			isOpen := t.Conversation.Telling || slices.ContainsFunc(rows, exchange.hasMatch)
			all = append(all, dialogue{Titles: []string{titles[t.Attempt]}, Absent: t.Conversation.Absent, Open: isOpen, Stretches: []stretch{{Rows: rows}}})
		}
	}
	if shown.Pair == nil {
		return all
	}
	names := []string{titles[pair.Attempts[0]], titles[pair.Attempts[1]]}
	return slices.Insert(all, 0, dialogue{Titles: names, Open: true, Parting: partingOf(pair, names), Stretches: foldShared(p.alignedRows(pair))})
}

func addExchange(rows []exchange, turns ...*turn) []exchange {
	answers := len(rows) > 0 && slices.EqualFunc(rows[len(rows)-1].Turns, turns, func(above, t *turn) bool { return t == nil || t.IsResult && above != nil })
	return append(rows, exchange{turns, answers})
}

func (p pen) alignedRows(pair *ask.Pair) (rows []exchange) {
	// Where all calls agree, the first difference is in what was said.
	isMarked := pair.FirstDifference != [2]*ask.Part{}
	for _, row := range pair.Rows {
		var parts [2][]ask.Part
		for side, at := range row.Turns {
			if at >= 0 {
				parts[side] = pair.Attempts[side].Conversation.Turns[at]
			}
		}
		both := slices.Concat(parts[:]...)
		// An equal turn can hold the difference, where one run repeats a call.
		if row.Same && !slices.ContainsFunc(both, func(p ask.Part) bool { return p.DiffersFirst }) {
			shared := p.turnOf(parts[1], nil, nil, 0)
			shared.Head += ", the same in both"
			rows = addExchange(rows, shared)
			continue
		}
		isFirst, turns := !isMarked && both[0].Role != conversation.System, make([]*turn, 2)
		for side := range turns {
			if parts[side] != nil {
				turns[side] = p.turnOf(parts[side], parts[1-side], pair.FirstDifference[1-side], side)
				turns[side].First = turns[side].First || isFirst
			}
		}
		rows, isMarked = addExchange(rows, turns...), isMarked || isFirst
	}
	return rows
}

// foldShared folds long stretches that both have, except for the turns that lead up to a difference.
func foldShared(rows []exchange) (stretches []stretch) {
	const kept, fewestFolded = 3, 3
	for len(rows) > 0 {
		shared := slices.IndexFunc(append(slices.Clip(rows), exchange{}), func(e exchange) bool { return len(e.Turns) != 1 })
		folded := shared - kept
		for folded > 0 && rows[folded].Answers {
			folded--
		}
		if folded >= fewestFolded {
			stretches = append(stretches, stretch{render.Count(folded, "turn") + " that are the same in both", slices.ContainsFunc(rows[:folded], exchange.hasMatch), rows[:folded]})
			rows, shared = rows[folded:], shared-folded
		}
		for shared < len(rows) && len(rows[shared].Turns) == 2 {
			shared++
		}
		stretches, rows = append(stretches, stretch{Rows: rows[:shared]}), rows[shared:]
	}
	return stretches
}

func partingOf(pair *ask.Pair, names []string) string {
	if pair.FirstDifference == [2]*ask.Part{} {
		return map[bool]string{true: "Both make the same " + render.Count(pair.SharedCalls, "call") + "."}[pair.SharedCalls > 0]
	}
	var does []string
	for side, call := range pair.FirstDifference {
		if call == nil {
			does = append(does, names[side]+" makes no further call")
		} else {
			does = append(does, names[side]+" calls "+call.Tool)
		}
	}
	parting := strings.Join(does, " and ")
	if a, b := pair.FirstDifference[0], pair.FirstDifference[1]; a != nil && b != nil && a.Tool == b.Tool {
		parting = "they call " + a.Tool + " with different arguments"
	}
	if pair.SharedCalls == 0 {
		return "At the first call, " + parting + "."
	}
	return "After " + render.Count(pair.SharedCalls, "equal call") + ", " + parting + "."
}

// turnOf takes the turn that stands beside this one, and the other conversation's first call that differs. Either may be nil.
func (p pen) turnOf(parts, beside []ask.Part, otherCall *ask.Part, side int) *turn {
	t := &turn{Head: fmt.Sprintf("%d · %s", parts[0].Turn, parts[0].Role), IsResult: true}
	for i, part := range parts {
		shown, spans := turnPart{Part: part}, []span{{Text: part.Text}}
		if i < len(beside) && beside[i].Kind == part.Kind && part.Kind != conversation.Call {
			texts := [2]string{}
			texts[side], texts[1-side] = part.Text, beside[i].Text
			left, right := p.diff(texts[0], texts[1])
			spans = [][]span{left, right}[side]
		}
		switch {
		case part.Kind == conversation.Call:
			shown.prose = p.fold(shownOfText, callSpans(part, otherCall)...)
		case part.Kind == conversation.Result:
			shown.prose = p.fold(shownOfResult, spans...)
		case part.Role == conversation.System || part.Kind == conversation.Reasoning:
			shown.Summary = map[bool]string{true: "Reasoning, ", false: "System prompt, "}[part.Kind == conversation.Reasoning] + render.Count(len(strings.Fields(part.Text)), "word")
			shown.Start = p.shorten(p.mark(spans...))
		default:
			shown.prose = p.fold(shownOfText, spans...)
		}
		shown.Found = shown.hasMatch()
		t.Parts, t.First, t.IsResult = append(t.Parts, shown), t.First || part.DiffersFirst, t.IsResult && part.Kind == conversation.Result
	}
	return t
}

// callSpans writes a call as code. In the first that differs, it marks the tool, or else each argument that the other call has otherwise.
func callSpans(call ask.Part, other *ask.Part) []span {
	differs := func(does bool) look { return map[bool]look{true: differsLook}[call.DiffersFirst && does] }
	isSameTool := other != nil && other.Tool == call.Tool
	spans := []span{{Text: call.Tool, Look: cmp.Or(differs(!isSameTool), toolLook)}, {Text: "("}}
	if call.Arguments == nil {
		spans = append(spans, span{Text: call.Text, Look: differs(isSameTool)})
	}
	for i, argument := range call.Arguments {
		isOwn := isSameTool && !slices.ContainsFunc(other.Arguments, func(f content.Field) bool {
			return f.Name == argument.Name && byValue(f.Text) == byValue(argument.Text)
		})
		spans = append(spans, span{Text: strings.Repeat(", ", min(i, 1)) + argument.Name + ": "}, span{Text: argument.Text, Look: differs(isOwn)})
	}
	return append(spans, span{Text: ")"})
}

func byValue(json string) string {
	value := jsontext.Value(json)
	value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // what cannot be respelled stays as it is
	return string(value)
}
