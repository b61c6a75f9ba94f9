package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

// barKind says how much of a question a screen lets its reader pick.
type barKind int

const (
	noBar barKind = iota
	itemsBar
	fullBar // also groups items, and says how to test
)

// bar is the question of a screen, as menus. Each choice is a link, so the address always holds the whole of it.
type bar struct {
	Baseline, Another, Metric menu
	Candidates                []menu
	Swap                      string
	Choices                   []option // each leads to the question without it
	IsFull                    bool
	ask.Options
}

type menu struct {
	Label, Value string
	Options      []option
}

type option struct {
	Text, Detail, Link string
	Chosen             bool
}

// menuOf lists some values, each with the address that chooses it.
func menuOf(label, chosen string, values []string, link func(value string) string) menu {
	m := menu{Label: label, Value: chosen}
	for _, value := range values {
		m.Options = append(m.Options, option{Text: value, Link: link(value), Chosen: value == chosen})
	}
	return m
}

// suggestRuns sends a reader who has named no runs to the likeliest pair.
func (v *visit) suggestRuns(w http.ResponseWriter) {
	var baseline, candidate string
	err := v.viewer.pool.Read(v.ctx, func(a *ask.Asker) (err error) {
		baseline, candidate, err = a.LikeliestPair()
		return err
	})
	if err != nil || baseline == "" {
		v.fail(w, http.StatusUnprocessableEntity, cmp.Or(err, fault.New("the file has no run yet").WithHint("Record one with evaldb import or evaldb run, and reload this page")))
		return
	}
	// A metric that came from another screen may be one that this pair lacks.
	w.Header().Set("Location", v.With(v.Path, "baseline", baseline, "candidate", candidate, "metric", "", "reference", ""))
	w.WriteHeader(http.StatusSeeOther)
}

func (v *visit) barOf(a *ask.Asker) (*bar, error) {
	baseline, candidates := v.Query.Get("baseline"), v.Query["candidate"]
	options, err := a.OptionsFor(append([]string{baseline}, candidates...))
	b := &bar{Options: options, IsFull: v.screen.bar == fullBar, Choices: v.choices()}
	// A suite is compared with a suite, so choosing the other kind drops the candidates.
	b.Baseline = menuOf("Baseline", baseline, slices.Concat(options.Suites, options.Runs), func(run string) string {
		if isSuite(run) != isSuite(baseline) {
			return link(v.Path, "baseline", run)
		}
		return v.changing("baseline", run)
	})
	others := options.Runs
	if isSuite(baseline) {
		others = options.Suites
	}
	for i, candidate := range candidates {
		m := menuOf("Candidate", candidate, others, func(run string) string {
			return v.changing("candidate", slices.Replace(slices.Clone(candidates), i, i+1, run)...)
		})
		m.Options = slices.Insert(m.Options, 0, option{Text: "Remove", Link: v.Dropping("candidate", candidate)})
		b.Candidates = append(b.Candidates, m)
	}
	b.Another = menuOf("+ Run", "", ask.Where(others, func(run string) bool { return run != baseline && !slices.Contains(candidates, run) }),
		func(run string) string { return v.Adding("candidate", run) })
	if len(candidates) == 0 {
		b.Baseline.Label, b.Another.Label = "Run", "+ Compare with"
	} else if len(candidates) == 1 {
		b.Swap = linkFrom(v.Kept(placeInList...), v.Path, []string{"baseline", candidates[0], "candidate", baseline})
	}
	b.Metric = menuOf("Metric", strings.Join(v.Query["metric"], ", "), options.Metrics, func(metric string) string { return v.changing("metric", metric) })
	unnamed := map[bool]string{true: "all", false: "the main one"}[b.IsFull]
	b.Metric.Options = slices.Insert(b.Metric.Options, 0, option{Text: unnamed, Link: v.changing("metric"), Chosen: b.Metric.Value == ""})
	b.Metric.Value = cmp.Or(b.Metric.Value, unnamed)
	return b, err
}

func isSuite(name string) bool { return strings.Contains(name, "*") }

