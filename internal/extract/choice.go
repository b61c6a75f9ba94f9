package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lettersWithoutChoices is how many letters can be an answer where an item's choices are unknown. MMLU-Pro has ten.
const lettersWithoutChoices = 10

// Choice returns the index of the choice that a reply picks, by its letter or its text. An item's choices may be unknown.
func Choice(reply Reply, choices []string) (index int, found bool) {
	p := newPage(reply)
	return answerOf(p, picks{p, choices})
}

// picks reads which choice a reply picks.
type picks struct {
	page
	choices []string
}

func (picks) same(a, b int) bool { return a == b }

var (
	choiceNouns = oneOf("option|choice")
	// A choice is announced only with praise, since "option: " also starts a list.
	praise       = oneOf("correct|best|right|final|my|closest|likely|appropriate|accurate|suitable")
	pickingVerbs = oneOf("choose|pick|select|go with|say")
	speakers     = oneOf("i|i would|i'd|i will|i'll|we|we should|we would")
	endorsements = oneOf("is correct|is right|is the correct|is the right|is the best|is the answer|is the most|is the closest|is the only|is best")
	approvals    = oneOf("yes|correct|✓|✅")
	rejections   = oneOf("not|no|wrong|incorrect|false|isn't|doesn't|cannot|can't|eliminate|eliminated|rule out|ruled out|unlikely|neither|none|✗|❌")
)

func (p picks) explicit(statements []statement) []statement {
	for _, s := range p.announcements(choiceNouns, finalAnswers) {
		if praise.close(s.lead) {
			statements = append(statements, s)
		}
	}
	// A box that holds a value is the result of the working, which the reply may go on to match with a letter.
	for i, s := range statements {
		if _, _, lettered := p.leadingLetter(p.of(s.span), true); !lettered && s.enclosed && byteAt(p.text, s.start-1) == '{' {
			statements[i].rank = implied
		}
	}
	// What is announced may be a list of all the choices.
	return slices.DeleteFunc(statements, func(s statement) bool {
		return !s.enclosed && byteAt(p.text, s.start-1) == '\n' && p.isItem(s.span) && p.isItem(p.lineFrom(s.end))
	})
}

func (p picks) inferred() []statement {
	statements := p.setApart()
	if p.unfinished {
		return statements
	}
	for start, end := range pickingVerbs.places(p.lower) {
		if lead := strings.TrimSpace(p.lower[sentenceStart(p.lower, start):start]); speakers.close(lead) && !doubts.in(lead) && !conditions.in(lead) {
			statements = append(statements, statement{span: p.lineFrom(end), rank: implied})
		}
	}
	for start := range endorsements.places(p.lower) {
		subject := span{sentenceStart(p.lower, start), start}
		if comma := strings.LastIndex(p.of(subject), ", "); !doubts.in(p.lowerOf(subject)) && !conditions.in(p.lowerOf(subject)) {
			subject.start += comma + 1
			statements = append(statements, statement{span: subject, rank: implied})
		}
	}
	seen := 0
	return append(statements, p.conclusion(func(sentence span) bool {
		if strings.Trim(p.of(sentence), dress+"\n") == "" {
			return false
		}
		// A choice that is named earlier than the last two sentences was only being discussed, unless it is praised.
		seen++
		if seen > 2 && !(strings.Contains(p.of(sentence), " is (") && praise.in(p.lowerOf(sentence))) {
			return false
		}
		_, err := p.read(statement{span: sentence, rank: concluded})
		return err != errSilent && !p.isItem(span{strings.LastIndex(p.text[:sentence.start], "\n") + 1, sentence.end})
	})...)
}

