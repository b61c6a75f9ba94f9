package extract

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// rank is a kind of evidence. The strongest comes first.
type rank int

const (
	marked    rank = iota // \boxed{4}, "Answer: 4", a JSON field
	stated                // "the answer is 4"
	implied               // a line that holds only the answer, "B is correct", "if so, the answer is 4"
	concluded             // the closing sentence
)

// statement is a part of a reply that may give its answer.
type statement struct {
	span
	rank     rank
	lead     string // the words of its sentence before the word that announces it, in lower case
	enclosed bool   // it is the whole content of a box, tag or field
	final    bool   // it is called final, and sets aside earlier ones that are not
	draft    int    // how often the reply had corrected itself by then
	rival    bool   // it can contradict an answer, but cannot give one
}

// What a reader says of a statement that gives no value.
var (
	errSilent  = errors.New("the statement is about something else")
	errUnclear = errors.New("the statement has no single reading")
)

// decide applies the order of evidence. Of the statements that still stand, those of the strongest rank must agree.
// One that is unclear is not made good by weaker evidence, only by a later statement of its own rank.
func decide[V any](statements []statement, read func(statement) (V, error), same func(a, b V) bool) (V, error) {
	type reading struct {
		statement
		value V
		err   error
	}
	slices.SortStableFunc(statements, func(a, b statement) int { return cmp.Compare(a.start, b.start) })
	var standing []reading
	finals := 0 // those in standing that no later final statement sets aside
	for _, s := range statements {
		value, err := read(s)
		if errors.Is(err, errSilent) {
			continue
		}
		if len(standing) > 0 && standing[0].draft < s.draft {
			standing, finals = standing[:0], 0
		}
		if s.final && !s.rival {
			s.rank, standing, finals = marked, standing[:finals], finals+1
		}
		standing = append(standing, reading{s, value, err})
	}
	var answer, none V
	if len(standing) == 0 {
		return none, errSilent
	}
	strongest := slices.MinFunc(standing, func(a, b reading) int { return cmp.Compare(a.rank, b.rank) }).rank
	outcome, seen := errSilent, false
	for _, r := range standing {
		switch {
		case r.rank != strongest:
		case errors.Is(r.err, errUnclear):
			outcome = errUnclear
		case r.err != nil:
			return none, r.err
		case seen && !same(answer, r.value):
			return none, errUnclear
		default:
			if answer, seen = r.value, true; !r.rival {
				outcome = nil
			}
		}
	}
	if outcome != nil {
		return none, outcome
	}
	return answer, nil
}

func equal[V comparable](a, b V) bool { return a == b }

// page is a reply that is ready to be searched.
type page struct {
	text, lower string
	unfinished  bool
}

func newPage(reply Reply) page {
	text, closed := afterReasoning(reply.Text)
	text = strings.TrimLeft(text, " \t\r\n")
	return page{text, lowerASCII(text), reply.CutOff || !closed}
}

func (p page) of(s span) string      { return p.text[s.start:s.end] }
func (p page) lowerOf(s span) string { return p.lower[s.start:s.end] }

// lineFrom returns the rest of the line at a place or, if that is blank, the next line that is not.
func (p page) lineFrom(at int) span {
	limit := min(len(p.text), at+reach)
	for {
		line, _, more := strings.Cut(p.text[at:limit], "\n")
		if !more || !isBlank(line) {
			return span{at + len(line) - len(strings.TrimLeft(line, " \t:")), at + len(line)}
		}
		at += len(line) + 1
	}
}

var (
	// A complement stands between a noun and its verb, as in "the answer to this question is".
	complements = oneOf("to|for|in|here|choice|option|among|from|based on|that|(")
	verbs       = oneOf("is|would be|should be|must be|will be|seems to be|appears to be")
)

// announcements finds where one of some nouns is followed by its value: after a colon, as a heading, or in a sentence.
// One of finalWords before the noun makes it final.
func (p page) announcements(nouns, finalWords phrases) (found []statement) {
	const longestComplement = 80
	for start, end := range nouns.places(p.lower) {
		s := statement{rank: marked, lead: strings.Trim(p.lower[sentenceStart(p.lower, start):start], dress+"#")}
		s.final = finalWords.close(s.lead)
		after := p.lower[end:min(len(p.lower), end+reach)]
		rest := strings.TrimLeft(after, dress+`"`)
		if complements.open(rest) {
			clause, _ := firstSentence(rest[:min(len(rest), longestComplement)])
			if link := min(verbs.index(clause), phrases{":"}.index(clause)); link < len(clause) {
				rest = rest[link:]
			}
		}
		if value, isLabel := (phrases{":", "=", "："}).cut(rest); isLabel {
			rest = value
		} else if value, isSentence := verbs.cut(rest); isSentence {
			rest, s.rank = value, stated
		} else if isHeading := (s.lead == "" || finalWords.open(s.lead) && s.final) && byteAt(rest, 0) == '\n'; !isHeading || byteAt(after, 0) == '.' {
			continue
		}
		// The emphasis that closes a label is no part of its value.
		if closing := strings.TrimLeft(rest, "*_"); byteAt(closing, 0) <= ' ' {
			rest = closing
		}
		s.span = p.lineFrom(end + len(after) - len(rest))
		if isField := byteAt(after, 0) == '"' && s.rank == marked; isField {
			s.span, s.enclosed = p.fieldValue(s.span), true
		}
		found = append(found, s)
	}
	return found
}

// fieldValue narrows the rest of a line to the JSON value that opens it. Models often write JSON that no parser takes.
func (p page) fieldValue(line span) span {
	closers := ",}"
	if byteAt(p.text, line.start) == '"' && line.start < line.end {
		line.start, closers = line.start+1, `"`
	} else if byteAt(p.text, line.start) == '[' {
		closers = "]"
	}
	if end := strings.IndexAny(p.of(line), closers); end >= 0 {
		line.end = line.start + end
	}
	return line
}

// between finds what stands between two marks. Braces nest.
func (p page) between(opening, closing string) (found []statement) {
	for _, start := range (phrases{opening}).places(p.lower) {
		content, depth := p.lower[start:min(len(p.lower), start+reach)], 0
		for at := range len(content) {
			if depth <= 0 && strings.HasPrefix(content[at:], closing) {
				found = append(found, statement{span: span{start, start + at}, enclosed: true})
				break
			} else if content[at] == '{' {
				depth++
			} else if content[at] == '}' {
				depth--
			}
		}
	}
	return found
}
