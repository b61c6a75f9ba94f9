package lmeval

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

// row is one document under one filter. Its metrics are keys among the rest.
type row struct {
	DocID      jsontext.Value `json:"doc_id"`
	Doc        jsontext.Value `json:"doc"`
	Target     jsontext.Value `json:"target"`
	Arguments  jsontext.Value `json:"arguments"`
	Responses  jsontext.Value `json:"resps"`
	Filtered   jsontext.Value `json:"filtered_resps"`
	Filter     string         `json:"filter"`
	Metrics    []string       `json:"metrics"`
	DocHash    string         `json:"doc_hash"`
	TargetHash string         `json:"target_hash"`
	Rest       evallog.Object `json:",embed"`
}

// readSamples does nothing for a task that has no file.
func (t *task) readSamples(path string) error {
	if path == "" {
		return nil
	}
	t.source = path
	filters := t.report.filterNames(t.name)
	rowsOf := map[string]int{}
	return intake.ReadLog(path, func(s *intake.JSONReader) error {
		return s.Rows(func() error {
			var r row
			if err := s.Decode(&r); err != nil {
				return err
			}
			item := evallog.Text(r.DocID)
			if item == "" {
				return s.At(fault.New("the row has no doc_id").WithHint("Use the file as lm-evaluation-harness wrote it"))
			}
			if r.Filter == "" { // before 0.4.7, a document's rows follow the order of the filters
				r.Filter = t.nthFilter(filters, rowsOf[item])
				rowsOf[item]++
			}
			return s.At(t.addRow(&r, item, s.Line))
		})
	})
}

func (t *task) nthFilter(configured []string, n int) string {
	switch {
	case len(configured) > 0:
		return configured[min(n, len(configured)-1)] // a row too many is refused as repeated
	case n == 0 || !t.report.absent:
		return noFilter
	}
	return "filter-" + strconv.Itoa(n+1)
}

func (t *task) addRow(r *row, key string, line int64) error {
	run, err := t.run(r.Filter)
	if err != nil {
		return err
	}
	item := intake.Item{Key: key, Line: line}
	if !evallog.Absent(r.Doc) {
		// From 0.4.3 the target is written as a string.
		item.Parts = content.Parts{Question: db.JSON(r.Doc), Target: db.JSON(evallog.Text(r.Target))}
	} else if r.DocHash != "" {
		item.Input = intake.Stored(t.job.Tx.DeclareText(db.HashOf(r.DocHash, r.TargetHash)))
	}
	if text, ok := r.generation(); ok {
		item.Output = intake.TextOf(text)
		if extracted := firstLeaf(r.Filtered); !evallog.Absent(extracted) && evallog.Text(extracted) != text {
			item.Fields = evallog.Object{"extracted": extracted}
		}
	} else if scored := r.scoredChoices(); len(scored) > 1 {
		item.Fields = evallog.Object{content.ScoredChoicesField: db.JSON(scored)}
	}
	if key == "0" && t.prompt == "" { // every --limit includes it
		t.prompt = r.promptDigest()
	}
	if t.report.absent {
		t.answers = db.HashOf(t.answers.String(), key, string(r.Responses))
	}
	for _, metric := range t.metricsOf(r) {
		value, weight := t.measure(metric, r.Rest[metric])
		item.Weigh(metric, value, weight)
	}
	return run.Add(item)
}

func (t *task) metricsOf(r *row) []string {
	switch {
	case r.Metrics != nil:
		return r.Metrics
	case t.report.absent:
		return slices.DeleteFunc(slices.Collect(maps.Keys(r.Rest)), func(key string) bool { return strings.HasSuffix(key, "_hash") })
	}
	return slices.Collect(maps.Keys(t.headlines[r.Filter]))
}

// measure returns no value for an entry of a headline that is no weighted mean.
func (t *task) measure(metric string, entry jsontext.Value) (value db.Number, weight float64) {
	aggregation, known := t.aggregations[metric]
	if !known {
		aggregation = t.report.aggregation(t.name, metric)
		t.aggregations[metric] = aggregation
	}
	var pair []jsontext.Value
	switch {
	case aggregation == "mean" || aggregation == "nanmean" || isOwnCode(aggregation):
		return numberOf(entry), 1
	case aggregation == "bits_per_byte" && evallog.Parse(entry, &pair) && len(pair) == 2:
		if likelihood, bytes := evallog.Number(pair[0]), evallog.Number(pair[1]); likelihood.Valid && bytes.V > 0 {
			return db.Known(-likelihood.V / bytes.V / math.Ln2), bytes.V
		}
	}
	return db.Number{}, 0
}

// isOwnCode reports an aggregation that a task defines, which may or may not be a mean.
func isOwnCode(aggregation string) bool { return strings.ContainsAny(aggregation, " <") }

// numberOf also reads NumPy's values, which the harness writes as strings such as "False" and "0.5".
func numberOf(entry jsontext.Value) db.Number {
	if entry.Kind() == '"' {
		if text := jsontext.Value(strings.ToLower(evallog.Text(entry))); text.IsValid() {
			return evallog.Number(text)
		}
	}
	return evallog.Number(entry)
}

// generation returns the first text that the model wrote. A task that scores
// given text has none: its responses are pairs, or log-likelihoods as strings.
func (r *row) generation() (string, bool) {
	var responses [][]jsontext.Value
	if !evallog.Parse(r.Responses, &responses) || len(responses) == 0 || len(responses[0]) == 0 || responses[0][0].Kind() != '"' {
		return "", false
	}
	if _, rolling := r.Rest["bits_per_byte"]; rolling || r.Rest["word_perplexity"] != nil {
		return "", false
	}
	return evallog.Text(responses[0][0]), true
}

// promptDigest hashes the context of the first request, as prompt_hash does in the versions that have it.
func (r *row) promptDigest() string {
	context := r.Arguments
	var requests map[string]evallog.Object
	if evallog.Parse(r.Arguments, &requests) {
		context = requests["gen_args_0"]["arg_0"]
	}
	if context = firstLeaf(context); evallog.Absent(context) {
		return ""
	}
	return evallog.Digest(evallog.Text(context))
}

// firstLeaf looks into nested lists for their first value.
func firstLeaf(value jsontext.Value) jsontext.Value {
	for value.Kind() == '[' {
		var list []jsontext.Value
		if !evallog.Parse(value, &list) || len(list) == 0 {
			return nil
		}
		value = list[0]
	}
	return value
}
