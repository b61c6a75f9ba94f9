package groups

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/internal/content"
)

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
				tags[i].Kind = ByField
			}
			return tags
		}
	}
	ranges := f.Ranges(ByField)
	for key, c := range byKey {
		// A measure meets the same fraction now and then by chance.
		if isRare := 100*len(c.Members) < len(f.Values); len(c.Members) >= Smallest && !(isRare && ranges != nil && strings.Contains(key, ".")) {
			all = append(all, *c)
		}
	}
	slices.SortFunc(all, func(a, b Candidate) int { return cmp.Compare(a.Name, b.Name) })
	return append(all, ranges...)
}

func named(condition string) *Candidate {
	return &Candidate{Name: condition, Where: []string{condition}}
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
			c.Kind, c.Members = ByWord, members
			all = append(all, *c)
		}
	}
	slices.SortFunc(all, func(a, b Candidate) int { return cmp.Or(len(b.Name)-len(a.Name), cmp.Compare(a.Name, b.Name)) })
	return all
}
