// Package edits holds what every part of writing evaluation shares: byte
// ranges, edits to a text, and the counts behind precision and recall.
//
// Its subpackages do one job each, and none knows of SQL or files:
//
//	contract  the version-1 records that producers and reviewers exchange
//	worddiff  word-level differences between two texts
//	prose     which bytes of a document are prose, and what an edit does to its markup
//	rewrite   a rewritten text as proposals
//	locate    a captured suggestion's place in its source
//	match     outcomes of proposals and findings
//	detect    changes of fact, terminology and voice
//	harm      those changes and regressions, combined with people's ratings
//	review    what passes between evaldb and a reviewer
//	m2        gold edits and MaxMatch scoring
package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Range is the bytes from Start up to, but not including, End.
type Range struct{ Start, End int }

// Of returns the part of text that r covers.
func (r Range) Of(text string) string { return text[r.Start:r.End] }

// Empty reports whether r is only a position.
func (r Range) Empty() bool { return r.Start == r.End }

// Contains reports whether other lies within r.
func (r Range) Contains(other Range) bool { return r.Start <= other.Start && other.End <= r.End }

// Overlaps reports whether the ranges share a byte, or one is a position strictly inside the other.
func (r Range) Overlaps(other Range) bool { return r.Start < other.End && other.Start < r.End }

// An Edit replaces a range of a text. An empty range inserts; an empty replacement deletes.
type Edit struct {
	Range
	Replacement string
}

// Replace returns the edit that puts replacement in place of bytes start to end.
func Replace(start, end int, replacement string) Edit {
	return Edit{Range{start, end}, replacement}
}

// Growth is the number of bytes by which e lengthens a text.
func (e Edit) Growth() int { return len(e.Replacement) - (e.End - e.Start) }

// Extent is the smallest range that holds every edit. There must be at least one.
func Extent(list []Edit) Range {
	extent := list[0].Range
	for _, e := range list[1:] {
		extent = Range{min(extent.Start, e.Start), max(extent.End, e.End)}
	}
	return extent
}

// Order returns a copy of list sorted by start, then end. It fails if two edits
// share bytes or insert at one offset. Edits may touch.
func Order(list []Edit) ([]Edit, error) {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	for i := 1; i < len(list); i++ {
		switch before, e := list[i-1], list[i]; {
		case e.Start < before.End:
			return nil, fmt.Errorf("the edits of bytes %d-%d and %d-%d overlap", before.Start, before.End, e.Start, e.End)
		case e.Empty() && e.Range == before.Range:
			return nil, fmt.Errorf("two edits insert at byte %d, so they overlap", e.Start)
		}
	}
	return list, nil
}

// Apply returns text with the edits made, in whatever order they are given.
func Apply(text string, list []Edit) (string, error) {
	return ApplyWithin(text, Range{0, len(text)}, list)
}

// ApplyWithin returns what the edits make of one part of text, which must hold them all.
func ApplyWithin(text string, part Range, list []Edit) (string, error) {
	list, err := Order(list)
	if err != nil {
		return "", err
	}
	var result strings.Builder
	result.Grow(part.End - part.Start)
	done := part.Start
	for _, e := range list {
		if e.End < e.Start || !part.Contains(e.Range) {
			return "", fmt.Errorf("the edit of bytes %d-%d is outside bytes %d-%d", e.Start, e.End, part.Start, part.End)
		}
		result.WriteString(text[done:e.Start])
		result.WriteString(e.Replacement)
		done = e.End
	}
	result.WriteString(text[done:part.End])
	return result.String(), nil
}
