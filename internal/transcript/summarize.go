package transcript

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// DefaultMaxWords is the length of a summary when a run does not set max_words.
const DefaultMaxWords = 120

// Lead returns the first maxWords words of text, on one line.
func Lead(text string, maxWords int) string {
	var words []string
	for word := range strings.FieldsSeq(text) {
		if len(words) >= maxWords {
			break
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Centroid returns the sentences closest to the TF-IDF centre of text, in their
// original order, on one line of at most maxWords words. It passes over a
// sentence that mostly repeats those already chosen.
func Centroid(text string, maxWords int) string {
	sentences := splitSentences(text)
	if len(sentences) == 0 {
		return ""
	}
	vocabulary := scoreSentences(sentences)
	slices.SortStableFunc(sentences, func(a, b sentence) int { return cmp.Compare(b.score, a.score) })

	const mostRepeated = 0.7
	covered := make([]bool, vocabulary)
	var chosen []sentence
	room := maxWords
	for _, s := range sentences {
		repeated := 0
		for _, term := range s.terms {
			if covered[term] {
				repeated++
			}
		}
		if s.words > room || float64(repeated) >= mostRepeated*float64(len(s.terms)) {
			continue
		}
		for _, term := range s.terms {
			covered[term] = true
		}
		chosen, room = append(chosen, s), room-s.words
	}
	if len(chosen) == 0 {
		return Lead(sentences[0].text, maxWords)
	}
	slices.SortFunc(chosen, func(a, b sentence) int { return a.start - b.start })
	texts := make([]string, len(chosen))
	for i, s := range chosen {
		texts[i] = singleSpaced(s.text)
	}
	return strings.Join(texts, " ")
}

type sentence struct {
	text  string
	start int
	words int
	terms []int // distinct
	score float64
}

// splitSentences ends a sentence at final punctuation or a line break.
func splitSentences(text string) []sentence {
	var sentences []sentence
	ended, previousEnd := true, 0
	for start, end := range wordSpans(text) {
		if ended || strings.ContainsAny(text[previousEnd:start], "\r\n") {
			sentences = append(sentences, sentence{start: start})
		}
		s := &sentences[len(sentences)-1]
		s.text = text[s.start:end]
		s.words++
		ended, previousEnd = endsSentence(text[start:end]), end
	}
	return sentences
}

func endsSentence(word string) bool {
	switch word {
	case "Dr.", "Hon.", "Mr.", "Mrs.", "Ms.", "Prof.", "St.", "e.g.", "i.e.", "vs.":
		return false
	}
	word = strings.TrimRight(word, `"'”’)`)
	return strings.TrimRight(word, ".?!。？！") != word
}

// scoreSentences sets each sentence's terms and its cosine with the centre, up
// to a constant factor, and returns the number of distinct terms.
func scoreSentences(sentences []sentence) int {
	const shortestTerm = 4 // in bytes: leaves out most function words and fillers
	ids := map[string]int{}
	var frequency []int // sentences that hold each term
	for i := range sentences {
		s := &sentences[i]
		for term := range strings.FieldsFuncSeq(strings.ToLower(s.text), func(r rune) bool { return !isWordRune(r) }) {
			if len(term) < shortestTerm {
				continue
			}
			id, ok := ids[term]
			if !ok {
				id = len(frequency)
				ids[term], frequency = id, append(frequency, 0)
			}
			s.terms = append(s.terms, id)
		}
		slices.Sort(s.terms)
		s.terms = slices.Compact(s.terms)
		for _, term := range s.terms {
			frequency[term]++
		}
	}
	// Whole-number weights keep the sums, and so the ranking, equal on every processor.
	squaredIDF := make([]int64, len(frequency))
	for term, n := range frequency {
		idf := int64(math.Round(16 * math.Log(float64(len(sentences)+1)/float64(n))))
		squaredIDF[term] = idf * idf
	}
	for i, s := range sentences {
		var dot, norm int64
		for _, term := range s.terms {
			dot += squaredIDF[term] * int64(frequency[term])
			norm += squaredIDF[term]
		}
		if norm > 0 {
			sentences[i].score = float64(dot) / math.Sqrt(float64(norm))
		}
	}
	return len(frequency)
}
