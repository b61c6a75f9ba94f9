package textmetric

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

const (
	shortestStemmed = 4
	longestCached   = 32
)

type stemEntry struct{ word, stem string }

// stemCache has one place for each word, which the latest word to need it takes.
// So it needs no lock, and never holds more than a few megabytes.
var stemCache [1 << 16]atomic.Pointer[stemEntry]

func cachedStem(word string) string {
	if len(word) > longestCached {
		return stem(word)
	}
	place := &stemCache[maphash.String(hashSeed, word)%uint64(len(stemCache))]
	entry := place.Load()
	if entry == nil || entry.word != word {
		word = strings.Clone(word) // or the cache would keep its whole text alive
		entry = &stemEntry{word, stem(word)}
		place.Store(entry)
	}
	return entry.stem
}

// stem applies NLTK's variant of Porter's algorithm (1980) to a word of four or more of a-z and 0-9.
func stem(word string) string {
	switch word {
	case "skies":
		return "sky"
	case "dying", "lying", "tying":
		return word[:1] + "ie"
	case "innings", "outings", "cannings":
		return word[:len(word)-1]
	case "news", "howe", "inning", "outing", "canning", "proceed", "exceed", "succeed":
		return word
	}
	word = dropTense(dropPlural(word))
	if base, ok := strings.CutSuffix(word, "y"); ok && len(base) >= 2 && !endsInVowel(base) {
		word = base + "i"
	}
	if base, ok := strings.CutSuffix(word, "alli"); ok && measure(base) > 0 {
		word = base + "al"
	}
	if base, ok := strings.CutSuffix(word, "logi"); ok && measure(base+"l") > 0 {
		word = base + "log"
	}
	word = replaceSuffix(word, doubleSuffixes, 1)
	word = replaceSuffix(word, derivedSuffixes, 1)
	if !strings.HasSuffix(word, "ion") || strings.HasSuffix(word, "sion") || strings.HasSuffix(word, "tion") {
		word = replaceSuffix(word, finalSuffixes, 2)
	}
	if base, ok := strings.CutSuffix(word, "e"); ok {
		if m := measure(base); m > 1 || m == 1 && !isShort(base) {
			word = base
		}
	}
	if strings.HasSuffix(word, "ll") && measure(word) > 1 {
		word = word[:len(word)-1]
	}
	return word
}

func dropPlural(word string) string {
	switch {
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "ies") && len(word) > 4:
		return word[:len(word)-2]
	case strings.HasSuffix(word, "ss"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func dropTense(word string) string {
	if base, ok := strings.CutSuffix(word, "ied"); ok {
		if len(word) == 4 {
			return base + "ie"
		}
		return base + "i"
	}
	if base, ok := strings.CutSuffix(word, "eed"); ok {
		if measure(base) > 0 {
			return base + "ee"
		}
		return word
	}
	base, ok := strings.CutSuffix(word, "ed")
	if !ok {
		base, ok = strings.CutSuffix(word, "ing")
	}
	if !ok || measure(base) == 0 && !endsInVowel(base) { // no vowel is left
		return word
	}
	n := len(base)
	switch {
	case strings.HasSuffix(base, "at"), strings.HasSuffix(base, "bl"), strings.HasSuffix(base, "iz"):
		return base + "e"
	case n >= 2 && base[n-1] == base[n-2] && !endsInVowel(base):
		if strings.IndexByte("lsz", base[n-1]) < 0 {
			return base[:n-1]
		}
	case measure(base) == 1 && isShort(base):
		return base + "e"
	}
	return base
}

type suffixRule struct{ suffix, replacement string }

// In each list a suffix comes before any shorter one that it ends in.
var (
	doubleSuffixes = []suffixRule{
		{"ational", "ate"}, {"tional", "tion"}, {"ization", "ize"}, {"ation", "ate"}, {"ator", "ate"},
		{"enci", "ence"}, {"anci", "ance"}, {"izer", "ize"}, {"bli", "ble"}, {"biliti", "ble"}, {"entli", "ent"},
		{"eli", "e"}, {"ousli", "ous"}, {"ousness", "ous"}, {"alism", "al"}, {"aliti", "al"},
		{"iveness", "ive"}, {"iviti", "ive"}, {"fulness", "ful"}, {"fulli", "ful"},
	}
	derivedSuffixes = []suffixRule{
		{"icate", "ic"}, {"iciti", "ic"}, {"ical", "ic"}, {"alize", "al"}, {"ative", ""}, {"ful", ""}, {"ness", ""},
	}
	finalSuffixes = []suffixRule{
		{"al", ""}, {"ance", ""}, {"ence", ""}, {"er", ""}, {"ic", ""}, {"able", ""}, {"ible", ""},
		{"ant", ""}, {"ement", ""}, {"ment", ""}, {"ent", ""}, {"ion", ""}, {"ou", ""}, {"ism", ""},
		{"ate", ""}, {"iti", ""}, {"ous", ""}, {"ive", ""}, {"ize", ""},
	}
)

// replaceSuffix tries only the first rule whose suffix matches.
func replaceSuffix(word string, rules []suffixRule, minMeasure int) string {
	for _, rule := range rules {
		if base, ok := strings.CutSuffix(word, rule.suffix); ok {
			if measure(base) >= minMeasure {
				return base + rule.replacement
			}
			break
		}
	}
	return word
}

// shape returns how often a consonant follows a vowel in word, and which of its
// last letters are vowels, with the last in bit 0. A y after a consonant is a vowel.
func shape(word string) (changes int, vowels uint) {
	for i := range len(word) {
		afterVowel := vowels&1 == 1
		vowels <<= 1
		if b := word[i]; b == 'a' || b == 'e' || b == 'i' || b == 'o' || b == 'u' || b == 'y' && i > 0 && !afterVowel {
			vowels |= 1
		} else if afterVowel {
			changes++
		}
	}
	return changes, vowels
}

func measure(word string) int {
	changes, _ := shape(word)
	return changes
}

func endsInVowel(word string) bool {
	_, vowels := shape(word)
	return vowels&1 == 1
}

// isShort reports whether word ends consonant, vowel, consonant (not w, x or y), or is just a vowel and a consonant.
func isShort(word string) bool {
	_, vowels := shape(word)
	return vowels&0b111 == 0b010 && (len(word) == 2 || strings.IndexByte("wxy", word[len(word)-1]) < 0)
}
