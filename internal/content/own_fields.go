package content

import (
	"slices"
	"strings"
	"unicode"
)

// The words by which a name says that its field is about a run's answer, and no part of the item.
var (
	// Wherever one of these stands, the field says what the answer took, or who or what gave or judged it.
	ofTheCall = strings.Fields(`latency elapsed runtime ms msec ttft tokens usage cost usd timestamp tstamp retries
		model llm judge grader scorer evaluator annotator generator provider endpoint checkpoint hostname seed logprob logprobs logits
		run trace span error errors exception traceback stderr stdout command params`)
	// These make a field the item's, as in expected_output or previous_response.
	ofTheItem = strings.Fields(`expected reference ref gold golden ground truth true correct ideal target relevant
		previous prior history input source question user`)
	ofTheAnswer = strings.Fields(`output outputs response responses resp resps completion completions prediction predictions predicted pred preds
		generation generations generated actual extracted parsed retrieved retrieval reasoning thinking thought thoughts cot
		rationale justification explanation critique feedback judgment judgement verdict grade score scores winner preference reward confidence
		trajectory traj rollout attempt trial epoch repeat prompt finish stop termination eval evaluation experiment metric metrics stats patch`)
	// These say so only at the end of a name: start_time is the run's, and time_zone is not.
	ownEndings = strings.Fields(`at time duration seconds secs reason status result results passed success temperature commit`)
	// ownNames are spelt without separators.
	ownNames = strings.Fields(`date datetime ts created started finished start end requestid reqid callid jobid batchid sessionid messageid uuid
		system systemname systemfingerprint systemmessage variant engine backend host worker device gpu sha gitsha commithash topp topk config settings
		contexts toolcalls toolscalled solution hypothesis cached cachehit priceperexample timeperexample userprompt infosource`)
)

// isRunsOwn reports a field without a usual name that is known to describe a run, such as a latency or a request's id.
// Recorded digests follow it, so a change makes copies without text of earlier runs unverified.
func isRunsOwn(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	hasAny := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch {
	case len(words) == 0:
		return false
	case hasAny(ofTheCall) && !slices.Contains(rightAnswerWords, words[0]), slices.Contains(ownNames, strings.Join(words, "")):
		return true
	}
	return !hasAny(ofTheItem) && (hasAny(ofTheAnswer) || slices.Contains(ownEndings, words[len(words)-1]))
}

// DescribesRun is isRunsOwn for a field as it is spelt.
func DescribesRun(field string) bool { return isRunsOwn(plainName(field)) }

// rightAnswerWords start the name of a right answer, even one such as expected_error.
var rightAnswerWords = strings.Fields(`expected reference gold golden ground true correct target`)
