package web

import (
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/queries"
)

type example struct{ Title, SQL, Link string }

// exampleTexts name the runs and the metric that they need as $baseline, $run and $metric.
var exampleTexts = [][2]string{
	{"Every run's figures", "SELECT run, metric, value, ci_low, ci_high, n\nFROM summaries\nORDER BY metric, value DESC"},
	{"The lowest scores, with their texts", `WITH low AS (SELECT run, item, value FROM scores
  WHERE run = $run AND metric = $metric
  ORDER BY value LIMIT 20)
SELECT low.*, input, output, reference FROM low
LEFT JOIN (SELECT * FROM results WHERE run = $run
  AND item IN (SELECT item FROM low)) USING (item)`},
	{"Items on which two runs differ", `SELECT item, b.run AS baseline, c.run AS candidate,
       b.value AS was, c.value AS now
FROM scores b JOIN scores c USING (item, metric)
WHERE b.run = $baseline AND c.run = $run
  AND metric = $metric
  AND b.reference IS c.reference AND b.value != c.value
ORDER BY now - was`},
	{"A tested comparison", "SELECT metric, delta, ci_low, ci_high, p_adjusted, verdict\nFROM compare($baseline, $run)"},
	{"How a metric's values are spread", `SELECT run, reference, count(*) AS items,
       min(value), median(value), max(value)
FROM scores
WHERE metric = $metric
GROUP BY run, reference`},
	{"A run's settings", "SELECT setting, value, step\nFROM run_settings\nWHERE run = $run"},
}

// examples are about the runs in hand, or else the likeliest pair. One that needs what the file lacks is left out.
func (v *visit) examples(a *ask.Asker) (examples []example, err error) {
	baseline, run := v.Query.Get("baseline"), v.Query.Get("candidate")
	if runs := a.Choices("run"); !slices.Contains(runs, baseline) || !slices.Contains(runs, run) {
		if baseline, run, err = a.LikeliestPair(); err != nil {
			return nil, err
		} else if run == "" {
			baseline, run = "", baseline
		}
	}
	options, err := a.OptionsFor([]string{run})
	metric := v.Query.Get("metric")
	if !slices.Contains(options.Metrics, metric) {
		metric = append(options.Metrics, "")[0]
	}
	var spellings []string
	for name, value := range map[string]string{"$baseline": baseline, "$run": run, "$metric": metric} {
		spellings = append(spellings, name, queries.Literal(value))
	}
	for _, e := range exampleTexts {
		lacks := func(name, value string) bool { return value == "" && strings.Contains(e[1], name) }
		if !lacks("$baseline", baseline) && !lacks("$run", run) && !lacks("$metric", metric) {
			sql := strings.NewReplacer(spellings...).Replace(e[1])
			examples = append(examples, example{e[0], sql, v.Asking("sql", "sql", sql)})
		}
	}
	return examples, err
}
