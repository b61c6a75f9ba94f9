// Package run is the stage that has a backend produce a run from a dataset.
package run

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/chat"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/answers"
	"evaldb/db"
)

// params are the parameters of a run step.
type params struct {
	Backend    string         `json:"backend"`
	Task       string         `json:"task,omitempty"`
	ConfigForm string         `json:"config_form"` // current, or older
	Profile    string         `json:"preprocessing_profile,omitempty"`
	Limit      int            `json:"limit,omitzero"`
	Directions string         `json:"directions,omitempty"`
	Repeats    int            `json:"repeats,omitzero"`
	InputAs    chat.InputForm `json:"input_as,omitempty"`
	Price      *backend.Price `json:"price,omitzero"`
	// Producer is the key of Fingerprint, which stands for Settings and more.
	Producer string `json:"producer"`

	// The rest is recorded beside the key.
	Input       string              `json:"input,omitempty"`  // as the config names it, since one materialization can have several names
	Models      []string            `json:"models,omitempty"` // as the server reported them
	Fingerprint backend.Fingerprint `json:"fingerprint,omitempty"`
	Settings    jsontext.Value      `json:"settings,omitempty"`
	Tools       map[string]string   `json:"outside_programs,omitempty"`
}

var publicParams = append([]string{"backend", "task", "config_form", "preprocessing_profile", "directions", "producer", "input", "input_as"}, backend.PublicLabels...)

// Shard is one of several parts of a run, counted from 1. Its zero value is the whole.
type Shard struct{ Index, Count int }

// String is empty for the whole.
func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprint(s.Index, "/", s.Count)
}

func (s Shard) holds(item string) bool {
	hash := db.HashOf(item)
	return s.Count == 0 || binary.BigEndian.Uint64(hash[:])%uint64(s.Count) == uint64(s.Index-1)
}

// Options are the choices of one call, which no config holds.
type Options struct {
	Shard Shard
	// Limit makes a smoke run of the first items. It never replaces a full run.
	Limit int
	// Fresh asks about every item again.
	Fresh bool
}

// Plan is a run that has been checked against its locks and the cache.
type Plan struct {
	stage.Report
	Config config.Run
	// Items counts the run's items, Asked the answers that the backend is asked for, and Failed the items with an error.
	Items, Asked, Failed int

	env       *stage.Env
	shard     Shard
	asker     *answers.Asker
	input     *db.Record
	inputName string
	step      db.Step
	params    params
	recorded  db.Ref // a complete run with the same key
	entries   []*answers.Entry
	open      []*answers.Entry
}

// PlanAll plans every run before any starts, and reports all refusals together, those of check among them.
func PlanAll(env *stage.Env, configs []config.Run, options Options, check func(*Plan) error) (plans []*Plan, err error) {
	var work []string
	for _, c := range configs {
		for _, warning := range c.Warnings {
			env.Note(warning.Error())
		}
		plan, refusal := newPlan(env, c, options)
		if err = errors.Join(err, refusal); refusal == nil {
			plans, work = append(plans, plan), append(work, plan.Key().String())
		}
	}
	var fresh *answers.Fresh
	if options.Fresh && err == nil {
		fresh, err = answers.StartFresh(env, db.HashOf(slices.Sorted(slices.Values(work))...), options.Shard.String())
	}
	for _, plan := range plans {
		plan.asker.Fresh = fresh
		refusal := plan.consultCache()
		if refusal == nil {
			refusal = check(plan)
		}
		err = errors.Join(err, refusal)
	}
	return plans, err
}

// Finish follows the plans of one PlanAll, with the error that applying them gave.
func Finish(plans []*Plan, outcome error) error {
	if len(plans) == 0 {
		return nil
	}
	return plans[0].asker.Fresh.Finish(outcome)
}

func newPlan(env *stage.Env, c config.Run, options Options) (*Plan, error) {
	p := &Plan{Config: c, env: env, shard: options.Shard, Report: stage.Report{Kind: stage.Run, Name: c.ID.Value}}
	input, err := env.Resolve(db.DatasetName, c.Input)
	if err != nil {
		return nil, err
	}
	if p.asker, err = answers.NewAsker(env, c.Backend, c.Options); err != nil {
		return nil, p.refused(err)
	}
	if p.input, err = env.DB.LoadRows(input.ID); err != nil {
		return nil, err
	}
	p.inputName, p.MadeOn = input.Name, input.Address()
	p.listEntries(cmp.Or(options.Limit, c.Limit))
	if options.Limit > 0 && p.params.Limit > 0 {
		return p, p.stepAsideForFullRun()
	}
	return p, nil
}

// consultCache finds a recorded run that fits, or else the entries that are open.
func (p *Plan) consultCache() error {
	current, err := p.env.DB.Current(db.RunName, p.Name)
	if err == nil && p.asker.Fresh == nil {
		p.recorded, err = p.completeRun(current)
	}
	if err == nil && !current.IsZero() {
		err = p.checkReplaceable(current)
	}
	if err != nil {
		return err
	}
	if !p.recorded.IsZero() {
		return p.env.PlanReuse(&p.Report, db.RunName, p.recorded)
	}
	if err := p.asker.LookUp(p.entries); err != nil {
		return p.refused(err)
	}
	p.open = slices.DeleteFunc(answers.Unanswered(p.entries), func(entry *answers.Entry) bool { return !p.shard.holds(entry.ID) })
	if err := p.asker.Check(p.open); err != nil {
		return p.refused(err)
	}
	why, err := p.reasons(current)
	if p.asker.Fresh != nil && current.Key == p.step.Key {
		why = []stage.Reason{stage.AskedAfresh.About()}
	}
	p.Because(why...)
	p.countAsked(len(p.open))
	return err
}

