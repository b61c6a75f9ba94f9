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

	passage  string   // which starts Question
	labels   []string // of the choices, where the item has its own
	numbered bool     // the choices are fields such as option1, so a number may count them from 0 or from 1
	used     []string // the fields that it was read from
}

// Describe finds an item's question, choices and target in its input and its metadata, which is JSON.
func Describe(format, input, metadata string) Description {
	if h, item := harnesses[format], objectOf(input); h != nil && item != nil {
		return h.describe(h.partsOf(item), objectOf(metadata))
	}
	d := describeRow(objectOf(metadata))
	if input != "" {
		d.Question, d.passage = input, ""
	}
	return d
}

func describeRow(row object) (d Description) {
	keys := slices.Sorted(maps.Keys(row))
	question := cmp.Or(MainField(keys), firstOf(otherQuestions, keys))
	if question != "" {
		d.Question = conversation(row[question])
		if passage := firstOf([]string{"passage", "context", "article"}, keys); passage != "" {
			d.passage = textOf(row[passage]) + "\n"
			d.Question = d.passage + d.Question
		}
	}
	for _, key := range keys {
		if field := fieldOf(key); field == "choices" || field == "options" || key == "endings" {
			d.addChoices(key, row[key])
		}
	}
	gold := firstOf(golds, keys)
	d.Target, d.used = strings.Join(texts(row[gold]), " | "), append(d.used, question, gold)
	return d
}

func (d *Description) addChoices(key string, value jsontext.Value) {
	d.used = append(d.used, key)
	if strings.HasSuffix(key, ".label") {
		d.labels = texts(value)
		return
	}
	if labelled := objectOf(value); labelled["text"] != nil {
		value, d.labels = labelled["text"], texts(labelled["label"])
	}
	// A task may copy its list of choices under a second name.
	if choices := texts(value); len(choices) == 1 || !slices.Equal(choices, d.Choices) {
		d.Choices, d.numbered = append(d.Choices, choices...), len(choices) == 1
	}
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
