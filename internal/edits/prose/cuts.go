package prose

import (
	"sort"
	"strings"

	"evaldb/internal/edits"
)

// A cut is an offset from which the document parses alike without the text before it,
// once lead is put in front. Cuts keep the cost of judging an edit apart from the document's length.
type cut struct {
	offset int
	lead   string
}

func (d *Document) addCut(offset int, lead string) {
	if offset > d.cuts[len(d.cuts)-1].offset {
		d.cuts = append(d.cuts, cut{offset, lead})
	}
}

// cutLong cuts an unusually long paragraph between sentences, outside any markup.
func (d *Document) cutLong(b block) {
	const long = 2000
	if len(b.text) < long {
		return
	}
	for _, sentence := range Split(b.text)[1:] {
		first := b.text[sentence.Start]
		if p := b.pieces[b.pieceAt(sentence.Start)]; p.kind == literal && p.depth == 0 && (d.format == Plain || 'A' <= first && first <= 'Z') {
			d.addCut(p.source.Start+sentence.Start-p.text.Start, "")
		}
	}
}

// cutRows cuts a table before each row of its body, with the header as the lead.
func (d *Document) cutRows(cells []block) {
	start := d.cuts[len(d.cuts)-1].offset
	lines := strings.SplitAfterN(d.text[start:], "\n", 3)
	if len(lines) < 3 {
		return
	}
	header := lines[0] + lines[1]
	for _, cell := range cells {
		if row := d.lineStart(cell.source.Start); row > start+len(header) {
			d.addCut(row, header)
		}
	}
}

// cutsAround returns the index of the last cut at or before r, and of the first one after it.
func (d *Document) cutsAround(r edits.Range) (first, next int) {
	first = sort.Search(len(d.cuts), func(i int) bool { return d.cuts[i].offset > r.Start }) - 1
	next = sort.Search(len(d.cuts), func(i int) bool { return d.cuts[i].offset > r.End })
	return max(first, 0), next
}

func (d *Document) between(first, next int) edits.Range {
	if next >= len(d.cuts) {
		return edits.Range{Start: d.cuts[first].offset, End: len(d.text)}
	}
	return edits.Range{Start: d.cuts[first].offset, End: d.cuts[next].offset}
}

// Passage widens r to the whole paragraphs, list items or table rows that it touches.
func (d *Document) Passage(r edits.Range) edits.Range { return d.between(d.cutsAround(r)) }
