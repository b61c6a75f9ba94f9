package content

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Parts identify an item of a harness, each as canonical JSON. A nil part is one that the item lacks.
type Parts struct {
	Question, Choices jsontext.Value
	// Target is the right answer, or the assertions that stand for one, with their graders.
	Target jsontext.Value
}

// harness says how one tool's items are stored, hashed and shown, and how its metrics were scored. It is part of
// the file format: an import and the upgrade of an old file must arrive at the same hashes.
type harness struct {
	// questionKey and targetKey are those of the parts in a stored input.
	questionKey, targetKey string

	hash     func(r *Reader, p *hashing, item Parts, metadata string)
	scoring  func(r *Reader, settings object, metric string) []Setting
	describe func(item Parts, metadata object) Description
}

// harnesses is by the format that an import records.
var harnesses = map[string]*harness{
	"inspect":   {"input", "target", hashSample, inspectScoring, describeSample},
	"lm-eval":   {"doc", "target", hashDoc, lmEvalScoring, describeDoc},
	"promptfoo": {"vars", "assert", hashTest, promptfooScoring, describeTest},
}

func (h *harness) partsOf(input object) Parts {
	return Parts{Question: input[h.questionKey], Choices: input["choices"], Target: input[h.targetKey]}
}

// Input returns the text under which a harness's item is stored.
func (r *Reader) Input(item Parts) string {
	parts, members := object{r.harness.questionKey: item.Question, "choices": item.Choices, r.harness.targetKey: item.Target}, []string{}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if parts[key] != nil {
			members = append(members, `"`+key+`":`+string(parts[key]))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// ReadParts is Read for an item that is still in its parts.
func (r *Reader) ReadParts(item Parts, metadata string) Fields {
	var p hashing
	r.harness.hash(r, &p, item, metadata)
	return p.hashes()
}

// IsHarness reports a format whose inputs are JSON objects of an item's Parts.
func IsHarness(format string) bool { return harnesses[format] != nil }
