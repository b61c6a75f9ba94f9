package extract

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// VerdictVersion is raised whenever a change can alter what Label or Rating returns.
const VerdictVersion = "2"

// Why a judge's reply gives no verdict.
var (
	ErrNoVerdict   = errors.New("the reply states no verdict")
	ErrTwoVerdicts = errors.New("the reply states different verdicts")
	ErrOffScale    = errors.New("the reply's rating is off the scale")
)

// verdictDress is what can stand around a verdict.
const verdictDress = dress + "\n\"'“”[]()#.!"

var (
	verdictNouns  = oneOf("verdict|grade|rating|score|result|decision|judgment|judgement|label|choice|winner")
	finalVerdicts = oneOf("final|overall|total")
	contestants   = oneOf("assistant|response|answer|output|model")
	preferring    = oneOf("better|winner|preferred")
	// These confine a preference to one aspect.
	reservations = oneOf("but|at|in terms of|while|whereas")
	// ownLead matches the words before "rating" that make it the judge's own rating of the whole, and not that of one aspect.
	ownLead = pattern(`(?:^|[,{]\s*)[\s\d.)*_>"-]*(?:(?:so|therefore|thus|hence|and),? )?(?:(?:my|the|our) )?(?:(?:final|overall|total)[ _]?)*$`)
	// reporting matches the words that introduce a quotation from the text that is judged.
	reporting = pattern(`^\s*>|(?:\b(?:says|said|states|stated|claims|writes|wrote|reads|ends with|concludes with|gives itself|asks for)\b(?: [a-z]+){0,2}|\b(?:includes|contains)(?: [a-z]+){0,2} ["“'])[^.,;\n]{0,24}$`)
	// afterVerdict matches what parts a verdict from a reason on the same line.
	afterVerdict = pattern(`[.,;:!](?:[\s*]|$)|\s[-–—(]|\s(?:because|since|as|for)\s`)
	rating       = pattern(`^(?:an? )?(-?\d+(?:\.\d+)?)(?: (?:stars?|points?))?(?:[ (,]*(?:/|out of|of|on a scale (?:of|from) \d+ ?(?:to|-))\s*(\d+(?:\.\d+)?)(?: (?:stars|points))?\)?)?`)
	secondRating = pattern(`^[\s,(.]*(?:(?:or|to|maybe|perhaps|possibly|an?|[-–])\s*)+\d+(?:\.\d+)?(?:$|[\s.,)/])`)
	ratingVerb   = pattern(`\bi(?: would|'d| will|'ll)? (?:rate|give|score|grade|assign|award) (?:it|this|(?:the|this) [a-z']+(?: response| answer)?)?(?: ?an? (?:rating|score|grade) of| as| at)? ?`)
	aspectScore  = pattern(`(?m)[a-z][*"]*: ?[* ]*(\d+(?:\.\d+)?(?:/\d+)?)[* ]*(?:$|[,}(-])`)
	preference   = pattern(`(?:^|, |that )([^,]{1,24}?) is (?:\w+ly )?(?:better|the better \w+|the winner|preferred)(?: overall)?(?:[.!*\s]*$| (?:than|because|since|as) )`)
	description  = pattern(`^(?:(?:so|therefore|thus|overall|hence),? )?(?:the|my) (?:final )?(?:answer|response|output) is:? `)
)

// Label returns which of some labels a judge's reply gives as its verdict, in any letter case.
func Label(reply string, labels []string) (string, error) {
	p := judgePage(reply)
	named := func(text string) int {
		return slices.IndexFunc(labels, func(label string) bool {
			return strings.EqualFold(strings.Trim(label, verdictDress), strings.Trim(text, verdictDress))
		})
	}
	return verdict(p, p.labelStatements(), func(s statement) (string, error) {
		text := p.of(s.span)
		if i := slices.Index(labels, strings.TrimSpace(text)); i >= 0 {
			return labels[i], nil
		}
		sentence, _ := firstSentence(text)
		if before, after, hedged := strings.Cut(lowerASCII(sentence), " or "); hedged && named(strings.TrimRight(before, ", ")) >= 0 && slices.ContainsFunc(strings.Fields(after), func(word string) bool { return named(word) >= 0 }) {
			return "", errUnclear
		}
		for _, stated := range []string{text, sentence, beforeReason(text)} {
			if i := named(stated); i >= 0 {
				return labels[i], nil
			}
		}
		return "", errSilent
	})
}

