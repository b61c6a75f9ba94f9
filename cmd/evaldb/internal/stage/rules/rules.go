// Package rules is the stage that stores a scorecard's rules, so that the query needs nothing but the file.
package rules

import (
	"cmp"
	"slices"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
)

// OfProject names the rules of the project itself, as against an experiment's.
const OfProject = "project"

// Rules are the parameters of a rules step, which the scorecard query reads.
type Rules struct {
	Baseline     string             `json:"baseline"`
	Candidates   []string           `json:"candidates"`
	Reference    string             `json:"reference,omitempty"`
	Split        string             `json:"split,omitempty"`
	MinItems     int                `json:"min_items"`
	MinProposals int                `json:"min_proposals"`
	Primary      []primary          `json:"primary"`
	Guards       []guard            `json:"guards"`
	Pooled       bool               `json:"pooled,omitzero"`
	Reduce       string             `json:"reduce,omitempty"`
	CorrectedBy  string             `json:"corrected_by,omitempty"`
	Worst        map[string]float64 `json:"worst,omitempty"`
}

var publicParams = []string{"baseline", "candidates", "reference", "split", "primary.metric", "guards.metric", "guards.per", "reduce", "corrected_by"}

type primary struct {
	Metric  string  `json:"metric"`
	MinGain float64 `json:"min_gain"`
	// MaxDrift is set for a metric that has only to stay where it is.
	MaxDrift *float64 `json:"max_drift,omitzero"`
}

type guard struct {
	Metric string   `json:"metric"`
	Max    *float64 `json:"max,omitzero"`
	Min    *float64 `json:"min,omitzero"`
	Per    string   `json:"per"`
}

// Of returns a config's rules, or nil for none. referenceOf gives the reference that the project
// scores a run against, so that scores against others in the file cannot sway the scorecard.
func Of(env *stage.Env, c *config.Scorecard, referenceOf func(run string) string) *Rules {
	if c == nil {
		return nil
	}
	r := &Rules{Baseline: env.Label(stage.RunNamed(c.Baseline.Value)), Split: c.Split.Value, MinItems: c.MinItems, MinProposals: c.MinProposals,
		Pooled: c.Pooled, Reduce: c.Reduce, CorrectedBy: c.CorrectedBy, Worst: c.Worst}
	r.Reference = referenceOf(r.Baseline)
	for _, candidate := range c.Candidates {
		r.Candidates = append(r.Candidates, env.Label(stage.RunNamed(candidate.Value)))
	}
	for _, p := range c.Primary {
		r.Primary = append(r.Primary, primary{p.Metric.Value, p.MinGain, nil})
	}
	for _, d := range c.Drift {
		r.Primary = append(r.Primary, primary{d.Metric.Value, 0, &d.Max})
	}
	for _, g := range c.Guards {
		r.Guards = append(r.Guards, guard{g.Metric.Value, g.Max, g.Min, cmp.Or(g.Per, "run")})
	}
	return r
}

// ReadsAny reports whether a rule is about one of the metrics.
func (r *Rules) ReadsAny(metrics []string) bool {
	return slices.ContainsFunc(r.Primary, func(p primary) bool { return slices.Contains(metrics, p.Metric) }) ||
		slices.ContainsFunc(r.Guards, func(g guard) bool { return slices.Contains(metrics, g.Metric) })
}

// Plan is a set of rules that has been compared with the stored ones.
type Plan struct {
	stage.Report
	Key db.Digest

	env    *stage.Env
	record *db.Record
}

// NewPlan returns nil if there are no rules, and none are stored. Otherwise nil rules replace the stored ones.
func NewPlan(env *stage.Env, rules *Rules) (*Plan, error) {
	record := &db.Record{Step: db.Step{Kind: "rules", Name: OfProject, Params: []byte("{}"), Public: publicParams}}
	if env.Experiment != nil {
		record.Name = env.Experiment.Prefix
	}
	if rules != nil {
		record.Params = db.JSON(rules)
	}
	key := db.KeyOf(record.Kind, record.Params, nil)
	current, err := env.DB.Current(db.RulesName, record.Name)
	if err != nil || rules == nil && (current.IsZero() || current.Key == key) {
		return nil, err
	}
	p := &Plan{stage.Report{Kind: stage.Scorecard, Name: record.Name, State: stage.Cached, Result: current}, key, env, record}
	if current.IsZero() {
		p.Because(stage.FirstTime.About())
	} else if current.Key != key {
		p.Because(stage.RulesChanged.About())
	}
	return p, nil
}

// Apply stores the rules, if they changed.
func (p *Plan) Apply() error {
	if p.State != stage.Stale {
		return nil
	}
	return p.env.Save(&p.Report, db.RulesName, p.record)
}
