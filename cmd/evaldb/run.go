package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage/run"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

type runCmd struct {
	Configs []string `arg:"" name:"config" help:"Run configs, in YAML."`
	programFlags
	Limit   uint   `help:"Run only the first N items, as a smoke test. If a full run has the name, this one is called smoke/NAME." placeholder:"N"`
	Shard   string `help:"Answer only one part of the items, into the cache. Merge the files, then run again without it." placeholder:"I/N"`
	Fresh   bool   `help:"Ask again about every item, as a nightly job does. The earlier answers stay, as the version before." xor:"again"`
	Recheck uint   `help:"Run N cached items again and report those that differ. Records nothing." placeholder:"N" xor:"again"`
}

// programFlags say how to run a program or call a model. They cannot change an answer.
type programFlags struct {
	Jobs    uint          `short:"j" help:"How many processes to start, or calls to a model to make at once. The default is 1 process or 4 calls." placeholder:"N"`
	Timeout time.Duration `help:"The longest wait for an answer, such as 90s. The default is 10m." placeholder:"TIME"`
	MaxCost *float64      `help:"Stop calling models once this many dollars are spent. The last call may go over." placeholder:"DOLLARS"`
}

// Validate is called by kong.
func (f programFlags) Validate() error {
	if f.MaxCost != nil && !(*f.MaxCost >= 0) {
		return errors.New("--max-cost must be 0 or more")
	}
	return nil
}

func (f programFlags) over(options backend.Options) backend.Options {
	return backend.Options{Jobs: cmp.Or(int(f.Jobs), options.Jobs), Timeout: cmp.Or(max(f.Timeout, 0), options.Timeout)}
}

func (*runCmd) Help() string {
	return `Answers are cached item by item, so a run that is stopped resumes, and a change redoes only what it affects.

Examples:
  evaldb run mine.yaml --jobs 4
  evaldb run mine.yaml --limit 5
  evaldb run mine.yaml --max-cost 5
  evaldb run mine.yaml --recheck 10`
}

func (c *runCmd) Run(a *app) error {
	shard, err := parseShard(c.Shard)
	if err != nil {
		return err
	}
	files, err := loadAll(c.Configs, config.LoadRuns)
	if err != nil {
		return err
	}
	configs := slices.Concat(files...)
	a.budget.Limit = c.MaxCost
	env, err := a.record(db.ReadWrite)
	if err != nil {
		return err
	}
	for i := range configs {
		one := &configs[i]
		one.Options = c.over(one.Options)
		if one.Older != nil && one.Older.Materialization != nil {
			if _, err := materializeNow(env, *one.Older.Materialization); err != nil {
				return err
			}
		}
	}
	plans, err := run.PlanAll(env, configs, run.Options{Shard: shard, Limit: int(c.Limit), Fresh: c.Fresh}, (*run.Plan).Ready)
	if err != nil {
		return err
	}
	if c.Recheck > 0 {
		return recheck(a, plans, int(c.Recheck))
	}
	report := &tabular.Table{Columns: []string{"run", "status", "items", "ran", "failed", "why"}}
	for _, plan := range plans {
		if err = plan.Apply(); err != nil {
			break
		}
		report.Add([]tabular.Cell{text(plan.Name), text(string(plan.State)), count(plan.Items), count(plan.Asked), count(plan.Failed), text(plan.Explain())})
	}
	if err = errors.Join(err, run.Finish(plans, err)); len(report.Rows) > 0 {
		err = errors.Join(a.out.Print(report), err)
	}
	return err
}

func parseShard(typed string) (shard run.Shard, err error) {
	fmt.Sscanf(typed, "%d/%d", &shard.Index, &shard.Count)
	if typed != "" && (shard.Index < 1 || shard.Index > shard.Count || typed != fmt.Sprint(shard.Index, "/", shard.Count)) {
		err = exitf(statusUsage, "--shard %s: give I/N with I from 1 to N, such as 2/8", typed)
	}
	return shard, err
}

func recheck(a *app, plans []*run.Plan, n int) error {
	report := &tabular.Table{Columns: []string{"run", "item", "result"}}
	differing := 0
	for _, plan := range plans {
		results, err := plan.Recheck(n)
		if err != nil {
			return err
		}
		for _, r := range results {
			report.Add([]tabular.Cell{text(plan.Name), text(r.Item), text(cmp.Or(r.Difference, "same"))})
			if r.Difference != "" {
				differing++
			}
		}
	}
	if err := a.out.Print(report); err != nil || differing == 0 {
		return err
	}
	return fault.New("%d of %d rechecked answers differ from the cache, which is unchanged", differing, len(report.Rows)).
		WithHint("The producer is random or depends on something undeclared. To ask again about every item, add --fresh")
}
