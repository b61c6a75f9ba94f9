package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/repro"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/rules"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

type projectFile struct {
	File string `arg:"" optional:"" default:"evaldb.yaml" help:"The project file. The default is evaldb.yaml."`
}

type reproCmd struct {
	projectFile
	Locked     bool     `help:"Fail if inputs or results differ from evaldb.lock, and leave it as it is." xor:"mode"`
	Experiment string   `help:"Record changed results as NAME/RUN, and leave the lock and the current names alone." placeholder:"NAME" xor:"mode"`
	Set        []string `help:"Change a setting for an experiment." placeholder:"PATH=VALUE" sep:"none" keyed:""`
	programFlags
}

func (*reproCmd) Help() string {
	return `Extracts, freezes the cohort, materializes, runs producers, matches edits, scores and stores the scorecard's rules, redoing only what a change affects. Then it writes evaldb.lock.

Examples:
  evaldb repro
  evaldb repro --locked
  evaldb repro --set runs.mine.params.max_words=80 --experiment short`
}

func (c *reproCmd) Run(a *app) error {
	if len(c.Set) > 0 && c.Experiment == "" {
		return exitWith(statusUsage, fault.New("--set needs --experiment NAME, so that the lock keeps matching the config").
			WithHint("To change the project itself, edit %s", c.File))
	}
	if c.Experiment != "" && (db.CheckName(c.Experiment) != nil || c.Experiment == rules.OfProject || strings.Contains(c.Experiment, "/")) {
		return exitWith(statusUsage, fault.New("%q cannot name an experiment", c.Experiment).
			WithHint("Use a short name without / or @, other than %q", rules.OfProject))
	}
	for _, override := range c.Set {
		if section, _, _ := strings.Cut(strings.ReplaceAll(override, "=", "."), "."); slices.Contains([]string{"imports", "cohort", "score", "match"}, section) {
			return exitWith(statusUsage, fault.New("--set cannot change %s, which the project's own runs share with an experiment", section).
				WithHint("Edit %s and run evaldb repro; undoing that recomputes nothing", c.File))
		}
	}
	project, faults, err := c.load(c.Set)
	if err != nil {
		return err
	}
	for i := range project.Runs {
		project.Runs[i].Options = c.over(project.Runs[i].Options)
	}
	a.budget.Limit = c.MaxCost
	env, err := a.recordProject(project.Dir)
	if err != nil {
		return err
	}
	env.Experiment = stage.NewExperiment(c.Experiment)
	changed, err := reproduce(a, repro.Run, env, project, repro.Options{Locked: c.Locked, Overrides: c.Set, Faults: faults})
	if err != nil || changed == 0 || project.Scorecard == nil || !a.out.Format.ForPeople() {
		return err
	}
	scorecard, err := ask.New(a.ctx, env.DB).Scorecard(c.Experiment)
	if err != nil {
		return err
	}
	return cmp.Or(a.out.Break(), a.out.Print(scorecard.Table()))
}

// load returns a project as far as it could be read, with its faults.
func (f projectFile) load(overrides []string) (*config.Project, config.Faults, error) {
	if _, err := os.Stat(f.File); err != nil {
		return nil, nil, fault.At(f.File, "no such project file").
			WithHint("Run this in the project's folder, or see an example with: evaldb demo")
	}
	project, err := config.LoadProject(f.File, overrides...)
	faults, _ := errors.AsType[config.Faults](err)
	return project, faults, nil
}

// reproduce prints a project's stages: in a table as each ends, in other formats at the end.
// It counts those that changed or are stale.
func reproduce(a *app, pass func(*stage.Env, *config.Project, repro.Options) error, env *stage.Env, project *config.Project, options repro.Options) (changed int, err error) {
	stages := &tabular.Table{Columns: []string{"stage", "name", "status", "why"}}
	line := func(kind, name, state, why string) {
		a.out.Facts(render.Fact{Label: fmt.Sprintf("%-11s  %-24s  %-6s", kind, name, state), Text: why})
	}
	header := sync.OnceFunc(func() {
		line("stage", "name", "status", "why")
		line("-----------", strings.Repeat("-", 24), "------", "---")
	})
	options.Report = func(s stage.Report) {
		if !s.Unchanged() {
			changed++
		}
		if a.out.Format == render.Table {
			header()
			line(string(s.Kind), s.Name, string(s.State), s.Explain())
		} else {
			stages.Add([]tabular.Cell{text(string(s.Kind)), text(s.Name), text(string(s.State)), text(s.Explain())})
		}
	}
	if err = pass(env, project, options); len(stages.Rows) > 0 {
		err = errors.Join(a.out.Print(stages), err)
	}
	return changed, err
}
