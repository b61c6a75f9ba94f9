package extract

import (
	"math/big"
	"slices"
	"strings"
	"unicode"
)

// FinalNumber returns the number that a reply gives as its answer.
func FinalNumber(reply Reply) (Number, bool) {
	p := newPage(reply)
	return answerOf(p, numbers{p})
}

// IsNumber reports whether a reference is a number alone, or a worked solution that ends "#### NUMBER", as GSM8K's do.
func IsNumber(reference string) bool {
	if marker := strings.LastIndex(reference, "#### "); marker >= 0 {
		reference = reference[marker+len("#### "):]
	}
	return isBareNumber(reference, "%")
}

// isBareNumber reports whether a text is one number, with no more around it than some trailing marks.
func isBareNumber(text, trailing string) bool {
	const longest = 64
	if text = strings.TrimSpace(text); len(text) > longest {
		return false
	}
	text = plainNumerals(text)
	found := quantities(text)
	return len(found) == 1 && found[0].value != nil &&
		strings.Trim(text[:found[0].start], " $"+bold) == "" && strings.Trim(text[found[0].end:], trailing) == ""
}

// numbers reads the numeric answer of a reply.
type numbers struct{ page }

func (numbers) same(a, b Number) bool { return a.Equal(b) }

func (n numbers) explicit(statements []statement) []statement {
	// GSM8K's marks are also a Markdown heading and a speaker's name, so a number must follow at once.
	// Some models put #### before the result of every step, so within a line only the last one counts.
	for start, end := range (phrases{"####", "a:"}).places(n.lower) {
		line := n.lineFrom(end)
		if opensLine := start == 0 || n.text[start-1] == '\n'; (opensLine || n.text[start] == '#' && !strings.Contains(n.text[end:], "####")) && opensWithNumber(n.of(line)) && !isNumberedStep(n.lowerOf(line)) {
			statements = append(statements, statement{span: line})
		}
	}
	digits := span{strings.IndexFunc(n.text, unicode.IsNumber), strings.LastIndexFunc(n.text, unicode.IsNumber)}
	return slices.DeleteFunc(statements, func(s statement) bool {
		if s.enclosed {
			return false
		}
		sentence, closed := firstSentence(n.of(s.span))
		mayGoOn := n.unfinished && !closed && s.end == len(n.text) // 1 may be the start of 12
		return mayGoOn || opensList(n.of(s.span)) && strings.Contains(n.text[s.end:min(len(n.text), s.end+reach)], "\n2") || n.opensWorking(s, sentence, digits)
	})
}

// opensWorking reports a label such as "Answer:" that heads the whole reply, and is followed by the first of several steps.
// The reply's digits run from its first to its last.
func (n numbers) opensWorking(s statement, sentence string, digits span) bool {
	return s.rank == marked && !s.final && digits.start >= s.start &&
		(!opensWithNumber(sentence) || strings.Contains(sentence, "=")) &&
		(n.unfinished || digits.end >= s.start+len(sentence))
}

func opensWithNumber(text string) bool {
	text = strings.TrimLeft(plainNumerals(text), dress+bold+"$-.")
	return isDigit(byteAt(text, 0))
}

func isNumberedStep(line string) bool {
	line = strings.TrimLeft(line, dress)
	after := line[digitsEnd(line, 0):]
	return (phrases{". ", ") "}).open(after) && isLetter(byteAt(strings.TrimLeft(after[1:], dress), 0))
}

func (n numbers) inferred() []statement {
	statements := n.conclusion(func(sentence span) bool {
		// The number of a step is no conclusion.
		if text := strings.TrimSpace(n.of(sentence)); !strings.ContainsFunc(text, unicode.IsNumber) || text[digitsEnd(text, 0):] == "." && byteAt(n.text, sentence.end) == ' ' && sentence.start > 0 {
			return false
		}
		_, err := n.read(statement{span: sentence, rank: concluded})
		return err != errSilent
	})
	if all := lines(n.text); len(all) > 0 {
		first, last := all[0], all[len(all)-1]
		if isBareNumber(n.of(first), " %$"+bold) && (!n.unfinished || first.end < len(n.text)) {
			statements = append(statements, statement{span: first, rank: implied})
		}
		if last != first && !n.unfinished && isBareNumber(n.of(last), " %$."+bold) {
			statements = append(statements, statement{span: last, rank: implied})
		}
	}
	return statements
}

