package content

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Sheet is all that a run was given for an item, and what counted as right.
type Sheet struct {
	Description
	// Asked is the question without its passage.
	Asked            string
	Passages, Fields []Field
	Options          []Choice

	varying map[string]bool
}

// Field is a named text.
type Field struct{ Name, Text string }

// Answer is what the metadata of one answer says.
type Answer struct {
	// Reasons are what a judge or grader said, and Fields are the rest that is the run's own.
	Reasons, Fields []Field
	// Picks has an entry for each of the sheet's options, or none.
	Picks []Pick
}

var (
	passages    = strings.Fields(`passage passages context contexts article document documents premise story background`)
	reasonWords = strings.Fields(`reason reasons reasoning rationale explanation justification critique feedback`)
	endingWords = strings.Fields(`finish stop end termination exit`)
)

// Varying names the fields on which some of an item's metadata disagree. They describe an answer, not the item.
func Varying(metadata ...string) map[string]bool {
	metadata = slices.Compact(slices.DeleteFunc(slices.Clone(metadata), func(one string) bool { return one == "" }))
	if len(metadata) < 2 {
		return nil
	}
	first, varying := map[string]string{}, map[string]bool{}
	for _, one := range metadata {
		for name, value := range objectOf(one) {
			if before, seen := first[name]; !seen {
				first[name] = spelling(value)
			} else if before != spelling(value) {
				varying[name] = true
			}
		}
	}
	return varying
}

// SheetOf reads an item from its input and the metadata that its dataset and one run have of it.
func SheetOf(format, input, ofDataset, ofRun string, varying map[string]bool) Sheet {
	s := Sheet{Description: Describe(format, input, cmp.Or(ofDataset, ofRun)), varying: varying}
	s.Asked = strings.TrimPrefix(s.Question, s.passage)
	fields, own := object{}, objectOf(ofRun)
	for name, value := range own {
		if !s.isOfAnswer(name) {
			fields[name] = value
		}
	}
	maps.Copy(fields, objectOf(ofDataset))
	if format == "lm-eval" {
		maps.Copy(fields, objectOf(objectOf(input)["doc"]))
	}
	for _, f := range s.unread(fields) {
		if slices.Contains(passages, plainName(f.Name)) {
			s.Passages = append(s.Passages, f)
		} else {
			s.Fields = append(s.Fields, f)
		}
	}
	s.setOptions(format, scoredChoicesIn(own))
	return s
}

func (s Sheet) isOfAnswer(column string) bool {
	return s.varying[column] || fieldOf(column) == "" && isRunsOwn(plainName(column))
}

// unread lists the fields that say something which the description does not.
func (s Sheet) unread(fields object) (list []Field) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text := readable(fields[name])
		if text != "" && text != s.Asked && name != ScoredChoicesField && !slices.Contains(s.used, name) {
			list = append(list, Field{name, text})
		}
	}
	return list
}

// readable gives a list of passages a line each.
func readable(value jsontext.Value) string {
	const longestName = 60
	if list := texts(value); slices.ContainsFunc(list, func(text string) bool { return len(text) > longestName }) {
		return strings.Join(list, "\n")
	}
	return textOf(value)
}

// AnswerOf reads an answer's metadata. said is what a scorer took for the answer, or else the whole output.
func (s Sheet) AnswerOf(metadata, said string) (a Answer) {
	fields := objectOf(metadata)
	a.Picks = s.picksOf(scoredChoicesIn(fields), cmp.Or(textOf(fields["extracted"]), said))
	for _, f := range s.unread(fields) {
		words := strings.FieldsFunc(plainName(f.Name), func(r rune) bool { return !unicode.IsLetter(r) })
		isAmong := func(list []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
		}
		switch {
		case !s.isOfAnswer(f.Name):
		case isAmong(reasonWords) && !isAmong(endingWords):
			a.Reasons = append(a.Reasons, f)
		default:
			a.Fields = append(a.Fields, f)
		}
	}
	return a
}
