package content

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// hashTest keeps what an assertion expects apart from how it is graded.
func hashTest(r *Reader, p *hashing, test Parts, _ string) {
	p.ask("vars", string(test.Question))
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
	read(test.Target)
}

func isModelGraded(assertion string) bool {
	assertion = strings.TrimPrefix(assertion, "not-")
	return strings.HasPrefix(assertion, "model-graded") || strings.HasPrefix(assertion, "context-") || strings.HasPrefix(assertion, "promptfoo:redteam") ||
		slices.Contains(strings.Fields("llm-rubric factuality g-eval answer-relevance select-best similar moderation conversation-relevance search-rubric"), assertion)
}

// promptfooScoring gives any metric but usage a setting, which marks it as one that the items' assertions decide.
func promptfooScoring(r *Reader, settings object, metric string) []Setting {
	if usageMetric.MatchString(strings.ToLower(metric)) && !strings.HasPrefix(metric, "named.") {
		return nil
	}
	defaults, ofTests := objectOf(settings["default_test"]), objectOf(settings["test_grading"])
	code := "assertions"
	if threshold := textOf(defaults["threshold"]); metric == "success" && threshold != "" {
		code += " with a threshold of " + threshold
	}
	// Single tests may override the defaults.
	with := func(value, override string) string {
		if own := ofTests[override]; own != nil {
			return value + ", and tests' own " + strings.ReplaceAll(override, "_", " ") + " #" + Hash(string(own))
		}
		return value
	}
	if metric == "success" {
		code = with(code, "threshold")
	}
	scoring := []Setting{NewSetting(ScoringCode, code)}
	// A file of rows alone has no config, so only its tests can name a grader.
	if r.modelGraded && (settings["eval_id"] != nil || ofTests["provider"] != nil) {
		options := objectOf(defaults["options"])
		scoring = append(scoring, NewSetting(Grader, with(cmp.Or(modelName(options["provider"]), "the default"), "provider")),
			NewSetting(ScorerOptions, with(cmp.Or(textOf(options["rubricPrompt"]), "the defaults"), "rubric_prompt")))
	}
	return scoring
}

// placeholder is a variable in an assertion, perhaps with a path into it. One with a filter is left as it is written.
var placeholder = regexp.MustCompile(`\{\{\s*[\w.]+\s*\}\}`)

func describeTest(test Parts, _ object) Description {
	target := placeholder.ReplaceAllStringFunc(strings.Join(expectations(test.Target), "; "), func(written string) string {
		value := test.Question
		for name := range strings.SplitSeq(strings.TrimSpace(strings.Trim(written, "{}")), ".") {
			if value = objectOf(value)[name]; value == nil {
				return written
			}
		}
		return textOf(value)
	})
	return Description{Question: lines(objectOf(test.Question)), Target: target}
}

func expectations(list jsontext.Value) (all []string) {
	var assertions []object
	parse(list, &assertions)
	for _, assertion := range assertions {
		if nested := expectations(assertion["assert"]); nested != nil {
			all = append(all, nested...)
		} else {
			all = append(all, strings.TrimSpace(textOf(assertion["type"])+" "+strings.Join(texts(assertion["value"]), " | ")))
		}
	}
	return all
}
