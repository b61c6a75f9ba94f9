package transfer

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
)

// What stands in a step's params for a string that is gone.
const (
	withheldMark  = "(withheld)"
	forgottenMark = "(forgotten)"
)

// freeSections are the parts of params in which even the keys are a user's or another tool's.
var freeSections = []string{"settings", "fingerprint", "outside_programs"}

// labelParams are the public parameters that repeat a label, with its column.
var labelParams = map[string]string{"task": "task", "preprocessing_profile": "preprocessing", "labellers": "labeller", "metric": "metric"}

// settingWords make up the keys that are shared within a free section, as in max_new_tokens.
const settingWords = ` action alpha args backend batch beam beams best bootstrap chunk chunking chunks command config count dims do dtype
	early effort env epoch epochs few fewshot fps frequency gen generate generation gripper high id invalid iters k kwargs length limit low map max
	min model n name new ngram no num numpy of options overlap p params penalty plan presence preprocessing prompt prompts provider random range
	rate reasoning reduce repeat repeats repetition resamples retries revision sample samples seed sentences set settings shot shots shuffle
	size skip source state steps stop stopping system task temperature threshold timeout token tokenize tokens top torch truncation type user
	version word words `

func isSettingKey(key string) bool {
	known := strings.Fields(settingWords)
	words := strings.FieldsFunc(key, func(r rune) bool { return r == '_' || r == '-' })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}

// paramsEditor rewrites the free text in a step's params.
type paramsEditor struct {
	shared  []string
	replace func(text string) string
	// dropKeys leaves out the keys that may be private.
	dropKeys bool
	// concealsLabel, if set, chooses the private labels that give way to their stand-ins.
	concealsLabel func(label string) bool
	changed       bool
}

func (e *paramsEditor) isShared(path string) bool {
	parent := path[:strings.LastIndex(path, ".")+1]
	return slices.Contains(e.shared, path) || slices.Contains(e.shared, parent+"*")
}

func (e *paramsEditor) edit(value jsontext.Value, path string) jsontext.Value {
	switch value.Kind() {
	case '"':
		var text string
		json.Unmarshal(value, &text)
		replacement := text
		// Another tool fills in the conditions, and may put anything there.
		if !e.isShared(path) || strings.HasPrefix(path, "conditions.") && (db.IsProseLabel(text) || !isCategory(text)) {
			replacement = e.replace(text)
		} else if column, isLabel := labelParams[path]; isLabel && e.concealsLabel != nil && e.concealsLabel(text) {
			replacement = db.PublicLabel(column, text)
		}
		if replacement != text {
			e.changed = true
			return db.JSON(replacement)
		}
	case '[':
		var elements []jsontext.Value
		json.Unmarshal(value, &elements)
		for i := range elements {
			elements[i] = e.edit(elements[i], path)
		}
		return db.JSON(elements)
	case '{':
		var members map[string]jsontext.Value
		json.Unmarshal(value, &members)
		section, _, _ := strings.Cut(path, ".")
		edited := make(map[string]jsontext.Value, len(members))
		for key, member := range members {
			within := strings.TrimPrefix(path+"."+key, ".")
			if e.dropKeys && slices.Contains(freeSections, section) && !e.isShared(within) && !(section == "settings" && isSettingKey(key)) {
				edited["others"] = db.JSON("withheld")
			} else {
				edited[key] = e.edit(member, within)
			}
		}
		return db.JSON(edited)
	}
	return value
}

// PublicParams returns params with only the listed strings, and the numbers and booleans under keys that cannot be private.
func PublicParams(s *db.Step) jsontext.Value {
	e := paramsEditor{shared: s.Public, dropKeys: true, concealsLabel: func(string) bool { return true }, replace: func(text string) string {
		if text == forgottenMark {
			return text
		}
		return withheldMark
	}}
	return e.edit(s.Params, "")
}

// withoutPromptHashes gives each prompt's hash a stand-in, so that compare still sees which runs differ in it.
func withoutPromptHashes(all jsontext.Value, given standIns) jsontext.Value {
	var params, conditions map[string]jsontext.Value
	if json.Unmarshal(all, &params) != nil || json.Unmarshal(params["conditions"], &conditions) != nil || conditions == nil {
		return all
	}
	for _, key := range []string{"prompt", "prompt_template"} {
		var hash string
		if json.Unmarshal(conditions[key], &hash); hash != "" && !strings.HasPrefix(hash, db.StandInPrefix) {
			standIn := given.of(db.HashOf(key, hash), "")
			conditions[key] = db.JSON(db.StandInPrefix + standIn.Short())
		}
	}
	params["conditions"] = db.JSON(conditions)
	return db.JSON(params)
}

// scrubParams forgets the free-text strings that match, and reports whether there were any.
func scrubParams(s *db.Step, matches func(text string) bool) bool {
	e := paramsEditor{shared: s.Public, replace: func(text string) string {
		if text != withheldMark && text != forgottenMark && matches(text) {
			return forgottenMark
		}
		return text
	}}
	if edited := e.edit(s.Params, ""); e.changed {
		s.Scrub(edited)
	}
	return e.changed
}
