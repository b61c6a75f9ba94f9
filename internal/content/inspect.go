package content

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// removedMedia is what Inspect writes for an image, sound or video under log_images=False.
const removedMedia = "<base64-data-removed>"

func hashSample(r *Reader, p *hashing, sample Parts, stored string) {
	question := textOf(sample.Question)
	var messages []object
	if sample.Question.Kind() == '[' && parse(sample.Question, &messages) {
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
	p.add("choices", string(sample.Choices))
	p.add("target", textOf(sample.Target))
	metadata := r.others.withoutOwn(objectOf(stored))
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
func takeMedia(p *hashing, part object) {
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

// inspectDefaults are the arguments of Inspect's own scorers that a task may or may not spell out.
var inspectDefaults = map[string][]string{
	"match":             {"location=end", "ignore_case=true", "numeric=false"},
	"includes":          {"ignore_case=true"},
	"pattern":           {"ignore_case=true", "match_all=false"},
	"answer":            {},
	"choice":            {},
	"exact":             {},
	"f1":                {},
	"model_graded_qa":   {"include_history=false", "partial_credit=false", "model_role=grader"},
	"model_graded_fact": {"include_history=false", "partial_credit=false", "model_role=grader"},
}

func inspectScoring(_ *Reader, settings object, metric string) []Setting {
	var scorers []struct {
		Name    string `json:"name"`
		Options object `json:"options"`
	}
	parse(settings["scorers"], &scorers)
	owner, _, _ := strings.Cut(metric, ".")
	uses := map[string]int{}
	for _, scorer := range scorers {
		name := scorer.Name[strings.LastIndex(scorer.Name, "/")+1:]
		// Inspect numbers the further scorers of one name from 1.
		numbered := name
		if uses[name] > 0 {
			numbered += string(encode(uses[name]))
		}
		if uses[name]++; numbered != owner {
			continue
		}
		defaults, builtIn := inspectDefaults[name]
		role := cmp.Or(textOf(scorer.Options["model_role"]), "grader")
		grader := cmp.Or(modelName(scorer.Options["model"]), modelName(objectOf(settings["model_roles"])[role]))
		maps.DeleteFunc(scorer.Options, func(key string, value jsontext.Value) bool {
			return key == "model" || value.Kind() == 'n' || slices.Contains(defaults, key+"="+textOf(value))
		})
		scoring := []Setting{optionsSetting(ScorerOptions, scorer.Options)}
		if strings.HasPrefix(name, "model_graded_") { // without a grader, the model grades itself
			scoring = append(scoring, NewSetting(Grader, cmp.Or(grader, textOf(settings["model"]))))
		} else if !builtIn && grader != "" {
			scoring = append(scoring, NewSetting(Grader, grader))
		}
		return scoring
	}
	return nil
}

func describeSample(sample Parts, metadata object) Description {
	d := Description{Question: conversation(sample.Question), Choices: texts(sample.Choices), Target: strings.Join(texts(sample.Target), " | ")}
	key := MainField(slices.Sorted(maps.Keys(metadata)))
	if d.used = []string{key}; key != "" && !strings.Contains(d.Question, textOf(metadata[key])) {
		d.Question += "\n" + key + ": " + textOf(metadata[key])
	}
	return d
}
