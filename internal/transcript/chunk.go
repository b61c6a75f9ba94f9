package transcript

import (
	"iter"
	"unicode"
)

// Chunking cuts a text into windows of Words words, each starting with the last
// Overlap words of the one before. The zero value leaves the text whole.
type Chunking struct {
	Words   int `json:"word_chunk_size"`
	Overlap int `json:"word_overlap"` // less than Words
}

// Split returns at least one chunk. Chunks are slices of text, so its line breaks survive.
func (c Chunking) Split(text string) []string {
	if c.Words <= 0 {
		return []string{text}
	}
	var starts, ends []int
	for start, end := range wordSpans(text) {
		starts, ends = append(starts, start), append(ends, end)
	}
	if len(starts) == 0 {
		return []string{""}
	}
	var chunks []string
	for first := 0; ; first += max(c.Words-c.Overlap, 1) {
		last := first + min(c.Words, len(ends)-first) - 1
		chunks = append(chunks, text[starts[first]:ends[last]])
		if last == len(ends)-1 {
			return chunks
		}
	}
}

// wordSpans yields the byte range of each whitespace-separated word.
func wordSpans(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for i, r := range text {
			switch space := unicode.IsSpace(r); {
			case !space && start < 0:
				start = i
			case space && start >= 0:
				if !yield(start, i) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}
