package content

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Description is an item as a person would read it.
type Description struct {
	Question string   `json:"question,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	Target   string   `json:"target,omitempty"`
}

// Describe finds an item's question, choices and target in its input and its metadata, which is JSON.
func Describe(format, input, metadata string) Description {
	if h, item := harnesses[format], objectOf(input); h != nil && item != nil {
		return h.describe(h.partsOf(item), objectOf(metadata))
	}
	d := describeRow(objectOf(metadata))
	d.Question = cmp.Or(input, d.Question)
	return d
}

func describeRow(row object) (d Description) {
	keys := slices.Sorted(maps.Keys(row))
	question := cmp.Or(MainField(keys), firstOf(otherQuestions, keys))
	if question != "" {
		d.Question = conversation(row[question])
		if passage := firstOf([]string{"passage", "context", "article"}, keys); passage != "" {
			d.Question = textOf(row[passage]) + "\n" + d.Question
		}
	}
	for _, key := range keys {
		if field := fieldOf(key); (field == "choices" || field == "options" || key == "endings") && !strings.HasSuffix(key, ".label") {
			if labelled := objectOf(row[key]); labelled["text"] != nil {
				d.Choices = append(d.Choices, texts(labelled["text"])...)
			} else {
				d.Choices = append(d.Choices, texts(row[key])...)
			}
		}
	}
	d.Target = strings.Join(texts(row[firstOf(golds, keys)]), " | ")
	return d
}

// texts returns the elements of a list, or any other value alone.
func texts(value jsontext.Value) (all []string) {
	var list []jsontext.Value
	if !parse(value, &list) {
		list = []jsontext.Value{value}
	}
	for _, element := range list {
		if text := textOf(element); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// lines gives a sole member's value, or else a line for each member.
func lines(members object) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if len(members) == 1 {
			return textOf(members[key])
		}
		all = append(all, key+": "+textOf(members[key]))
	}
	return strings.Join(all, "\n")
}

// conversation writes chat messages a line each, with [image] and the like for their media.
func conversation(input jsontext.Value) string {
	var messages []object
	if !parse(input, &messages) || slices.ContainsFunc(messages, func(m object) bool { return m["content"] == nil }) {
		return textOf(input)
	}
	var turns []string
	for _, message := range messages {
		said := textOf(message["content"])
		var content []object
		if parse(message["content"], &content) {
			var words []string
			for _, part := range content {
				words = append(words, cmp.Or(textOf(part["text"]), "["+cmp.Or(textOf(part["type"]), strings.Join(slices.Sorted(maps.Keys(part)), " "))+"]"))
			}
			said = strings.Join(words, " ")
		}
		if len(messages) > 1 {
			said = textOf(message["role"]) + ": " + said
		}
		turns = append(turns, said)
	}
	return strings.Join(turns, "\n")
}