var (
	numberWords = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	symbols     = oneOf(`π|pi|√|∞|\|infinity|infinite|undefined`)
	reasons     = oneOf("because|since|, as|assuming|given that")
	remarks     = oneOf(", which|, so|, but|, not|;")
)

func (n numbers) read(s statement) (Number, error) {
	text := n.of(s.span)
	if !s.enclosed {
		text, _ = firstSentence(text)
		if opensLine := byteAt(n.text, s.start-1) == '\n' || s.start == 0; opensLine {
			text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "- "), "* ")
		}
	}
	text = plainNumerals(text)
	found := quantities(text)
	if s.rank == concluded {
		found = slices.DeleteFunc(found, func(q quantity) bool { return isAboutTheAnswer(text, q) })
	}
	if len(found) == 0 {
		if value := slices.Index(numberWords, strings.Trim(text, dress+bold+".\n")); value >= 0 {
			return Number{numberWords[value], big.NewRat(int64(value), 1)}, nil
		} else if s.enclosed || symbols.in(text) || givingUp.in(text) {
			return Number{}, errUnclear
		}
		return Number{}, errSilent
	}
	if hedges(text, found) {
		return Number{}, errUnclear
	}
	end := found[0].end + reasons.index(text[found[0].end:])
	if s.rank != concluded {
		end = min(end, found[0].end+remarks.index(text[found[0].end:]))
	}
	if doubts.in(text[:found[len(found)-1].start]) && doubts.in(text[:end]) {
		return Number{}, errUnclear
	}
	found = slices.DeleteFunc(found, func(q quantity) bool { return q.start >= end || denials.close(leadOf(text, q)) })
	return pickNumber(text[:end], lastStep(text[:end], found))
}

var (
	confidenceLabel = pattern(`\bconfidence(?: score| level)?[*_]*:$`)
	certainties     = oneOf("confident|sure|certain")
	precisions      = oneOf("decimal|decimals|significant|d.p|s.f")
)

// isAboutTheAnswer reports a number that says how sure or how precise the answer is, or what others would answer.
func isAboutTheAnswer(text string, q quantity) bool {
	lead, after := leadOf(text, q), strings.TrimLeft(text[q.end:], dress+bold+"%")
	return confidenceLabel().MatchString(lead) || certainties.open(after) || precisions.open(after) && (phrases{"to"}).close(lead) ||
		isHearsay(lead) && answerNouns.in(lead)
}

var (
	consequences = oneOf(", so|and so|then|means|mean that|which gives|giving|leaving|leaves|we get|to get|to find that|for a total of|resulting in|will be left with")
	restatements = oneOf("or|which is|that is|i.e.")
)

// lastStep drops the numbers that a sentence reasons from, as in "each costs $2, so he can buy 8" and "3 times 7, or 21".
func lastStep(text string, found []quantity) []quantity {
	for i := len(found) - 1; i > 0; i-- {
		gap := text[found[i-1].end:max(found[i-1].end, found[i].start)]
		goesOnFromSum := strings.HasSuffix(leadOf(text, found[i-1]), "=") && strings.Contains(gap, ", and") && !strings.Contains(text[found[i-1].end:], "=")
		if isEmphasised(text, found[i-1]) || !isOutsideRemarks(text, found[i]) {
			continue
		} else if consequences.in(gap) || goesOnFromSum || found[i-1].value == nil && restatements.close(leadOf(text, found[i])) {
			return found[i:]
		}
	}
	return found
}

// leadOf returns the text before a quantity, without the marks and words that leave its role as it is.
func leadOf(text string, q quantity) string {
	lead := strings.TrimRight(text[:q.start], dress+bold+"$~")
	for _, filler := range fillers {
		if (phrases{filler}).close(lead) {
			lead = strings.TrimRight(strings.TrimSuffix(lead, filler), dress+bold)
		}
	}
	return lead
}

var alternatives = oneOf("or")

// hedges reports two different numbers that are offered as alternatives, or as the ends of a range.
func hedges(text string, found []quantity) bool {
	for i := 1; i < len(found); i++ {
		a, b := found[i-1], found[i]
		gap := strings.Trim(text[a.end:max(a.end, b.start)], dress+bold+"$%")
		if isRange := gap == "to" || gap == "and" && strings.HasSuffix(leadOf(text, a), "between"); isRange || alternatives.in(gap) || doubts.close(gap) {
			if (b.value == nil || a.value != nil && !a.Equal(b.Number) || a.value == nil && (isRange || !strings.Contains(gap, ", or") && !strings.HasPrefix(gap, ")"))) && !strings.Contains(text[b.end:], "=") {
				return true
			}
		}
	}
	return false
}

