package detect

import (
	"slices"
	"strings"
)

// host and ending split a contraction: "we'll" gives "we" and "'ll". A possessive has no ending.
func (w word) host() string {
	switch w.lower {
	case "can't", "cannot", "cant":
		return "can"
	case "won't", "wont":
		return "will"
	case "shan't":
		return "shall"
	}
	if w.ending() == "n't" {
		return strings.TrimSuffix(strings.TrimSuffix(w.lower, "n't"), "nt")
	}
	return strings.TrimSuffix(w.lower, w.ending())
}

func (w word) ending() string {
	if w.is("dont", "doesnt", "didnt", "isnt", "arent", "wasnt", "werent", "cant", "wont", "couldnt", "shouldnt", "wouldnt", "hasnt", "havent") {
		return "n't" // so that adding the apostrophe changes nothing
	}
	for _, ending := range detachedEndings {
		if host, ok := strings.CutSuffix(w.lower, ending); ok &&
			(ending != "'s" || slices.Contains([]string{"it", "he", "she", "that", "there", "here", "what", "who", "where", "how", "let"}, host)) {
			return ending
		}
	}
	return ""
}

func person(w word) string {
	if w.text == "US" {
		return ""
	}
	switch w.host() {
	case "i", "me", "my", "mine", "myself":
		return "I"
	case "we", "us", "our", "ours", "ourselves", "ourself":
		return "we"
	case "you", "your", "yours", "yourself", "yourselves":
		return "you"
	}
	if w.is("let's") {
		return "we"
	}
	return ""
}

// personChanges fires when one of I, we and you replaces another, or enters or leaves the sentences altogether.
func personChanges(before, after []word) difference {
	removed, added := collect(before, person), collect(after, person)
	if d := compare(removed, added); len(d.removed) > 0 && len(d.added) > 0 {
		return d
	}
	return compare(distinct(removed), distinct(added))
}

// contractionChanges fires when a contraction is written out or made, and so not on "its" to "it's".
func contractionChanges(before, after []word) difference {
	fullForms := [][]string{
		{"n't", "not", "cannot"}, {"'s", "is", "has", "us"}, {"'re", "are"}, {"'ll", "will", "shall"}, {"'ve", "have"}, {"'m", "am"}, {"'d", "would", "had"},
	}
	var all difference
	for _, forms := range fullForms {
		ending := forms[0]
		short := func(w word) string {
			if w.ending() == ending {
				return ending
			}
			return ""
		}
		long := func(words []word) (features []feature) {
			for i, w := range words {
				if w.is("cannot") && ending == "n't" {
					features = append(features, feature{ending, w.text})
				} else if w.is(forms[1:]...) {
					features = append(features, feature{ending, join(words[max(i-1, 0) : i+1])})
				}
			}
			return features
		}
		contracted, full := compare(collect(before, short), collect(after, short)), compare(long(before), long(after))
		if len(contracted.removed) > 0 && len(full.added) > 0 || len(contracted.added) > 0 && len(full.removed) > 0 {
			all.removed = slices.Concat(all.removed, contracted.removed, full.removed)
			all.added = slices.Concat(all.added, contracted.added, full.added)
		}
	}
	return all
}

// hedge gives all hedges one key, since swapping one for another leaves the claim as strong.
func hedge(w word) string {
	if w.is("perhaps", "maybe", "possibly", "probably", "likely", "arguably", "apparently", "presumably", "seemingly", "supposedly", "allegedly",
		"potentially", "somewhat", "roughly", "approximately", "almost", "nearly", "generally", "usually", "typically", "often", "sometimes", "mostly",
		"seem", "seems", "seemed", "tend", "tends", "tended") {
		return "hedge"
	}
	return ""
}

func modalChanges(before, after []word) difference {
	modal := func(w word) string {
		switch host := w.host(); {
		case w.ending() == "'ll":
			return "will"
		case w.ending() == "'d":
			return "would"
		case slices.Contains([]string{"can", "could", "may", "might", "must", "shall", "should", "will", "would", "ought"}, host):
			return host
		}
		return ""
	}
	withoutMonths := func(words []word) (kept []word) {
		for i, w := range words {
			if dateName(words, i) == "" {
				kept = append(kept, w)
			}
		}
		return kept
	}
	return compare(collect(withoutMonths(before), modal), collect(withoutMonths(after), modal))
}
