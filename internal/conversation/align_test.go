package conversation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// calling makes a conversation of calls, each written as its tool and its arguments, and each answered.
func calling(calls ...[2]string) Conversation {
	var b Builder
	b.Begin(User)
	b.Add(Text, "Help.")
	for _, call := range calls {
		b.Begin(Assistant)
		b.Call("", call[0], call[1])
		b.Begin(Tool)
		b.Answer("", call[0], "done", Worked)
	}
	return b.Parts
}

func TestFirstDifferenceGoesByValue(t *testing.T) {
	find := [2]string{"find", `{"a": 1, "b": "é"}`}
	for name, c := range map[string]struct {
		a, b Conversation
		want [2]int
	}{
		"spelling":       {calling(find), calling([2]string{"find", `{"b":"\u00e9","a":1.0}`}), [2]int{}},
		"a value":        {calling(find, find), calling(find, [2]string{"find", `{"a": "1", "b": "é"}`}), [2]int{4, 4}},
		"a long id":      {calling([2]string{"f", `{"id":9007199254740993}`}), calling([2]string{"f", `{"id":9007199254740992}`}), [2]int{2, 2}},
		"the tool":       {calling(find), calling([2]string{"seek", find[1]}), [2]int{2, 2}},
		"one stops":      {calling(find, find), calling(find), [2]int{4, 0}},
		"no JSON":        {calling([2]string{"sh", "ls"}), calling([2]string{"sh", "ls -l"}), [2]int{2, 2}},
		"the user calls": {calling(), append(calling(), Part{Turn: 2, Role: User, Kind: Call, Tool: "toggle"}), [2]int{}},
	} {
		if got := Align(c.a, c.b).FirstDifference; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func randomCalls(r *rand.Rand, n int) (calls [][2]string) {
	for range n {
		calls = append(calls, [2]string{fmt.Sprint("tool", r.IntN(3)), fmt.Sprint(r.IntN(3))})
	}
	return calls
}

func TestAlignmentHoldsEveryTurnOnceAndInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 300 {
		most := []int{8, 8, 8, 8, 8, 8, 8, 8, 8, lookahead}[trial%10]
		pair := [2]Conversation{calling(randomCalls(r, r.IntN(most))...), calling(randomCalls(r, r.IntN(most))...)}
		aligned, turns, next := Align(pair[0], pair[1]), [2][]Conversation{pair[0].Turns(), pair[1].Turns()}, [2]int{}
		for _, row := range aligned.Rows {
			var said [2]string
			for side, at := range row.Turns {
				if at >= 0 {
					if at != next[side] {
						t.Fatalf("trial %d: turn %d comes in the place of %d", trial, at, next[side])
					}
					part := turns[side][at][0]
					said[side], next[side] = fmt.Sprint(part.Role, part.Tool, part.Text), at+1
				}
			}
			if row.Turns == [2]int{-1, -1} || row.Same != (said[0] == said[1]) {
				t.Fatalf("trial %d: the row %v has %q", trial, row, said)
			}
		}
		if next != [2]int{len(turns[0]), len(turns[1])} {
			t.Fatalf("trial %d: it ends at the turns %v", trial, next)
		}
		if turned := Align(pair[1], pair[0]).FirstDifference; turned != [2]int{aligned.FirstDifference[1], aligned.FirstDifference[0]} {
			t.Fatalf("trial %d: the first difference is %v one way, and %v the other", trial, aligned.FirstDifference, turned)
		}
	}
}

func TestAddedCallsLeaveTheOtherTurnsShared(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for trial := range 100 {
		calls := randomCalls(r, 1+r.IntN([]int{10, 10, 10, 3 * lookahead}[trial%4]))
		at := r.IntN(len(calls))
		a, b := calling(calls...), calling(slices.Insert(slices.Clone(calls), at, [2]string{"extra", "{}"})...)
		aligned := Align(a, b)
		if differing := slices.DeleteFunc(aligned.Rows, func(row Row) bool { return row.Same }); len(differing) != 2 {
			t.Fatalf("trial %d: the rows that differ are %v", trial, differing)
		}
		if want := [2]int{2 + 2*at, 2 + 2*at}; aligned.FirstDifference != want {
			t.Fatalf("trial %d: got %v, want %v", trial, aligned.FirstDifference, want)
		}
	}
}
