package web

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/content"
)

// units knows how each metric of a file is read.
type units map[string]ask.Range

func unitsOf(a *ask.Asker) (units, error) {
	ranges, err := a.Ranges()
	all := units{}
	for _, r := range ranges {
		all[r.Metric] = r
	}
	return all, err
}

// unit spells a metric's figures: a share as 61.0% and its change in points, a cost as $0.049, a time as 21.4 s.
type unit struct {
	IsShare, IsRightOrWrong bool
	Stored                  string // how a value is typed, which may differ from how it is shown
	factor                  float64
	before, after           string
}

// noShares are the words of a metric that is no share, even if its values lie between 0 and 1.
var noShares = strings.Fields("mcc auc brier loss cost latency time duration per count")

// Of also knows what is derived: p95(M) has the unit of M, and so has M/N unless it is a share.
func (all units) Of(metric string) unit {
	r, stored := all[metric]
	if function, inner, isCall := strings.Cut(metric, "("); !stored && isCall {
		if function == "precision" || function == "recall" || function == "f1" {
			return unit{IsShare: true, factor: 100, after: "%"}
		}
		u := all.Of(strings.TrimSuffix(inner, ")"))
		u.IsRightOrWrong = false
		return u
	} else if !stored {
		metric, _, _ = strings.Cut(metric, "/")
	}
	// Only a name's last word is its unit, as in latency_ms. It is not in ms_ssim, nor in answers_per_usd.
	words := slices.Collect(content.WordsOf(metric))
	if last := len(words) - 1; last >= 0 && (last == 0 || words[last-1] != "per") {
		switch name := words[last]; {
		case name == "usd" && r.Highest > 0 && r.Highest < 1e-4:
			return unit{Stored: "in dollars", factor: 1e6, before: "$", after: " per 1M items"}
		case name == "usd":
			return unit{Stored: "in dollars", factor: 1, before: "$"}
		case name == "ms" && r.Highest >= 2000:
			return unit{Stored: "in ms", factor: 0.001, after: " s"}
		case name == "ms":
			return unit{Stored: "in ms", factor: 1, after: " ms"}
		case name == "seconds" || name == "secs" || name == "sec":
			return unit{Stored: "in seconds", factor: 1, after: " s"}
		}
	}
	if r.IsShare && !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(noShares, word) }) {
		return unit{Stored: "from 0 to 1", IsShare: true, IsRightOrWrong: r.IsRightOrWrong, factor: 100, after: "%"}
	}
	return unit{factor: 1}
}

// digits never uses an exponent for a figure that a person would write out, and never rounds a share to all or nothing.
func (u unit) digits(x float64) string {
	size, decimals := math.Abs(x*u.factor), 1
	switch {
	case size == 0:
		return "0"
	case size < 1e-9 || size >= 1e15:
		return render.Round(size, 3)
	case size >= 1000:
		return commas(int(math.Round(size)))
	case !u.IsShare || size < 0.05:
		decimals = max(0, 2-int(math.Floor(math.Log10(size))))
	case size > 99.95 && size < 100:
		decimals = -int(math.Floor(math.Log10(100 - size)))
	}
	if size == math.Trunc(size) && (!u.IsShare || size == 100) {
		decimals = 0
	}
	return strconv.FormatFloat(size, 'f', decimals, 64)
}

func (u unit) spell(c ask.Number, plus, after string) string {
	x, known := c.Number()
	if !known {
		return ""
	} else if x <= 0 {
		plus = ""
	}
	if x < 0 {
		plus = "−"
	}
	return plus + u.before + u.digits(x) + after
}

// Value spells a run's figure. Like the others, it is empty for an unknown one.
func (u unit) Value(c ask.Number) string { return u.spell(c, "", u.after) }

// Change spells a difference, as in +8.5 points.
func (u unit) Change(c ask.Number) string {
	if u.IsShare {
		return u.spell(c, "+", " points")
	}
	return u.spell(c, "+", u.after)
}

// Short is Change without its unit, for a column that names it.
func (u unit) Short(c ask.Number) string { return u.spell(c, "+", "") }

// Changes spells the interval of a difference, and Values that of a figure.
func (u unit) Changes(low, high ask.Number) string { return between(u.Short(low), u.Short(high)) }

func (u unit) Values(low, high ask.Number) string { return between(u.Value(low), u.Value(high)) }

func between(low, high string) string {
	if low == "" || high == "" {
		return ""
	}
	return low + " to " + high
}
