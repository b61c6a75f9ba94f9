package repro

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/match"
	"evaldb/cmd/evaldb/internal/stage/score"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
	"evaldb/internal/statistic"
	"evaldb/internal/suggest"
	"evaldb/internal/textmetric"
	"evaldb/queries"
)

// allFaults reports the faults that loading found together with those that only the data can show.
func (r *pass) allFaults() error {
	faults := r.options.Faults
	r.options.Report = func(stage.Report) {}
	r.rehearse()
	// If the imports themselves are at fault, their names are unknown, and guesses would mislead.
	if r.extract() == nil && r.analyze() == nil {
		if more, ok := r.checkNames().(config.Faults); ok {
			faults = append(faults, more...)
		}
	}
	slices.SortStableFunc(faults, func(a, b config.Fault) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return faults
}

// checkNames confirms every dataset, run and metric that the project names, before any producer starts.
func (r *pass) checkNames() error {
	known, err := r.knownNames()
	if err != nil {
		return err
	}
	var faults config.Faults
	need := func(kind db.NameKind, names ...config.Name) {
		for _, name := range names {
			if _, err := r.DB.Resolve(kind, name.Value); name.Value != "" && err != nil && len(matching(name.Value, known[kind])) == 0 {
				faults = append(faults, config.Fault{Pos: name.Pos, Message: fmt.Sprintf("no %s named %q%s", kind, name.Value, suggest.Hint(name.Value, known[kind])),
					WayOut: "Add it to this project, or correct the name"})
			}
		}
	}
	for _, m := range r.materializations() {
		need(db.DatasetName, m.Dataset)
	}
	for _, run := range r.project.Runs {
		need(db.DatasetName, run.Input)
		faults = append(faults, r.checkChoice(run.Input, func(m config.Materialization) string {
			return fmt.Sprintf("data: {materialization_id: %s, dataset_id: %s}", m.ID.Value, m.Dataset.Value)
		})...)
		if _, clash := r.imported[stage.RunNamed(run.ID.Value)]; clash {
			faults = append(faults, config.Fault{Pos: run.ID.Pos, Message: fmt.Sprintf("%q is also the name of an import", run.ID.Value), WayOut: "Rename one of them"})
		}
	}
	for _, c := range r.project.Imports {
		faults = append(faults, r.checkChoice(config.Name{Value: c.On, Pos: c.Pos}, func(m config.Materialization) string { return "on: " + m.Address() })...)
	}
	for _, c := range r.project.Cohorts {
		need(db.DatasetName, c.Dataset)
	}
	if c := r.project.Score; c != nil {
		need(db.RunName, c.Reference)
		for _, scorer := range c.Scorers {
			need(db.RunName, scorer.Against)
		}
		for _, metric := range c.Metrics {
			if !score.IsBuiltIn(metric.Value) {
				faults = append(faults, unknownMetric(metric, score.MetricNames(), "Name a built-in metric here; outside scorers go under scorers"))
			}
		}
	}
	if c := r.project.Scorecard; c != nil {
		need(db.RunName, append(slices.Clone(c.Candidates), c.Baseline)...)
		var runs []string
		for _, name := range append(config.Values(c.Candidates), c.Baseline.Value) {
			runs = append(runs, name)
			runs = append(runs, matching(name, known[db.RunName])...)
		}
		more, err := r.checkRules(c, runs)
		if err != nil {
			return err
		}
		faults = append(faults, more...)
	}
	if len(faults) > 0 {
		return faults
	}
	return nil
}

// matching returns the known names that are a name, or that a suite's pattern stands for.
func matching(name string, known []string) []string {
	return slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		_, matches := content.TaskOf(other, name)
		return other != name && !(matches && strings.Contains(name, "*"))
	})
}

