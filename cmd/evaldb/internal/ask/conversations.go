package ask

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
	"evaldb/queries"
)

// Conversation is what was said in one attempt.
type Conversation struct {
	Turns [][]Part
	// Absent says why the file lacks its text, if it does. It then has no turns.
	Absent string
	// Telling marks those to read first: those of the item's Pair, or else one for each run.
	Telling bool

	parts conversation.Conversation
}

// Part is a piece of a turn.
type Part struct {
	conversation.Part
	Position int
	// Number counts the calls from 1. A result has that of its call, or 0.
	Number int
	// Arguments are a call's, with their values as JSON. They are nil unless its text is an object.
	Arguments []content.Field
	// DiffersFirst marks the first call in which the two conversations of a Pair differ.
	DiffersFirst bool
}

// Pair is two conversations, aligned: one of each run that shows the change, or one run's best and worst.
type Pair struct {
	Attempts [2]*Attempt
	Rows     []conversation.Row
	// FirstDifference is nil for one that has stopped calling, and for both if they made the same calls.
	FirstDifference [2]*Part
	// SharedCalls is how many calls came before it.
	SharedCalls int
}

type partRow struct {
	Place  int    `column:"place"`
	Repeat int64  `column:"repeat"`
	Turn   int    `column:"turn"`
	Role   string `column:"role"`
	Kind   string `column:"kind"`
	Tool   string `column:"tool"`
	Text   string `column:"text"`
	State  string `column:"state"`
	Call   int    `column:"call"`
	Failed Number `column:"failed"`
}

// ReadConversations adds their conversations to some items. Attempts that hold the text that was searched for are the first to tell.
// Read leaves them out, so that a page which does not show them cannot hold them.
func (a *Asker) ReadConversations(items []Item, grep string) error {
	var sides []*Side
	var ids [][2]int64
	for _, item := range items {
		for i := range item.Sides {
			sides, ids = append(sides, &item.Sides[i]), append(ids, [2]int64{item.Sides[i].RunID, item.ItemID})
		}
	}
	if !slices.ContainsFunc(sides, func(s *Side) bool { return s.converses }) {
		return nil
	}
	rows, err := rowsOf[partRow](a, "item_conversations", queries.Args{}.Set("items", string(db.JSON(ids))))
	for _, ofAttempt := range GroupBy(rows, func(r partRow) [2]int64 { return [2]int64{int64(r.Place), r.Repeat} }) {
		sides[ofAttempt[0].Place].attempt(ofAttempt[0].Repeat).Conversation = conversationOf(ofAttempt)
	}
	for i := range items {
		items[i].chooseConversations(strings.ToLower(grep))
	}
	return err
}

func conversationOf(rows []partRow) *Conversation {
	c, calls, numbers := &Conversation{}, 0, map[int]int{}
	for i, row := range rows {
		if why := absent(row.State); why != "" {
			return &Conversation{Absent: why}
		}
		part := Part{Position: i + 1, Number: numbers[row.Call], Part: conversation.Part{
			Turn: row.Turn, Role: conversation.Role(row.Role), Kind: conversation.Kind(row.Kind), Tool: row.Tool, Text: row.Text, Call: row.Call}}
		if failed, known := row.Failed.Number(); known {
			part.Outcome = conversation.Worked + conversation.Outcome(failed)
		}
		if part.Kind == conversation.Call {
			calls++
			part.Number, numbers[part.Position], part.Arguments = calls, calls, argumentsOf(part.Text)
		}
		if i == 0 || row.Turn != rows[i-1].Turn {
			c.Turns = append(c.Turns, nil)
		}
		c.Turns[len(c.Turns)-1], c.parts = append(c.Turns[len(c.Turns)-1], part), append(c.parts, part.Part)
	}
	return c
}

