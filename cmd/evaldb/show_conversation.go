package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/internal/conversation"
	"evaldb/internal/tabular"
)

// Characters that are shown of a part, and turns of a stretch that two runs share.
const (
	shownOfSystem, shownOfPart = 160, 400
	shownSharedTurns           = 2
)

// addConversations prints the telling conversations of an item or, with --full, all.
func (c *showCmd) addConversations(page *render.Page, item ask.Item) {
	var paired [2]*ask.Attempt
	if item.Pair != nil {
		paired = item.Pair.Attempts
		c.addPair(page, item)
	}
	hidden := 0
	for i, side := range item.Sides {
		for j := range side.Attempts {
			switch attempt := &side.Attempts[j]; {
			case attempt.Conversation == nil || slices.Contains(paired[:], attempt):
			case !attempt.Conversation.Telling && !c.Full:
				hidden++
			default:
				title := c.titleOf(i, attempt, len(side.Attempts))
				facts := []render.Fact{{Label: "conversation", Text: strings.TrimSpace(title + " " + orAbsent("", attempt.Conversation.Absent))}}
				for _, turn := range attempt.Conversation.Turns {
					facts = append(facts, *c.turnFact("", turn))
				}
				page.AddFacts(facts...)
			}
		}
	}
	if hidden > 0 {
		page.AddFacts(render.Fact{Label: "...", Text: fmt.Sprintf("conversations of other repeats: %d; --full shows them", hidden)})
	}
}

func (c *showCmd) runName(side int) string { return []string{c.Baseline, c.Candidate}[side] }

func (c *showCmd) titleOf(side int, attempt *ask.Attempt, attempts int) string {
	if attempts == 1 {
		return c.runName(side)
	}
	return fmt.Sprintf("%s [%s]", c.runName(side), repeatLabel(*attempt))
}

// namesOf returns names for a pair's conversations that are short enough to start each turn.
func (c *showCmd) namesOf(item ask.Item) [2]string {
	const longest = 12
	if len(item.Sides) == 1 {
		return [2]string{"best", "worst"}
	} else if max(len(c.Baseline), len(c.Candidate)) > longest {
		return [2]string{"baseline", "candidate"}
	}
	return [2]string{c.Baseline, c.Candidate}
}

func (c *showCmd) addPair(page *render.Page, item ask.Item) {
	pair, names, last := item.Pair, c.namesOf(item), len(item.Sides)-1
	var titles []string
	for i, side := range []int{0, last} {
		titles = append(titles, c.titleOf(side, pair.Attempts[i], len(item.Sides[side].Attempts)))
		if names[i] != c.runName(side) {
			titles[i] = names[i] + ": " + titles[i]
		}
	}
	page.AddFacts(render.Fact{Label: "conversations", Text: strings.Join(titles, " and ")}, render.Fact{Label: "calls", Text: c.firstDifference(pair, names)})
	turnOf := func(row conversation.Row, side int) []ask.Part {
		return pair.Attempts[side].Conversation.Turns[row.Turns[side]]
	}
	// A turn is shared unless it holds a mark, which an equal turn can where one run repeats a call.
	isShared := func(row conversation.Row) bool {
		return row.Same && !slices.ContainsFunc(slices.Concat(turnOf(row, 0), turnOf(row, 1)), func(p ask.Part) bool { return p.DiffersFirst })
	}
	isFoldable := func(row conversation.Row) bool {
		return !c.Full && isShared(row) && (c.Grep == "" || !ask.Holds(turnOf(row, 0), c.Grep))
	}
	var rows []render.Row
	for at := 0; at < len(pair.Rows); at++ {
		end := at
		for end < len(pair.Rows) && isFoldable(pair.Rows[end]) {
			end++
		}
		// The turns that lead up to a difference stay.
		if folded := end - at - shownSharedTurns; folded > 1 {
			rows = append(rows, render.Row{Both: &render.Fact{Label: "both ...", Text: fmt.Sprintf("[%d turns that are the same; --full shows them]", folded)}})
			at += folded
		}
		row, facts := pair.Rows[at], [2]*render.Fact{}
		if isShared(row) {
			both := "both "
			if left := turnOf(row, 0)[0].Turn; left != turnOf(row, 1)[0].Turn {
				both += fmt.Sprint(left, "/")
			}
			rows = append(rows, render.Row{Both: c.turnFact(both, turnOf(row, 1))})
			continue
		}
		for side := range facts {
			if row.Turns[side] >= 0 {
				facts[side] = c.turnFact(names[side]+" ", turnOf(row, side))
			}
		}
		rows = append(rows, render.Row{Left: facts[0], Right: facts[1]})
	}
	page.AddRows(rows)
}

