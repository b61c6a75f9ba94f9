package content

import (
	"regexp"
	"slices"
	"strings"
)

var countedMetric = regexp.MustCompile(`(^|[_.])(usd|price|elapsed|secs?|words|chars|bytes|count|calls|steps|turns|perplexity|loss)($|[_.])`)

// MayBeJudged reports whether a metric could be a judge's opinion, as far as its name tells.
func MayBeJudged(metric string, higherIsBetter bool) bool {
	name := strings.ToLower(metric)
	// Nobody wants more of a cost, so a score such as steps_correct is not one.
	isSpent := !higherIsBetter && (usageMetric.MatchString(name) || countedMetric.MatchString(name))
	return !isSpent && !computedMetric.MatchString(name) && !slices.Contains(callFacts, name)
}

// IsAboutJudging reports a metric that describes a judge's verdicts, and is not one of them.
func IsAboutJudging(metric string) bool { return strings.HasSuffix(metric, ".order_decided") }

// A metric's definition, or its start, tells where its values are from, also in a shared copy.
const (
	judgeDefinition    = "judge "
	programDefinition  = "command "
	importedDefinition = "as reported"
	LabelsDefinition   = "mean of labels"
)

// Scored is what tells whether a metric is a judge's.
type Scored struct {
	Metric, Definition string
	HigherIsBetter     bool
}

// Judges names the metrics that labels could be meant to correct. Those that are known to be a judge's set the others aside.
func Judges(metrics []Scored) []string {
	var certain, possible []string
	for _, m := range metrics {
		switch {
		case strings.HasPrefix(m.Definition, judgeDefinition):
			if !IsAboutJudging(m.Metric) {
				certain = append(certain, m.Metric)
			}
		case (m.Definition == importedDefinition || strings.HasPrefix(m.Definition, programDefinition)) && MayBeJudged(m.Metric, m.HigherIsBetter):
			possible = append(possible, m.Metric)
		}
	}
	if len(certain) > 0 {
		possible = certain
	}
	slices.Sort(possible)
	return slices.Compact(possible)
}

// Ratings is a scale that outputs are judged on. Pass or fail is 0 to 1.
type Ratings struct{ Low, High float64 }

// UsualRatings returns the smallest of the usual scales that holds some values: 0 to 1, up to 5 or 10, or 0 to 100.
func UsualRatings(lowest, highest float64) Ratings {
	scale := Ratings{min(lowest, 0), highest}
	for _, top := range []float64{100, 10, 5, 1} {
		if highest <= top {
			scale.High = top
		}
	}
	if lowest >= 1 && (scale.High == 5 || scale.High == 10) {
		scale.Low = 1
	}
	return scale
}

// Holds reports whether a value is on the scale.
func (s Ratings) Holds(value float64) bool { return value >= s.Low && value <= s.High }

// bulk returns the range of some values without the twentieth at either end, which may be slips.
func bulk(values []float64) (lowest, highest float64) {
	sorted := slices.Sorted(slices.Values(values))
	slips := min(max(1, len(sorted)/20), (len(sorted)-1)/2)
	return sorted[slips], sorted[len(sorted)-1-slips]
}

// Fits reports whether some values, apart from a few slips, seem to be given on this scale and not on a wider or narrower one.
func (s Ratings) Fits(values []float64) bool {
	lowest, highest := bulk(values)
	return s.Holds(lowest) && s.Holds(highest) && UsualRatings(0, slices.Max(values)).High >= UsualRatings(0, s.High).High
}

// StrayRating finds a value that is far outside the usual scale of the others.
func StrayRating(values []float64) (stray float64, scale Ratings, found bool) {
	const fewest = 10
	if len(values) < fewest {
		return 0, scale, false
	}
	lowest, highest := bulk(values)
	// Values that are all 1 are passes, or the lowest rating.
	if lowest >= 1 {
		highest = max(highest, 5)
	}
	scale = UsualRatings(lowest, highest)
	at := slices.IndexFunc(values, func(value float64) bool {
		// A few high ratings may be all that shows a scale of 10.
		return value < 0 && lowest >= 0 || value > scale.High && (scale.High == 1 || value > 2*scale.High)
	})
	if at < 0 {
		return 0, scale, false
	}
	return values[at], scale, true
}
