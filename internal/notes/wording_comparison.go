package notes

// NoDirection explains the verdict "changed".
const NoDirection Code = "no_direction"

// Overlap explains the method "interval-overlap".
const Overlap Code = "overlap"

// LeftOut are the codes that say that a test leaves out some items.
var LeftOut = []Code{"only_in", "lost_repeats", "in_neither", "edited"}

// comparisonWording says why a metric was not tested, and what to know about one that was.
var comparisonWording = map[Code]wording{
	"no_metrics":     {"", `neither run has a value for any metric`},
	"class_missing":  {"", `neither run has this class: query confusion lists them, and in a copy without text they go by number, as in recall(#1)`},
	"metric_missing": {"", `neither run has this metric`},
	"one_sided":      {"side", `only {{.the_side}} has this metric`},
	"redefined": {"baseline candidate",
		`defined differently ({{.baseline}} against {{.candidate}}), so measure both the same way, with evaldb score or analyze`},
	"rescored": {"settings:notes",
		`scored differently ({{or (join .settings ", and ") "the assertions' graders or thresholds differ"}}), so score both the same way, or add --best-effort`},
	"scoring_differs": {"setting baseline! candidate!",
		`{{.setting}}{{if and (known .baseline) (known .candidate)}}: {{against .baseline .candidate}}{{else}} changed{{end}}`},
	"rescaled": {"baseline_low baseline_high candidate_low candidate_high",
		`the scales seem to differ{{if and (known .baseline_low) (known .candidate_low)}} (values from {{.baseline_low}} to {{.baseline_high}} against {{.candidate_low}} to {{.candidate_high}}){{end}},` +
			` so import both in one unit, or add --best-effort`},
	"bounded": {"baseline_low baseline_high candidate_low candidate_high",
		`some outcomes are unknown, so there are only bounds{{if and (known .baseline_low) (known .candidate_low)}}` +
			` ({{.baseline_low}} to {{.baseline_high}} against {{.candidate_low}} to {{.candidate_high}}){{end}}`},
	"regrouped":          {"", `the runs put items in different clusters, so import both with the same ones`},
	"noise":              {"", `both figures are within rounding noise`},
	"other_items":        {"", `no per-item values, and the two figures cover different items`},
	Overlap:              {"", `no per-item values, so intervals were checked for overlap, which is weaker than a test and unadjusted`},
	"statistic_unpaired": {"overlap", `the runs share no items and this figure is no mean, so {{if .overlap}}their own intervals were checked for overlap, which is weaker than a test and unadjusted{{else}}with so few items nothing was tested{{end}}`},
	"open_interval":      {"units unit needed", `{{count .units .unit}} cannot bound this percentile, so the interval is open: about {{.needed}} would close it`},
	"figures_only":       {"", `no per-item values, and no interval from 10 items or more on both sides`},
	"nothing_to_limit":   {"split", `no per-item values to restrict to the {{if .split}}split{{else}}chosen items{{end}}`},
	"no_cohort":          {"", `the runs' dataset has no cohort, so no item has a split`},
	"no_pairs":           {"", `no item has a value on both sides`},
	"no_figure":          {"", `a side has no figure, having no values or no weight`},
	"too_few_values":     {"", `a test needs at least 2 values on each side`},

	"too_few_differ": {"differing units unit needed",
		`{{if lt .differing .units}}{{count .differing (print "differing " .unit)}}{{else}}{{count .differing .unit}}{{end}}` +
			` cannot show significance: at least {{.needed}} must differ`},
	"lost_to_adjustment": {"tests sliced",
		`passes alone, but not after adjusting for {{.tests}} tests{{if not .sliced}} (--metric tests a metric chosen beforehand){{end}}`},
	"interval_excludes_zero": {"", `the interval excludes 0, but the test does not pass, and a verdict needs both`},
	"leans": {"units unit needed",
		`the runs differ on these {{count .units .unit}}, but so few cannot rule out a rare case that reverses it` +
			`{{with .needed}}: about {{.}} would{{end}}`},
	NoDirection: {"", `the metric has no direction`},

	"counts_clusters":   {"items", `n counts clusters, of {{.items}} items`},
	"counts_copies":     {"items", `n counts exact copies of an item once, of {{.items}} items`},
	"counts_twins":      {"items", `n counts an item that is in several tasks once, of {{.items}} items`},
	"only_in":           {"items side", `left out: {{.items}} with a value only in {{.the_side}}`},
	"lost_repeats":      {"repeats", `left out: {{.repeats}} repeats with no value in {{.the_candidate}}`},
	"in_neither":        {"items", `left out: {{.items}} with a value in neither run`},
	"answers_cut_off":   {"baseline candidate", `answers that were cut off: {{.baseline}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}`},
	"answers_refused":   {"baseline candidate", `refusals: {{.baseline}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}`},
	"answers_empty":     {"baseline candidate", `empty answers: {{.baseline}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}`},
	"answers_hit_limit": {"baseline candidate", `samples that hit a limit: {{.baseline}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}`},
	"answers_fell_back": {"baseline candidate", `answers by a fallback model: {{.baseline}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}`},
	"failed_items":      {"baseline candidate", `items with an error: {{.baseline}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}`},

	// regressions
	"worse_on":           {"worse shared", `worse on {{.worse}} of {{.shared}} shared items`},
	"nothing_to_pair":    {"", `no items to pair`},
	"no_item_is_worse":   {"", `the metric has no direction, so no item is worse`},
	"candidate_failed":   {"", `the candidate failed on it`},
	"candidate_no_value": {"", `the candidate has no value`},

	// agreement
	"no_values_for":         {"metric", `it has no per-item values for {{.metric}}`},
	"not_both_metrics":      {"items", `left out: {{.items}} without a value for both`},
	"no_correlation":        {"", `a metric does not vary, so there is no correlation`},
	"clustered_no_interval": {"", `items are clustered, so there is no interval`},
	"lower_bounds":          {"", `some outcomes are unknown, so values are lower bounds`},
	"other_reference":       {"metric reference", `{{.metric}} is against {{.reference}}`},
	"some_items":            {"keys:keys", `{{some .keys 20}}`},
	"metrics_apart": {"a a_runs:texts b b_runs:texts", `no run has both: {{.a}} is on {{or (some .a_runs 5) "none"}}, and {{.b}} on {{or (some .b_runs 5) "none"}};` +
		` attach labels to a run with: evaldb import FILE --onto RUN`},

	// power
	"zero_delta":        {"", `no number of items can find a difference of 0`},
	"delta_above_one":   {"", `right-or-wrong scores differ by at most 1, so give 2 points as 0.02`},
	"spread_unknown":    {"", `the differences do not vary, so their spread is unknown`},
	"spread_is_rough":   {"", `rough, since the spread comes from so few items`},
	"against_reference": {"reference", `against {{.reference}}`},
}

