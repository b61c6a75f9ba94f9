package content

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Outcome is what two runs' copies of an item show.
type Outcome string

const (
	Same      Outcome = "same"
	Different Outcome = "different"
	// Ambiguous says that the only text differs, and may be the item or the run's prompt.
	Ambiguous Outcome = "ambiguous"
	// Unknown says that a run lacks the question.
	Unknown Outcome = "unknown"
	// LeftOut says that a log lacks part of the item.
	LeftOut Outcome = "left-out"
	// Doubtful says that a field differs which may be the item's or the run's.
	Doubtful Outcome = "doubtful"
	// Regraded says that the item is the same, and its scoring is not.
	Regraded Outcome = "regraded"
	// Reprompted says that the item is the same, and the prompt made of it is not.
	Reprompted Outcome = "reprompted"
)

// Item is what a run stores of an item. Input is the SHA-256 hash of its input, if it has one.
type Item struct {
	Input  []byte
	Fields string
}

type hashes struct {
	questionName, question string
	fields                 map[string]string
}

// read prefers the first of two hashes of a field.
func (i Item) read() hashes {
	h := hashes{fields: map[string]string{}}
	if len(i.Input) >= hashBytes {
		h.question = shortHash(i.Input)
	}
	for token := range strings.FieldsSeq(i.Fields) {
		if name, hash, isQuestion := strings.Cut(token, "="); isQuestion {
			h.questionName, h.question = name, hash
		} else if name, hash, _ := strings.Cut(token, ":"); h.fields[name] == "" {
			h.fields[name] = hash
		}
	}
	return h
}

// Likeness is the gravest outcome of an item, with the fields that lead to it. It names none where that is the input as a whole.
type Likeness struct {
	Outcome Outcome
	Fields  []string
	// Doubtful lists the fields that differ and may be the run's, whatever the outcome.
	Doubtful []string
}

// OnlyAnswersDiffer reports an item that is different in nothing but its right answer.
func (l Likeness) OnlyAnswersDiffer() bool {
	return l.Outcome == Different && len(l.Fields) > 0 && !slices.ContainsFunc(l.Fields, func(field string) bool { return !isRightAnswer(field) })
}

// Compare sets two runs' copies of an item side by side.
func Compare(a, b Item, ignoreAnswers bool) Likeness {
	x, y := a.read(), b.read()
	bothHaveInputs := len(a.Input) > 0 && len(b.Input) > 0
	inputsDiffer := bothHaveInputs && !bytes.Equal(a.Input, b.Input)
	var question []string
	if x.questionName == plainLines || y.questionName == plainLines {
		inputsDiffer = inputsDiffer && x.question != y.question
	} else if name := cmp.Or(x.questionName, y.questionName); name != "" {
		question = []string{name}
	}
	switch renderedX, renderedY := kindOf(x.questionName) == rendered, kindOf(y.questionName) == rendered; {
	case (x.question == "") != (y.question == ""): // so their fields were hashed differently
		return Likeness{Outcome: Unknown}
	case x.question == y.question || bothHaveInputs && !inputsDiffer:
	case renderedX && renderedY:
		return Likeness{Outcome: Ambiguous, Fields: question}
	case renderedX || renderedY:
		return Likeness{Outcome: Unknown}
	default:
		return Likeness{Outcome: Different, Fields: question}
	}

	found := map[Outcome][]string{}
	names := slices.AppendSeq(slices.Collect(maps.Keys(x.fields)), maps.Keys(y.fields))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		one, other := x.fields[name], y.fields[name]
		// A field that one file lacks is no evidence, unless the field is part of the input.
		if one == other && one != leftOut || (one == "" || other == "") && !inputsDiffer && one+other != leftOut {
			continue
		}
		outcome := Different
		switch k := kindOf(name); {
		case one == leftOut || other == leftOut:
			outcome = LeftOut
		case k == doubtful:
			outcome = Doubtful
		case k == grading:
			outcome = Regraded
		case k == rendered:
			outcome = Reprompted
		}
		found[outcome] = append(found[outcome], name)
	}
	if inputsDiffer && found[Different] == nil && found[LeftOut] == nil && found[Regraded] == nil {
		return Likeness{Outcome: Different}
	}
	if ignoreAnswers {
		if found[Different] = slices.DeleteFunc(found[Different], isRightAnswer); len(found[Different]) == 0 {
			delete(found, Different)
		}
	}
	for _, outcome := range []Outcome{Different, LeftOut, Doubtful, Regraded, Reprompted} {
		if found[outcome] != nil && (x.question != "" || outcome == Different) {
			return Likeness{outcome, found[outcome], found[Doubtful]}
		}
	}
	if x.question == "" {
		return Likeness{Outcome: Unknown, Doubtful: found[Doubtful]}
	}
	return Likeness{Outcome: Same}
}
