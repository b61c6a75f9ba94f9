package edits

import "testing"

func TestApply(t *testing.T) {
	for _, c := range []struct {
		list []Edit
		want string // empty for an error
	}{
		{nil, "abcd"},
		{[]Edit{Replace(3, 4, ""), Replace(1, 3, "X"), Replace(1, 1, "+"), Replace(4, 4, "!")}, "a+X!"},
		{[]Edit{Replace(0, 2, ""), Replace(1, 3, "")}, ""},
		{[]Edit{Replace(0, 2, ""), Replace(1, 1, "x")}, ""},
		{[]Edit{Replace(1, 1, "x"), Replace(1, 1, "y")}, ""},
		{[]Edit{Replace(3, 5, "")}, ""},
		{[]Edit{Replace(2, 1, "")}, ""},
	} {
		if got, err := Apply("abcd", c.list); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%v: got %q, %v; want %q", c.list, got, err, c.want)
		}
	}
}

func TestRatios(t *testing.T) {
	c := Counts{Correct: 1, Proposed: 2}.Plus(Counts{Correct: 1, Proposed: 2, Gold: 16})
	if got := [3]Ratio{c.Precision(), c.Recall(), c.F05()}; got != [3]Ratio{{0.5, 4}, {0.125, 16}, {0.3125, 8}} {
		t.Errorf("got %v", got)
	}
	if got := (Counts{Gold: 3}).Precision(); got != (Ratio{}) {
		t.Errorf("with nothing proposed, precision is %v", got)
	}
}
