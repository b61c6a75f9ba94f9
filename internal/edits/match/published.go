package match

import (
	"slices"
	"sort"

	"evaldb/internal/edits"
)

// A revision is the difference between a source and its published text.
type revision struct {
	original string
	words    []edits.Range // of original
	source   unwrapped
	atoms    []atom // in order
	effects  map[effect]bool
}

func newRevision(source, published string) *revision {
	r := &revision{original: source, source: unwrap(source), effects: map[effect]bool{}}
	r.words = r.source.words(source)
	r.atoms = atomsOf(r.source.text, edits.Range{End: len(r.source.text)}, unwrap(published).text)
	for _, a := range r.atoms {
		r.effects[a.effect] = true
	}
	return r
}

// window widens a range of the original by two untouched words each way, so that it unwraps alike on its own.
func (r *revision) window(span edits.Range) edits.Range {
	window := edits.Range{End: len(r.original)}
	if at := sort.Search(len(r.words), func(i int) bool { return r.words[i].End >= span.Start }) - 2; at >= 0 {
		window.Start = r.words[at].Start
	}
	if at := sort.Search(len(r.words), func(i int) bool { return r.words[i].Start > span.End }) + 1; at < len(r.words) {
		window.End = r.words[at].End
	}
	return window
}

// atomize returns the atoms of edits that are in order, fit the source and do not overlap.
func (r *revision) atomize(list []edits.Edit) []atom {
	var atoms []atom
	for len(list) > 0 {
		window, count := r.window(list[0].Range), 1
		for ; count < len(list) && r.window(list[count].Range).Start < window.End; count++ {
			window.End = r.window(list[count].Range).End
		}
		edited, _ := edits.ApplyWithin(r.original, window, list[:count])
		atoms = append(atoms, r.asPublished(atomsOf(r.source.text, r.source.span(window), unwrap(edited).text), r.source.span(window))...)
		list = list[count:]
	}
	return atoms
}

// asPublished returns the published atoms that together do just what atoms do,
// if there are such, and otherwise atoms. Two diffs can cut one change differently.
func (r *revision) asPublished(atoms []atom, window edits.Range) []atom {
	if !slices.ContainsFunc(atoms, r.lacks) {
		return atoms
	}
	want, _ := effectOf(r.source.text, editsOf(atoms)...)
	near := r.near(window)
	const slack = 4 // how many atoms the window's margins can hold
	for first := range min(len(near), slack) {
		for end := len(near); end > max(first, len(near)-slack); end-- {
			if got, ok := effectOf(r.source.text, editsOf(near[first:end])...); ok && got == want {
				return near[first:end]
			}
		}
	}
	return atoms
}

func (r *revision) lacks(a atom) bool { return !r.effects[a.effect] }

// near returns the published atoms that overlap or touch a range of the unwrapped source.
func (r *revision) near(span edits.Range) []atom {
	first := sort.Search(len(r.atoms), func(i int) bool { return r.atoms[i].End >= span.Start })
	end := sort.Search(len(r.atoms), func(i int) bool { return r.atoms[i].Start > span.End })
	return r.atoms[first:max(first, end)]
}

// bearingOn returns the published atoms that change a range. For a position,
// they are those that reach the gap between words in which it lies.
func (r *revision) bearingOn(span edits.Range) []atom {
	if text := r.source.text; span.Empty() {
		if span.Start > 0 && text[span.Start-1] == ' ' {
			span.Start--
		}
		if span.End < len(text) && text[span.End] == ' ' {
			span.End++
		}
		return r.near(span)
	}
	return slices.DeleteFunc(slices.Clone(r.near(span)), func(a atom) bool { return !a.Overlaps(span) })
}

// joinNeighbours credits atoms of separate proposals that together make one
// published atom, as deleting "very" and replacing the next word do.
func (r *revision) joinNeighbours(proposals [][]atom) {
	parts := map[edits.Edit][]*atom{}
	for _, atoms := range proposals {
		for i, a := range atoms {
			if bearing := r.bearingOn(a.Range); r.lacks(a) && len(bearing) == 1 {
				parts[bearing[0].Edit] = append(parts[bearing[0].Edit], &atoms[i])
			}
		}
	}
	for _, whole := range r.atoms {
		var list []edits.Edit
		seen := map[effect]bool{}
		for _, part := range parts[whole.Edit] {
			if !seen[part.effect] {
				list, seen[part.effect] = append(list, part.Edit), true
			}
		}
		if len(list) < 2 {
			continue
		}
		if got, ok := effectOf(r.source.text, list...); ok && got == whole.effect {
			for _, part := range parts[whole.Edit] {
				part.effect = whole.effect
			}
		}
	}
}

// evidence counts a proposal's atoms by what the published text did with them.
type evidence struct{ present, otherwise, untouched int }

func (r *revision) evidenceFor(atoms []atom) (e evidence) {
	for _, a := range atoms {
		switch {
		case !r.lacks(a):
			e.present++
		case len(r.bearingOn(a.Range)) > 0:
			e.otherwise++
		default:
			e.untouched++
		}
	}
	return e
}

func (e evidence) complete() bool { return e.present > 0 && e.otherwise+e.untouched == 0 }
