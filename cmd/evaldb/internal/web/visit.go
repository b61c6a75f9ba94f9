package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
)

// visit is one request to the viewer, and the page that answers it. A page's whole state is in its address.
type visit struct {
	viewer *Viewer
	ctx    context.Context
	form   url.Values // what was posted
	save   *save      // that it was posted as

	screen *screen

	Path  string
	Query url.Values
	Title string
	// Body is what the screen's own template sees, as .Body.
	Body    any
	Bar     *bar
	Units   units
	Problem error
	// Saves is read before the file is, so that a page misses no save that ends in between.
	Saves saveState
}

func (v *Viewer) visitOf(r *http.Request, path string) *visit {
	query := r.URL.Query()
	// A form sends its empty fields too.
	for name, values := range query {
		query[name] = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	}
	return &visit{viewer: v, screen: cmp.Or(screenAt(path), &screen{}), ctx: r.Context(), Path: path, Query: query, Saves: v.saves.state()}
}

func (v *visit) File() string     { return v.viewer.file }
func (v *visit) Labeller() string { return v.viewer.labeller }
func (v *visit) ReadOnly() bool   { return v.viewer.readOnly }

func (v *visit) sendTemplate(w http.ResponseWriter, status int, name string) {
	page, err := execute(name, v)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	w.Write(page)
}

// link is the address of a screen, with names and values in turn.
func link(path string, pairs ...string) string { return linkFrom(nil, path, pairs) }

// With is the address of a screen that keeps this one's state, except as the names and values say. An empty value takes its name out.
func (v *visit) With(path string, pairs ...string) string { return linkFrom(v.Query, path, pairs) }

func linkFrom(state url.Values, path string, pairs []string) string {
	query := url.Values{}
	maps.Copy(query, state)
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return "./" + path + "?" + query.Encode()
}

// Adding is this screen's address with one more value for a name, and Dropping with one fewer. Both start its list afresh.
func (v *visit) Adding(name, value string) string {
	return v.changing(name, append(slices.Clone(v.Query[name]), value)...)
}

func (v *visit) Dropping(name, value string) string {
	return v.changing(name, ask.Where(v.Query[name], func(other string) bool { return other != value })...)
}

func (v *visit) changing(name string, values ...string) string {
	state := v.Kept(placeInList...)
	state[name] = values
	return linkFrom(state, v.Path, nil)
}

// placeInList names the state that no longer holds once the question changes.
var placeInList = []string{"at", "slice", "key", "task", "held", "alone", "against", "sort", "reversed"}

// questionNames are those that question reads.
var questionNames = strings.Fields("baseline candidate metric where by reference split reduce corrected_by alpha worst pooled best_effort unchanged equal_slices")

// Asking is With for another screen, which takes the question and nothing else of this one's state.
func (v *visit) Asking(path string, pairs ...string) string {
	state := maps.Clone(v.Query)
	maps.DeleteFunc(state, func(name string, _ []string) bool { return !slices.Contains(questionNames, name) })
	return linkFrom(state, path, pairs)
}

// Kept lists the state that a form has no field for, and so carries unseen.
func (v *visit) Kept(shown ...string) url.Values {
	kept := maps.Clone(v.Query)
	for _, name := range shown {
		kept.Del(name)
	}
	return kept
}

// whole reads a number from the address. Anything else is 0.
func (v *visit) whole(name string) int {
	n, _ := strconv.ParseInt(v.Query.Get(name), 10, 32)
	return max(0, int(n))
}

// question reads a comparison from the address, under the names of compare's parameters. One run is compared with itself.
func (v *visit) question() ask.Question {
	get := v.Query.Get
	q := ask.Question{Baselines: v.Query["baseline"], Candidates: v.Query["candidate"], Metrics: v.Query["metric"], Where: v.Query["where"],
		Reference: get("reference"), Split: get("split"), By: v.Query["by"], Reduce: get("reduce"), CorrectedBy: get("corrected_by"), Alpha: get("alpha"),
		Pooled: get("pooled") != "", BestEffort: get("best_effort") != "", Unchanged: get("unchanged") != "", EqualSlices: get("equal_slices") != ""}
	if worst, err := strconv.ParseFloat(get("worst"), 64); err == nil {
		q.Worst = ask.ByMetric{get("metric"): worst}
	}
	if len(q.Candidates) == 0 {
		q.Candidates = q.Baselines
	}
	return q
}
