package main

import (
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/db/transfer"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

type forgetCmd struct {
	Name        string   `arg:"" help:"A run, review or saved query to remove, or a dataset whose text to forget."`
	Items       []string `arg:"" optional:"" name:"item" help:"Forget only the text of these items." sep:"none"`
	Text        bool     `help:"Of a run, forget the text and keep the numbers."`
	AllVersions bool     `help:"Remove every version of the run or review."`
	As          string   `help:"Which is meant, if several things have the name: dataset, run, review or query." enum:",dataset,run,review,query" default:"" placeholder:"KIND"`
	Yes         bool     `help:"Do not ask."`
}

func (*forgetCmd) Help() string {
	return `A run goes with its scores and cached answers. Text goes from every version of the name and from all that was made from it, and the numbers stay. It cannot be undone, and a merge does not bring it back.

Examples:
  evaldb forget mine@2
  evaldb forget meetings
  evaldb forget meetings choir`
}

func (c *forgetCmd) Run(a *app) error {
	env, err := a.record(db.ReadWrite)
	if err != nil {
		return err
	}
	target, err := c.target(env.DB)
	if err != nil {
		return err
	}
	if !c.Yes {
		effects, err := transfer.PreviewForget(env.DB, target)
		if err != nil {
			return err
		}
		if err := printEffects(a.out, effects); err != nil {
			return err
		}
		if !confirm(a, "Forget this for good?") {
			return fault.New("nothing was forgotten").WithHint("To forget what is listed for good, repeat with --yes")
		}
	}
	effects, err := transfer.Forget(env.DB, target)
	if err == nil && c.Yes {
		err = printEffects(a.out, effects)
	}
	if err != nil {
		return err
	}
	if target.Text {
		note("forgotten, with its numbers kept\n  Its source files and other copies of the database still hold the text; importing it again will not store it")
	} else if target.Query != "" {
		note("forgotten\n  A merge will not bring it back, but saving it again will")
	} else {
		note("forgotten\n  A merge will not bring it back, but an import, run or repro that makes it again will")
	}
	for _, e := range effects {
		if e.Action == transfer.SameRunStays {
			note("the same results and text are still in the file, as " + e.Name + "\n  To erase them, forget that too")
		}
	}
	if slices.ContainsFunc(effects, func(e transfer.Effect) bool { return e.Kind == string(db.ReviewName) && e.Action == transfer.Removed }) {
		note("the outcomes that rested on the review went with it\n  Match the edits without it: evaldb score")
	}
	return nil
}

const queryKind db.NameKind = "query"

// kind says what the name stands for. An unknown name is taken for a run's.
func (c *forgetCmd) kind(d *db.DB) (db.NameKind, error) {
	if c.As != "" {
		return db.NameKind(c.As), nil
	}
	if _, servesSeveral := d.Current(db.DatasetName, c.Name); servesSeveral != nil {
		return "", servesSeveral
	}
	var kinds []string
	for _, kind := range []db.NameKind{db.DatasetName, db.RunName, db.ReviewName} {
		version, err := d.Resolve(kind, c.Name)
		if err != nil {
			continue
		}
		if kind == db.ReviewName && slices.Contains(kinds, string(db.RunName)) {
			// A review that was imported with a run has its name, and goes with it.
			if review, err := d.LoadHeader(version.ID); err == nil && len(review.Inputs) > 0 {
				continue
			}
		}
		kinds = append(kinds, string(kind))
	}
	saved, err := d.SavedQueries()
	if slices.ContainsFunc(saved, func(q db.SavedQuery) bool { return q.Name == c.Name }) {
		kinds = append(kinds, string(queryKind))
	}
	switch len(kinds) {
	case 0:
		return db.RunName, err
	case 1:
		return db.NameKind(kinds[0]), err
	}
	return "", exitWith(statusUsage, fault.New("%q names a %s", c.Name, strings.Join(kinds, " and a ")).
		WithHint("Say which with --as %s", strings.Join(kinds, " or --as ")))
}

func (c *forgetCmd) target(d *db.DB) (transfer.Target, error) {
	kind, err := c.kind(d)
	if err != nil {
		return transfer.Target{}, err
	}
	if (kind == queryKind || kind == db.ReviewName) && (c.Text || len(c.Items) > 0) {
		return transfer.Target{}, exitWith(statusUsage, fault.New("%s is a %s, which can only be removed as a whole", c.Name, kind).
			WithHint("Give its name alone"))
	}
	if kind == queryKind {
		return transfer.Target{Query: c.Name}, nil
	}
	version, err := d.Resolve(kind, c.Name)
	if err != nil {
		return transfer.Target{}, err
	}
	target := transfer.Target{Versions: []db.Version{version}, Text: c.Text || len(c.Items) > 0 || kind == db.DatasetName, Items: c.Items}
	if strings.Contains(c.Name, "@") {
		return target, nil
	}
	target.Versions, err = d.VersionsOf(kind, c.Name)
	if kind == db.ReviewName && err == nil { // what a merge set apart was decided under this name too
		var reviews []db.Version
		reviews, err = d.Versions(kind)
		target.Versions = append(target.Versions, slices.DeleteFunc(reviews, func(v db.Version) bool { return v.Name == c.Name || db.ReviewFamily(v.Name) != c.Name })...)
	}
	if len(target.Versions) > 1 && !target.Text && !c.AllVersions {
		return target, exitWith(statusUsage, fault.New("%s has %d versions", c.Name, len(target.Versions)).
			WithHint("Name one, such as the current %s@%d, or add --all-versions", c.Name, version.Number))
	}
	return target, err
}

func printEffects(out render.Output, effects []transfer.Effect) error {
	if len(effects) == 0 && out.Format.ForPeople() {
		note("the file holds none of this text")
		return nil
	}
	rows := &tabular.Table{Columns: []string{"name", "kind", "items", "effect"}}
	listed := map[[3]string]bool{}
	for _, e := range effects {
		// Each save of labels is a step, and their rows would be alike.
		row := [3]string{e.Name, e.Kind, string(e.Action)}
		if e.Items == 0 && listed[row] {
			continue
		}
		listed[row] = true
		var items tabular.Cell
		if e.Items > 0 {
			items = count(e.Items)
		}
		rows.Add([]tabular.Cell{text(e.Name), text(e.Kind), items, text(string(e.Action))})
	}
	return out.Print(rows)
}
