package content

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

func hashDoc(_ *Reader, p *hashing, item Parts, _ string) {
	p.ask("doc", string(item.Question))
	p.add("target", textOf(item.Target))
}

func lmEvalScoring(_ *Reader, settings object, metric string) []Setting {
	var scoring []Setting
	// Samples of old versions, without their results, have filters that are only numbered.
	config, filter := objectOf(settings["task_config"]), textOf(settings["filter"])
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

func describeDoc(item Parts, _ object) Description {
	doc := objectOf(item.Question)
	d := describeRow(doc)
	if d.Question == "" {
		d.Question, d.used = cmp.Or(lines(doc), textOf(item.Question)), slices.Collect(maps.Keys(doc))
	}
	d.Target = strings.TrimSpace(textOf(item.Target))
	if index, err := strconv.Atoi(d.Target); err == nil && index >= 0 && index < len(d.Choices) && !d.numbered {
		d.Target += " (" + d.Choices[index] + ")"
	}
	return d
}
