package extract

import (
	"errors"
	"slices"
	"strings"
)

var (
	answerNouns  = oneOf("answer")
	finalAnswers = oneOf("final")
	// otherAnswers close the lead of an answer that is not the reply's own.
	otherAnswers = oneOf("to|wrong|incorrect|an|each|your|previous|tempting|common|possible")
	conditions   = oneOf("if|unless|otherwise|suppose|assuming|had")
	doubts       = oneOf("maybe|perhaps|possibly|might|may be|could be|could also|whether|not sure|unsure|not certain|don't think|not think")
	givingUp     = oneOf("cannot be determined|cannot determine|can't determine|cannot tell|can't tell|impossible to|not possible to|unable to|" +
		"not enough information|insufficient information|more information|don't know|do not know|not sure|no solution")
	denials   = oneOf("not|isn't|isn’t|can't be|cannot be|not be|never|neither|nor|rather than|instead of")
	signposts = oneOf("so|therefore|thus|hence")
	// A retraction withdraws what was stated. A second thought does so only if another answer is stated after it.
	retractions    = oneOf("no, wait|no wait|wait, no|wait no|hmm no|hmm, no|i made a mistake|i made an error|i was wrong|wait, that's wrong|wait, that is wrong|wait, that's not|scratch that")
	secondThoughts = oneOf("wait,|wait.|wait:|actually,|correction|mistake|on second thought|reconsider|re-evaluate|recalculate|apologize")
	// hearsay opens what others would answer.
	hearsay = pattern(`\b(?:many|some|most|people|students|others) (?:would |may |often |wrongly |mistakenly )?(?:think|believe|assume|say|guess)\b`)
	// A model that was shown examples may go on to make up the next one.
	nextQuestions = oneOf("\nq:|\nquestion:|\nproblem:")
)

// answerKind is what differs between reading a number and reading a choice.
type answerKind[V any] interface {
	// explicit adds its own ways to state an answer to those that all kinds share, and drops any that it cannot trust.
	explicit(shared []statement) []statement
	// inferred finds the weaker evidence.
	inferred() []statement
	read(statement) (V, error)
	same(a, b V) bool
}

// answerOf reads a reply to a question. One that is unfinished has no conclusion, so its working is never read.
func answerOf[V any](p page, kind answerKind[V]) (V, bool) {
	statements := p.standing(kind.explicit(p.answers()))
	isWeak := func(s statement) bool { return s.rank >= implied }
	answer, err := decide(slices.DeleteFunc(slices.Clone(statements), isWeak), kind.read, kind.same)
	if errors.Is(err, errSilent) {
		if p.unfinished {
			statements = nil
		}
		for i := range statements {
			statements[i].draft = 0
		}
		answer, err = decide(append(statements, p.unretracted(kind.inferred())...), kind.read, kind.same)
	}
	return answer, err == nil
}

// answers finds the statements that any kind of answer can be given in.
func (p page) answers() []statement {
	found := slices.Concat(p.between(`\boxed{`, "}"), p.between(`\fbox{`, "}"), p.between("<answer>", "</answer>"), p.announcements(answerNouns, finalAnswers))
	for _, end := range (phrases{"答案"}).places(p.lower) {
		rest := strings.TrimLeft(p.text[end:], "是为:：")
		if len(rest) < len(p.text)-end {
			found = append(found, statement{span: p.lineFrom(len(p.text) - len(rest)), rank: stated})
		}
	}
	return found
}

// standing keeps the statements that a reply commits to, and weakens those that depend on a condition.
func (p page) standing(statements []statement) (kept []statement) {
	first := len(p.text)
	for _, s := range statements {
		if !s.enclosed {
			if sentence, _ := firstSentence(p.lowerOf(s.span)); strings.HasSuffix(sentence, "?") || otherAnswers.close(s.lead) || doubts.in(s.lead[strings.LastIndex(s.lead, ", so")+1:]) || isHearsay(s.lead) {
				continue
			} else if s.rank == stated && !s.final && conditions.in(s.lead) {
				s.rank = implied
			} else if closes := strings.TrimSpace(p.lower[s.start+len(sentence):]) == ""; closes && signposts.open(s.lead) {
				s.final = true
			}
		}
		kept, first = append(kept, s), min(first, s.start)
	}
	end := first + nextQuestions.index(p.lower[first:])
	var corrections []int
	if len(kept) > 1 {
		for at := range secondThoughts.places(p.lower[first:end]) {
			corrections = append(corrections, first+at)
		}
		slices.Sort(corrections)
	}
	for i := range kept {
		kept[i].draft, _ = slices.BinarySearch(corrections, kept[i].start)
	}
	p.lower = p.lower[:end]
	return p.unretracted(slices.DeleteFunc(kept, func(s statement) bool { return s.start > end }))
}

var contrasts = oneOf("but|yet|however|though|so")

// isHearsay reports a text that ends within what others would answer.
func isHearsay(lead string) bool {
	places := hearsay().FindAllStringIndex(lead, -1)
	return len(places) > 0 && !contrasts.in(lead[places[len(places)-1][1]:])
}

func (p page) unretracted(statements []statement) []statement {
	first := len(p.lower)
	for _, s := range statements {
		first = min(first, s.start)
	}
	last := 0
	for at := range retractions.places(p.lower[first:]) {
		last = max(last, first+at)
	}
	return slices.DeleteFunc(statements, func(s statement) bool { return s.start < last })
}

var asides = oneOf("note|check|to check|to verify|verification|let me know|i checked|we can check|we can verify|double-check")

// conclusion finds the last sentence that could hold an answer. There is none if it only asks, or if the reply gives up after it.
func (p page) conclusion(holdsAnswer func(sentence span) bool) []statement {
	for end := len(p.lower); end > 0 && !p.unfinished; {
		sentence := span{sentenceStart(p.lower, end-1), end}
		end, sentence.start = sentence.start, end-len(strings.TrimLeft(p.of(sentence), " "))
		lower := strings.Trim(p.lowerOf(sentence), dress+"\n(")
		if givingUp.in(lower) {
			break
		} else if asides.open(lower) || !holdsAnswer(sentence) {
			continue
		} else if strings.HasSuffix(lower, "?") {
			break
		}
		return []statement{{span: sentence, rank: concluded}}
	}
	return nil
}
