package web

import (
	"cmp"
	"slices"
	"strconv"
)

// place is where a person is in a row of things to answer: a sample's outputs, or a run's proposals.
// The address names one with at, or with from the first that is open from there on. So a skipped one stays behind.
type place struct {
	At, Done, Total int // At counts from 1, and is 0 past the end
	IsDone          bool
	Previous, Next  string
	FirstOpen       string
}

func (p place) Open() int { return p.Total - p.Done }

func (v *visit) placeAt(at int) string { return v.With(v.Path, "from", "", "at", strconv.Itoa(at)) }

func (v *visit) placeFrom(at int) string { return v.With(v.Path, "at", "", "from", strconv.Itoa(at)) }

func (v *visit) placeAmong(done []bool) place {
	p := place{At: v.whole("at"), Total: len(done), FirstOpen: v.placeFrom(1)}
	for i, isDone := range done {
		if isDone {
			p.Done++
		} else if p.At == 0 && i+1 >= v.whole("from") {
			p.At = i + 1
		}
	}
	if p.At > p.Total {
		p.At = 0
	}
	if before := cmp.Or(p.At, p.Total+1) - 1; before > 0 {
		p.Previous = v.placeAt(before)
	}
	if p.At > 0 {
		if p.IsDone, p.Next = done[p.At-1], v.placeFrom(p.At+1); p.IsDone {
			p.Next = v.placeAt(p.At + 1)
		}
	}
	return p
}

// afterAnswer moves on after a verdict, and back to what was undone.
func afterAnswer(v *visit) string {
	from := cmp.Or(v.save.undoes, v.save)
	at, _ := strconv.Atoi(from.form.Get("at"))
	if v.save.givesVerdict() {
		return v.placeFrom(at + 1)
	}
	return v.placeAt(at)
}

// indexOfPosted finds what a form is about. It is -1 at the end of the row, where a form can only undo.
func indexOfPosted[T any](v *visit, row []T, id func(T) string) int {
	return slices.IndexFunc(row, func(one T) bool { return id(one) == v.form.Get("id") })
}
