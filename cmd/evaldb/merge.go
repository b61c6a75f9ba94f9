package main

import (
	"errors"
	"fmt"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/db/transfer"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

type mergeCmd struct {
	Files       []string `arg:"" name:"other.db" help:"The databases to add. They are only read, and may be .db.zst." sep:"none"`
	SkipDamaged bool     `help:"Take what is intact from a file that fails verification."`
	Yes         bool     `help:"Forget here, without asking, what the other files have forgotten."`
}

func (*mergeCmd) Help() string {
	return `Records, names, cached answers and saved queries are joined by content, so merging twice changes nothing. Labels, notes and decisions that were given apart all count. A full file restores the text of a shared copy.

Examples:
  evaldb merge colleague.db.zst
  evaldb merge shard-1.db shard-2.db && evaldb run mine.yaml`
}

func (c *mergeCmd) Run(a *app) error {
	var others []*db.DB
	for _, path := range c.Files {
		// A pattern such as *.db matches the database too.
		if isSameFile(path, a.path) {
			notef("skipped %s, which is the database itself", path)
			continue
		}
		other, err := a.keep(db.Open(a.ctx, path, db.TablesOnly, a.options(".")))
		if err != nil {
			return err
		}
		others = append(others, other)
	}
	env, err := a.record(db.CreateOrWrite)
	if err != nil {
		return err
	}
	changes, err := c.merge(env.DB, others, c.Yes)
	if refusal, refused := errors.AsType[*transfer.WouldForgetError](err); refused {
		if err := printEffects(a.out, refusal.Effects); err != nil {
			return err
		}
		if !confirm(a, fmt.Sprintf("Another file has forgotten this. Forget it in %s too, and merge?", a.path)) {
			return fault.New("nothing was merged, since another file has forgotten some of what %s holds", a.path).
				WithHint("To forget that here too, repeat with --yes")
		}
		changes, err = c.merge(env.DB, others, true)
	}
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		note("no record, name or cached answer was new")
		if a.out.Format.ForPeople() {
			return nil
		}
	}
	rows := &tabular.Table{Columns: []string{"file", "kind", "name", "status"}}
	for _, change := range changes {
		rows.Add([]tabular.Cell{text(change.File), text(change.Kind), text(change.Name), text(change.Status)})
	}
	return a.out.Print(rows)
}

func (c *mergeCmd) merge(d *db.DB, others []*db.DB, mayForget bool) ([]transfer.Change, error) {
	progress := render.StartProgress("checking and merging records", 0)
	defer progress.Stop()
	return transfer.Merge(d, others, transfer.Merging{SkipDamaged: c.SkipDamaged, MayForget: mayForget, Advance: func() { progress.Add(1) }})
}
