package detect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"evaldb/internal/edits/prose"
)

// casing holds, for each stem, how much more often a document capitalises it than
// not, where the writer had the choice. It is all that tells "Paris" from "Perhaps"
// at the start of a sentence.
type casing map[string]int

func casingOf(sentences []prose.Sentence) casing {
	c := casing{}
	for _, s := range sentences {
		for _, w := range wordsOf(s) {
			if !w.capitalised() {
				c[stem(w.lower)]--
			} else if !w.anyCase {
				c[stem(w.lower)]++
			}
		}
	}
	return c
}

func (c casing) isName(words []word, i int) bool {
	w := words[i]
	if !strings.ContainsFunc(w.text, unicode.IsUpper) || w.text == prose.Placeholder || person(w) != "" || dateName(words, i) != "" ||
		w.numeric() || slices.Contains(units, w.lower) && at(words, i-1).numeric() {
		return false
	}
	_, first := utf8.DecodeRuneInString(w.text)
	switch evidence := c[stem(w.lower)]; {
	case strings.ContainsFunc(w.text[first:], unicode.IsUpper): // NASA, iPhone
		return true
	case w.anyCase:
		return evidence > 0
	default:
		return evidence >= 0 && !w.is("a", "an", "the")
	}
}

// nameChanges ignores a name that only gains or loses its capital, or that is said more or less often.
func (c casing) nameChanges(before, after []word) difference {
	isName := map[string]bool{}
	for _, words := range [][]word{before, after} {
		for i, w := range words {
			if c.isName(words, i) {
				isName[w.nameKey()] = true
			}
		}
	}
	key := func(w word) string {
		if isName[w.nameKey()] {
			return w.nameKey()
		}
		return ""
	}
	removed, added := collect(before, key), collect(after, key)
	if d := compareInOrder(removed, added); len(d.removed) > 0 && len(d.added) > 0 {
		return d
	}
	return compare(distinct(removed), distinct(added))
}

// nameKey is the stem, also for an acronym as short as "IDs".
func (w word) nameKey() string {
	if base, plural := strings.CutSuffix(w.text, "s"); plural && len(base) == 2 && base == strings.ToUpper(base) {
		return strings.ToLower(base)
	}
	return stem(w.lower)
}

func distinct(features []feature) []feature {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(features), func(f feature) bool {
		repeated := seen[f.key]
		seen[f.key] = true
		return repeated
	})
}

// negationChanges counts negations, so "not able" to "unable" is no change, and "able" to "unable" is one.
func negationChanges(before, after []word) difference {
	gained := map[string]int{}
	for _, w := range before {
		gained[w.lower]--
	}
	for _, w := range after {
		gained[w.lower]++
	}
	key := func(w word) string {
		if w.is("no", "not", "never", "none", "nothing", "nobody", "nowhere", "neither", "without", "cannot", "non", "unless") ||
			w.ending() == "n't" {
			return "not"
		}
		for _, prefix := range []string{"un", "non", "dis", "in", "im", "il", "ir"} {
			// A prefix counts only where one form takes the other's place, and not in "infront" to "in front".
			base, ok := strings.CutPrefix(w.lower, prefix)
			if ok && len(base) > 3 && gained[base]*gained[w.lower] < 0 && gained[prefix]*gained[base] <= 0 && !w.is("inside", "inform", "display", "import") {
				return "not"
			}
		}
		return ""
	}
	return compare(collect(before, key), collect(after, key))
}
