package content

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The formats whose inputs are JSON objects of several fields.
const (
	Inspect   = "inspect"
	LMEval    = "lm-eval"
	Promptfoo = "promptfoo"
)

// Table is the format of CSV, JSON and the like.
const Table = "table"

// IsHarness reports whether a format is one of those.
func IsHarness(format string) bool {
	return format == Inspect || format == LMEval || format == Promptfoo
}

const (
	hashBytes = 6
	// leftOut stands for the hash of content that a log does not hold.
	leftOut     = "?"
	graderField = "grader"
	// plainLines is a table's input with LF for CRLF, since CSV cannot tell the two apart within a cell.
	plainLines = "lines"
)

func shortHash(sum []byte) string { return base64.RawURLEncoding.EncodeToString(sum[:hashBytes]) }

// Hash is the short hash of a text.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return shortHash(sum[:])
}

// Fields is the hashes of an item's fields, such as "question=AbCd1234 choices:EfGh5678".
// The one with = is the question, where that is not simply the item's input. The others hash
// the question too, so that a short one, such as a target, cannot be guessed from its hash.
type Fields struct {
	Shared string
	// Guessable holds those of an item without a question. They stay out of shares.
	Guessable string
	// Known says that the question is there, and that the log left nothing out.
	Known bool
}

// parts is an item taken apart.
type parts struct {
	questionName string // "" where the question is the item's input, or there is none
	question     string
	hasQuestion  bool
	values       map[string]string
	missing      []string
}

func (p *parts) ask(name, question string) {
	p.questionName, p.question, p.hasQuestion = name, question, true
}

func (p *parts) add(field, value string) {
	if value == "" {
		return
	}
	if p.values == nil {
		p.values = map[string]string{}
	}
	p.values[field] += value + "\x00"
}

func (p *parts) hashes() Fields {
	var tokens []string
	if p.questionName != "" {
		tokens = append(tokens, p.questionName+"="+Hash(p.question))
	}
	for _, field := range slices.Sorted(maps.Keys(p.values)) {
		hash := leftOut
		if !slices.Contains(p.missing, field) {
			hash = Hash(p.question + "\x00" + p.values[field])
		}
		tokens = append(tokens, field+":"+hash)
	}
	if !p.hasQuestion {
		return Fields{Guessable: strings.Join(tokens, " ")}
	}
	return Fields{Shared: strings.Join(tokens, " "), Known: len(p.missing) == 0}
}

// Reader takes apart the items of one dataset or run, and gathers what they say of its scoring.
type Reader struct {
	Format    string
	IsDataset bool
	// OfRun lists ambiguous columns that the user has said are not the item's.
	OfRun  []string
	Others OtherFields

	fieldOfColumn map[string]string
	judges        map[string]map[string]bool // by column
	modelGraded   bool
}

// Read hashes the fields of an item, given its input, if it has one, and its metadata as JSON.
func (r *Reader) Read(input string, hasInput bool, metadata string) Fields {
	p := parts{question: input, hasQuestion: hasInput}
	switch {
	case !IsHarness(r.Format):
		if r.Format == Table && strings.Contains(input, "\r\n") {
			p.ask(plainLines, strings.ReplaceAll(input, "\r\n", "\n"))
		}
		r.readColumns(&p, objectOf(metadata))
	case !hasInput:
	case r.Format == Inspect:
		readSample(&p, objectOf(input), r.Others.withoutOwn(objectOf(metadata)))
	case r.Format == LMEval:
		item := objectOf(input)
		p.ask("doc", string(item["doc"]))
		p.add("target", textOf(item["target"]))
	default:
		r.readTest(&p, objectOf(input))
	}
	return p.hashes()
}

func (r *Reader) field(column string) string {
	field, seen := r.fieldOfColumn[column]
	if !seen {
		field = fieldOf(column)
		// A dataset's right answers are checked as a reference, by the metrics that use them.
		ofReference := isRightAnswer(field) || slices.Contains([]string{"answer", "answers", "label", "source"}, field)
		if r.IsDataset && ofReference || slices.ContainsFunc(r.OfRun, func(name string) bool { return fieldOf(name) == field }) {
			field = ""
		}
		if plain := plainName(column); !r.IsDataset && slices.Contains(judgeColumns, plain) {
			field = graderField
		}
		if r.fieldOfColumn == nil {
			r.fieldOfColumn = map[string]string{}
		}
		r.fieldOfColumn[column] = field
	}
	return field
}

