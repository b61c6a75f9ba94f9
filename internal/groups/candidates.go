package groups

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/internal/content"
)

// mostTags bounds the elements of a field of lists, such as tags, for each to be a candidate.
const mostTags = 100

// Field is an item's value for one name, or "" for an item that has none.
type Field struct {
	Name   string
	Values []string
	// HasPassages says that some values were left out for their length, so "" need not mean none.
	HasPassages bool
}

// CanBeNamed reports a field that a condition can be written for.
func CanBeNamed(field string) bool {
	return !strings.ContainsAny(field, "=!<>~") && field == strings.TrimSpace(field) && field != ""
}

// Candidates are the items with each value or none, in each range of numbers or dates, or with each element if all are lists.
func (f Field) Candidates() (all []Candidate) {
	bySpelling, byKey := map[string]*Candidate{}, map[string]*Candidate{}
	for i, value := range f.Values {
		if value == "" && f.HasPassages {
			continue
		}
		c := bySpelling[value]
		if c == nil {
			spelt := cmp.Or(strings.TrimSpace(value), value, content.NoValue)
			key := content.ValueKey(spelt)
			if c = byKey[key]; c == nil {
				// == means = too, so a value that starts with = needs it.
				c = named(f.Name + "=" + strings.Repeat("=", oneIf(spelt[0] == '=')) + spelt)
			}
			if byKey[key], bySpelling[value] = c, c; value == "" {
				c.Kind = ByAbsence
			}
		}
		c.Members = append(c.Members, int32(i))
	}
	if tags := f.tags(); tags != nil {
		all = tags
		maps.DeleteFunc(byKey, func(key string, _ *Candidate) bool { return key != content.NoValue && key != "[]" })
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

// tags is nil unless every value is a list of texts, of which there are few.
func (f Field) tags() (all []Candidate) {
	spellings, spaced := map[string]string{}, map[string]string{}
	for _, value := range f.Values {
		if _, seen := spaced[value]; seen || value == "" {
			continue
		}
		var tags []string
		if value[0] != '[' || json.Unmarshal([]byte(value), &tags) != nil || len(spellings) > mostTags {
			return nil
		}
		for _, tag := range tags {
			spellings[content.SpacedWords(tag)] = strings.TrimSpace(tag)
		}
		spaced[value] = content.SpacedWords(value)
	}
	texts := make([]string, len(f.Values))
	for i, value := range f.Values {
		texts[i] = spaced[value]
	}
	for words, tag := range spellings {
		c := named(f.Name + "~" + tag)
		for i, text := range texts {
			if strings.Contains(text, words) {
				c.Members = append(c.Members, int32(i))
			}
		}
		all = append(all, *c)
	}
	return all
}

func named(condition string) *Candidate {
	return &Candidate{Name: condition, Where: []string{condition}}
}

// Words gathers the items whose text holds each word, so that the texts need not be kept.
type Words struct {
	Field string

	entries map[string]*wordEntry
}

type wordEntry struct {
	members []int32
	last    int32 // the latest of them, plus 1
}

// Add adds an item's text. Items may come in any order.
func (w *Words) Add(item int, text string) {
	for word := range content.WordsOf(text) {
		if entry := w.entryOf(word); entry.last != int32(item)+1 {
			entry.last, entry.members = int32(item)+1, append(entry.members, int32(item))
		}
	}
}

func (w *Words) entryOf(word string) *wordEntry {
	entry := w.entries[word]
	if entry == nil {
		if entry = new(wordEntry); w.entries == nil {
			w.entries = map[string]*wordEntry{}
		}
		w.entries[strings.Clone(word)] = entry
	}
	return entry
}

// Absorb takes in the words of other items.
func (w *Words) Absorb(other *Words) {
	for word, theirs := range other.entries {
		entry := w.entryOf(word)
		entry.members = append(entry.members, theirs.members...)
	}
}

// Candidates lists the words that enough items hold, the longest first, since that is the best name for equal sets.
func (w *Words) Candidates() (all []Candidate) {
	for word, entry := range w.entries {
		if members := entry.members; len(members) >= Smallest {
			c := named(w.Field + "~" + word)
			slices.Sort(members)
			c.Kind, c.Members = ByWord, members
			all = append(all, *c)
		}
	}
	slices.SortFunc(all, func(a, b Candidate) int { return cmp.Or(len(b.Name)-len(a.Name), cmp.Compare(a.Name, b.Name)) })
	return all
}
