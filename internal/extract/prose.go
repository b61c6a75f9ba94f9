package extract

import (
	"iter"
	"slices"
	"strings"
)

const (
	// reach is how far a statement is read in each direction. It keeps the work linear in a reply that repeats itself on one line.
	reach = 600
	// dress is the white space and Markdown around a word.
	dress = " \t\r*_`"
)

// phrases are wordings in lower case, which match as whole words. They are many times faster than a regular expression.
type phrases []string

func oneOf(list string) phrases { return strings.Split(list, "|") }

// cut returns what follows the first of the phrases that opens a text.
func (p phrases) cut(text string) (rest string, found bool) {
	for _, phrase := range p {
		if text != "" && text[0] == phrase[0] && strings.HasPrefix(text, phrase) && !withinWord(text, len(phrase)) {
			return text[len(phrase):], true
		}
	}
	return text, false
}

func (p phrases) open(text string) bool {
	_, found := p.cut(text)
	return found
}

func (p phrases) close(text string) bool {
	return text != "" && slices.ContainsFunc(p, func(phrase string) bool {
		return text[len(text)-1] == phrase[len(phrase)-1] && strings.HasSuffix(text, phrase) && !withinWord(text, len(text)-len(phrase))
	})
}

// places yields where each phrase starts and ends, one phrase after another.
func (p phrases) places(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for _, phrase := range p {
			for from := 0; ; {
				at := strings.Index(text[from:], phrase)
				if at < 0 {
					break
				}
				at, from = from+at, from+at+len(phrase)
				if !withinWord(text, at) && !withinWord(text, from) && !yield(at, from) {
					return
				}
			}
		}
	}
}

// index returns where the earliest of the phrases starts, or the text's length.
func (p phrases) index(text string) int {
	first := len(text)
	for at := range p.places(text) {
		first = min(first, at)
	}
	return first
}

func (p phrases) in(text string) bool { return p.index(text) < len(text) }

func withinWord(text string, at int) bool {
	return isLetter(byteAt(text, at-1)) && isLetter(byteAt(text, at))
}

func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return b >= '0' && b <= '9' }

// lowerASCII differs from strings.ToLower in that every byte keeps its place.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if b-'A' < 26 {
			lower[i] = b | 0x20
		}
	}
	return string(lower)
}

var (
	abbreviations = oneOf("mr|mrs|ms|dr|st|vs|e.g|i.e|approx|rs|sq")
	afterthoughts = oneOf("or|it could also|it might also|it may also|but it could|but it might|but maybe")
)

// endsSentence reports whether the byte at a place in a lower-case text closes a sentence.
// An afterthought such as "Or maybe 6" belongs to the sentence before it.
func endsSentence(lower string, at int) bool {
	switch lower[at] {
	case '\n':
		return true
	case '.', '!', '?':
		rest := strings.TrimLeft(lower[at+1:], `*"`)
		return (rest == "" || rest[0] <= ' ') && !abbreviations.close(lower[:at]) && !afterthoughts.open(strings.TrimLeft(rest, " "))
	}
	return lower[at] == "。"[2] && strings.HasSuffix(lower[:at+1], "。")
}

// firstSentence returns the start of a text up to its first sentence's closing mark, and whether it has one.
func firstSentence(text string) (sentence string, closed bool) {
	lower := lowerASCII(text)
	for at := range len(lower) {
		if endsSentence(lower, at) {
			return text[:at+1], true
		}
	}
	return text, false
}

// sentenceStart returns where the sentence starts that reaches up to a place in a lower-case text.
func sentenceStart(lower string, end int) int {
	for at := end - 1; at >= max(0, end-reach); at-- {
		if endsSentence(lower, at) {
			return at + 1
		}
	}
	return max(0, end-reach)
}

// span is a part of a reply.
type span struct{ start, end int }

// lines returns a text's lines that hold more than white space, a code fence or the brackets of a formula, trimmed.
func lines(text string) (kept []span) {
	at := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); !isBlank(trimmed) {
			start := at + strings.Index(line, trimmed[:1])
			kept = append(kept, span{start, start + len(trimmed)})
		}
		at += len(line)
	}
	return kept
}

func isBlank(line string) bool {
	return strings.HasPrefix(line, "```") || strings.Trim(line, dress+`$\[]-`) == ""
}

// opensList reports a text that starts as the first step of a numbered list does.
func opensList(text string) bool {
	return (strings.HasPrefix(text, "1. ") || strings.HasPrefix(text, "1) ")) && strings.TrimSpace(text[3:]) != ""
}
