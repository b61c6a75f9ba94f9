package match

import (
	"sort"
	"strings"
	"unicode/utf8"

	"evaldb/internal/edits"
	"evaldb/internal/edits/worddiff"
)

// unwrapped is a text in a form that is the same however its lines were wrapped.
type unwrapped struct {
	text   string
	breaks []lineBreak
}

// A lineBreak is a run of whitespace and quote marks in the original, and what stands for it.
type lineBreak struct{ original, unwrapped edits.Range }

// unwrap turns each line break, with its indent and quote marks, into a space.
// Blank lines stay as one, and those at the end go.
func unwrap(text string) unwrapped {
	var u unwrapped
	var result strings.Builder
	for done := 0; ; {
		newline := strings.IndexAny(text[done:], "\r\n")
		if newline < 0 {
			result.WriteString(text[done:])
			u.text = result.String()
			return u
		}
		line := strings.TrimRight(text[done:done+newline], " \t")
		rest := strings.TrimLeft(text[done+newline:], " \t\r\n>")
		gap := edits.Range{Start: done + len(line), End: len(text) - len(rest)}
		result.WriteString(line)
		start := result.Len()
		result.WriteString(standIn(line, gap.Of(text), rest))
		u.breaks = append(u.breaks, lineBreak{gap, edits.Range{Start: start, End: result.Len()}})
		done = gap.End
	}
}

func standIn(before, gap, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case after == "":
		return ""
	case max(strings.Count(gap, "\n"), strings.Count(gap, "\r")) > 1:
		return "\n\n" + strings.Repeat(">", strings.Count(gap[strings.LastIndexAny(gap, "\r\n"):], ">"))
	case worddiff.Unspaced(last) && worddiff.Unspaced(next):
		return ""
	}
	return " "
}

// offset converts an offset in the original. One inside a line break goes to its start.
func (u unwrapped) offset(original int) int {
	at := sort.Search(len(u.breaks), func(i int) bool { return u.breaks[i].original.Start > original }) - 1
	if at < 0 {
		return original
	}
	b := u.breaks[at]
	if original < b.original.End {
		return b.unwrapped.Start
	}
	return b.unwrapped.End + original - b.original.End
}

func (u unwrapped) span(original edits.Range) edits.Range {
	return edits.Range{Start: u.offset(original.Start), End: u.offset(original.End)}
}

// words returns the tokens of the original, less the quote marks in its line breaks.
func (u unwrapped) words(original string) []edits.Range {
	tokens := worddiff.Tokens(original)
	words, breaks := tokens[:0], u.breaks
	for _, token := range tokens {
		for len(breaks) > 0 && breaks[0].original.End <= token.Start {
			breaks = breaks[1:]
		}
		if len(breaks) == 0 || !breaks[0].original.Overlaps(token) {
			words = append(words, token)
		}
	}
	return words
}
