package web

import (
	"maps"
	"net/url"

	"evaldb/cmd/evaldb/internal/ask"
)

// again is how to ask a screen's question elsewhere. The template of that name shows it.
type again struct{ Command, SQL, CSV string }

// againOf takes the command that a person would type, or "" for that of the query.
func againOf(source ask.Source, command string) again {
	if command == "" {
		command = source.Command()
	}
	state := url.Values(maps.Clone(source.Args))
	named := []string{"-", source.Query.Name}
	return again{command, linkFrom(state, "queries", named), linkFrom(state, "csv", named)}
}
