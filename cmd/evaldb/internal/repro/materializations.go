package repro

import (
	"fmt"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/materialize"
	"evaldb/internal/suggest"
)

// A project's names mean what the project declares, whatever other datasets an id has served in the file.

// materializations includes those that runs in the older form stand for.
func (r *pass) materializations() []config.Materialization {
	all := slices.Clone(r.project.Materializations)
	for _, run := range r.project.Runs {
		if run.Older != nil && run.Older.Materialization != nil &&
			!slices.ContainsFunc(all, func(m config.Materialization) bool { return m.ID.Value == run.Input.Value }) {
			all = append(all, *run.Older.Materialization)
		}
	}
	return all
}

// materializationsNamed returns those of the project that an ID or ID/DATASET fits.
func (r *pass) materializationsNamed(name string) []config.Materialization {
	return slices.DeleteFunc(r.materializations(), func(m config.Materialization) bool { return m.ID.Value != name && m.Address() != name })
}

func (r *pass) isMaterialization(name string) bool { return len(r.materializationsNamed(name)) > 0 }

// addressOf returns the name by which the file knows one of the project's inputs.
func (r *pass) addressOf(input string) string {
	if named := r.materializationsNamed(input); len(named) == 1 {
		return named[0].Address()
	}
	return input
}

// labelOf returns the name of an input in reports and in the lock: ID/DATASET only if the project has that id more than once.
func (r *pass) labelOf(input string) stage.Name {
	if named := r.materializationsNamed(input); len(named) == 1 && len(r.materializationsNamed(named[0].ID.Value)) == 1 {
		input = named[0].ID.Value
	}
	return stage.DatasetNamed(input)
}

// checkChoice refuses an id that the project makes from several datasets.
func (r *pass) checkChoice(input config.Name, wayOut func(first config.Materialization) string) config.Faults {
	named := r.materializationsNamed(input.Value)
	if len(named) < 2 {
		return nil
	}
	var datasets []string
	for _, m := range named {
		datasets = append(datasets, m.Dataset.Value)
	}
	return config.Faults{{Pos: input.Pos, Message: fmt.Sprintf("materialization %q serves several datasets: %s", input.Value, suggest.List(datasets, 12)),
		WayOut: "Choose one, as in " + wayOut(named[0])}}
}

func (r *pass) materialize() error {
	for _, c := range r.materializations() {
		name := r.labelOf(c.Address())
		if r.waits(stage.Materialize, name, stage.DatasetNamed(c.Dataset.Value)) {
			continue
		}
		plan, err := materialize.NewPlan(r.Env, c)
		if err == nil {
			err = r.apply(plan)
		}
		if err == nil {
			err = r.lockEntry(&r.lock.Materializations, name, plan.Report)
		}
		if err != nil {
			return err
		}
		plan.Name += strings.TrimPrefix(name.Name, c.ID.Value)
		r.report(plan.Report, name)
	}
	return nil
}
