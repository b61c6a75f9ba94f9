package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/importers/intake"
)

// scorer is what is known of one scorer, or of one key of its values.
type scorer struct {
	key     string // the part of its name after the scorer's own
	graded  bool   // it gives C, P, I or N
	strange int    // strings that Inspect does not know, and counts as 0
	example string
	// spellings has an entry for each measurement, if the mode is wanted, since that counts raw values.
	spellings []string
	// labels has an entry for each of its strings, which is empty if that is too long for a label.
	labels []string
}

func (l *log) addScores(s *sample, item *intake.Item) {
	if len(s.Scores) == 0 && s.Score != nil {
		name := "score"
		if l.Results != nil {
			name = cmp.Or(l.Results.Scorer.Name, name)
		}
		s.Scores = map[string]score{name: *s.Score}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Scores)) {
		score := s.Scores[name]
		item.Explanations = append(item.Explanations, intake.Explanation{Metric: name, Text: s.resolve(evallog.Text(score.Explanation))})
		var byKey evallog.Object
		var list []jsontext.Value
		switch score.Value.Kind() {
		case '{':
			evallog.Parse(score.Value, &byKey)
			for key, value := range byKey {
				l.addScore(scoreEntry{Scorer: name, Name: key}.metric(), key, item, value)
			}
		case '[':
			evallog.Parse(score.Value, &list)
			for i, value := range list {
				l.addScore(name+"."+strconv.Itoa(i), "", item, value)
			}
		default:
			l.addScore(name, "", item, score.Value)
		}
	}
}

func (l *log) addScore(metric, key string, item *intake.Item, raw jsontext.Value) {
	value := evallog.Number(raw)
	if !value.Valid && raw.Kind() != '"' {
		return
	}
	sc := l.scorers[metric]
	if sc == nil {
		sc = &scorer{key: key}
		if slices.Contains(l.reducers(), "mode") {
			sc.spellings = []string{}
		}
		l.scorers[metric] = sc
	}
	spelling := ""
	if !value.Valid {
		spelling = evallog.Text(raw)
		value, sc.labels = db.Known(sc.read(spelling)), append(sc.labels, strings.Clone(intake.LabelOf(spelling)))
	}
	if sc.spellings != nil {
		sc.spellings = append(sc.spellings, spelling)
	}
	item.Score(metric, value)
}

// read maps a string to a number as Inspect does by default.
func (sc *scorer) read(text string) float64 {
	if grade := slices.Index([]string{"C", "P", "I", "N"}, text); grade >= 0 {
		sc.graded = true
		return []float64{1, 0.5, 0, 0}[grade]
	}
	switch strings.ToLower(text) {
	case "yes", "true":
		return 1
	case "no", "false":
		return 0
	}
	if x, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && db.Known(x).Valid {
		return x
	}
	sc.strange++
	sc.example = cmp.Or(sc.example, text)
	return 0
}

// reducers lists the ways other than the mean in which the log reduces epochs.
func (h *header) reducers() []string {
	var names []string
	evallog.Parse(h.Eval.Config["epochs_reducer"], &names)
	for _, entry := range h.scoreEntries() {
		names = append(names, entry.Reducer)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" || name == "mean" })
}

// finishScores settles each scorer's direction and adds a series for each further reducer.
func (l *log) finishScores() {
	accuracies := l.accuracies()
	for _, metric := range slices.Sorted(maps.Keys(l.scorers)) {
		sc, values := l.scorers[metric], l.run.Values(metric)
		if 2*sc.strange > len(values) && len(sc.labels) == len(values) && !sc.graded || sc.strange == len(values) {
			l.shareOutLabels(metric, sc)
			continue
		} else if sc.strange > 0 {
			l.run.Remark("%s has values such as %.40q (%d in all), which count as 0, as they do in Inspect", metric, sc.example, sc.strange)
		}
		direction := db.KnownDirection(cmp.Or(sc.key, metric))
		if sc.graded || accuracies[metric] {
			direction = db.Higher
		}
		l.run.Directions[metric] = direction
		for _, name := range l.reducers() {
			l.run.Directions[metric+"."+name] = direction
			for key, value := range l.reduce(metric, name, sc) {
				item := intake.Item{Key: key}
				item.Score(metric+"."+name, value)
				l.run.Derive(item)
			}
		}
	}
}

// shareOutLabels replaces a score that is a word with a share for each word.
func (l *log) shareOutLabels(metric string, sc *scorer) {
	values, labels := l.run.Values(metric), slices.Compact(slices.Sorted(slices.Values(sc.labels)))
	if l.run.Drop(metric); labels[0] == "" || len(labels) > intake.MostLabels {
		l.run.Remark("%s gives texts such as %.40q, not numbers or a few labels, so it has no per-item values", metric, sc.example)
		return
	}
	for _, label := range labels {
		l.run.Directions[metric+"."+label] = db.Neither // whatever the scorer's name says
	}
	for i, m := range values {
		item := intake.Item{Key: m.Item, Repeat: m.Repeat}
		item.Share(metric, labels, sc.labels[i])
		l.run.Derive(item)
	}
}

// accuracies marks the scores of which the task reports an accuracy, so that higher is better.
func (h *header) accuracies() map[string]bool {
	marked := map[string]bool{}
	for _, entry := range h.scoreEntries() {
		if _, has := entry.Metrics["accuracy"]; has {
			marked[entry.metric()] = true
		}
	}
	for _, scorer := range h.Eval.Scorers {
		for key, metrics := range configuredMetrics(scorer.Metrics) {
			if slices.ContainsFunc(metrics, func(m metricEntry) bool { return evallog.LastSegment(m.Name) == "accuracy" }) {
				marked[strings.TrimSuffix(scorer.Name+"."+key, ".")] = true
			}
		}
	}
	return marked
}

// metric names the per-item series that an entry is about, before any reducer.
func (e scoreEntry) metric() string {
	if e.Scorer != "" && e.Scorer != e.Name {
		return e.Scorer + "." + e.Name
	}
	return e.Name
}

// reportHeadlines keeps a mean under the name of its series, and any other metric under SERIES.METRIC.
func (l *log) reportHeadlines() {
	standardErrors := []string{"stderr", "bootstrap_stderr", "bootstrap_std"}
	for _, entry := range l.scoreEntries() {
		series := entry.metric()
		if entry.Reducer != "" && entry.Reducer != "mean" {
			series += "." + entry.Reducer
		}
		mean := intake.Headline{N: entry.ScoredSamples}
		// Without a count of its own, an entry's items are known only if no epoch failed.
		epochs := max(int64(evallog.Number(l.Eval.Config["epochs"]).V), 1)
		if mean.N == 0 && (epochs == 1 || l.Results.CompletedSamples == l.Results.TotalSamples) {
			mean.N = l.Results.CompletedSamples / epochs
		}
		for _, name := range standardErrors {
			if m, has := entry.Metrics[name]; has && l.clusterKey == "" && !mean.StandardError.Valid {
				mean.StandardError = evallog.Number(m.Value)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(entry.Metrics)) {
			mean.Value = evallog.Number(entry.Metrics[name].Value)
			isMean := name == "accuracy" || name == "mean"
			if name == "accuracy" {
				l.run.Directions[series] = db.Higher
			}
			if slices.Contains(standardErrors, name) || isMean && l.run.Report(series, mean) {
				continue
			}
			own := series + "." + name
			l.run.Report(own, intake.Headline{Value: mean.Value, N: mean.N})
			l.run.Directions[own] = cmp.Or(l.run.Directions[own], db.KnownDirection(name))
		}
	}
}