// choices lists all that narrows or alters the question.
func (v *visit) choices() (all []option) {
	for _, c := range [][2]string{{"where", ""}, {"by", "grouped by "}, {"split", "split "}, {"reference", "against "}, {"reduce", ""}, {"corrected_by", "corrected by "}, {"alpha", "α = "}, {"worst", "worst value "}} {
		for _, value := range v.Query[c[0]] {
			text := c[1] + value
			if c[0] == "where" {
				text = conditionInWords(value)
			}
			all = append(all, option{Text: text, Link: v.Dropping(c[0], value)})
		}
	}
	for _, c := range [][2]string{{"pooled", "items count equally"}, {"equal_slices", "groups count equally"}, {"unchanged", "unchanged items only"}, {"best_effort", "compared anyway"}} {
		if v.Query.Get(c[0]) != "" {
			all = append(all, option{Text: c[1], Link: v.changing(c[0])})
		}
	}
	return all
}

// conditionInWords spells a condition for people, as in: input has “refund”.
func conditionInWords(condition string) string {
	parsed, err := content.ParseConditions([]string{condition})
	if err != nil {
		return condition
	}
	c := parsed[0]
	if c.Operator == "~" {
		return c.Field + " has “" + c.Value + "”"
	}
	return c.Field + " " + strings.NewReplacer("!=", "≠", "<=", "≤", ">=", "≥").Replace(c.Operator) + " " + c.Value
}

// The menus of fields are fetched when they open, since they read every item. "on" is the screen that they are for.
var barScreens = []screen{
	{path: "filters", template: "filters", show: showFilters},
	{path: "groupings", template: "groupings", show: showFilters},
	{path: "filter", serve: addFilter},
}

type filtersMenu struct {
	Fields    []menu
	Groupings menu
	Names     []string // that a condition can be typed for
}

func showFilters(v *visit, a *ask.Asker) error {
	from, runs := v.onScreen(), slices.Concat(v.Query["baseline"], v.Query["candidate"])
	values, err := a.FieldValues(runs)
	if err != nil {
		return err
	}
	options, err := a.OptionsFor(runs)
	m, groupings := filtersMenu{Names: []string{"input", "input_length", "reference"}}, []string{}
	for _, ofField := range ask.GroupBy(values, func(f ask.FieldValue) string { return f.Field }) {
		field := menu{Label: ofField[0].Field, Value: commas(ofField[0].Values)}
		for _, f := range ofField {
			field.Options = append(field.Options, option{Text: cut(f.Value, 60), Detail: commas(f.Items), Link: from.Adding("where", f.Field+"="+f.Value)})
		}
		if m.Names = append(m.Names, field.Label); ofField[0].CanGroup {
			m.Fields, groupings = append(m.Fields, field), append(groupings, field.Label)
		}
	}
	m.Names = append(m.Names, options.Metrics...)
	if options.References != nil {
		groupings = append(groupings, "reference")
	}
	m.Groupings = menuOf("Group by", "", append(groupings, "input_length"), func(field string) string { return from.Adding("by", field) })
	v.Body = m
	return err
}

// onScreen is the visit to the screen that a menu or form belongs to.
func (v *visit) onScreen() *visit {
	from := &visit{Path: "compare", Query: v.Kept("on", "field", "operator", "value")}
	if on := v.Query.Get("on"); on == "items" || on == "labels" {
		from.Path = on
	}
	return from
}

// addFilter makes one condition of a form's three fields.
func addFilter(v *visit, w http.ResponseWriter) {
	w.Header().Set("Location", v.onScreen().Adding("where", v.Query.Get("field")+v.Query.Get("operator")+v.Query.Get("value")))
	w.WriteHeader(http.StatusSeeOther)
}

// commas spells a count as 12,345.
func commas(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Choice is a field of a form: its Value is the field's name. What the address holds stays among its options.
func (v *visit) Choice(name, label string, values []string) menu {
	m := menuOf(label, v.Query.Get(name), ask.Distinct(slices.Concat(values, v.Query[name]), func(value string) string { return value }), func(string) string { return "" })
	m.Value = name
	return m
}
