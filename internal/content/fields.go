// Package content says what an item is made of, and how a metric was scored, from
// what a run already stores. Two runs are alike only if both agree, whatever their names.
package content

import (
	"regexp"
	"slices"
	"strings"
)

// kind is what it means when a field differs between two runs.
type kind int

const (
	unrelated kind = iota
	// asked fields are the question itself.
	asked
	// given fields come with the question, as its choices do.
	given
	// gold fields are the right answer, which the model does not see.
	gold
	// relevance fields are the right answer of a search. They are no text to record as a reference.
	relevance
	// doubtful fields are the item's in some files and the run's in others.
	doubtful
	// rendered fields are the run's beside a question, and alone may be either.
	rendered
	// grading fields say how the item was scored.
	grading
)

// questions is in order of preference.
var (
	questions = strings.Fields(`input question query user_input problem problem_statement instruction input_text question_text source_text src`)
	givens    = strings.Fields(`choices options passage premise sentence sentence1 sentence2 source document article image image_path image_url
		audio video vars assert doc`)
	golds = strings.Fields(`target targets ground_truth ground_truths groundtruth gold gold_answer gold_label gold_index reference references
		reference_answer expected expected_output expected_answer correct_answer true_answer true_label y_true answer_key answerkey ideal`)
	relevances = strings.Fields(`qrel qrels relevance_labels relevance_judgments relevance_judgements relevance_grades`)
	doubtfuls  = strings.Fields(`context answer answers label metadata`)
	rendereds  = strings.Fields(`prompt text`)

	// wrappers hold an item's fields in nested JSON, as in doc.question.
	wrappers  = strings.Fields(`doc metadata item sample example inputs data vars`)
	oneChoice = regexp.MustCompile(`^(choice|option|ending)_?([a-j]|\d\d?)$`)
	// rightDocuments are named as relevant_docs, gold_passage_ids and reference_contexts are.
	rightDocuments = regexp.MustCompile(`^(relevant|positive|supporting|gold|golden|expected|reference|ground_truth)_` +
		`((doc|document|passage|chunk|context|ctx|item|page|url|fact)(s|_?ids?)?|ids)$`)
)

func kindOf(field string) kind {
	switch {
	case slices.Contains(questions, field):
		return asked
	case slices.Contains(givens, field):
		return given
	case slices.Contains(golds, field):
		return gold
	case slices.Contains(doubtfuls, field):
		return doubtful
	case slices.Contains(rendereds, field):
		return rendered
	case field == graderField:
		return grading
	case slices.Contains(relevances, field) || strings.Contains(field, "_") && rightDocuments.MatchString(field):
		return relevance
	}
	return unrelated
}

func isRightAnswer(field string) bool {
	k := kindOf(field)
	return k == gold || k == relevance
}

// plainName spells a column's name in snake case, without a wrapper.
func plainName(column string) string {
	name := strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(column)))
	if wrapper, inner, nested := strings.Cut(name, "."); nested && slices.Contains(wrappers, wrapper) {
		return inner
	}
	return name
}

// fieldOf returns the field that a column is, or is part of, or "".
func fieldOf(column string) string {
	name := plainName(column)
	if oneChoice.MatchString(name) || strings.HasPrefix(name, "choices.") || strings.HasPrefix(name, "options.") {
		return "choices"
	}
	if kindOf(name) == unrelated || slices.Contains([]string{graderField, "metadata", "vars", "assert", "doc"}, name) { // only harnesses have these
		return ""
	}
	return name
}

// IsField reports whether a column holds part of an item under one of the usual names, and so is no metric.
func IsField(column string) bool {
	k := kindOf(fieldOf(column))
	return k == asked || k == given || k == gold || k == rendered
}

// IsAmbiguous reports whether a column may belong to the item or to the run, so that users may have to say which.
func IsAmbiguous(column string) bool {
	k := kindOf(fieldOf(column))
	return k == doubtful || k == rendered
}

// MainField returns the column that holds the question, or "". It is never prompt, which may be the run's.
func MainField(columns []string) string {
	return firstOf(questions, columns)
}

func firstOf(fields, columns []string) string {
	first := ""
	for _, column := range columns {
		if at := slices.Index(fields, plainName(column)); at >= 0 {
			first, fields = column, fields[:at]
		}
	}
	return first
}

// PublicName returns the usual name that a column has, or "" for a name of the user's own, which a share may not reveal.
func PublicName(column string) string { return fieldOf(column) }

// IsReference reports whether a column holds the right answer under one of the usual names.
func IsReference(column string) bool {
	return kindOf(fieldOf(column)) == gold && !strings.HasSuffix(column, "_index")
}

// otherQuestions name what an item asks, where it has no main field.
var otherQuestions = []string{"prompt", "text", "sentence", "goal", "ctx"}

// MayBeQuestion reports a field, or a part of one, that Describe could take for an item's question.
func MayBeQuestion(field string) bool {
	whole, _, _ := strings.Cut(field, ".")
	return firstOf(slices.Concat(questions, otherQuestions), []string{field, whole}) != ""
}