func (r *pass) knownNames() (map[db.NameKind][]string, error) {
	current, err := r.CurrentVersions()
	known := map[db.NameKind][]string{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(current)), slices.Collect(maps.Keys(r.imported))) {
		known[name.Kind] = append(known[name.Kind], name.Name)
	}
	for _, m := range r.materializations() {
		known[db.DatasetName] = append(known[db.DatasetName], m.ID.Value, m.Address())
	}
	for _, run := range r.project.Runs {
		known[db.RunName] = append(known[db.RunName], run.ID.Value)
	}
	for _, c := range r.project.Imports {
		if r.isMaterialization(c.On) {
			known[db.RunName] = append(known[db.RunName], expectedName(c))
		}
	}
	for names := range maps.Values(known) {
		slices.Sort(names)
	}
	return known, err
}

func unknownMetric(metric config.Name, known []string, wayOut string) config.Fault {
	return config.Fault{Pos: metric.Pos, Message: fmt.Sprintf("unknown metric %q%s", metric.Value, suggest.Hint(metric.Value, known)), WayOut: wayOut}
}

func (r *pass) checkRules(c *config.Scorecard, runs []string) (faults config.Faults, err error) {
	directions, openEnded, err := r.possibleMetrics(runs)
	if err != nil {
		return nil, err
	}
	var check func(metric config.Name, needsDirection bool)
	check = func(metric config.Name, needsDirection bool) {
		direction, known := directions[metric.Value]
		if derived, is := statistic.Derive(metric.Value, slices.Collect(maps.Keys(directions))); is {
			if content.IsPrivate(derived.Class) {
				faults = append(faults, config.Fault{Pos: metric.Pos, Message: "rules are in every shared copy, and this class's name is private text",
					WayOut: "Give its number among the classes in alphabetical order, as in " + derived.Measure + "(#2)"})
			}
			var signs []int
			for _, source := range derived.Sources {
				check(config.Name{Value: source, Pos: metric.Pos}, false)
				signs = append(signs, slices.Index([]db.Direction{db.Lower, db.Neither, db.Higher}, cmp.Or(directions[source], db.Neither))-1)
			}
			direction, known = []db.Direction{db.Lower, db.Neither, db.Higher}[derived.GoodSign(signs...)+1], true
		}
		switch {
		case metric.Value == "" || metric.Value == queries.MainMetric || !known && openEnded && db.KnownDirection(metric.Value) != db.Neither:
		case !known:
			faults = append(faults, unknownMetric(metric, slices.Sorted(maps.Keys(directions)),
				"If a program reports it, list it under that backend's or scorer's higher_is_better or lower_is_better"))
		case needsDirection && direction == db.Neither:
			faults = append(faults, config.Fault{Pos: metric.Pos, Message: fmt.Sprintf("%s has no direction, which a primary metric needs", metric.Value),
				WayOut: "Make it a guard, or give its import higher_is_better or lower_is_better"})
		case r.leavesUnscored(c, metric.Value):
			faults = append(faults, config.Fault{Pos: metric.Pos, Message: fmt.Sprintf("a rule uses %s, which this project does not score", metric.Value),
				WayOut: "List it in the score section, as in: score: {metrics: [" + metric.Value + "]}"})
		}
	}
	for _, primary := range c.Primary {
		check(primary.Metric, true)
	}
	for _, drift := range c.Drift {
		check(drift.Metric, false)
	}
	for _, guard := range c.Guards {
		check(guard.Metric, false)
		if _, isDerived := statistic.Derive(guard.Metric.Value, slices.Collect(maps.Keys(directions))); guard.Per == "item" && isDerived {
			faults = append(faults, config.Fault{Pos: guard.Metric.Pos, Message: fmt.Sprintf("an item has no %s of its own", guard.Metric.Value), WayOut: "Leave out per: item"})
		}
	}
	if c.Split.Value != "" && len(r.project.Cohorts) == 0 {
		faults = append(faults, config.Fault{Pos: c.Split.Pos, Message: "the scorecard uses a split, and the project has no cohort",
			WayOut: "Add a cohort section, or leave out split"})
	}
	return faults, nil
}