// loadRun reads the header of a recorded run, with its parameters. An imported one has none of them.
func (p *Plan) loadRun(id int64) (header *db.Record, recorded params, err error) {
	if header, err = p.env.DB.LoadHeader(id); err == nil {
		json.Unmarshal(header.Params, &recorded)
	}
	return header, recorded, err
}

// Key hashes the run's input and producer.
func (p *Plan) Key() db.Digest { return p.step.Key }

// Ready refuses a run that would start without its program, its secrets or its model files.
func (p *Plan) Ready() error {
	if p.Asked == 0 {
		return nil
	}
	return p.refused(p.asker.Backend.Ready())
}

func (p *Plan) refused(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: run %s is refused: %w", p.Config.Backend.Pos, p.Config.ID.Value, err)
}

// listEntries also sets the step's parameters and key.
func (p *Plan) listEntries(limit int) {
	c, items := p.Config, stage.InDatasetOrder(p.input.Members)
	p.params = params{Backend: cmp.Or(c.Backend.Name, string(c.Backend.Type)), Task: c.Task, ConfigForm: "current", Producer: p.asker.Fingerprint.Key()}
	if c.Backend.Chat != nil {
		p.params.InputAs = c.Backend.Chat.InputAs
	}
	if c.Older != nil {
		p.params.ConfigForm, p.params.Profile = "older", c.Older.Profile
	}
	if d := c.Backend.Directions; len(d.Higher)+len(d.Lower)+len(d.Worst) > 0 {
		p.params.Directions = db.HashOf(string(db.JSON(d))).Short()
	}
	if p.params.Price = p.asker.Price; c.Repeats > 1 {
		p.params.Repeats = c.Repeats
	}
	if limit > 0 && limit < len(items) {
		items, p.params.Limit = items[:limit], limit
	}
	p.step = db.Step{Kind: "run", Name: p.Name, Public: publicParams}
	p.step.Key = db.KeyOf("run", db.JSON(p.params), []db.Input{{Role: "dataset", Ref: p.input.Ref}})
	p.Items = len(items)
	for repeat := min(1, p.params.Repeats); repeat <= p.params.Repeats; repeat++ {
		for _, item := range items {
			p.entries = append(p.entries, &answers.Entry{ID: item.Item, Member: item, Repeat: repeat})
		}
	}
}

// stepAsideForFullRun names a smoke run smoke/NAME if NAME has more items.
func (p *Plan) stepAsideForFullRun() error {
	current, err := p.env.DB.Current(db.RunName, p.Name)
	if err != nil || current.IsZero() {
		return err
	}
	header, err := p.env.DB.LoadHeader(current.ID)
	if err == nil && header.Run.Items > int64(p.Items) {
		p.Name = "smoke/" + p.Name
		p.step.Name = p.Name
	}
	return err
}

// countAsked ends the reasons with how much the backend is asked.
func (p *Plan) countAsked(answers int) {
	p.Asked = answers
	p.Why = slices.DeleteFunc(p.Why, func(why stage.Reason) bool { return why.Code == stage.Asks })
	p.Why = append(p.Why, stage.Reason{Code: stage.Asks, Count: p.Asked, Total: len(p.entries)})
}

// checkReplaceable keeps a producer's output from taking the name of a reference or profile.
func (p *Plan) checkReplaceable(current db.Version) error {
	header, err := p.env.DB.LoadHeader(current.ID)
	if err == nil && header.Run.Role != db.RoleRun {
		return config.Fault{Pos: p.Config.ID.Pos, Message: fmt.Sprintf("%q is already the name of a %s", p.Name, header.Run.Role), WayOut: "Give the run its own id"}
	}
	return err
}

// completeRun returns the run with the plan's key that was recorded last, the current one if it is, unless an item failed in it.
// Any but the current one counts only if the cache has no later answer, since --fresh was meant to replace the earlier.
func (p *Plan) completeRun(current db.Version) (db.Ref, error) {
	latest := current.Ref
	if current.Key != p.step.Key {
		runs, err := p.env.DB.StepsWithKey(p.step.Key)
		if err != nil || len(runs) == 0 {
			return db.Ref{}, err
		}
		latest = runs[0]
	}
	header, err := p.env.DB.LoadHeader(latest.ID)
	if err != nil || header.Run.FailedItems > 0 {
		return db.Ref{}, err
	}
	if current.Key != p.step.Key {
		isLater := func(entry *answers.Entry) bool {
			return entry.Answer != nil && entry.Answer.CreatedAt > header.Stamp.CreatedAt
		}
		if err := p.asker.LookUp(p.entries); err != nil || slices.ContainsFunc(p.entries, isLater) {
			return db.Ref{}, p.refused(err)
		}
	}
	return latest, nil
}

func (p *Plan) reasons(current db.Version) ([]stage.Reason, error) {
	why := []stage.Reason{stage.FirstTime.About()}
	if !current.IsZero() {
		previous, before, err := p.loadRun(current.ID)
		if err != nil {
			return nil, err
		}
		if why, err = p.env.InputChanges(previous.Run.Dataset, p.input); err != nil {
			return nil, err
		}
		if before.Fingerprint == nil {
			why = []stage.Reason{stage.WasImported.About()}
		} else {
			why = slices.Concat(stage.FingerprintChanges(before.Fingerprint, p.asker.Fingerprint), why,
				stage.ParamChanges(previous.Params, db.JSON(p.params), "producer", "fingerprint", "settings", "outside_programs", "backend", "input", "round", "models"))
		}
	}
	if failed, _ := p.asker.Failures(p.open); len(failed) > 0 {
		why = append(why, stage.FailedBefore.About(failed...))
	}
	return stage.OrElse(why, stage.Unfinished), nil
}