var (
	fillers = oneOf("approximately|about|exactly|only|just|at least|a total of|equal to")
	copulas = oneOf("is|are|be|was|were|equals|:")
	// A number after one of these says when, of what or on what terms, as in "after 3 days" and "the 5 boxes".
	determiners  = oneOf("the|all|each|every|these|those|his|her|their|its|first|last|next|other|remaining|a|an|day|week|month|year|step|age|grade|#")
	prepositions = oneOf("after|before|in|for|over|per|on|at|by|with|within|during|from|of|among|into|than|until")
	ordinals     = oneOf("st|nd|rd|th")
	clauses      = oneOf("if|when|since|after|once|as|because|while|to")
)

// pickNumber narrows a sentence's numbers by one test after another. A test that none passes is skipped.
func pickNumber(text string, found []quantity) (Number, error) {
	if len(found) == 0 {
		return Number{}, errSilent
	}
	for _, passes := range []func(text string, q quantity) bool{isEmphasised, isOutsideRemarks, isResult, isInMainClause, isNoSetting, isNoPurpose, isPredicate} {
		if len(found) == 1 {
			break
		}
		if kept := slices.DeleteFunc(slices.Clone(found), func(q quantity) bool { return !passes(text, q) }); len(kept) > 0 {
			found = kept
		}
	}
	for _, q := range found {
		if q.value == nil || !q.Equal(found[0].Number) || strings.HasPrefix(strings.TrimLeft(text[q.end:], " %"), "=") {
			return Number{}, errUnclear
		}
	}
	return found[0].Number, nil
}

func isEmphasised(text string, q quantity) bool { return strings.Count(text[:q.start], bold)%2 == 1 }

func isOutsideRemarks(text string, q quantity) bool {
	return strings.Count(text[:q.start], "(") <= strings.Count(text[:q.start], ")")
}

// isResult holds after the last equals sign, unless the sentence only lists values, as "x = 3 and y = 4" does.
func isResult(text string, q quantity) bool {
	last := strings.LastIndex(text, "=")
	listed := strings.HasSuffix(leadOf(text, q), "=") && q.value != nil && last > q.end &&
		!strings.ContainsFunc(text[q.end:last], unicode.IsDigit) && (phrases{",", "and"}).in(text[q.end:last])
	return q.start > last || listed
}

// isInMainClause fails for a clause such as "if he buys 3," or "to earn $50".
func isInMainClause(text string, q quantity) bool {
	clause := text[:q.start]
	if comma := strings.LastIndex(clause, ", "); comma >= 0 {
		clause = clause[comma+2:]
	}
	clause, _ = signposts.cut(strings.TrimLeft(clause, dress+bold))
	return !(clauses.open(strings.TrimLeft(clause, " ")) && strings.Contains(text[q.end:], ", "))
}

func isNoSetting(text string, q quantity) bool {
	lead, after := leadOf(text, q), text[q.end:]
	isPrice := strings.HasPrefix(q.Text, "$") || byteAt(text, q.start-1) == '$'
	return !determiners.close(lead) && (isPrice || !prepositions.close(lead) && !strings.HasSuffix(lead, "ing")) && !ordinals.open(after) && !(byteAt(after, 0) == '-' && isLetter(byteAt(after, 1)))
}

// isNoPurpose fails for the second number of "she needs 23 pounds to make 4 beds".
func isNoPurpose(text string, q quantity) bool {
	lead := leadOf(text, q)
	to := strings.LastIndex(lead, " to ")
	return to < 0 || !strings.ContainsFunc(lead[:to], unicode.IsDigit) || strings.Contains(lead[to:], ",") || copulas.in(lead[to:])
}

// isPredicate holds for a last number that is what the sentence says something is.
func isPredicate(text string, q quantity) bool {
	return copulas.close(leadOf(text, q)) && !strings.Contains(text[q.end:], " than ") && !strings.ContainsFunc(text[q.end:], unicode.IsDigit) && !(phrases{"and"}).in(text[strings.LastIndexAny(text[:q.start], "0123456789")+1:q.start])
}
