package review

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"evaldb/internal/edits"
)

const (
	contextWords   = 10
	paragraphWords = 80
	longestWord    = 40 // bytes; it bounds the context in scripts without spaces
)

// Context returns a range of text, in ⟦ ⟧, among the words around it in its paragraph.
func Context(text string, r edits.Range) string {
	wide := widen(text, r, contextWords, contextWords)
	return OneLine(text[wide.Start:r.Start] + "⟦" + r.Of(text) + "⟧" + text[r.End:wide.End])
}

// Around returns the text on either side of a range: its paragraph, unless that is very long.
func Around(text string, r edits.Range) (before, after string) {
	wide := widen(text, r, paragraphWords, paragraphWords)
	return text[wide.Start:r.Start], text[r.End:wide.End]
}

// Phrase returns an edit with enough of its neighbours to be read: "30 days" and "3 days".
func Phrase(text string, e edits.Edit) (before, after string) {
	wide := widen(text, e.Range, 0, 0)
	if touching := text[e.End:wide.End]; strings.ContainsAny(touching, ".!?") || wide.End == len(text) {
		wide = widen(text, e.Range, 1, 0)
	} else if e.Empty() || e.Replacement == "" {
		wide = widen(text, e.Range, 1, 1)
	} else {
		wide = widen(text, e.Range, 0, 1)
	}
	left, right := text[wide.Start:e.Start], strings.TrimRight(text[e.End:wide.End], ".,;:")
	return OneLine(left + e.Of(text) + right), OneLine(left + e.Replacement + right)
}

// OneLine unwraps a text.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// widen adds words on each side of r, and stops at a blank line.
func widen(text string, r edits.Range, left, right int) edits.Range {
	before, after := text[:r.Start], text[r.End:]
	r.Start -= reach(left, func(taken int) (rune, int) { return utf8.DecodeLastRuneInString(before[:len(before)-taken]) })
	r.End += reach(right, func(taken int) (rune, int) { return utf8.DecodeRuneInString(after[taken:]) })
	return r
}

// reach returns the bytes that take in the rest of a touching word and so many more words.
func reach(words int, next func(taken int) (rune, int)) (bytes int) {
	breaks, limit := 0, (words+1)*longestWord
	for taken := 0; taken < limit; {
		r, size := next(taken)
		if r == '\n' {
			breaks++
		}
		if size == 0 || breaks == 2 {
			break
		}
		if !unicode.IsSpace(r) {
			if taken > bytes { // past a space, so a new word
				if words--; words < 0 {
					break
				}
			}
			bytes, breaks = taken+size, 0
		}
		taken += size
	}
	return bytes
}