// Rating returns the number from low to high that a judge's reply gives as its verdict.
func Rating(reply string, low, high float64) (float64, error) {
	p := judgePage(reply)
	return verdict(p, p.ratingStatements(), func(s statement) (float64, error) {
		text := strings.TrimLeft(strings.NewReplacer("*", "", "[", "", "]", "").Replace(p.lowerOf(s.span)), dress+"\n\"'“(#")
		groups := rating().FindStringSubmatch(text)
		if groups == nil || opensList(text) && byteAt(p.text, s.start-1) <= '\n' {
			return 0, errSilent
		}
		rest := text[len(groups[0]):]
		if secondRating().MatchString(rest) {
			return 0, errUnclear
		} else if strings.Trim(beforeReason(rest), verdictDress) != "" {
			return 0, errSilent
		}
		value, _ := strconv.ParseFloat(groups[1], 64)
		outOf, _ := strconv.ParseFloat(groups[2], 64)
		if value < low || value > high || groups[2] != "" && outOf != high {
			return 0, ErrOffScale
		}
		return value, nil
	})
}

func judgePage(reply string) page { return newPage(Reply{Text: WithoutThinking(reply)}) }

// verdict decides among the statements that all verdicts share and some more. A judge may quote the text that
// it judges, which may hold a verdict of its own: such a statement can contradict the judge's, but never replace it.
func verdict[V comparable](p page, more []statement, read func(statement) (V, error)) (V, error) {
	statements := slices.Concat(more, p.between("[[", "]]"))
	for _, noun := range append(oneOf("answer"), verdictNouns...) {
		statements = append(statements, p.between("<"+noun+">", "</")...)
	}
	for _, end := range (phrases{"[result]"}).places(p.lower) {
		statements = append(statements, statement{span: p.lineFrom(end)})
	}
	if all := lines(p.text); len(all) > 0 {
		statements = append(statements, p.edge(all[0], len(all)), p.edge(all[len(all)-1], 0))
	}
	for i, s := range statements {
		const lookBack = 120
		before := p.lower[max(0, s.start-lookBack):s.start]
		ownLine := before[strings.LastIndex(before, "\n")+1:]
		above := strings.TrimSpace(strings.TrimSuffix(before, ownLine))
		quoted := reporting().MatchString(ownLine) || strings.HasSuffix(above, ":") && reporting().MatchString(above)
		statements[i].rival = s.rival || quoted
	}
	value, err := decide(statements, read, equal)
	switch {
	case errors.Is(err, errSilent):
		err = ErrNoVerdict
	case errors.Is(err, errUnclear):
		err = ErrTwoVerdicts
	}
	return value, err
}

// edge makes a statement of a reply's first or last line. A verdict that stands alone there is as good as marked.
// One that a reason follows, as in "Yes, it does", is weaker, and counts only where it opens the reply.
func (p page) edge(line span, lineCount int) statement {
	s, text := statement{span: line}, p.of(line)
	if opening := beforeReason(text); strings.Trim(text[len(opening):], verdictDress) != "" {
		// A reply of several lines that opens "A: " is about the first of two outputs.
		if s.rank = implied; lineCount == 0 || lineCount > 1 && strings.HasPrefix(text[len(opening):], ":") {
			s.end = s.start
		}
	}
	return s
}

// announcedVerdicts finds "Rating: 4" and "my verdict is yes". A verdict on one aspect, such as "Clarity score: 4"
// or one that is nested under its name, is weaker, and counts only if the reply has no other.
func (p page) announcedVerdicts() (own, aspects []statement) {
	depth, at := 0, 0
	found := slices.Concat(p.announcements(verdictNouns, finalVerdicts), slices.DeleteFunc(p.announcements(oneOf("overall|total"), finalVerdicts), func(s statement) bool { return s.rank != marked }))
	slices.SortFunc(found, func(a, b statement) int { return a.start - b.start })
	for _, s := range slices.CompactFunc(found, func(a, b statement) bool { return a.start == b.start }) {
		depth, at = depth+strings.Count(p.text[at:s.start], "{")-strings.Count(p.text[at:s.start], "}"), s.start
		label := strings.TrimRight(p.lower[max(0, s.start-reach):s.start], dress+"\n\":=")
		s.final = s.final || (phrases{"overall"}).close(label)
		above := strings.TrimRight(label[:strings.LastIndex(label, "\n")+1], dress+"\n")
		nested := s.enclosed && depth > 1 || s.lead == "-" && strings.HasSuffix(above, ":") && !s.final
		switch {
		case (phrases{"confidence"}).close(s.lead): // how sure the judge is says nothing of the output
		case ownLead().MatchString(s.lead) && !nested && !(phrases{"total"}).close(label):
			own = append(own, s)
		case s.rank == marked:
			s.rank, s.final = concluded, false
			aspects = append(aspects, s)
		}
	}
	return own, aspects
}

