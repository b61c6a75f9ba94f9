package web

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
)

// addSettings lists the settings that all runs share, and those in which each candidate differs from the baseline, or may.
func (c *comparison) addSettings(a *ask.Asker, runs map[string][]int64) error {
	baseline, err := a.Settings(runs[c.Baseline])
	if err != nil {
		return err
	}
	shared := slices.DeleteFunc(baseline.Names(), isNoSetting)
	for _, one := range c.Candidates {
		own, err := a.Settings(runs[one.Name])
		if err != nil {
			return err
		}
		shared = slices.DeleteFunc(shared, func(name string) bool { return baseline.Compare(own, name) != ask.SameSetting })
		if !slices.Equal(runs[c.Baseline], runs[one.Name]) {
			c.addDifferences(one, baseline, own)
		}
	}
	rows := &tabular.Table{Columns: []string{"name", "value"}}
	for _, name := range shared {
		if s := baseline[name]; c.mayShow(s) {
			rows.Add([]tabular.Cell{text(name), text(cut(s.Value, mostCharacters))})
		}
	}
	c.SharedSettings = tableOf(rows)
	return nil
}

func (c *comparison) mayShow(s ask.Setting) bool { return c.Quoting || !s.Private }

func (c *comparison) addDifferences(one *candidate, baseline, own ask.Settings) {
	rows := &tabular.Table{Columns: []string{"name", "baseline", "candidate"}}
	for _, name := range slices.DeleteFunc(baseline.Names(own), isNoSetting) {
		before, after := baseline[name], own[name]
		switch likeness := baseline.Compare(own, name); {
		case likeness == ask.UnknownSetting:
			one.SettingsUnknown = true
		case likeness == ask.SameSetting:
		case c.mayShow(before) && c.mayShow(after):
			rows.Add([]tabular.Cell{text(name), text(cmp.Or(before.Value, "(not set)")), text(cmp.Or(after.Value, "(not set)"))})
		default:
			one.SettingsLeftOut = true
		}
	}
	// A changed program, prompt file or variable shows only in the hashes.
	one.ProducersDiffer = len(rows.Rows) == 0 && !one.SettingsLeftOut && baseline.Compare(own, "producer") == ask.DifferentSetting
	one.Differences = tableOf(rows)
}

// isNoSetting reports hashes and ids, which say nothing to a reader, and conditions, which have notes.
// The input is named among the steps, since equal runs share the params of the first.
func isNoSetting(name string) bool {
	return slices.Contains([]string{"producer", "input", "declared_commit", "log.id", "log.state"}, name) ||
		strings.HasPrefix(name, "fingerprint.") || strings.HasPrefix(name, "conditions.") || strings.HasSuffix(name, "sha256")
}
