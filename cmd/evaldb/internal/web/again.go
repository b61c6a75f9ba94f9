package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
)

// again is how to ask a screen's question elsewhere. The template of that name shows it.
type again struct{ Command, SQL, CSV string }

// againOf takes the command that a person would type, or "" for that of the query.
func againOf(source ask.Source, command string) again {
	if source.Query == nil {
		return again{Command: command}
	}
	// The question goes along for the tabs, which take any value of a switch for true.
	question := url.Values(maps.Clone(source.Args))
	maps.DeleteFunc(question, func(name string, values []string) bool {
		return !slices.Contains(questionNames, name) || slices.Contains(values, "false")
	})
	return again{Command: cmp.Or(command, source.Command()),
		SQL: linkFrom(question, "sql", []string{"sql", source.Query.Call(source.Args)}),
		CSV: linkFrom(url.Values(source.Args), "csv", []string{queryName, source.Query.Name})}
}
