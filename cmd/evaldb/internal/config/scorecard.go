package config

import (
	"regexp"
	"strings"
)

// Scorecard holds the rules of a recommendation.
type Scorecard struct {
	Baseline     Name   `need:"lead"`
	Candidates   []Name `need:"[mine]"`
	Split        Name   `oneof:"train development holdout"` // empty for all items
	MinItems     int    `yaml:"min_items" default:"20"`
	MinProposals int    `yaml:"min_proposals"`
	// These are as compare's flags.
	Pooled      bool
	Reduce      string
	CorrectedBy string `yaml:"corrected_by"`
	Worst       map[string]float64

	Primary []Primary `entry:"the primary metric"` // at least one, unless there is a rule on drift
	Drift   []Drift   `entry:"the rule on drift"`
	Guards  []Guard   `entry:"the guard"`
}

func (c *Scorecard) check(s *section) {
	if !s.has("drift") {
		s.require("primary", "[{metric: rougeL_f1, min_gain: 0.01}]")
	}
	if !regexp.MustCompile(`^(mean)?(pass[@^][1-9]\d*)?$`).MatchString(c.Reduce) {
		s.fault(s.at("reduce"), "Write mean, pass@K or pass^K, as in pass@3", "reduce cannot be %q", c.Reduce)
	}
	c.Reduce = strings.TrimPrefix(c.Reduce, "mean")
	for _, candidate := range c.Candidates {
		if candidate.Value == c.Baseline.Value {
			s.fault(candidate.Pos, "Take it out of candidates", "%q is both the baseline and a candidate", candidate.Value)
		}
	}
	tested := namesOf(c.Primary, func(p Primary) Name { return p.Metric })
	s.distinct(append(tested, namesOf(c.Drift, func(d Drift) Name { return d.Metric })...), "primary metric")
}

// A Primary metric must improve by MinGain, in its good direction.
type Primary struct {
	Metric  Name    `need:"rougeL_f1"`
	MinGain float64 `yaml:"min_gain" help:"The gain that the whole interval must clear."`
}

func (p *Primary) check(s *section) {
	s.refuseDiagnostic(p.Metric)
	if p.MinGain < 0 {
		s.fault(s.at("min_gain"), "It counts in the metric's good direction, so drop the minus sign", "min_gain is negative")
	}
	if p.Metric.Value == "useful_yield" {
		s.fault(p.Metric.Pos, "Move it to guards", "useful_yield has two bounds, so it cannot be a primary metric")
	}
}

// Drift is how far a metric may move the bad way or, if it has no direction, either way. Unlike a guard, it is tested.
type Drift struct {
	Metric Name    `need:"rougeL_f1"`
	Max    float64 `need:"0.5" help:"How far it may move the bad way."`
}

func (d *Drift) check(s *section) {
	s.refuseDiagnostic(d.Metric)
	if d.Max < 0 {
		s.fault(s.at("max"), "It is the size of a change, so drop the minus sign", "max is negative")
	}
}

// A Guard bounds an observed value. It has Max, Min or both.
type Guard struct {
	Metric   Name `need:"rougeL_f1"`
	Max, Min *float64
	Per      string `oneof:"item run"` // empty for the run's figure
}

func (g *Guard) check(s *section) {
	s.refuseDiagnostic(g.Metric)
	if !s.has("max") && !s.has("min") {
		s.fault(s.node.pos, "Add one, as in max: 0", "the guard has neither max nor min")
	}
	if g.Max != nil && g.Min != nil && *g.Min > *g.Max {
		s.fault(s.at("min"), "Swap them", "min %g is above max %g, so the guard can never hold", *g.Min, *g.Max)
	}
}

func (l *loader) refuseDiagnostic(metric Name) {
	if metric.Value == "acceptance_rate" {
		l.fault(metric.Pos, "Guard useful_yield, which also counts undecided proposals", "acceptance_rate is a diagnostic, so no rule may use it")
	}
}
