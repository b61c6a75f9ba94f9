package review

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsShownAs reports whether a sheet's cells can be the subject's text before and after its edits.
// If they cannot, the reviewer judged something else. Only ASCII letters and digits count,
// which outlast any encoding.
func (s Subject) IsShownAs(original, proposed string) bool {
	if mayBeConverted(original) || mayBeConverted(proposed) {
		return true
	}
	before, after := skeleton(original), skeleton(proposed)
	untouchedBefore, untouchedAfter := len(before), len(after)
	for _, e := range s.Edits {
		removed, added := skeleton(e.Original), skeleton(e.Replacement)
		var hasRemoved, hasAdded bool
		_, before, hasRemoved = strings.Cut(before, removed)
		if _, after, hasAdded = strings.Cut(after, added); !hasRemoved || !hasAdded {
			return false
		}
		untouchedBefore, untouchedAfter = untouchedBefore-len(removed), untouchedAfter-len(added)
	}
	return untouchedBefore == untouchedAfter && (len(s.Edits) > 1 || untouchedBefore == 0)
}

// mayBeConverted reports whether a spreadsheet may have rewritten a cell as a number, date, truth value or error, or the cell is gone.
func mayBeConverted(cell string) bool {
	words := strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(words) <= 1 && (cell == strings.ToUpper(cell) || strings.ContainsFunc(cell, unicode.IsDigit))
}

func skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
