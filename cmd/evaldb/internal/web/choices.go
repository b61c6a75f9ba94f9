package web

import (
	"maps"
	"net/url"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
)

// The tabs carry a question's choices to every screen. One without the bar still shows them, and says which it does not apply.

type chip struct {
	option
	IsIdle bool
}

// chips lists the choices in the address, on a screen that applies those with the given names.
func (v *visit) chips(applied ...string) (all []chip) {
	idle := (&visit{Query: v.Kept(applied...)}).choices()
	for _, c := range v.choices() {
		all = append(all, chip{c, slices.ContainsFunc(idle, func(other option) bool { return other.Text == c.Text })})
	}
	return all
}

func (v *visit) isChosen(name string) bool { return v.Query.Get(name) != "" }

// questionOn is the question in hand on some metric, changed as the names and values say. A worst value holds only for the metric that it was given for.
func (v *visit) questionOn(metric string, pairs ...string) url.Values {
	state := v.only(questionNames)
	if v.isChosen("metric") && v.Query.Get("metric") != metric {
		state.Del("worst")
	}
	for pair := range slices.Chunk(append(pairs, "metric", metric), 2) {
		if state.Set(pair[0], pair[1]); pair[1] == "" {
			state.Del(pair[0])
		}
	}
	return state
}

func (v *visit) askingOn(metric, path string, pairs ...string) string {
	return linkFrom(v.questionOn(metric, pairs...), path, nil)
}

func (v *visit) only(names []string) url.Values {
	state := maps.Clone(v.Query)
	maps.DeleteFunc(state, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return state
}

// figureChoices make a figure another than the one that its run stores.
var figureChoices = []string{"where", "split", "reduce", "corrected_by", "unchanged", "equal_slices"}

// tracing leads from a figure to its trace, which is told those of the applied choices that shaped the figure.
func (v *visit) tracing(applied []string, pairs ...string) string {
	return linkFrom(v.only(ask.Where(applied, func(name string) bool { return slices.Contains(figureChoices, name) })), "trace", pairs)
}

// shapedBy says how the figure that led to a trace differs from the stored one.
func (v *visit) shapedBy() []string {
	ways := ask.Distinct((&visit{Query: v.only(figureChoices)}).choices(), func(c option) string { return c.Text })
	if v.isChosen("slice") {
		ways = append(ways, "the group "+v.Query.Get("slice"))
	}
	if v.isChosen("paired_with") {
		ways = append(ways, "only the items that "+v.Query.Get("paired_with")+" has a value for too")
	}
	return ways
}