func argumentsOf(text string) []content.Field {
	object := jsontext.Value(text)
	if object.Kind() != '{' || object.Format(jsontext.AllowDuplicateNames(true)) != nil {
		return nil
	}
	arguments, decoder := []content.Field{}, jsontext.NewDecoder(strings.NewReader(string(object)), jsontext.AllowDuplicateNames(true))
	for decoder.ReadToken(); decoder.PeekKind() == '"'; { // it is valid, so nothing can fail
		token, _ := decoder.ReadToken()
		name := token.String()
		value, _ := decoder.ReadValue()
		arguments = append(arguments, content.Field{Name: name, Text: string(value)})
	}
	return arguments
}

func (item *Item) chooseConversations(grep string) {
	var worst, best []*Attempt
	for _, side := range item.Sides {
		if attempts := side.conversing(grep); len(attempts) > 0 {
			byStanding := func(a, b *Attempt) int {
				return cmp.Compare(standing(a.Scores, item.Metric), standing(b.Scores, item.Metric))
			}
			worst, best = append(worst, slices.MinFunc(attempts, byStanding)), append(best, slices.MaxFunc(attempts, byStanding))
		}
	}
	telling := worst[:min(len(worst), 2)]
	switch gain, known := item.gain(); {
	case len(worst) == 1 && len(item.Sides) == 1:
		telling = slices.Compact([]*Attempt{best[0], worst[0]})
	case len(worst) < 2:
	case gain < 0 || !known:
		telling = []*Attempt{best[0], worst[1]}
	case gain > 0:
		telling = []*Attempt{worst[0], best[1]}
	}
	if len(telling) == 2 {
		item.Pair = pairOf(telling[0], telling[1])
	}
	for _, attempt := range telling {
		attempt.Conversation.Telling = true
	}
}

// gain is the list's or, for an item that was read without one, that between its first two sides.
func (item *Item) gain() (float64, bool) {
	if item.Plan != "" || len(item.Sides) < 2 {
		return item.Gain.Number()
	}
	gain := standing(item.Sides[1].Scores, item.Metric) - standing(item.Sides[0].Scores, item.Metric)
	return gain, !math.IsNaN(gain)
}

// conversing lists the attempts that have a conversation or, if any has one with some text in lower case, only those.
func (s Side) conversing(grep string) []*Attempt {
	var all []*Attempt
	for i := range s.Attempts {
		if s.Attempts[i].Conversation != nil {
			all = append(all, &s.Attempts[i])
		}
	}
	matching := Where(all, func(a *Attempt) bool {
		return grep != "" && slices.ContainsFunc(a.Conversation.Turns, func(turn []Part) bool { return Holds(turn, grep) })
	})
	if len(matching) > 0 {
		return matching
	}
	return all
}

// Holds reports whether a turn has some text, in any letter case.
func Holds(turn []Part, text string) bool {
	return slices.ContainsFunc(turn, func(p Part) bool {
		return strings.Contains(strings.ToLower(p.Tool+"\n"+p.Text), strings.ToLower(text))
	})
}

// standing is higher for better scores. Those without a value are the worst.
func standing(scores []Detail, metric string) float64 {
	at := slices.IndexFunc(scores, func(d Detail) bool { return d.Name == metric })
	if at < 0 {
		return math.Inf(-1)
	}
	value, _ := scores[at].Value.Number()
	if scores[at].Text == string(db.Lower) {
		return -value
	}
	return value
}

func pairOf(a, b *Attempt) *Pair {
	if a.Conversation.Absent+b.Conversation.Absent != "" {
		return nil
	}
	aligned := conversation.Align(a.Conversation.parts, b.Conversation.parts)
	pair := &Pair{Attempts: [2]*Attempt{a, b}, Rows: aligned.Rows}
	for side, attempt := range pair.Attempts {
		for _, turn := range attempt.Conversation.Turns {
			for i, part := range turn {
				if part.Position == aligned.FirstDifference[side] {
					turn[i].DiffersFirst, pair.FirstDifference[side] = true, &turn[i]
				} else if side == 0 && pair.FirstDifference[0] == nil && part.Kind == conversation.Call && part.Role == conversation.Assistant {
					pair.SharedCalls++
				}
			}
		}
	}
	return pair
}
