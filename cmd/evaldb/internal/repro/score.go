package repro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/score"
	"evaldb/db"
	"evaldb/internal/statistic"
)

func (r *pass) score() error {
	c := r.project.Score
	if c == nil {
		return nil
	}
	needs := r.runsWithRole(db.RoleReference)
	request := score.Request{Project: score.NewProject(needs)}
	builtIn := score.BuiltIn{Named: config.Values(c.Metrics), Needed: r.scorecardMetrics(), Extract: c.Extract}
	if c.Reference.Value != "" {
		request.Reference, needs = r.Label(stage.RunNamed(c.Reference.Value)), []string{c.Reference.Value}
	}
	for _, scorer := range c.Scorers {
		if scorer.Against.Value != "" {
			needs = append(slices.Clip(needs), scorer.Against.Value)
		}
	}
	var err error
	if builtIn.Boilerplate, err = score.ReadPhrases(c.Boilerplate); err != nil {
		return err
	}
	for _, run := range r.runsWithRole(db.RoleRun) {
		inputs := []stage.Name{stage.RunNamed(run)}
		for _, reference := range needs {
			inputs = append(inputs, stage.RunNamed(reference))
		}
		if run == c.Reference.Value || r.waits(stage.Score, stage.Name{Name: run}, inputs...) {
			continue
		}
		request.Runs = []string{r.Label(stage.RunNamed(run))}
		scored, err := r.scoreRun(request, builtIn, c.Scorers)
		if err != nil {
			return err
		}
		r.reportScores(run, scored)
	}
	return nil
}

// scorecardMetrics lists the names in the scorecard's rules, including those within median(M) and M/N.
func (r *pass) scorecardMetrics() (names []string) {
	add := func(metric config.Name) {
		if derived, is := statistic.Derive(metric.Value, score.MetricNames()); is {
			names = append(names, derived.Sources...)
		} else { // it may join a built-in metric with another
			names = append(names, strings.FieldsFunc(metric.Value, func(r rune) bool { return strings.ContainsRune("()/ ", r) })...)
		}
	}
	c := cmp.Or(r.project.Scorecard, &config.Scorecard{})
	for _, primary := range c.Primary {
		add(primary.Metric)
	}
	for _, drift := range c.Drift {
		add(drift.Metric)
	}
	for _, guard := range c.Guards {
		add(guard.Metric)
	}
	return names
}

// scoreRun asks the programs and judges first, so that the default metrics can leave them their names.
// Those that choose their items come last, since they may choose by any other metric.
func (r *pass) scoreRun(request score.Request, builtIn score.BuiltIn, scorers []config.Scorer) ([]stage.Scored, error) {
	apply := func(plan *score.Plan) error {
		if judge := plan.Judge; r.options.Locked && judge.Name != "" && len(plan.Computed) > 0 && !stage.DependsOnClock(judge.Name) &&
			!strings.HasPrefix(r.previous.Runs[plan.Run].Figures[judge.Name].Definition, judge.Definition) {
			return differsFromLock("the judge of " + judge.Name)
		}
		return r.apply(plan)
	}
	outside := make([][]stage.Scored, len(scorers))
	for i, scorer := range scorers {
		if len(scorer.Where) > 0 {
			builtIn.Taken = append(builtIn.Taken, scorer.ID.Value)
			continue
		}
		var err error
		if outside[i], err = score.Runs(r.Env, &score.Outside{Config: scorer}, request, apply); err != nil {
			return nil, err
		}
		for _, s := range outside[i] {
			builtIn.Taken = append(builtIn.Taken, s.Metrics()...)
		}
	}
	scored, err := score.Runs(r.Env, &builtIn, request, apply)
	for i, scorer := range scorers {
		err = cmp.Or(err, checkDistinct(scorer, scored, outside[i]))
		scored = append(scored, outside[i]...)
	}
	for _, scorer := range scorers {
		// A plan cannot tell which items a metric will choose before that is computed. The stage is stale either way.
		isPending := r.onlyPlans() && slices.ContainsFunc(scored, func(s stage.Scored) bool { return len(s.Computed) > 0 || s.Reselected })
		if len(scorer.Where) == 0 || isPending || err != nil {
			continue
		}
		var own []stage.Scored
		own, err = score.Runs(r.Env, &score.Outside{Config: scorer}, request, apply)
		err = cmp.Or(err, checkDistinct(scorer, scored, own))
		scored = append(scored, own...)
	}
	return scored, err
}

// checkDistinct refuses a scorer whose metric would replace one that the project has just measured.
func checkDistinct(scorer config.Scorer, earlier, own []stage.Scored) error {
	for _, s := range own {
		for _, metric := range s.Metrics() {
			if slices.ContainsFunc(earlier, func(other stage.Scored) bool { return slices.Contains(other.Metrics(), metric) }) {
				return config.Fault{Pos: scorer.ID.Pos, WayOut: "Have it report the score under a name of its own",
					Message: fmt.Sprintf("scorer %s reports %q, which a built-in metric or an earlier scorer already gives", scorer.ID.Value, metric)}
			}
		}
	}
	return nil
}

// reportScores reports one run's scoring as one stage.
func (r *pass) reportScores(run string, scored []stage.Scored) {
	if !slices.ContainsFunc(scored, func(s stage.Scored) bool { return len(s.Metrics()) > 0 }) {
		return
	}
	report := stage.Report{Kind: stage.Score, Name: scored[0].Run, State: stage.Cached}
	var computed []string
	for _, s := range scored {
		computed, r.used, r.scored = append(computed, s.Computed...), append(r.used, s.Steps...), append(r.scored, s)
		if s.Reselected {
			report.Reused()
		}
	}
	if len(computed) > 0 {
		report.State, report.Why = stage.Ran, []stage.Reason{stage.Lacks.About(computed...)}
	}
	if r.onlyPlans() && !report.Unchanged() {
		report.State = stage.Stale
	}
	r.report(report, stage.Name{Name: run})
}