func (r *Reader) readColumns(p *parts, metadata object) {
	var columns []string
	hasGold := false
	r.noteAnnotator(metadata)
	for column, value := range metadata {
		switch field := r.field(column); {
		case field == graderField:
			r.noteJudge(plainName(column), textOf(value))
		case field != "":
			columns, hasGold = append(columns, column), hasGold || kindOf(field) == gold
		}
	}
	slices.Sort(columns)
	if column := questionColumn(columns); !p.hasQuestion && column != "" {
		p.ask(plainName(column), textOf(metadata[column]))
		columns = slices.DeleteFunc(columns, func(other string) bool { return other == column })
	}
	for _, column := range columns {
		// Beside a right answer, an answer or label is the model's. Beside a question, so is a text.
		if field := r.field(column); field != "text" && !(hasGold && kindOf(field) == doubtful && field != "context") {
			p.add(field, spellingOf(field, metadata[column]))
		}
	}
}

func questionColumn(columns []string) string {
	return cmp.Or(MainField(columns), firstOf(rendereds, columns))
}

// QuestionIn returns the question that an item's metadata holds under one of the usual names, or "".
func QuestionIn(metadata string) string {
	fields := objectOf(metadata)
	if column := questionColumn(slices.Sorted(maps.Keys(fields))); column != "" {
		return textOf(fields[column])
	}
	return ""
}

// removedMedia is what Inspect writes for an image, sound or video under log_images=False.
const removedMedia = "<base64-data-removed>"

func readSample(p *parts, sample, metadata object) {
	question := textOf(sample["input"])
	var messages []object
	if sample["input"].Kind() == '[' && parse(sample["input"], &messages) {
		for _, message := range messages {
			var content []object
			if !parse(message["content"], &content) {
				continue
			}
			for _, part := range content {
				takeMedia(p, part)
			}
			message["content"] = encode(content)
		}
		question = string(encode(messages))
	}
	p.ask("input", question)
	p.add("choices", string(sample["choices"]))
	p.add("target", textOf(sample["target"]))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		// A solver may write to the metadata, so only the usual names are surely the item's.
		if field := fieldOf(key); kindOf(field) == asked && field != "input" {
			p.add(field, string(metadata[key]))
		} else {
			p.add("metadata", key+"\x00"+string(metadata[key]))
		}
	}
}

// takeMedia moves what a message's part shows into a field of its own, so that the text is checked even without it.
func takeMedia(p *parts, part object) {
	for _, field := range []string{"image", "audio", "video", "document"} {
		if data := textOf(part[field]); data != "" {
			if data == removedMedia || strings.HasPrefix(data, "attachment://") || strings.HasPrefix(data, "tc://") {
				p.missing = append(p.missing, field)
			}
			p.add(field, data)
			part[field] = jsontext.Value("null")
		}
	}
}

// readTest keeps what an assertion expects apart from how it is graded.
func (r *Reader) readTest(p *parts, test object) {
	p.ask("vars", string(test["vars"]))
	var read func(list jsontext.Value)
	read = func(list jsontext.Value) {
		var assertions []object
		if !parse(list, &assertions) {
			p.add("assert", string(list))
		}
		for _, assertion := range assertions {
			r.modelGraded = r.modelGraded || isModelGraded(textOf(assertion["type"]))
			for _, key := range slices.Sorted(maps.Keys(assertion)) {
				switch key {
				case "assert":
					read(assertion[key])
				case "provider", "rubricPrompt", "threshold", "weight", "config", "transform", "metric":
					p.add(graderField, key+string(assertion[key]))
				default:
					p.add("assert", key+string(assertion[key]))
				}
			}
		}
	}
	read(test["assert"])
}

func isModelGraded(assertion string) bool {
	assertion = strings.TrimPrefix(assertion, "not-")
	return strings.HasPrefix(assertion, "model-graded") || strings.HasPrefix(assertion, "context-") || strings.HasPrefix(assertion, "promptfoo:redteam") ||
		slices.Contains(strings.Fields("llm-rubric factuality g-eval answer-relevance select-best similar moderation conversation-relevance search-rubric"), assertion)
}
