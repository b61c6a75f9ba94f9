package web

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

const outliersShown = 10

// addProfiles shows advisory flags, and the episodes that lie far out on the worse side.
func (c *comparison) addProfiles(a *ask.Asker) error {
	if isSuite(c.Baseline) {
		return nil
	}
	c.cite(a, "flags")
	flags, err := a.Query("flags", queries.Args{"run": slices.Compact(slices.Concat(c.Names, []string{c.Baseline}))})
	if err != nil {
		return err
	}
	c.cite(a, "outliers")
	for _, run := range flags.Distinct("run") {
		own := flags.Having("run", run).Where(func(r tabular.Record) bool { return r.Text("level") != "OK" })
		columns := []string{"level", "metric", "value", "ci_low", "ci_high", "threshold"}
		if c.Quoting { // another tool's messages are free text
			columns = append(columns, "message")
		}
		c.Flags = append(c.Flags, titledTable{run, tableOf(own.Select(columns...))})
		if !slices.Contains(c.Names, run) {
			continue
		}
		outliers, err := a.Query("outliers", queries.Args{"run": {run}})
		if err != nil {
			return err
		}
		worse := outliers.Printed().Having("side", "worse").Without("side")
		if worse.Rows = worse.Rows[:min(len(worse.Rows), outliersShown)]; len(worse.Rows) > 0 {
			c.Outliers = append(c.Outliers, titledTable{run, linkedTable(worse, func(column string, r tabular.Record) string {
				return c.linkIf(column == "episode", link("items", "baseline", run, "metric", r.Text("metric"), "key", r.Text("episode")))
			})})
		}
	}
	return nil
}

func (c *comparison) addProvenance(a *ask.Asker) error {
	c.cite(a, "steps")
	steps, err := a.Query("report_steps", c.question.Args().Set("with_text", strconv.FormatBool(c.Quoting)))
	if err != nil {
		return err
	}
	c.Steps = linkedTable(steps.Without("source", "asked"), func(column string, r tabular.Record) string {
		return c.linkIf(column == "step" || column == "name", link("trace", "step", r.Text("step")))
	})
	c.Paths = tableOf(steps.Where(func(r tabular.Record) bool { return r.Text("source") != "" }).Select("step", "source"))
	definitions, err := a.Query("report_metrics", c.question.Args())
	if err != nil {
		return err
	}
	c.Definitions = tableOf(definitions.Table)
	runs, commits := map[string][]int64{}, map[string][]string{}
	for _, r := range steps.Records() {
		var asked []string
		json.Unmarshal([]byte(r.Text("asked")), &asked) // the query wrote it
		for _, name := range asked {
			runs[name] = append(runs[name], r.Get("step").Integer)
			if !slices.Contains(commits[name], r.Text("commit")) {
				commits[name] = append(commits[name], r.Text("commit"))
			}
		}
	}
	for _, one := range c.Candidates {
		one.Commit = difference{Name: "commit", Before: list(commits[c.Baseline]), After: list(commits[one.Name])}
	}
	if c.checks, err = a.DB().JudgesChecked(); err != nil {
		return err
	}
	c.addFairness(definitions.Table)
	return c.addSettings(a, runs)
}
