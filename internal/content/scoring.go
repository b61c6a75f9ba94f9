package content

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Setting is one thing that decides what a metric means. Two runs' values
// compare unless both have a setting, with different hashes.
type Setting struct {
	Name  string // one of the constants below
	Hash  string
	Shown string // short, but private
}

// The names of settings, as a note words them.
const (
	Grader        = "the grader model"
	ServedModel   = "the model that served the judge"
	Threshold     = "the threshold"
	ScorerOptions = "the scorer's options"
	Filter        = "the filter"
	FilterSteps   = "the filter's steps"
	ScoringCode   = "the scoring code"
)

// NewSetting shows a long value by its hash, since it may be a rubric that quotes items.
func NewSetting(name, value string) Setting { return Setting{name, Hash(value), brief(value)} }

func brief(value string) string {
	const longest = 80
	if len(value) > longest {
		return "#" + Hash(value)
	}
	return value
}

func optionsSetting(name string, options object) Setting {
	var shown []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		shown = append(shown, key+"="+brief(textOf(options[key])))
	}
	return Setting{name, Hash(strings.Join(shown, ", ")), cmp.Or(strings.Join(shown, ", "), "the defaults")}
}

var (
	usageMetric = regexp.MustCompile(`(^|[_.])(tokens?|latency|duration|cost|time|seconds|ms|length)($|[_.])`)
	// No judge has a part in these.
	computedMetric = regexp.MustCompile(`^(exact_match|em|(token_)?f1|(sentence_)?bleu|chrf|rouge.*|[wct]er)$`)
	judgeColumns   = strings.Fields(`judge_model grader_model evaluator_model evaluation_model judge_name judge grader`)
)

// ServedBy lists the settings of one of evaldb's own judges, given the models that its server named.
func ServedBy(models []string) []Setting {
	if len(models) == 0 {
		return nil
	}
	return []Setting{NewSetting(ServedModel, strings.Join(models, " and "))}
}

// Grading is what the rows of a tool's table say of one named score. Each list is sorted.
type Grading struct {
	Models     []string `json:"models,omitempty"`
	Thresholds []string `json:"thresholds,omitempty"`
	Options    []string `json:"options,omitempty"`
}

// namedScoring gives a named score its own grader. A row's success rests on every score's, and on their thresholds.
func namedScoring(settings object, metric string) (scoring []Setting) {
	var graders map[string]Grading
	parse(settings["graders"], &graders)
	values := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(graders)) {
		add := func(setting, prefix string, of []string) {
			if len(of) > 0 {
				values[setting] = append(values[setting], prefix+strings.Join(of, " and "))
			}
		}
		switch g := graders[name]; strings.TrimPrefix(metric, "scores.") {
		case name:
			add(Grader, "", g.Models)
			add(ScorerOptions, "", []string{cmp.Or(strings.Join(g.Options, ", "), "the defaults")})
		case "success":
			add(Grader, name+"=", g.Models)
			add(Threshold, name+"=", g.Thresholds)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		scoring = append(scoring, NewSetting(name, strings.Join(values[name], ", ")))
	}
	return scoring
}

// noteAnnotator reads AlpacaEval's judge. In other tables an annotator is a person, who may differ from run to run.
func (r *Reader) noteAnnotator(metadata object) {
	if metadata["annotator"] != nil && metadata["generator_2"] != nil {
		r.noteJudge("judge_name", textOf(metadata["annotator"]))
	}
}

func (r *Reader) noteJudge(column, value string) {
	const mostJudges = 20
	// MT-Bench lists the model and then its prompt, which varies with the question.
	if listed := []string(nil); strings.HasPrefix(value, `["`) && parse(jsontext.Value(value), &listed) && len(listed) == 2 && column == "judge" {
		value = listed[0]
	}
	if r.judges == nil {
		r.judges = map[string]map[string]bool{}
	}
	if r.judges[column] == nil {
		r.judges[column] = map[string]bool{}
	}
	if value != "" && len(r.judges[column]) < mostJudges {
		r.judges[column][value] = true
	}
}

// Scoring returns a function that lists a metric's settings, from the run's own and from the items read so far.
func (r *Reader) Scoring(runSettings jsontext.Value) func(metric string) []Setting {
	settings := objectOf(runSettings)
	return func(metric string) []Setting {
		switch {
		case r.Format == LMEval:
			return LMEvalScoring(settings["task_config"], textOf(settings["filter"]), metric)
		case r.Format == Inspect:
			return inspectScoring(settings, metric)
		case namedScoring(settings, metric) != nil:
			return namedScoring(settings, metric)
		case usageMetric.MatchString(strings.ToLower(metric)) && (r.Format != Promptfoo || !strings.HasPrefix(metric, "named.")):
			return nil
		case r.Format == Promptfoo:
			return r.promptfooScoring(settings, metric)
		case computedMetric.MatchString(strings.ToLower(metric)):
			return nil
		}
		for _, column := range judgeColumns {
			// Under the bare name, a column may hold each item's verdict instead.
			if judges := slices.Sorted(maps.Keys(r.judges[column])); len(judges) == 1 || len(judges) > 1 && strings.Contains(column, "_") {
				return []Setting{NewSetting(Grader, strings.Join(judges, " and "))}
			}
		}
		return nil
	}
}

// promptfooScoring always gives a setting, which marks the metric as one that the items' assertions decide.
func (r *Reader) promptfooScoring(settings object, metric string) []Setting {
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

// modelName reads a model that is given by its name, or as an object with its settings.
func modelName(model jsontext.Value) string {
	described := objectOf(model)
	return cmp.Or(textOf(described["model"]), textOf(described["id"]), textOf(model))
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

func inspectScoring(settings object, metric string) []Setting {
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

// LMEvalScoring lists the settings of a metric of lm-evaluation-harness, given its task's config, if that is known.
func LMEvalScoring(taskConfig jsontext.Value, filter, metric string) []Setting {
	var scoring []Setting
	// Samples of old versions, without their results, have filters that are only numbered.
	config := objectOf(taskConfig)
	if len(config) > 0 || filter != "none" && !strings.HasPrefix(filter, "filter-") {
		scoring = append(scoring, NewSetting(Filter, filter))
	}
	var filters, metrics []object
	parse(config["filter_list"], &filters)
	parse(config["metric_list"], &metrics)
	for _, entry := range filters {
		if textOf(entry["name"]) == filter {
			scoring = append(scoring, NewSetting(FilterSteps, string(entry["filter"])))
			parse(entry["metric_list"], &metrics)
			break
		}
	}
	if i := slices.IndexFunc(metrics, func(entry object) bool { return textOf(entry["metric"]) == metric }); i >= 0 {
		maps.DeleteFunc(metrics[i], func(key string, value jsontext.Value) bool {
			return slices.Contains([]string{"metric", "higher_is_better", "aggregation"}, key) || value.Kind() == 'n' || value.Kind() == 'f'
		})
		scoring = append(scoring, optionsSetting(ScorerOptions, metrics[i]))
	}
	// Some versions write only a function's name, which says nothing of its code.
	if code := textOf(config["process_results"]); strings.HasPrefix(code, "def ") {
		scoring = append(scoring, NewSetting(ScoringCode, strings.Join(strings.FieldsFunc(code, unicode.IsSpace), " ")))
	}
	return scoring
}
