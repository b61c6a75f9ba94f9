package repro

import (
	"cmp"
	"slices"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/lockfile"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/rules"
	"evaldb/cmd/evaldb/internal/stage/run"
	"evaldb/cmd/evaldb/internal/stage/split"
	"evaldb/db"
)

// runsWithRole lists the project's imported and produced runs, or its references.
func (r *pass) runsWithRole(role db.Role) []string {
	var names []string
	for name, imported := range r.imported {
		if imported.Kind == string(role) {
			names = append(names, name.Name)
		}
	}
	slices.Sort(names)
	for _, c := range r.project.Runs {
		if role == db.RoleRun {
			names = append(names, c.ID.Value)
		}
	}
	return names
}

func (r *pass) freezeCohorts() error {
	for _, c := range r.project.Cohorts {
		if err := r.freezeCohort(c); err != nil {
			return err
		}
	}
	return nil
}

func (r *pass) freezeCohort(c *config.Cohort) error {
	name := stage.Name{Kind: db.CohortName, Name: c.Dataset.Value}
	if r.waits(stage.Cohort, name, stage.DatasetNamed(c.Dataset.Value)) {
		return nil
	}
	previous := cmp.Or(r.previous, &lockfile.Lock{})
	locked := split.Locked{Path: r.lockPath(), Cohort: previous.CohortOf(c.Dataset.Value)}
	for run := range previous.Runs {
		if r.imported[stage.RunNamed(run)].Kind != string(db.RoleReference) {
			locked.Runs = append(locked.Runs, run)
		}
	}
	plan, err := split.NewPlan(r.Env, c, locked)
	if err != nil {
		return err
	}
	if r.options.Locked && plan.State == stage.Stale && len(plan.Added) > 0 {
		return differsFromLock("the cohort lacks " + stage.Abbreviate(plan.Added))
	}
	if err := r.apply(plan); err != nil {
		return err
	}
	r.lock.AddCohort(plan.Frozen)
	r.report(plan.Report, name)
	return nil
}

func (r *pass) runProducers() error {
	ready := slices.DeleteFunc(slices.Clone(r.project.Runs), func(c config.Run) bool {
		return r.waits(stage.Run, stage.RunNamed(c.ID.Value), r.labelOf(c.Input.Value))
	})
	for i := range ready {
		ready[i].Input.Value = r.addressOf(ready[i].Input.Value)
	}
	plans, err := run.PlanAll(r.Env, ready, run.Options{}, func(plan *run.Plan) error {
		if name := plan.Config.ID.Value; r.options.Locked && r.previous.Runs[name].Key != plan.Key().String() {
			return differsFromLock("the input or the producer of run " + name)
		} else if r.onlyPlans() {
			return nil
		}
		return plan.Ready()
	})
	if err != nil {
		return err
	}
	for _, plan := range plans {
		if err := r.apply(plan); err != nil {
			return err
		}
		name := stage.RunNamed(plan.Config.ID.Value)
		r.report(plan.Report, name)
		if err := r.lockEntry(&r.lock.Runs, name, plan.Report); err != nil {
			return err
		}
	}
	return nil
}

func (r *pass) storeRules() error {
	r.rules = rules.Of(r.Env, r.project.Scorecard, r.referenceOf)
	plan, err := rules.NewPlan(r.Env, r.rules)
	if err != nil || plan == nil {
		return err
	}
	if r.options.Locked && (r.previous.Scorecard != nil || r.rules != nil) && cmp.Or(r.previous.Scorecard, &lockfile.Scorecard{}).Key != plan.Key.String() {
		return differsFromLock("the scorecard's rules")
	}
	if err := r.apply(plan); err != nil {
		return err
	}
	if plan.Unchanged() && r.changed {
		if plan.Why = []stage.Reason{stage.SameRules.About()}; r.onlyPlans() {
			plan.State = stage.Stale
		}
	}
	r.report(plan.Report, stage.Name{Kind: db.RulesName, Name: plan.Name})
	return nil
}

// referenceOf returns the reference that the project scores a run against.
func (r *pass) referenceOf(run string) string {
	if r.project.Score != nil && r.project.Score.Reference.Value != "" {
		return r.Label(stage.RunNamed(r.project.Score.Reference.Value))
	}
	if references := r.runsWithRole(db.RoleReference); len(references) == 1 {
		return references[0]
	}
	for _, scored := range r.scored {
		if scored.Run == run && scored.Reference != "" && scored.Reference != run {
			return scored.Reference
		}
	}
	return ""
}
