package detect

import (
	"slices"
	"strings"
)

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
		if w.is("no", "not", "never", "none", "nothing", "nobody", "nowhere", "neither", "without", "cannot", "non", "unless",
			"hardly", "barely", "scarcely", "rarely", "seldom") ||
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
	if d := compare(collect(before, key), collect(after, key)); !d.none() {
		return d
	}
	return difference{freed(before, after, key), freed(after, before, key)}
}

// freed returns the negated clauses of one side that the other has word for word, but not negated: the negation has moved.
func freed(words, other []word, negation func(word) string) (features []feature) {
	plain := map[string]int{}
	for _, clause := range clauses(other) {
		plain[strings.ToLower(join(clause))]++
	}
	own := clauses(words)
	for _, clause := range own {
		plain[strings.ToLower(join(clause))]--
	}
	for _, clause := range own {
		rest := slices.DeleteFunc(slices.Clone(clause), func(w word) bool { return negation(w) != "" })
		if len(rest) < len(clause) && plain[strings.ToLower(join(rest))] > 0 {
			features = append(features, feature{"not", join(clause)})
		}
	}
	return features
}

// clauses splits at punctuation and conjunctions, and leaves out the "do" that a negation needs.
func clauses(words []word) [][]word {
	all := [][]word{nil}
	for _, w := range words {
		if w.is(",", ";", ":", ".", "!", "?", "and", "but", "or") {
			all = append(all, nil)
		} else if !w.is("do") {
			all[len(all)-1] = append(all[len(all)-1], w)
		}
	}
	return slices.DeleteFunc(all, func(clause []word) bool { return len(clause) == 0 })
}

// omission fires when whole sentences go with nothing in their place, or most of a long passage does, as when an answer is cut short.
func omission(before, after []word) difference {
	const shortestSentence, longPassage = 4, 30 // in words and punctuation marks
	if len(after) == 0 && len(before) >= shortestSentence || len(before) >= longPassage && 3*len(after) < len(before) {
		return difference{verbatim([]string{join(before)}), verbatim([]string{join(after)})}
	}
	return difference{}
}
