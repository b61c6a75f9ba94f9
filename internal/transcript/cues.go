package transcript

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DefaultCues returns the stage directions that are removed unless Rules.Cues replaces them.
func DefaultCues() []string {
	return []string{
		"applause", "background noise", "beep", "blank_audio", "chuckles", "clears throat", "comment",
		"cough", "coughing", "coughs", "cross talk", "crosstalk", "disfmarker", "gap", "inaudible",
		"indistinct", "interruption", "intro music", "laugh", "laughing", "laughs", "laughter",
		"long pause", "music", "music fades", "music playing", "music plays", "noise", "nonvocalsound",
		"outro music", "pause", "sigh", "sighs", "silence", "theme music", "unintelligible", "vocalsound",
	}
}

type cueSet map[string]bool

func newCueSet(cues []string) cueSet {
	set := make(cueSet, len(cues))
	for _, cue := range cues {
		set[cueKey(strings.Trim(cue, "[](){}<> "))] = true
	}
	return set
}

// cueKey ignores case, spacing and final punctuation, as in "[Laughter.]".
func cueKey(cue string) string {
	return strings.ToLower(singleSpaced(strings.TrimRightFunc(cue, func(r rune) bool {
		return r == '.' || r == '!' || unicode.IsSpace(r)
	})))
}

func closerOf(opener byte) byte {
	switch opener {
	case '[':
		return ']'
	case '(':
		return ')'
	case '{':
		return '}'
	case '<':
		return '>'
	}
	return 0
}

// removeFrom cuts the cues out of lines, and drops the lines that held nothing else.
func (set cueSet) removeFrom(lines []line, removed *Removal) []line {
	kept := lines[:0]
	for _, l := range lines {
		size, cuesBefore := l.size(), removed.Count
		l.text = set.cut(l.text, removed)
		l.hadCue = removed.Count > cuesBefore
		removed.Bytes += size
		if !l.hadCue || hasWords(l.text) {
			removed.Bytes -= l.size()
			kept = append(kept, l)
		}
	}
	return kept
}

// cut matches brackets against what it has already kept, so a cue that only
// appears once another is gone, as in "[music (pause)]", goes in the same pass.
func (set cueSet) cut(text string, removed *Removal) string {
	if !strings.ContainsAny(text, "[({<") {
		return text
	}
	kept := make([]byte, 0, len(text))
	open := make([]int, 0, 4)
	for text != "" {
		i := strings.IndexAny(text, "[({<>})]")
		if i < 0 {
			break
		}
		bracket := text[i]
		kept, text = append(kept, text[:i+1]...), text[i+1:]
		if closerOf(bracket) != 0 {
			open = append(open, len(kept)-1)
			continue
		}
		if len(open) == 0 {
			continue
		}
		start := open[len(open)-1]
		piece := string(kept[start:])
		if closerOf(piece[0]) != bracket || !set[cueKey(piece[1:len(piece)-1])] {
			open = open[:0] // whatever surrounds kept brackets is no cue either
			continue
		}
		removed.note(piece, 0)
		open = open[:len(open)-1]
		kept, text = closeGap(kept[:start], text)
	}
	return string(append(kept, text...))
}

// closeGap mends the spacing where a cue was, and never lets two words fuse.
func closeGap(before []byte, after string) ([]byte, string) {
	last, _ := utf8.DecodeLastRune(before)
	switch {
	case after == "" || after[0] == ':':
		return bytes.TrimRightFunc(before, unicode.IsSpace), after
	case len(before) == 0 || unicode.IsSpace(last):
		return before, trimLeft(after)
	case isWordRune(firstRune(after)):
		return append(before, ' '), after
	}
	return before, after
}

// dropEmptyTurns removes labels with nothing said under them. A label that
// stood alone from the start could be a line of speech ("Three Things:"), so it
// goes only if it has already labelled a turn.
func dropEmptyTurns(lines []line, removed *Removal) []line {
	spoke, known := map[string]bool{}, knownLabels{}
	kept := lines[:0]
	for i, l := range lines {
		if t, ok := known.parse(l.text); ok {
			if hasWords(t.speech) {
				spoke[t.name] = true
			} else if (l.hadCue || t.speech == "" && spoke[t.name]) && !continues(lines[i+1:]) {
				removed.note(strings.TrimSpace(l.text), l.size())
				continue
			}
		}
		kept = append(kept, l)
	}
	return kept
}

// continues reports whether the next text belongs to the turn before it.
func continues(following []line) bool {
	next := slices.IndexFunc(following, func(l line) bool { return !l.blank() })
	if next < 0 {
		return false
	}
	_, labelled := parseTurn(following[next].text)
	return !labelled
}
