package table

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/importers/tools"
	"evaldb/internal/metricname"
)

// toolOf returns the description of the tool whose file has such names, or nil. They are the paths
// in a JSON file if ofFile, for a description that says where the rows are, and else a table's columns.
func toolOf(names []string, ofFile bool) *intake.Mapping {
	return cmp.Or(slices.DeleteFunc(tools.Fitting(names), func(t *intake.Mapping) bool { return ofFile != (t.Rows != "") })...)
}

// mayBeATools is false where flags ask for a reading of their own.
func mayBeATools(o intake.Options) bool {
	return o.As != intake.AsDataset && o.Columns.Reference == "" && o.Wide == "" && o.Each+o.About == ""
}

// wholeColumns lists the columns that a mapping gives a role, so that an object in one stays whole.
func wholeColumns(m intake.Mapping) (names []string) {
	c := m.Columns
	for _, name := range slices.Concat(c.ID, c.Run, c.Metadata, []string{c.Input, c.Output, c.Conversation, c.Reference, c.Error, c.Cluster, c.Repeat, c.Type, c.Metric, c.Value}) {
		if m.Tool != "" {
			names = append(names, strings.Split(name, "|")...)
		} else if name != "" {
			names = append(names, name)
		}
	}
	// What is dropped piece by piece must be in pieces.
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(m.Drop, name+".*") })
}

// directionIn returns "" for a column that is none of a tool's scores.
func directionIn(t *intake.Mapping, name string) db.Direction {
	if t.Tool == "" {
		return ""
	}
	// MLflow writes accuracy/v1/score for accuracy.
	own, _, _ := strings.Cut(name, "/")
	known := db.KnownDirection(own)
	switch {
	case tools.Matches(t.NoDirection, name):
		return db.Neither
	case tools.Matches(t.LowerIsBetter, name), tools.Matches(t.HigherIsBetter, name) && known == db.Lower:
		return db.Lower
	case tools.Matches(t.HigherIsBetter, name):
		return db.Higher
	case tools.Matches(t.Metrics, name):
		return known
	}
	// A user may have added a score to the tool's table. What is nested is the tool's bookkeeping.
	if known != db.Neither && !strings.ContainsAny(name, "./") && metricname.Of(name).Plain {
		return known
	}
	return ""
}
