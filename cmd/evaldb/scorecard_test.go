package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// TestEachRuleDecidesACase judges candidates whose 120 scores differ from the baseline's in known ways.
func TestEachRuleDecidesACase(t *testing.T) {
	t.Parallel()
	type candidate struct {
		gain           func(item int) float64 // NaN leaves the item without a score
		leak           func(item int) string
		recommendation string
		reason         string
	}
	steady := func(gain float64) func(int) float64 {
		return func(item int) float64 { return gain + 0.001*float64(item%3) }
	}
	onItem := func(n int, value, otherwise string) func(int) string {
		return func(item int) string { return map[bool]string{true: value, false: otherwise}[item == n] }
	}
	clean := onItem(0, "0", "0")
	candidates := map[string]candidate{
		"leaks":     {steady(0.3), onItem(7, "1", "0"), "reject", "rule 1: guard leak: broken by 1 of 120 items: i7"},
		"worse":     {steady(-0.1), clean, "reject", "rule 1: primary score: worse"},
		"unguarded": {steady(0.3), onItem(7, "", "0"), "gather-more-evidence", "rule 2: guard leak: 1 of 120 items have no value"},
		"lacking": {func(item int) float64 { return map[bool]float64{true: math.NaN(), false: 0.3}[item == 2] }, clean,
			"adopt", "rule 3: primary score: better"},
		"quitting": {func(item int) float64 { return map[bool]float64{true: math.NaN(), false: 0.3}[item%2 == 0] }, clean,
			"gather-more-evidence", "rule 2: missing values: 60 items errored"},
		"good":    {steady(0.2), clean, "adopt", "rule 3: primary score: better"},
		"small":   {steady(0.025), clean, "reject", "rule 4: primary score: better"},
		"leaning": {steady(0.002), clean, "reject", "rule 4: primary score: leans-better"},
		"noisy":   {func(item int) float64 { return 0.03 + 0.4*float64(item%3-1) }, clean, "gather-more-evidence", "rule 5: primary score: inconclusive"},
	}
	p := newProject(t)
	table, names := "run,id,input,score,leak\n", []string{}
	for item := range 120 {
		table += fmt.Sprintf("base,i%d,q%[1]d,0.5,0\n", item)
		for name, c := range candidates {
			table += fmt.Sprintf("%s,i%d,q%[2]d,%v,%s\n", name, item, 0.5+c.gain(item), c.leak(item))
		}
	}
	for name := range candidates {
		names = append(names, name)
	}
	p.write("runs.csv", table)
	rules := func(baseline, candidates string, minItems int) {
		p.write("evaldb.yaml", fmt.Sprintf(`imports: [{path: runs.csv}, {path: others.csv}]
scorecard: {baseline: %s, candidates: [%s], min_items: %d, primary: [{metric: score, min_gain: 0.05}], guards: [{metric: leak, max: 0, per: item}]}
`, baseline, candidates, minItems))
		p.run("repro")
	}
	p.write("others.csv", "run,id,input,score,leak\nunhashed,i0,,1,0\nunhashed,i1,,1,0\nmoved,i0,other,1,0\n")
	rules("base", strings.Join(names, ", "), 10)
	type decision struct{ Candidate, Recommendation, Reason string }
	decisions := rowsOf[decision](p, "scorecard")
	if len(decisions) != len(candidates) {
		t.Fatalf("got %+v", decisions)
	}
	for _, got := range decisions {
		if want := candidates[got.Candidate]; got.Recommendation != want.recommendation || !strings.HasPrefix(got.Reason, want.reason) {
			t.Errorf("got %+v, want %s for %q", got, want.recommendation, want.reason)
		}
	}
	p.exits(statusRegression, "scorecard", "--gate")

	rules("base", "leaks", 10)
	items := rowsOf[struct{ Item, Result, Broken string }](p, "scorecard", "--items")
	if len(items) != 120 || items[0].Item != "i7" || items[0].Broken != "leak" || items[1].Result != "pass" {
		t.Errorf("the item that breaks the guard is not first: %+v", items)
	}
	if checks := p.run("scorecard", "--checks", "--format", "csv"); !strings.Contains(checks, "primary,score,better by > 0.05,0.30") ||
		!strings.Contains(checks, "guard,leak,<= 0 per item,1,fail") {
		t.Errorf("the checks lack the better mean or the broken guard:\n%s", checks)
	}

	rules("base", "good", 10)
	p.exits(0, "scorecard", "--gate")
	rules("base", "good", 130)
	if _, message := p.exits(statusInsufficient, "scorecard", "--gate"); !strings.Contains(message, "items: 120, fewer than the 130 required") {
		t.Errorf("too few items: %s", message)
	}
	rules("base", "unhashed", 2)
	if reason := rowsOf[decision](p, "scorecard")[0].Reason; !strings.HasPrefix(reason, "rule 2: inputs: paired by item key") {
		t.Errorf("unverified inputs: %s", reason)
	}
	rules("base", "moved", 1)
	p.exits(statusNotComparable, "scorecard")
}
