package transcript

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type line struct {
	text   string
	ending string // LF, CRLF, CR, or empty on the last line
	hadCue bool
}

func (l line) size() int   { return len(l.text) + len(l.ending) }
func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

func splitLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	for rest := range strings.Lines(text) {
		for rest != "" {
			end := strings.IndexByte(rest, '\r')
			next := end + 1
			if end < 0 {
				end, next = len(strings.TrimSuffix(rest, "\n")), len(rest)
			} else if rest[next:] == "\n" {
				next++
			}
			lines = append(lines, line{text: rest[:end], ending: rest[end:next]})
			rest = rest[next:]
		}
	}
	return lines
}

func joinLines(lines []line) string {
	size := 0
	for _, l := range lines {
		size += l.size()
	}
	var text strings.Builder
	text.Grow(size)
	for _, l := range lines {
		text.WriteString(l.text)
		text.WriteString(l.ending)
	}
	return text.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func hasWords(s string) bool { return strings.ContainsFunc(s, isWordRune) }

func trimLeft(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func normalizeSpaces(lines []line, removed *Removal) {
	for i, before := range lines {
		after := before
		after.text = singleSpaced(before.text)
		if after.ending != "" {
			after.ending = "\n"
		}
		if after != before {
			removed.note("", before.size()-after.size())
			lines[i] = after
		}
	}
}

// singleSpaced trims s and leaves one plain space between its words.
func singleSpaced(s string) string {
	s = strings.TrimSpace(s)
	for i := range len(s) {
		if (s[i] < ' ' || s[i] >= utf8.RuneSelf) && unicode.IsSpace(firstRune(s[i:])) {
			return strings.Join(strings.Fields(s), " ")
		}
	}
	if strings.Contains(s, "  ") {
		return strings.Join(strings.Fields(s), " ")
	}
	return s
}

// dropRepeatedBlanks leaves at most one blank line in a row, and none at either end.
func dropRepeatedBlanks(lines []line, removed *Removal) []line {
	kept := lines[:0]
	for i, l := range lines {
		if l.text == "" && (len(kept) == 0 || i == len(lines)-1 || lines[i+1].text == "") {
			removed.note("", l.size())
			continue
		}
		kept = append(kept, l)
	}
	return kept
}

func dropJunk(lines []line, removed *Removal) []line {
	kept := lines[:0]
	for i, l := range lines {
		text := strings.TrimSpace(l.text)
		if text != "" && (!hasWords(text) || skipTimestamp(text) == "" && !isAnswer(text, kept, lines[i+1:])) {
			removed.note(text, l.size())
			continue
		}
		kept = append(kept, l)
	}
	return kept
}

// isAnswer reports a time of day that is all that a speaker says, on the line below the label.
func isAnswer(clock string, before, after []line) bool {
	if len(before) == 0 || strings.Trim(clock, "0123456789") != ":" {
		return false
	}
	t, labelled := parseTurn(before[len(before)-1].text)
	return labelled && t.speech == "" && !continues(after)
}

// skipTimestamp returns s without a leading "[00:00]", "1:02:03" or
// "00:01,500 --> 00:04,000" and the space after it.
func skipTimestamp(s string) string {
	rest, closer := s, ""
	if s != "" && closerOf(s[0]) != 0 {
		rest, closer = trimLeft(s[1:]), string(closerOf(s[0]))
	}
	rest, ok := cutClock(rest)
	if !ok {
		return s
	}
	if end, ok := cutClock(strings.TrimLeft(rest, " ->–")); ok {
		rest = end
	}
	if rest, ok = strings.CutPrefix(trimLeft(rest), closer); !ok {
		return s
	}
	return trimLeft(rest)
}

func cutClock(s string) (rest string, ok bool) {
	digits := func(s string) (n int) {
		for n < len(s) && '0' <= s[n] && s[n] <= '9' {
			n++
		}
		return n
	}
	n := digits(s)
	if n < 1 || n > 3 {
		return s, false
	}
	rest = s[n:]
	for strings.HasPrefix(rest, ":") && digits(rest[1:]) == 2 {
		rest, ok = rest[3:], true
	}
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && digits(rest[1:]) > 0 {
		rest = rest[1+digits(rest[1:]):]
	}
	return rest, ok
}
