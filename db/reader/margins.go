package reader

import (
	"maps"
	"math"
	"slices"
	"strings"

	"evaldb/internal/conversation"
	"evaldb/internal/notes"
)

// Gate is a test with a gate's margins, as JSON objects by metric: those for whole rows, and those for each task or slice.
type Gate struct {
	Test        Handle
	Whole, Each string
}

// marginsOf returns those that name a test's metric. It is nil if no margins are for its kind of row.
func (r *Reader) marginsOf(t *Test, g Gate) map[string]float64 {
	given := g.Each
	if t.Slice == "" {
		given = g.Whole
	}
	if t.blocks[0].pair.isAside(t.Metric) {
		return nil
	}
	margins := fromJSON[map[string]float64](r, given)
	maps.DeleteFunc(margins, func(name string, _ float64) bool {
		return name != "" && !strings.EqualFold(name, t.Metric) && !(t.IsMain && name == mainMetric)
	})
	return margins
}

// isAside reports a conversation's count that nobody asked for, beside other metrics. A gate is for those.
func (p *pair) isAside(metric string) bool {
	return p.Metrics == "" && conversation.IsCount(metric) && slices.ContainsFunc(p.blocks, func(b *block) bool { return b.isMain })
}

// Margin returns the loss that a gate allows a test. It is 0 for a metric that the gate does not name, and unknown for a row that it is not for.
func (r *Reader) Margin(g Gate) float64 {
	for _, t := range r.tests.get(r, g.Test) {
		if margins := r.marginsOf(t, g); len(margins) > 0 {
			return slices.Min(slices.Collect(maps.Values(margins)))
		} else if margins != nil {
			return 0
		}
	}
	return unknown
}

// GateMisuse says why a gate cannot judge a test, or could not fail.
func (r *Reader) GateMisuse(g Gate) (list notes.List) {
	for _, t := range r.tests.get(r, g.Test) {
		first, margins, margin := t.blocks[0], r.marginsOf(t, g), r.Margin(g)
		_, isBare := margins[""]
		switch {
		case len(t.misuse()) > 0:
			return t.misuse()
		case g.Each != "" && t.Slice+t.request.Overall == "" && !slices.ContainsFunc(first.pair.blocks, func(b *block) bool { return b.comparison == first.comparison && b.slice != "" }):
			list.Add("needs_slices")
		case margins == nil:
		case isBare && len(t.metricsBeside()) > 1:
			list.Add("bare_margin", t.metricsBeside())
		case len(margins) > 1:
			list.Add("two_margins", t.Metric)
		case !t.PerItem:
			list.Add("gate_needs_items", t.Metric)
		case t.GoodSign == 0:
			list.Add("gate_needs_direction", t.Metric)
		case margin >= r.spanOf(t):
			list.Add("margin_too_wide", margin, r.spanOf(t))
		}
	}
	return list
}

// metricsBeside lists the metrics of a test's pair that have a row of its kind.
func (t *Test) metricsBeside() (metrics []string) {
	for _, b := range t.blocks[0].pair.blocks {
		if b.pair.isAside(b.metric) {
			continue
		}
		if t.request.Overall == "" && b.slice == t.Slice || t.request.Overall != "" && b.inOverall {
			metrics = append(metrics, b.metric)
		}
		if t.request.Overall != "" && b.inMain {
			metrics = append(metrics, mainMetric)
		}
	}
	slices.Sort(metrics)
	return slices.Compact(metrics)
}

// spanOf returns the distance from a test's worst value to its best, or to the best that was seen. It is unknown if there is no worst.
func (r *Reader) spanOf(t *Test) (span float64) {
	for _, b := range t.blocks {
		limits := r.boundsOf(b.comparison, t.options.Worst)
		before, after := b.before.described(), b.after.described()
		bestSeen := max(before.highest, after.highest)
		if b.goodSign < 0 {
			bestSeen = min(before.lowest, after.lowest)
		}
		span = max(span, math.Abs(or(limits.best, bestSeen)-limits.worst))
	}
	return span
}
