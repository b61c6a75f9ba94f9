package conversation

import (
	"cmp"
	"strconv"
	"strings"
)

// Alignment sets two conversations beside each other.
type Alignment struct {
	// Rows hold every turn of both once, in order.
	Rows []Row
	// FirstDifference has the position in each of the assistant's first call that differs, in its tool or in the
	// value of its arguments. It is 0 for one that has stopped calling, and for both if they made the same calls.
	FirstDifference [2]int
}

// Row is a turn of each conversation, or of one alone.
type Row struct {
	Turns [2]int // indexes into Turns(), or -1
	Same  bool
}

// Turns splits a conversation into its messages.
func (c Conversation) Turns() (turns []Conversation) {
	start := 0
	for i := range c {
		if i+1 == len(c) || c[i+1].Turn != c[i].Turn {
			turns, start = append(turns, c[start:i+1]), i+1
		}
	}
	return turns
}

// Align pairs equal turns first, then those that use the same tools, then those of the same speaker.
func Align(a, b Conversation) Alignment {
	ids := map[string]int32{}
	left, right := likenesses(a, ids), likenesses(b, ids)
	return Alignment{alignTurns(left, right), firstDifference(a, b)}
}

func firstDifference(a, b Conversation) [2]int {
	next := func(c Conversation, after int) int {
		for i := after; i < len(c); i++ {
			if c[i].Kind == Call && c[i].Role == Assistant {
				return i + 1
			}
		}
		return 0
	}
	i, j := next(a, 0), next(b, 0)
	for i > 0 && j > 0 && a[i-1].Tool == b[j-1].Tool && canonical(a[i-1].Text) == canonical(b[j-1].Text) {
		i, j = next(a, i), next(b, j)
	}
	return [2]int{i, j}
}

// likeness numbers a turn's speaker, that with its tools, and all of it, so that turns compare quickly.
type likeness struct{ speaker, tools, whole int32 }

func likenesses(c Conversation, ids map[string]int32) (all []likeness) {
	id := func(text string) int32 {
		ids[text] = cmp.Or(ids[text], int32(len(ids)+1))
		return ids[text]
	}
	for _, turn := range c.Turns() {
		var tools, whole strings.Builder
		for _, part := range turn {
			if part.Kind == Call {
				part.Text = canonical(part.Text)
			}
			if part.Tool != "" {
				tools.WriteString(strconv.Quote(part.Tool))
			}
			whole.WriteString(string(part.Role) + string(part.Kind) + strconv.FormatBool(part.Outcome == Failed) + strconv.Quote(part.Tool) + strconv.Quote(part.Text))
		}
		speaker := string(turn[0].Role)
		all = append(all, likeness{id(speaker), id(speaker + tools.String()), id(whole.String())})
	}
	return all
}

// worth is what it gains to pair two turns.
func (l likeness) worth(other likeness) int32 {
	switch {
	case l.whole == other.whole:
		return 8
	case l.tools == other.tools:
		return 2
	case l.speaker == other.speaker:
		return 1
	}
	return 0
}

// lookahead is how many turns of each are weighed at once, so that the work grows in step with their length.
const lookahead = 512

func alignTurns(left, right []likeness) (rows []Row) {
	for i, j := 0, 0; i < len(left) || j < len(right); {
		a, b := left[i:min(i+lookahead, len(left))], right[j:min(j+lookahead, len(right))]
		isLast := i+len(a) == len(left) && j+len(b) == len(right)
		// best[x*stride+y] is the most that can be gained from turn x of one and turn y of the other onwards.
		stride := len(b) + 1
		best := make([]int32, (len(a)+1)*stride)
		for x := len(a) - 1; x >= 0; x-- {
			for y := len(b) - 1; y >= 0; y-- {
				at := x*stride + y
				best[at] = max(best[at+stride], best[at+1], best[at+stride+1]+a[x].worth(b[y]))
			}
		}
		x, y := 0, 0
		for (x < len(a) || y < len(b)) && (isLast || max(x, y) < lookahead/2) {
			switch at := x*stride + y; {
			case x < len(a) && y < len(b) && a[x].worth(b[y]) > 0 && best[at] == best[at+stride+1]+a[x].worth(b[y]):
				rows, x, y = append(rows, Row{[2]int{i + x, j + y}, a[x].whole == b[y].whole}), x+1, y+1
			case x < len(a) && best[at] == best[at+stride]:
				rows, x = append(rows, Row{Turns: [2]int{i + x, -1}}), x+1
			default:
				rows, y = append(rows, Row{Turns: [2]int{-1, j + y}}), y+1
			}
		}
		i, j = i+x, j+y
	}
	return rows
}
