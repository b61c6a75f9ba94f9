package web

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"evaldb/internal/edits/worddiff"
)

// span is a stretch of a user's text with one look.
type span struct {
	Text  string
	Look  look
	Found bool // by the search
}

type look string

const (
	removedLook look = "del"
	addedLook   look = "ins"
	differsLook look = "differs"
	toolLook    look = "tool"
	asideLook   look = "aside" // our own words, within the text
)

// prose is a text with its start shown, and the rest folded unless the search found something there.
type prose struct {
	Start, Rest []span
	Open        bool
	More        string // how long the rest is
}

// pen sets texts and figures.
type pen struct {
	units
	sought *regexp.Regexp // nil without a search
	most   int            // bytes of a text that are kept, beside what was found
}

// Characters that are shown of a text before its fold.
const shownOfText, shownOfResult = 900, 160

// wordsOf splits a search at spaces, except within quotes.
func wordsOf(search string) (words []string) {
	for i, part := range strings.Split(strings.ToValidUTF8(search, ""), `"`) {
		if i%2 == 0 {
			words = append(words, strings.Fields(part)...)
		} else if strings.TrimSpace(part) != "" {
			words = append(words, part)
		}
	}
	return words
}

func (p pen) seeking(words []string) pen {
	var patterns []string
	for _, word := range slices.SortedFunc(slices.Values(words), func(a, b string) int { return len(b) - len(a) }) {
		patterns = append(patterns, regexp.QuoteMeta(word))
	}
	if patterns != nil {
		p.sought, _ = regexp.Compile("(?i)" + strings.Join(patterns, "|")) // one that is too long marks nothing
	}
	return p
}

// mark splits spans where the search matches, also across them.
func (p pen) mark(spans ...span) (marked []span) {
	var matches [][]int
	if p.sought != nil {
		var whole strings.Builder
		for _, s := range spans {
			whole.WriteString(s.Text)
		}
		matches = p.sought.FindAllStringIndex(whole.String(), mostMarks)
	}
	at := 0
	for _, s := range spans {
		for s.Text != "" {
			length, found := len(s.Text), false
			if len(matches) > 0 {
				found = matches[0][0] <= at
				length = min(length, map[bool]int{true: matches[0][1], false: matches[0][0]}[found]-at)
			}
			marked, s.Text, at = append(marked, span{s.Text[:length], s.Look, found}), s.Text[length:], at+length
			if found && at == matches[0][1] {
				matches = matches[1:]
			}
		}
	}
	return marked
}

const mostMarks = 500

func isFound(s span) bool { return s.Found }

func (t prose) hasMatch() bool { return t.Open || slices.ContainsFunc(t.Start, isFound) }

func (p pen) text(text string) prose { return p.fold(shownOfText, span{Text: text}) }

// fold shows some characters of a text, or all of one that is not much longer.
func (p pen) fold(shown int, spans ...span) prose {
	spans = p.shorten(p.mark(spans...))
	rest := -shown
	for _, s := range spans {
		rest += utf8.RuneCountInString(s.Text)
	}
	if rest <= shown/3 {
		return prose{Start: spans}
	}
	t := prose{More: commas(rest) + " more characters"}
	for _, s := range spans {
		if shown > 0 {
			start := s
			if start.Text = fmt.Sprintf("%.*s", shown, s.Text); s.Found {
				start.Text = s.Text
			}
			t.Start, s.Text, shown = append(t.Start, start), s.Text[len(start.Text):], shown-utf8.RuneCountInString(start.Text)
		}
		if s.Text != "" {
			t.Rest = append(t.Rest, s)
		}
	}
	t.Open = slices.ContainsFunc(t.Rest, isFound)
	return t
}

// shorten keeps the start of a very long text, and then only its end and what lies around each match.
func (p pen) shorten(spans []span) (kept []span) {
	const around = 200
	room := p.most
	for _, s := range spans {
		head := max(room, around)
		if room -= len(s.Text); len(s.Text) <= head+2*around {
			kept = append(kept, s)
			continue
		}
		tail := len(s.Text) - around
		gap := span{Text: fmt.Sprintf(" [%s characters are left out] ", commas(utf8.RuneCountInString(s.Text[head:tail]))), Look: asideLook}
		kept = append(kept, span{strings.ToValidUTF8(s.Text[:head], ""), s.Look, s.Found}, gap, span{strings.ToValidUTF8(s.Text[tail:], ""), s.Look, s.Found})
	}
	return kept
}

// diff marks the words in which two texts differ, if one is a version of the other. Between unrelated ones, that would be speckle.
func (p pen) diff(before, after string) (left, right []span) {
	if max(len(before), len(after)) <= p.most {
		end, shared := 0, 0
		keep := func(text string) {
			left, right = append(left, span{Text: text}), append(right, span{Text: text})
			// Any two texts share a word here and there.
			if len(strings.Fields(text)) > 1 || len(text) > 11 {
				shared += len(text)
			}
		}
		for _, edit := range worddiff.Diff(before, after) {
			keep(before[end:edit.Start])
			left, right, end = append(left, span{Text: edit.Of(before), Look: removedLook}), append(right, span{Text: edit.Replacement, Look: addedLook}), edit.End
		}
		if keep(before[end:]); 2*shared >= max(len(before), len(after)) || shared > 0 && 10*shared >= 9*min(len(before), len(after)) {
			return left, right
		}
	}
	return []span{{Text: before}}, []span{{Text: after}}
}

// editsWithin sets both versions of a text as one.
func editsWithin(before, after string) (spans []span) {
	end := 0
	for _, edit := range worddiff.Diff(before, after) {
		spans = append(spans, span{Text: before[end:edit.Start]}, span{Text: edit.Of(before), Look: removedLook}, span{Text: edit.Replacement, Look: addedLook})
		end = edit.End
	}
	return append(spans, span{Text: before[end:]})
}

func cut(text string, length int) string {
	if start := fmt.Sprintf("%.*s", length, text); len(start) < len(text) {
		return start + " …"
	}
	return text
}
