package intake

import (
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// maxMetrics bounds the names that scores bring with them.
const maxMetrics = 2000

type seriesKey struct {
	metric string
	kind   scoreKind
}

// Declare starts a metric, so that it is recorded even if no item has a value. Declared metrics
// keep their order, and the others follow by name. direction is the source's, or "".
func (r *Recorder) Declare(metric string, direction db.Direction) {
	if key := (seriesKey{metric, ofSource}); r.series[key] == nil {
		r.Directions[metric], r.series[key] = direction, r.Measure(r.job.Metric(metric, direction))
	}
}

// AddScores is the last part of Add. Alone, it takes the scores and right answer of a further row of an item.
func (r *Recorder) AddScores(item Item) error {
	if r.Derive(item); len(r.series)-len(r.Series) > maxMetrics {
		return fault.New("the scores have more than the limit of %d names", maxMetrics).
			WithHint("Give every sample's scores the same names")
	}
	if !item.Reference.IsZero() {
		return r.reference.add(r.job, item)
	}
	return r.job.Tx.Err()
}

// Derive takes scores that are worked out from those added before.
func (r *Recorder) Derive(item Item) {
	for _, score := range item.Scores {
		key := seriesKey{score.Metric, score.kind}
		s := r.series[key]
		if s == nil {
			s = &db.Series{Origin: db.Computed, PerItem: true}
			r.series[key] = s
		}
		if score.Weight == 1 {
			s.Add(item.Key, item.Repeat, score.Value)
		} else {
			s.Values = append(s.Values, db.Measurement{Item: item.Key, Repeat: item.Repeat, Value: score.Value, Weight: score.Weight})
		}
	}
}

// Values returns what has been scored of a metric that was not declared.
func (r *Recorder) Values(metric string) []db.Measurement {
	if s := r.series[seriesKey{metric, ofSource}]; s != nil {
		return s.Values
	}
	return nil
}

// Drop forgets the values of a metric that was not declared.
func (r *Recorder) Drop(metric string) { delete(r.series, seriesKey{metric, ofSource}) }

// KeepOnlyIfMean drops a metric's values unless their mean is its headline.
func (r *Recorder) KeepOnlyIfMean(metric string) {
	var sum, weight float64
	for _, m := range r.Values(metric) {
		sum, weight = sum+m.Value*m.Weight, weight+m.Weight
	}
	if headline := r.headlines[metric].Value; !headline.Valid || !Agree(headline.V, sum/weight) {
		r.Drop(metric)
	}
}

// Marked counts the answers to which a mishap happened.
func (r *Recorder) Marked(metric string) (count int64) {
	if s := r.series[seriesKey{metric, mishap}]; s != nil {
		for _, m := range s.Values {
			count += int64(m.Value)
		}
	}
	return count
}

// KeepOnlyIfMarked drops the metric of a mishap that never happened, and otherwise counts it.
func (r *Recorder) KeepOnlyIfMarked(metric string) int64 {
	count := r.Marked(metric)
	if count == 0 {
		delete(r.series, seriesKey{metric, mishap})
	}
	return count
}

// UnnumberSoleRepeats makes a run of one epoch a run without repeats.
func (r *Recorder) UnnumberSoleRepeats() {
	if slices.ContainsFunc(r.Outputs, func(o db.Output) bool { return o.Repeat > 1 }) {
		return
	}
	for i := range r.Outputs {
		r.Outputs[i].Repeat = 0
	}
	for i := range r.Parts {
		r.Parts[i].Repeat = 0
	}
	for i := range r.explanations {
		r.explanations[i].Repeat = 0
	}
	for _, s := range r.series {
		for i := range s.Values {
			s.Values[i].Repeat = 0
		}
	}
}

// settleSeries adds the metrics that were not declared, and then the headlines.
func (r *Recorder) settleSeries() {
	for _, key := range slices.SortedFunc(maps.Keys(r.series), func(a, b seriesKey) int { return strings.Compare(a.metric, b.metric) }) {
		s, direction := r.series[key], r.Directions[key.metric]
		if _, reported := r.headlines[key.metric]; key.kind != ofSource && (reported || r.series[seriesKey{key.metric, ofSource}] != nil) {
			r.Remark("%s is a score of the log, so the built-in metric of that name is left out", key.metric)
		} else if s.Metric.Name == "" {
			if key.kind == mishap {
				direction = db.Lower
			}
			s.Metric, r.Series = r.job.Metric(key.metric, direction), append(r.Series, s)
		}
	}
	for _, metric := range slices.Sorted(maps.Keys(r.headlines)) {
		r.AddFigure(r.job.Metric(metric, r.Directions[metric]), db.Recorded, r.headlines[metric].figure())
	}
}