func (c *showCmd) firstDifference(pair *ask.Pair, names [2]string) string {
	if pair.FirstDifference == [2]*ask.Part{} {
		return fmt.Sprintf("%d the same, and none differs", pair.SharedCalls)
	}
	lines := []string{fmt.Sprintf("%d the same, then the first that differs:", pair.SharedCalls)}
	for side, call := range pair.FirstDifference {
		if call == nil {
			lines = append(lines, names[side]+": no further call")
		} else {
			lines = append(lines, fmt.Sprintf("%s, turn %d: %s", names[side], call.Turn, c.callText(*call)))
		}
	}
	return strings.Join(lines, "\n")
}

func (c *showCmd) turnFact(prefix string, turn []ask.Part) *render.Fact {
	var lines []string
	for _, part := range turn {
		lines = append(lines, strings.TrimSpace(c.partText(part)))
	}
	return &render.Fact{Label: fmt.Sprintf("%s%d %s", prefix, turn[0].Turn, turn[0].Role), Text: strings.Join(lines, "\n")}
}

func (c *showCmd) partText(part ask.Part) string {
	switch part.Kind {
	case conversation.Call:
		text := fmt.Sprintf("#%d %s", part.Number, c.callText(part))
		if part.DiffersFirst {
			text += "  <- first difference"
		}
		return text
	case conversation.Result:
		call, outcome := cmp.Or(part.Tool, "a tool"), "returned"
		if part.Number > 0 {
			call = fmt.Sprintf("#%d %s", part.Number, call)
		}
		if part.Outcome == conversation.Failed {
			outcome = "FAILED"
		}
		return fmt.Sprintf("%s %s: %s", call, outcome, cmp.Or(c.cutTo(shownOfPart, part.Text), "(nothing)"))
	case conversation.Text:
		if part.Role == conversation.System {
			return c.cutTo(shownOfSystem, part.Text)
		}
		return c.cut(part.Text)
	}
	return "[" + string(part.Kind) + "] " + c.cutTo(shownOfPart, part.Text)
}

func (c *showCmd) callText(call ask.Part) string {
	if call.Arguments == nil {
		return call.Tool + "(" + c.cutTo(shownOfPart, call.Text) + ")"
	}
	var arguments []string
	for _, argument := range call.Arguments {
		arguments = append(arguments, argument.Name+"="+c.cutTo(shownOfPart, argument.Text))
	}
	return call.Tool + "(" + strings.Join(arguments, ", ") + ")"
}

// conversationCell lists the parts of all of a run's attempts, under the names that the views turns and tool_calls use.
func conversationCell(side ask.Side) tabular.Cell {
	type row struct {
		Repeat   int64             `json:"repeat"`
		Absent   string            `json:"absent,omitzero"`
		Position int               `json:"position,omitzero"`
		Turn     int               `json:"turn,omitzero"`
		Role     conversation.Role `json:"role,omitzero"`
		Kind     conversation.Kind `json:"kind,omitzero"`
		Tool     string            `json:"tool,omitzero"`
		Text     *string           `json:"text,omitzero"`
		Call     int               `json:"call,omitzero"`
		Failed   *bool             `json:"failed,omitzero"`
	}
	var rows []row
	for _, attempt := range side.Attempts {
		if attempt.Conversation == nil {
			continue
		} else if attempt.Conversation.Absent != "" {
			rows = append(rows, row{Repeat: attempt.Repeat, Absent: attempt.Conversation.Absent})
		}
		for _, p := range slices.Concat(attempt.Conversation.Turns...) {
			rows = append(rows, row{Repeat: attempt.Repeat, Position: p.Position, Turn: p.Turn, Role: p.Role, Kind: p.Kind, Tool: p.Tool, Text: &p.Text, Call: p.Call})
			if p.Outcome != conversation.Unknown {
				rows[len(rows)-1].Failed = new(p.Outcome == conversation.Failed)
			}
		}
	}
	if rows == nil {
		return tabular.Cell{}
	}
	// CSV would spell DEL in a way that JSON does not know.
	return text(strings.ReplaceAll(string(db.JSON(rows)), "\x7f", `\u007f`))
}
