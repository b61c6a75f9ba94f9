package locate

import (
	"strings"
	"testing"

	"evaldb/internal/edits/edittest"
	"evaldb/internal/edits/prose"
)

func TestOnePlace(t *testing.T) {
	for marked, c := range map[string]Captured{
		"Because we ⟦use→x⟧ it.":            {Original: "use"},
		"> We ⟦don’t\r\n> know→x⟧.":         {Original: "don't know"},
		"A pot. A ⟦pot→x⟧ cracked.":         {Original: "pot", Context: "…A pot cracked."},
		"A pot. A *big* ⟦pot→x⟧.":           {Original: "pot", Context: "A big pot"},
		"🔥é pot, ⟦pot→x⟧ (bytes)":           {Original: "pot", Start: new(12)},
		"🔥é pot, ⟦pot→x⟧ (code points)":     {Original: "pot", Start: new(8)},
		"🔥é pot, ⟦pot→x⟧ (UTF-16)":          {Original: "pot", Start: new(9)},
		"The only ⟦pot→x⟧, at a stale byte": {Original: "pot", Start: new(2)},
		"Two pot⟦s→x⟧":                      {Original: "s", Start: new(7)},
		"Add⟦→x⟧ here":                      {Start: new(3)},
		"Too⟦  →x⟧wide a gap":               {Original: "  "},
		"Is it⟦  so→x⟧?":                    {Original: " so"},
	} {
		text, want := edittest.Marked(marked)
		c.Replacement = "x"
		if got, err := NewSource(text, prose.Markdown).Locate(c); got != want[0] {
			t.Errorf("%q: got %+v: %v", marked, got, err)
		}
	}
}

func TestNoGuess(t *testing.T) {
	source := NewSource("é pot\nso so so\npot", prose.Plain)
	for _, c := range []struct {
		Captured
		want string
	}{
		{Captured{Original: "pot"}, "2 places, on lines 1, 3"},
		{Captured{Original: "pot", Start: new(99)}, "2 places"},
		{Captured{Original: "so so"}, "2 places"},
		{Captured{Start: new(4)}, "2 places"},
		{Captured{Original: "po"}, "is not in the document"},
		{Captured{Original: "é", Context: "é jug"}, "is not in the context"},
		{Captured{}, "is empty"},
	} {
		_, err := source.Locate(c.Captured)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c.Captured, err)
		}
	}
}
