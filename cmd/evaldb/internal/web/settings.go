package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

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
	for _, name := range slices.DeleteFunc(baseline.Names(own), isNoSetting) {
		before, after := baseline[name], own[name]
		switch likeness := baseline.Compare(own, name); {
		case likeness == ask.UnknownSetting:
			one.SettingsUnknown = true
		case likeness == ask.SameSetting:
		case c.mayShow(before) && c.mayShow(after):
			one.Differences = append(one.Differences, differenceOf(name, before.Value, after.Value))
		default:
			one.SettingsLeftOut = true
		}
	}
	// A changed program, prompt file or variable shows only in the hashes.
	one.ProducersDiffer = len(one.Differences) == 0 && !one.SettingsLeftOut && baseline.Compare(own, "producer") == ask.DifferentSetting
}

// difference is a setting of two runs. One of several lines, such as a prompt, has Lines in place of its values.
type difference struct {
	Name, Before, After string
	Lines               []diffLine
	Removed, Added      int
}

// diffLine is a line of a unified diff, whose Sign is "-", "+", " " or, where lines are skipped, "@".
type diffLine struct{ Sign, Text string }

const longestInlineSetting = 60

func differenceOf(name, before, after string) difference {
	if !strings.Contains(before+after, "\n") && max(len(before), len(after)) <= longestInlineSetting {
		return difference{Name: name, Before: cmp.Or(before, "(not set)"), After: cmp.Or(after, "(not set)")}
	}
	lines := func(text string) []byte {
		if text == "" {
			return nil
		}
		return []byte(text + "\n")
	}
	const headingLines = 4 // with the first hunk's
	d, unified := difference{Name: name}, slices.Collect(strings.Lines(string(diff.Diff("", lines(before), "", lines(after)))))
	for _, line := range unified[min(headingLines, len(unified)):] {
		d.Lines = append(d.Lines, diffLine{line[:1], strings.TrimSuffix(line[1:], "\n")})
		if line[0] == '-' {
			d.Removed++
		} else if line[0] == '+' {
			d.Added++
		}
	}
	return d
}

// Changed is how many lines differ.
func (d difference) Changed() int { return max(d.Removed, d.Added) }

// isNoSetting reports hashes, ids and times, which say nothing to a reader, and conditions, which have notes.
// The input is named among the steps, since equal runs share the params of the first.
func isNoSetting(name string) bool {
	return slices.Contains([]string{"producer", "input", "declared_commit", "log.id", "log.state", "date"}, name) ||
		strings.HasPrefix(name, "fingerprint.") || strings.HasPrefix(name, "conditions.") || strings.HasSuffix(name, "sha256")
}