// leavesUnscored reports a built-in text metric that neither the project's
// scoring nor an import supplies. Its rule would read an old series, or none.
func (r *pass) leavesUnscored(c *config.Scorecard, metric string) bool {
	scoring := r.project.Score
	if !score.IsBuiltIn(metric) || !score.IsReserved(metric) && len(r.declaredScores()) > 0 || slices.Contains(match.MetricNames(), metric) ||
		scoring != nil && (len(scoring.Metrics) == 0 || slices.Contains(config.Values(scoring.Metrics), metric)) {
		return false
	}
	if slices.ContainsFunc(r.declaredScores(), func(d config.Directions) bool { return slices.Contains(slices.Concat(d.Higher, d.Lower), metric) }) {
		return false
	}
	return slices.ContainsFunc(config.Values(c.Candidates), func(name string) bool {
		return slices.Contains(r.runsWithRole(db.RoleRun), name) && !slices.Contains(r.imported[stage.RunNamed(name)].Metrics, metric)
	})
}

// declaredScores lists what each program, and each import not yet read, says of the scores that it brings.
func (r *pass) declaredScores() (declared []config.Directions) {
	for _, run := range r.project.Runs {
		if run.Backend.Type == config.Command || run.Backend.Chat != nil {
			declared = append(declared, run.Backend.Directions)
		}
	}
	for _, scorer := range cmp.Or(r.project.Score, &config.Score{}).Scorers {
		declared = append(declared, scorer.Backend.Directions)
	}
	for _, later := range r.project.Imports {
		if r.isMaterialization(later.On) {
			declared = append(declared, config.Directions{Higher: later.HigherIsBetter, Lower: later.LowerIsBetter})
		}
	}
	return declared
}

// builtInDirections maps every metric that evaldb computes to its direction.
func builtInDirections() map[string]db.Direction {
	directions := map[string]db.Direction{textmetric.NoAnswer: db.Lower}
	for _, metric := range textmetric.Metrics() {
		directions[metric.Name] = score.DirectionOf(metric)
	}
	for _, metric := range match.Metrics() {
		directions[metric.Name] = metric.Direction
	}
	return directions
}

// possibleMetrics maps the metrics that the scorecard's runs may have to their
// directions, which are "" if not yet known. With openEnded, a program or an
// import not yet read may bring more.
func (r *pass) possibleMetrics(runs []string) (directions map[string]db.Direction, openEnded bool, err error) {
	directions = builtInDirections()
	for _, name := range r.scorecardMetrics() { // those with a parameter are in no list
		if metric, isBuiltIn := textmetric.Named(name); isBuiltIn {
			directions[name] = score.DirectionOf(metric)
		}
	}
	for _, d := range r.declaredScores() {
		openEnded = true
		for _, name := range slices.Concat(d.Higher, d.Lower) {
			directions[name] = d.Of(name)
		}
	}
	for _, scorer := range cmp.Or(r.project.Score, &config.Score{}).Scorers {
		if judge := scorer.Backend.Chat; judge != nil && judge.Rubric != nil && judge.Rubric.Categories != nil {
			for _, name := range judge.Rubric.Metrics() {
				directions[name] = db.Neither
			}
		}
	}
	for _, count := range (conversation.Conversation{}).Counts() {
		if openEnded && directions[count.Metric] == "" {
			directions[count.Metric] = db.KnownDirection(count.Metric)
		}
	}
	for _, name := range runs {
		if r.waiting[stage.RunNamed(name)] {
			for _, metric := range r.imported[stage.RunNamed(name)].Metrics {
				directions[metric] = ""
			}
			continue
		}
		// What a producer reported last time is not known to a clean clone.
		run, unknown := r.DB.Resolve(db.RunName, name)
		if unknown != nil || slices.ContainsFunc(r.project.Runs, func(c config.Run) bool { return c.ID.Value == name }) {
			continue
		}
		series, err := r.DB.SeriesOf(run.Ref)
		if err != nil {
			return nil, false, err
		}
		for _, s := range series {
			if _, known := directions[s.Metric]; !known || s.Direction != db.Neither {
				directions[s.Metric] = s.Direction
			}
		}
	}
	return directions, openEnded, nil
}