func (p page) ratingStatements() []statement {
	statements, aspects := p.announcedVerdicts()
	for _, place := range ratingVerb().FindAllStringIndex(p.lower, -1) {
		if lead := p.lower[sentenceStart(p.lower, place[0]):place[0]]; !conditions.in(lead) && !doubts.in(lead) {
			statements = append(statements, statement{span: p.lineFrom(place[1]), rank: stated})
		}
	}
	if len(aspectScore().FindAllStringIndex(p.lower, 2)) < 2 {
		statements = append(statements, aspects...)
	}
	// The answer of the judged text is often a number, so "Answer: 4" is a rating only if the reply says nothing else.
	isAll := len(lines(p.text)) == 1 && strings.HasPrefix(strings.TrimLeft(p.lower, dress), "answer")
	for _, s := range p.announcements(answerNouns, finalVerdicts) {
		if s.rank == marked && (s.enclosed || s.lead == "" && isAll) {
			s.rank, s.final = concluded, false
			statements = append(statements, s)
		}
	}
	return statements
}

func (p page) labelStatements() []statement {
	statements, aspects := p.announcedVerdicts()
	all := lines(p.text)
	if len(all) == 0 {
		return nil
	}
	last := all[len(all)-1]
	for _, s := range p.announcements(answerNouns, finalVerdicts) {
		if atEdge := s.start <= all[0].end || s.start >= last.start; s.rank == marked && (atEdge || s.enclosed) && ownLead().MatchString(s.lead) {
			s.rank, s.final = stated, false
			statements = append(statements, s)
		}
	}
	if len(aspects) > 1 {
		aspects = nil
	}
	for _, line := range all {
		if _, value, found := strings.Cut(p.of(line), ": "); found && len(aspects) > 0 {
			aspects = append(aspects, statement{span: span{line.end - len(value), line.end}, rank: concluded, rival: true})
		}
	}
	closing := span{sentenceStart(p.lower, last.start+len(strings.TrimRight(p.of(last), dress+".!"))), last.end}
	return slices.Concat(statements, aspects, p.summingUp(closing), p.preferences(closing))
}

// summingUp reads a closing sentence that is a label, or says that the judged answer is one.
func (p page) summingUp(sentence span) []statement {
	sentence.start = sentence.end - len(strings.TrimLeft(p.of(sentence), dress))
	lower := p.lowerOf(sentence)
	if place := description().FindStringIndex(lower); place != nil {
		sentence.start += place[1]
	} else if strings.Trim(lower[len(beforeReason(lower)):], verdictDress) != "" {
		return nil
	}
	return []statement{{span: sentence, rank: implied}}
}

// preferences finds the sentences that prefer one output. Only the first and the closing one can give the verdict.
func (p page) preferences(closing span) (found []statement) {
	for at := range preferring.places(p.lower) {
		rest, _ := firstSentence(p.lower[at:min(len(p.lower), at+reach)])
		start := sentenceStart(p.lower, at)
		for _, s := range p.preferred(span{start, at + len(rest)}) {
			s.rival = start > 0 && start < closing.start
			found = append(found, s)
		}
	}
	return found
}

// preferred reads "Response A is better", where the label is "Response A" or "A".
func (p page) preferred(sentence span) []statement {
	lower := p.lowerOf(sentence)
	place := preference().FindStringSubmatchIndex(lower)
	if place == nil || doubts.in(lower[:place[1]]) || conditions.in(lower[:place[1]]) || denials.in(lower[:place[3]]) || reservations.in(lower[place[3]:]) {
		return nil
	}
	subject := span{sentence.start + place[2], sentence.start + place[3]}
	letter, _ := contestants.cut(strings.TrimLeft(p.lowerOf(subject), dress))
	return []statement{{span: subject, rank: implied}, {span: span{subject.end - len(letter), subject.end}, rank: implied}}
}

func beforeReason(stated string) string {
	if end := afterVerdict().FindStringIndex(stated); end != nil {
		return stated[:end[0]]
	}
	return stated
}
