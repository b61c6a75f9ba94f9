package content

import (
	"regexp"
	"slices"
	"strings"

	talk "evaldb/internal/conversation"
)

// Scale is what a run's values show of a metric's unit.
type Scale struct{ Figure, Lowest, Highest float64 }

var (
	rateName = regexp.MustCompile(`(^|[_.])([wct]er|rate|percent|pct)($|[_.])`)
	timeName = regexp.MustCompile(`latency|duration|time|elapsed`)
)

// ScalesDiffer reports two runs that seem to give one metric in different units: a fraction
// against a percentage or a rating, a rating against a percentage, or seconds against milliseconds.
func ScalesDiffer(metric string, higherIsBetter bool, a, b Scale) bool {
	if a.Figure > b.Figure {
		a, b = b, a
	}
	name := strings.ToLower(metric)
	switch {
	case min(a.Lowest, b.Lowest) < 0:
		return false
	case higherIsBetter:
		return b.Highest <= 100 && (a.Highest <= 1 && b.Figure > 2 || a.Highest <= 10 && b.Figure > 5*max(a.Highest, 1))
	case rateName.MatchString(name):
		return a.Figure <= 1 && b.Figure > max(2, 20*a.Figure)
	}
	return timeName.MatchString(name) && a.Figure > 0 && b.Figure > 300*a.Figure && b.Figure < 3000*a.Figure
}

var usualMains = strings.Fields(`numeric_match choice_match acc exact_match accuracy correct is_correct passed pass pass@1 pass_at_1 resolved success
	acc_norm em match score reward f1 rougel_f1`)

// callFacts come with every answer of a model, whatever the task.
var callFacts = strings.Fields(`cut_off refused empty hit_limit fell_back input_tokens output_tokens total_tokens latency_ms cost cost_usd`)

// UsualRank orders metrics by how likely each is to be a task's main one. Unknown names come after the usual ones, then facts about a call, and last a conversation's counts.
func UsualRank(metric string) int {
	if rank := slices.Index(usualMains, strings.ToLower(metric)); rank >= 0 {
		return rank
	}
	if talk.IsCount(metric) {
		return len(usualMains) + 2
	}
	if slices.Contains(callFacts, metric) {
		return len(usualMains) + 1
	}
	return len(usualMains)
}
