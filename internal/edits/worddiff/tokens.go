package worddiff

import (
	"unicode"
	"unicode/utf8"

	"evaldb/internal/edits"
)

// Tokens returns the words and punctuation marks of text; whitespace lies between them.
// "don't", "3.5" and "snake_case" are one word each. In scripts written without
// spaces each character is a word. Accents and joined emoji stay with their base.
func Tokens(text string) []edits.Range {
	tokens := make([]edits.Range, 0, len(text)/5)
	for at := 0; at < len(text); {
		first, size := utf8.DecodeRuneInString(text[at:])
		if unicode.IsSpace(first) {
			at += size
			continue
		}
		end := tokenEnd(text, at+size, first)
		tokens = append(tokens, edits.Range{Start: at, End: end})
		at = end
	}
	return tokens
}

func tokenEnd(text string, end int, last rune) int {
	const zeroWidthJoiner = '\u200D'
	word := IsWordRune(last)
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		switch {
		case word && IsWordRune(r):
		case r >= utf8.RuneSelf && (r == zeroWidthJoiner || unicode.IsMark(r) || isSkinTone(r)):
		case last == zeroWidthJoiner && unicode.IsSymbol(r):
		case word && joins(last, r, text[end+size:]):
		default:
			return end
		}
		end, last = end+size, r
	}
	return end
}

func isSkinTone(r rune) bool { return 0x1F3FB <= r && r <= 0x1F3FF }

// joins reports whether the mark between last and rest is inside a word or number.
func joins(last, mark rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	switch mark {
	case '\'', '’', '_':
		return IsWordRune(next)
	case '.', ',':
		return unicode.IsDigit(last) && unicode.IsDigit(next)
	}
	return false
}

// IsWordRune reports whether r forms one word with the letters and digits beside it.
func IsWordRune(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !Unspaced(r)
}

// Unspaced reports whether r belongs to a script that puts no spaces between words.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// SplitsWord reports whether an offset of text falls between two letters or digits of one word.
func SplitsWord(text string, offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:offset])
	after, _ := utf8.DecodeRuneInString(text[offset:])
	return IsWordRune(before) && IsWordRune(after) || offset > 0 && unicode.IsMark(after)
}
