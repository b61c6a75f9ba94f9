package groups

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"evaldb/internal/content"
)

// cuts are the quantiles at which ranges of a number start and end.
var cuts = []float64{0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1}

// mostTags bounds the words of a field of lists, such as tags, for each to be a candidate.
const mostTags = 100

// Field is an item's value for one name, or "" for an item that has none.
type Field struct {
	Name   string
	Values []string
}

// Candidates are the items with each value, in each range if all are numbers, or with each word if all are lists.
func (f Field) Candidates() (all []Candidate) {
	if strings.ContainsAny(f.Name, "=!<>~") || f.Name != strings.TrimSpace(f.Name) {
		return nil // no condition can name it
	}
	bySpelling, byKey, areLists := map[string]*Candidate{}, map[string]*Candidate{}, true
	for i, value := range f.Values {
		if value == "" {
			continue
		}
		c := bySpelling[value]
		if c == nil {
			key := content.ValueKey(value)
			if c = byKey[key]; c == nil {
				c = named(f.Name + "=" + strings.TrimSpace(value))
			}
			byKey[key], bySpelling[value], areLists = c, c, areLists && strings.HasPrefix(value, "[")
		}
		c.Members = append(c.Members, int32(i))
	}
	if areLists {
		words := Words{Field: f.Name}
		for i, value := range f.Values {
			words.Add(i, value)
		}
		if tags := words.Candidates(); len(tags) <= mostTags {
			for i := range tags {
				tags[i].IsWord = false
			}
			return tags
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if c := byKey[key]; len(c.Members) >= Smallest {
			all = append(all, *c)
		}
	}
	return append(all, f.Ranges()...)
}

func named(condition string) *Candidate { return &Candidate{Name: condition, Where: []string{condition}} }

// Ranges are each end up to every cut, and the stretches of one or two steps between. There are none unless all values are numbers.
func (f Field) Ranges() (all []Candidate) {
	numbers, has := make([]float64, len(f.Values)), make([]bool, len(f.Values))
	var sorted []float64
	for i, value := range f.Values {
		if numbers[i], has[i] = content.NumberOf(value); has[i] {
			sorted = append(sorted, numbers[i])
		} else if value != "" {
			return nil
		}
	}
	if slices.Sort(sorted); len(sorted) < 2*Smallest {
		return nil
	}
	// An edge is the place in sorted at which a value starts.
	var edges []int
	for _, cut := range cuts {
		edge := int(cut * float64(len(sorted)))
		for edge > 0 && edge < len(sorted) && sorted[edge] == sorted[edge-1] {
			edge++
		}
		edges = append(edges, edge)
	}
	edges = slices.Compact(edges)
	for a, from := range edges {
		for b, to := range edges[a+1:] {
			atStart, atEnd := from == 0, to == len(sorted)
			low, high := sorted[from], sorted[to-1]
			if atStart && atEnd || !atStart && !atEnd && b > 1 || to-from < Smallest || low == high {
				continue
			}
			c := f.rangeOf(low, high, atStart, atEnd)
			c.Members = make([]int32, 0, to-from)
			for i, x := range numbers {
				if has[i] && low <= x && x <= high {
					c.Members = append(c.Members, int32(i))
				}
			}
			all = append(all, c)
		}
	}
	return all
}

func (f Field) rangeOf(low, high float64, atStart, atEnd bool) Candidate {
	from, to := strconv.FormatFloat(low, 'f', -1, 64), strconv.FormatFloat(high, 'f', -1, 64)
	switch {
	case atStart:
		return *named(f.Name + "<=" + to)
	case atEnd:
		return *named(f.Name + ">=" + from)
	}
	return Candidate{Name: f.Name + " " + from + " to " + to, Where: []string{f.Name + ">=" + from, f.Name + "<=" + to}}
}

// Words gathers the items whose text holds each word, so that the texts need not be kept.
type Words struct {
	Field string

	numbers map[string]int32
	members [][]int32
}

// Add adds an item's text. Items may come in any order.
func (w *Words) Add(item int, text string) {
	if w.numbers == nil {
		w.numbers = map[string]int32{}
	}
	for word := range content.WordsOf(text) {
		number, known := w.numbers[word]
		if !known {
			number = int32(len(w.members))
			w.numbers[strings.Clone(word)], w.members = number, append(w.members, nil)
		}
		if members := w.members[number]; len(members) == 0 || members[len(members)-1] != int32(item) {
			w.members[number] = append(members, int32(item))
		}
	}
}

// Candidates lists the words that enough items hold, the longest first, since that is the best name for equal sets.
func (w *Words) Candidates() (all []Candidate) {
	for word, number := range w.numbers {
		if members := w.members[number]; len(members) >= Smallest {
			c := named(w.Field + "~" + word)
			slices.Sort(members)
			c.IsWord, c.Members = true, members
			all = append(all, *c)
		}
	}
	slices.SortFunc(all, func(a, b Candidate) int { return cmp.Or(len(b.Name)-len(a.Name), cmp.Compare(a.Name, b.Name)) })
	return all
}
