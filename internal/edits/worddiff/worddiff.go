// Package worddiff finds the word-level edits that turn one text into another.
//
// The result depends on the two texts alone, never on a clock, and the work is
// at most proportional to their length, however little they share.
package worddiff

import (
	"unicode"
	"unicode/utf8"

	"evaldb/internal/edits"
)

// Version changes whenever Diff can give other edits for the same texts.
const Version = "1"

// Diff returns the edits, in order, that rebuild after from before exactly. Each
// replaces whole tokens or whitespace, and an unchanged token lies between any two.
func Diff(before, after string) []edits.Edit {
	if before == after {
		return nil
	}
	from, to := Tokens(before), Tokens(after)
	numbers := map[string]int32{}
	var list []edits.Edit
	var gapBefore, gapAfter edits.Range
	closeGap := func(endBefore, endAfter int) {
		gapBefore.End, gapAfter.End = endBefore, endAfter
		if removed, added := gapBefore.Of(before), gapAfter.Of(after); removed != added {
			list = append(list, withoutSharedSpace(gapBefore.Start, removed, added))
		}
	}
	align(number(before, from, numbers), number(after, to, numbers), func(i, j int) {
		closeGap(from[i].Start, to[j].Start)
		gapBefore.Start, gapAfter.Start = from[i].End, to[j].End
	})
	closeGap(len(before), len(after))
	return list
}

func number(text string, tokens []edits.Range, numbers map[string]int32) []int32 {
	sequence := make([]int32, len(tokens))
	for i, token := range tokens {
		n, ok := numbers[token.Of(text)]
		if !ok {
			n = int32(len(numbers))
			numbers[token.Of(text)] = n
		}
		sequence[i] = n
	}
	return sequence
}

func withoutSharedSpace(start int, removed, added string) edits.Edit {
	for {
		r, size := utf8.DecodeRuneInString(removed)
		if other, _ := utf8.DecodeRuneInString(added); r != other || !unicode.IsSpace(r) {
			break
		}
		start, removed, added = start+size, removed[size:], added[size:]
	}
	for {
		r, size := utf8.DecodeLastRuneInString(removed)
		if other, _ := utf8.DecodeLastRuneInString(added); r != other || !unicode.IsSpace(r) {
			break
		}
		removed, added = removed[:len(removed)-size], added[:len(added)-size]
	}
	return edits.Replace(start, start+len(removed), added)
}
