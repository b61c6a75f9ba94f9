package web

import (
	"maps"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/content"
	"evaldb/queries"
)

// source is a saved query as a section of a page cites it.
type source struct {
	Name, Command, SQL string
	Views              []string
}

// cite has each query that is asked from now on cited in a section, so that no table can lack its SQL.
// Commands name runs as NAME@N, so that they print the same figures after newer runs are recorded.
func (c *comparison) cite(a *ask.Asker, section string) {
	if c.visit != nil {
		return // the viewer has "Ask it again"
	}
	a.Asked = func(s ask.Source) {
		s.Args = maps.Clone(s.Args)
		for _, param := range []string{"baseline", "candidate", "run"} {
			var pinned []string
			for _, label := range s.Args[param] {
				pinned = append(pinned, a.Pin(label))
			}
			s.Args.Set(param, pinned...)
		}
		s.Args.Set("where", c.conditions(s.Args["where"])...)
		cited := source{Name: s.Query.Name, Command: s.Command(), SQL: s.Query.Show(), Views: s.Query.Views()}
		if section != "" && s.Query.Name != "item_details" && !slices.ContainsFunc(c.Sources[section], func(other source) bool { return other.Command == cited.Command }) {
			c.Sources[section] = append(c.Sources[section], cited)
		}
		if c.asked != nil {
			c.asked()
		}
	}
}

// conditions gives those of --where as the page may show them. A stand-in selects the same items as its value.
func (c *comparison) conditions(typed []string) []string {
	shown := slices.Clone(typed)
	for i := range typed {
		if parsed, err := content.ParseConditions(typed[i : i+1]); err == nil && c.key(parsed[0].Value) != parsed[0].Value {
			shown[i] = parsed[0].Field + parsed[0].Operator + c.key(parsed[0].Value)
		}
	}
	return shown
}

func (c *comparison) viewsUsed() (views []view) {
	var names []string
	for _, cited := range slices.Concat(slices.Collect(maps.Values(c.Sources))...) {
		names = append(names, cited.Views...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		views = append(views, view{name, queries.ViewSource(name)})
	}
	return views
}