// gateWording gives the reason for a gate's outcome.
var gateWording = map[Code]wording{
	"bare_margin":      {"metrics:texts", `a bare margin needs just one metric, so name it as METRIC=MARGIN, one of: {{some .metrics 12}}`},
	"gate_needs_items": {"metric", `{{or .metric "the comparison"}} has no per-item values`},
	"gate_needs_direction": {"metric",
		`{{.metric}} has no direction, or opposite ones in the two runs; set it at import with --higher-is-better or --lower-is-better`},
	"needs_slices": {"", `--gate-each needs tasks or slices: compare patterns such as 'old.*' 'new.*', or add --by`},

	"beyond_margin":     {"loss margin", `worse by {{.loss}}, beyond the margin of {{exact .margin}}`},
	"within_margin":     {"margin", `the interval's bad end is within the margin of {{exact .margin}}`},
	"identical_outputs": {"", `the outputs are identical`},
	"inputs_differ":     {"", `the inputs differ`},
	"lacks_values":      {"values", `{{count .values "item"}} errored or not run, and so against the candidate`},
	"not_tested":        {"", `it could not be tested`},
	"too_few_units":     {"units", `{{.units}} units are fewer than 6`},
	"allows_loss": {"loss margin",
		`the interval allows a loss of {{.loss}}, beyond the margin of {{exact .margin}}`},
}
