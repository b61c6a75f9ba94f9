package match

import (
	"evaldb/internal/edits"
	"evaldb/internal/edits/worddiff"
)

// An effect is an edit in the one form shared by all edits that make the same
// text: as short as it can be, and as late. It may split a character.
type effect edits.Edit

// effectOf returns the effect of edits, or false if they overlap.
func effectOf(text string, list ...edits.Edit) (effect, bool) {
	extent := edits.Extent(list)
	middle, err := edits.ApplyWithin(text, extent, list)
	if err != nil {
		return effect{}, false
	}
	growth := edits.Edit{Range: extent, Replacement: middle}.Growth()
	result := func(i int) byte {
		if i < extent.Start+len(middle) {
			return middle[i-extent.Start]
		}
		return text[i-growth]
	}
	if middle == extent.Of(text) {
		return effect{}, true
	}
	start := extent.Start
	for start < min(len(text), len(text)+growth) && text[start] == result(start) {
		start++
	}
	end := max(extent.End, start, start-growth)
	for end > start && end+growth > start && text[end-1] == result(end+growth-1) {
		end--
	}
	replacement := make([]byte, end+growth-start)
	for i := range replacement {
		replacement[i] = result(start + i)
	}
	return effect(edits.Replace(start, end, string(replacement))), true
}

// An atom is the unit that is matched and counted: one word replaced by another,
// or else one run of changed words. It does not depend on how a producer cut its edits.
type atom struct {
	edits.Edit // of the unwrapped source
	effect     effect
}

// atomsOf returns the atoms that turn a part of text into edited.
func atomsOf(text string, part edits.Range, edited string) []atom {
	var atoms []atom
	for _, hunk := range worddiff.Diff(part.Of(text), edited) {
		hunk.Start, hunk.End = hunk.Start+part.Start, hunk.End+part.Start
		for _, e := range wordForWord(text, hunk) {
			effect, _ := effectOf(text, e)
			atoms = append(atoms, atom{e, effect})
		}
	}
	return atoms
}

// wordForWord splits a hunk whose two sides have as many words, spaced alike.
func wordForWord(text string, hunk edits.Edit) []edits.Edit {
	removed, added := hunk.Of(text), hunk.Replacement
	from, to := worddiff.Tokens(removed), worddiff.Tokens(added)
	if len(from) != len(to) || len(from) < 2 {
		return []edits.Edit{hunk}
	}
	var parts []edits.Edit
	var doneFrom, doneTo int
	for i := range from {
		if removed[doneFrom:from[i].Start] != added[doneTo:to[i].Start] {
			return []edits.Edit{hunk}
		}
		if from[i].Of(removed) != to[i].Of(added) {
			parts = append(parts, edits.Replace(hunk.Start+from[i].Start, hunk.Start+from[i].End, to[i].Of(added)))
		}
		doneFrom, doneTo = from[i].End, to[i].End
	}
	if removed[doneFrom:] != added[doneTo:] {
		return []edits.Edit{hunk}
	}
	return parts
}

func editsOf(atoms []atom) []edits.Edit {
	list := make([]edits.Edit, len(atoms))
	for i, a := range atoms {
		list[i] = a.Edit
	}
	return list
}
