// Package m2 reads gold edits in the M2 format, and scores corrected sentences
// against them by MaxMatch, as the CoNLL-2014 shared task's scorer does.
package m2

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Sentence is one block of an M2 file.
type Sentence struct {
	Block      string // as written; Parse reads it back, so it is all that needs storing
	Tokens     []string
	Annotators []Annotator // at least one, by rising number
}

// Text returns the uncorrected sentence.
func (s Sentence) Text() string { return strings.Join(s.Tokens, " ") }

// An Annotator is one person's edits to a sentence, in file order.
type Annotator struct {
	Number int
	Edits  []GoldEdit
}

// A GoldEdit replaces the tokens from Start up to End with any one of its corrections.
type GoldEdit struct {
	Start, End  int
	Corrections [][]string // each a list of tokens; an empty list deletes
}

// A SyntaxError is a fault in an M2 file. Callers add the file's name.
type SyntaxError struct {
	Line    int // from 1; 0 for the whole file
	Problem string
}

func (e *SyntaxError) Error() string {
	message := e.Problem + "\n  A block is a line \"S tokens\", then lines \"A start end|||type|||correction|||REQUIRED|||-NONE-|||annotator\""
	if e.Line == 0 {
		return message
	}
	return fmt.Sprintf("line %d: %s", e.Line, message)
}

// maxAnnotators is far above the ten or so of the most annotated public sets.
const maxAnnotators = 100

// Parse reads an M2 file.
func Parse(text string) ([]Sentence, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	var sentences []Sentence
	number, offset, blockStart, inBlock := 0, 0, 0, false
	for raw := range strings.Lines(text) {
		number++
		line := strings.TrimSpace(raw)
		var problem string
		switch kind, rest, _ := strings.Cut(strings.Replace(line, "\t", " ", 1), " "); {
		case line == "":
			inBlock = false
		case kind == "S":
			sentences = append(sentences, Sentence{Tokens: strings.Fields(rest)})
			blockStart, inBlock = offset, true
			if count := len(sentences[len(sentences)-1].Tokens); count > MaxTokens {
				problem = fmt.Sprintf("the sentence has %d tokens, and the limit is %d", count, MaxTokens)
			}
		case kind != "A":
			problem = "the line starts with neither S nor A"
		case !inBlock:
			problem = "the edit has no sentence above it in its block"
		default:
			problem = sentences[len(sentences)-1].addEdit(rest)
		}
		if problem != "" {
			return nil, &SyntaxError{number, problem}
		}
		if offset += len(raw); inBlock {
			sentences[len(sentences)-1].Block = text[blockStart:offset]
		}
	}
	if len(sentences) == 0 {
		return nil, &SyntaxError{Problem: "there are no sentences"}
	}
	for i := range sentences {
		if sentences[i].Annotators == nil {
			sentences[i].Annotators = []Annotator{{}}
		}
	}
	return sentences, nil
}

func (s *Sentence) addEdit(line string) (problem string) {
	fields := strings.Split(line, "|||")
	if len(fields) != 6 {
		return fmt.Sprintf("the edit has %d fields, not 6", len(fields))
	}
	number, err := strconv.Atoi(strings.TrimSpace(fields[5]))
	if err != nil || number < 0 {
		return fmt.Sprintf("the annotator %.40q is not a number from 0", fields[5])
	}
	at, known := slices.BinarySearchFunc(s.Annotators, number, func(a Annotator, n int) int { return a.Number - n })
	if !known {
		if len(s.Annotators) == maxAnnotators {
			return fmt.Sprintf("the sentence has more than the limit of %d annotators", maxAnnotators)
		}
		s.Annotators = slices.Insert(s.Annotators, at, Annotator{Number: number})
	}
	if strings.TrimSpace(fields[1]) == "noop" {
		return ""
	}
	var edit GoldEdit
	offsets := strings.Fields(fields[0])
	var startErr, endErr error
	if len(offsets) == 2 {
		edit.Start, startErr = strconv.Atoi(offsets[0])
		edit.End, endErr = strconv.Atoi(offsets[1])
	}
	if len(offsets) != 2 || startErr != nil || endErr != nil {
		return fmt.Sprintf("the offsets %.40q are not two whole numbers", fields[0])
	}
	if edit.Start < 0 || edit.End < edit.Start || edit.End > len(s.Tokens) {
		return fmt.Sprintf("tokens %d to %d are not within the sentence's %d", edit.Start, edit.End, len(s.Tokens))
	}
	for correction := range strings.SplitSeq(fields[2], "||") {
		if strings.TrimSpace(correction) == "-NONE-" {
			correction = ""
		}
		edit.Corrections = append(edit.Corrections, strings.Fields(correction))
	}
	s.Annotators[at].Edits = append(s.Annotators[at].Edits, edit)
	return ""
}