// setApart finds the lines that give a choice and are no part of a list of choices, or that a list approves.
func (p picks) setApart() (found []statement) {
	all := lines(p.text)
	isItem, items := make([]bool, len(all)+2), 0 // with a margin at each end
	for i, line := range all {
		if isItem[i+1] = p.isItem(line); isItem[i+1] {
			items++
		}
	}
	for i, line := range all {
		index, rest, _ := p.leadingLetter(p.of(line), false)
		_, spelt := TextIndex(p.of(line), p.choices)
		comment := strings.Trim(lowerASCII(rest), dress+".):-–—(")
		if isItem[i+1] && index < len(p.choices) {
			comment = strings.TrimPrefix(comment, strings.Trim(lowerASCII(p.choices[index]), dress+".("))
		}
		comment = strings.Trim(comment, dress+".):-–—(")
		switch {
		case p.unfinished && (i > 0 || comment != "" && !spelt || items > 1):
		case !isItem[i+1]:
			if spelt && (i == 0 || i == len(all)-1) {
				found = append(found, statement{span: line, rank: implied})
			}
		case rejections.in(comment) && (items > 1 || len(p.choices) > 0 && !strings.Contains(comment, "because")):
		case approvals.close(comment), items == 1 && (comment == "" || undressed(p.of(line))[0] < 'a'), comment == "" && !isItem[i] && !isItem[i+2]:
			found = append(found, statement{span: line, rank: implied})
		}
	}
	return found
}

// isItem reports a line that starts with a choice's letter, set apart from any words after it.
func (p picks) isItem(line span) bool {
	_, _, found := p.leadingLetter(strings.TrimPrefix(p.of(line), "- "), false)
	return found
}

var (
	letterDress = oneOf(`the|option|choice|letter|probably|most likely|clearly|\boxed|\textbf|\text|\mathrm|\mathbf|\(|\[`)
	// These can follow the letters A and I, but not the words.
	afterLetters = oneOf("because|since|as|is|and|or|which")
	joiners      = oneOf("and/or|or|and|/|&|,")
)

// undressed drops what can stand before a letter.
func undressed(text string) string {
	for {
		text = strings.TrimLeft(text, dress+"\n$\"'([{（“:#")
		head := lowerASCII(text[:min(len(text), 16)])
		rest, found := letterDress.cut(head)
		if !found {
			return text
		}
		text = text[len(head)-len(rest):]
	}
}

// leadingLetter reads the letter that a text starts with. Unless it was announced, it must be set apart from any words after it.
func (p picks) leadingLetter(text string, announced bool) (index int, rest string, found bool) {
	if text = undressed(text); !isLetter(byteAt(text, 0)) {
		return 0, text, false
	}
	letter, rest := text[:1], text[1:]
	next, _ := utf8.DecodeRuneInString(rest)
	isAbbreviation := next == '.' && isLetter(byteAt(rest, 1)) // such as "e.g." or "U.S."
	if unicode.In(next, unicode.Latin, unicode.Digit) || strings.ContainsRune("-_^(=", next) || strings.ContainsRune("'’", next) && isLetter(byteAt(strings.TrimLeft(rest, "'’"), 0)) || isAbbreviation {
		return 0, text, false
	}
	words := strings.TrimLeft(rest, " ")
	mayBeAWord := !announced || letter == "A" || letter == "I" || letter[0] >= 'a'
	if next == ' ' && (phrases{"=", "+"}.open(words) || mayBeAWord && (isLetter(byteAt(words, 0)) || isDigit(byteAt(words, 0))) && !(announced && afterLetters.open(words))) {
		return 0, text, false
	}
	index, found = LetterIndex(letter, len(p.choices))
	return index, rest, found
}

func (p picks) read(s statement) (int, error) {
	line := strings.TrimPrefix(p.of(s.span), "- ")
	sentence, _ := firstSentence(line)
	index, rest, lettered := p.leadingLetter(line, true)
	if lettered && s.rank != concluded {
		return p.confirm(index, rest)
	}
	for _, text := range []string{line, sentence} {
		if index, spelt := TextIndex(text, p.choices); spelt {
			return index, nil
		}
	}
	named, rejected := p.named(sentence)
	switch {
	case len(named) > 1, len(named) == 1 && (doubts.in(lowerASCII(sentence)) || isListed(sentence, named[0])):
		return 0, errUnclear
	case len(named) == 1:
		return named[0], nil
	case s.enclosed && s.rank == marked, !rejected && noChoice.open(lowerASCII(strings.TrimLeft(sentence, dress))):
		return 0, errUnclear
	}
	return 0, errSilent
}

// isListed reports whether a choice's letter is joined to another, as in "B, D and E".
func isListed(sentence string, index int) bool {
	return slices.ContainsFunc(letterList().FindAllString(sentence, -1), func(list string) bool { return strings.Contains(list, Letter(index)) })
}

