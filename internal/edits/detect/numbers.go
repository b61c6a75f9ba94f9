package detect

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var (
	smallNumbers = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
		"eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"}
	tens     = []string{"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
	ordinals = []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}
	amounts  = []string{"half", "twice", "thrice", "dozen", "hundred", "thousand", "million", "billion", "trillion"}
	units    = []string{"ns", "ms", "millisecond", "second", "minute", "hour", "day", "week", "month", "year", "decade", "century", "am", "pm",
		"bit", "byte", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib", "hz", "khz", "mhz", "ghz",
		"mm", "cm", "m", "km", "metre", "meter", "kilometre", "kilometer", "inch", "mile", "mg", "g", "kg", "gram", "kilogram", "lb", "ml", "l", "litre", "liter",
		"%", "percent", "degree", "dollar", "cent", "euro", "pound", "usd", "eur", "gbp"}

	periods = []string{"once", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly", "annually"}

	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	dayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "yesterday", "tomorrow"}

	groupedDigits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{1,3}(,\d{3})+(\.\d+)?$`) })
	digitOrdinal  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+)(st|nd|rd|th)$`) })
	numericDate   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/](\d\d|\d{4}))$`)
	})
)

// numberChanges compares quantities with their signs, bounds and units. "One",
// "a day" and the like are often no quantity or can be reworded, so their coming or going alone is no change.
func numberChanges(before, after []word) difference {
	removed, added := numbers(before), numbers(after)
	d := compareInOrder(removed, added)
	if len(d.removed) > 0 && len(d.added) > 0 {
		return d
	}
	vague := map[string]bool{}
	for _, f := range slices.Concat(removed, added) {
		first, _, _ := strings.Cut(strings.ToLower(f.text), " ")
		vague[f.key] = vague[f.key] || slices.Contains([]string{"one", "a", "an", "first", "second"}, first) || slices.Contains(periods, first)
	}
	isVague := func(f feature) bool { return vague[f.key] }
	return difference{slices.DeleteFunc(d.removed, isVague), slices.DeleteFunc(d.added, isVague)}
}

func numbers(words []word) []feature {
	var features []feature
	for i := 0; i < len(words); i++ {
		if isNumericDate(words, i) {
			i += numericDateLength - 1
			continue
		}
		value, end := valueAt(words, i)
		if value == "" {
			continue
		}
		prefix, start := prefixOf(words, i)
		unit, end := unitAt(words, end)
		features = append(features, feature{prefix + value + unit, join(words[start:end])})
		i = end - 1
	}
	return features
}

// valueAt returns the number at words[i], in one spelling, and the index after it.
func valueAt(words []word, i int) (value string, end int) {
	w := words[i]
	if ten := slices.Index(tens, w.lower); ten >= 0 {
		next := i + 1
		if at(words, next).is("-") {
			next++
		}
		if one := slices.Index(smallNumbers[:10], at(words, next).lower); one > 0 {
			return strconv.Itoa(20 + 10*ten + one), next + 1
		}
		return strconv.Itoa(20 + 10*ten), i + 1
	}
	switch {
	case slices.Contains(smallNumbers, w.lower):
		value = strconv.Itoa(slices.Index(smallNumbers, w.lower))
	case slices.Contains(ordinals, w.lower):
		value = strconv.Itoa(1 + slices.Index(ordinals, w.lower))
	case w.is("a", "an") && at(words, i+1).is("minute", "hour", "day", "week", "month", "year"):
		value = "1"
	case slices.Contains(periods, w.lower):
		value = strings.Replace(w.lower, "annually", "yearly", 1)
	case slices.Contains(amounts, stem(w.lower)):
		value = stem(w.lower)
	case !strings.ContainsFunc(w.lower, unicode.IsNumber):
	case groupedDigits().MatchString(w.lower):
		value = strings.ReplaceAll(w.lower, ",", "")
	default:
		value = digitOrdinal().ReplaceAllString(w.lower, "$1")
	}
	return value, i + 1
}

// prefixOf returns the sign, currency and bound before the number at words[i], and where they start.
func prefixOf(words []word, i int) (prefix string, start int) {
	for start = i; ; start-- {
		w := at(words, start-1)
		symbol, _ := utf8.DecodeRuneInString(w.text)
		isSign := w.is("-", "−", ".") && w.spaced && !words[start].spaced
		if !isSign && !unicode.Is(unicode.Sc, symbol) && !w.is("<", ">", "≤", "≥", "±") {
			break
		}
		prefix = strings.ReplaceAll(w.text, "−", "-") + prefix
	}
	if at(words, start-1).is("a") && slices.Contains(amounts, words[i].lower) { // over a million
		start--
	}
	switch at(words, start-2).lower + " " + at(words, start-1).lower {
	case "at least":
		return "≥" + prefix, start - 2
	case "at most", "up to":
		return "≤" + prefix, start - 2
	case "more than", "greater than":
		return ">" + prefix, start - 2
	case "less than", "fewer than":
		return "<" + prefix, start - 2
	case "prior to":
		return "before " + prefix, start - 2
	}
	if w := at(words, start-1); w.is("over", "above") {
		return ">" + prefix, start - 1
	} else if w.is("under", "below") {
		return "<" + prefix, start - 1
	} else if w.is("before", "after") {
		return w.lower + " " + prefix, start - 1
	}
	return prefix, start
}

// unitAt returns the unit that follows a number, as in "30 days" and "30-day", and the index after it.
func unitAt(words []word, i int) (unit string, end int) {
	next := i
	if at(words, i).is("°") {
		return "°" + at(words, i+1).lower, min(i+2, len(words))
	} else if at(words, i).is("-") {
		next++
	}
	var kind string
	if at(words, next).is("business", "working") {
		kind, next = "working ", next+1
	} else if at(words, next).is("calendar", "more", "full") {
		next++
	}
	if unit = stem(at(words, next).lower); slices.Contains(units, unit) {
		return kind + strings.Replace(unit, "percent", "%", 1), next + 1
	}
	return "", i
}

const numericDateLength = 5 // three numbers and two separators

func isNumericDate(words []word, i int) bool {
	return words[i].numeric() && i+numericDateLength <= len(words) && numericDate().MatchString(join(words[i:i+numericDateLength]))
}

// dates returns numeric dates and the names of months and days. A day or year on its own is a number.
func dates(words []word) []feature {
	var features []feature
	for i, w := range words {
		if isNumericDate(words, i) {
			text := join(words[i : i+numericDateLength])
			features = append(features, feature{text, text})
		} else if name := dateName(words, i); name != "" {
			features = append(features, feature{name, w.text})
		}
	}
	return features
}

func dateName(words []word, i int) string {
	w := words[i]
	if slices.Contains(dayNames, stem(w.lower)) {
		return stem(w.lower)
	}
	for _, month := range months {
		if w.lower == month && !w.is("may", "march") {
			return month
		}
		if w.lower == month || w.lower == month[:3] || w.is("sept") && month == "september" {
			if w.capitalised() && !w.anyCase || at(words, i+1).numeric() || at(words, i-1).is("in", "until", "since") ||
				w.capitalised() && at(words, i-1).numeric() {
				return month
			}
		}
	}
	return ""
}
