package vale

import (
	"slices"
	"strings"
	"unicode/utf8"

	"evaldb/internal/edits"
	"evaldb/internal/edits/prose"
	"evaldb/internal/edits/worddiff"
)

// A page converts Vale's lines and columns to bytes.
type page struct {
	text  string
	lines []edits.Range // without their ends
}

func newPage(text string) page {
	p := page{text: text}
	for start := 0; ; {
		length := strings.IndexAny(text[start:], "\r\n")
		if length < 0 {
			p.lines = append(p.lines, edits.Range{Start: start, End: len(text)})
			return p
		}
		p.lines = append(p.lines, edits.Range{Start: start, End: start + length})
		if start += length + 1; strings.HasPrefix(text[start-1:], "\r\n") {
			start++
		}
	}
}

// claimed returns the line that an alert names and the part of it that its columns
// cover. It is false for an alert on the whole document.
func (p page) claimed(a Alert) (line, span edits.Range, ok bool) {
	if a.Match == "" || a.Line < 1 || a.Line > len(p.lines) {
		return line, span, false
	}
	line = p.lines[a.Line-1]
	advance := func(offset, points int) int {
		for ; points > 0 && offset < line.End; points-- {
			_, size := utf8.DecodeRuneInString(p.text[offset:])
			offset += size
		}
		return offset
	}
	span.Start = advance(line.Start, a.Span[0]-1)
	span.End = advance(span.Start, a.Span[1]-a.Span[0]+1)
	return line, span, true
}

// A placement is the best span known for an alert. It is empty if there is none.
type placement struct {
	edits.Range
	editable  bool // Vale's span holds its match, as whole words of prose
	wholeLine bool // the match is somewhere in it
}

// place verifies each alert's span. Where Vale's is wrong or lies in markup, and the
// line shows the match in just one other place, it takes that, though never for an edit.
func (p page) place(parsed *prose.Document, alerts []Alert) []placement {
	type claim struct {
		check string
		span  edits.Range
	}
	wholeWords := func(r edits.Range) bool {
		return !worddiff.SplitsWord(p.text, r.Start) && !worddiff.SplitsWord(p.text, r.End)
	}
	placements := make([]placement, len(alerts))
	taken := map[claim]bool{}
	for i, a := range alerts {
		if _, span, ok := p.claimed(a); ok && span.Of(p.text) == a.Match {
			placements[i] = placement{Range: span, editable: parsed.InProse(span) && wholeWords(span)}
			taken[claim{a.Check, span}] = true
		}
	}
	for i, a := range alerts {
		line, span, ok := p.claimed(a)
		if !ok || placements[i].editable {
			continue
		}
		shown := parsed.Find(a.Match, line)
		others := slices.DeleteFunc(slices.Clone(shown), func(r edits.Range) bool { return taken[claim{a.Check, r}] || !wholeWords(r) })
		switch sameStart := slices.IndexFunc(shown, func(r edits.Range) bool { return r.Start == span.Start }); {
		case sameStart >= 0 && wholeWords(shown[sameStart]):
			placements[i].Range = shown[sameStart]
		case len(others) == 1:
			placements[i].Range = others[0]
		case placements[i].Empty():
			placements[i] = placement{Range: line, wholeLine: true}
		}
	}
	return placements
}
