package review

import "testing"

func TestIsShownAs(t *testing.T) {
	two, one := Subject{Edits: []Edit{{0, "30", "3"}, {12, "utilize", "use"}}}, Subject{Edits: []Edit{{0, "a", "an"}}}
	for _, c := range []struct {
		subject            Subject
		original, proposed string
		want               bool
	}{
		{two, "30 days. We\nutilize", "3 days. We\r\nuse", true},
		{two, "30 caf? we utilize", "3 caf? we use", true},
		{two, "30 days. We utilize", "30 days. We use", false},
		{two, "is paid in order to", "are paid to", false},
		{two, "", "", true},
		{one, "a", "an", true},
		{one, "cat", "cant", false},
		{Subject{Edits: []Edit{{0, "May 5", "true"}}}, "5-May", "WAHR", true},
	} {
		if got := c.subject.IsShownAs(c.original, c.proposed); got != c.want {
			t.Errorf("%q to %q: got %t", c.original, c.proposed, got)
		}
	}
}