var letterList = pattern(`\b[A-Z](?:(?:,? (?:and|or)|,) [A-Z])+\b`)

var noChoice = oneOf("none|neither|not listed|not among")

// confirm checks that what follows a letter offers no other choice, by its letter or its text.
func (p picks) confirm(index int, rest string) (int, error) {
	rest = strings.TrimLeft(rest, dress+`)]}$"'.:`)
	own := ""
	if index < len(p.choices) {
		own = strings.TrimRight(p.choices[index], ". ")
	}
	if other, spelt := TextIndex(rest, p.choices); spelt && other != index {
		return 0, errUnclear
	} else if len(rest) >= len(own) && strings.EqualFold(rest[:len(own)], own) && !withinWord(rest, len(own)) {
		rest = rest[len(own):]
	}
	lower, joined := lowerASCII(rest), false
	for more := true; more; joined = joined || more {
		lower, _ = doubts.cut(strings.TrimLeft(lower, dress+"(."))
		lower, more = joiners.cut(lower)
	}
	second, after, found := p.leadingLetter(rest[len(rest)-len(lower):], true)
	if sentence, _ := firstSentence(lowerASCII(after)); joined && found && second != index && !rejections.in(sentence) {
		return 0, errUnclear
	}
	return index, nil
}

var clauseEnds = oneOf(", |; |but|while|whereas|because|since|so")

// named returns the choices that a sentence names and does not reject: by a letter that is marked as one, or by a text that ends it.
func (p picks) named(sentence string) (named []int, rejected bool) {
	for sentence != "" {
		lower := lowerASCII(sentence)
		end := min(len(sentence), 1+clauseEnds.index(lower[1:]))
		clause, inClause := sentence[:end], []int(nil)
		for at := range len(clause) {
			if index, valid := LetterIndex(clause[at:at+1], len(p.choices)); valid && clause[at] < 'a' && isMarkedLetter(lower[:end], at) {
				inClause = append(inClause, index)
			}
		}
		for _, verb := range copulas.places(lower[:end]) {
			if index, spelt := TextIndex(sentence[verb:], p.choices); spelt {
				inClause = append(inClause, index)
			}
		}
		if rejections.in(lower[:end]) || denials.in(lower[:end]) {
			rejected = rejected || len(inClause) > 0
		} else {
			named = append(named, inClause...)
		}
		sentence = sentence[end:]
	}
	slices.Sort(named)
	return slices.Compact(named), rejected
}

var beforeLetters = oneOf("option|choice|options|choices|answer|letter|is|it's|be|or|and|either|so|therefore|thus")

// isMarkedLetter reports whether the capital at a place is set off as a choice's letter, and so is no word or variable.
func isMarkedLetter(lower string, at int) bool {
	before, after := lower[:at], lower[at+1:]
	if withinWord(lower, at) || withinWord(lower, at+1) || isDigit(byteAt(after, 0)) {
		return false
	}
	bracketed := strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")") && !isLetter(byteAt(before, at-2))
	lead := strings.TrimRight(before, dress)
	return bracketed || strings.HasSuffix(before, "**") && strings.IndexByte("*.):", byteAt(after, 0)) >= 0 || choiceNouns.close(lead) ||
		beforeLetters.close(lead) && (strings.Trim(after, dress+".\n") == "" || after[0] == ')' || alternatives.open(after[1:]))
}

// LetterIndex returns the index that a letter stands for among a number of choices, which is 0 if unknown.
func LetterIndex(letter string, choices int) (index int, valid bool) {
	if len(letter) != 1 {
		return 0, false
	}
	if choices == 0 {
		choices = lettersWithoutChoices
	}
	index = int(letter[0]|0x20) - 'a'
	return index, isLetter(letter[0]) && index < min(choices, 26)
}

// TextIndex returns the index of the one choice that a text spells out.
func TextIndex(text string, choices []string) (index int, found bool) {
	bare := func(s string) string { return strings.Trim(s, " \t\r\n.*_\"'") }
	text = bare(text)
	for i, choice := range choices {
		if text != "" && strings.EqualFold(bare(choice), text) {
			if found {
				return 0, false
			}
			index, found = i, true
		}
	}
	return index, found
}

// Letter returns the capital that stands for a choice.
func Letter(index int) string { return string(rune('A' + index)) }
