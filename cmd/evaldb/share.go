package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/db/transfer"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

type shareCmd struct {
	Out            string   `arg:"" help:"The file to write. A name that ends in .zst is compressed as a whole."`
	Runs           []string `arg:"" optional:"" name:"run" help:"Only these runs, with their references and provenance." sep:"none"`
	WithText       withText `help:"Keep all text. As --with-text=DATASET, keep only that dataset's and what was made from it."`
	KeepField      []string `help:"Keep a short category field of the items, such as subject, so that the copy can be sliced by it." placeholder:"FIELD"`
	WithQueries    bool     `help:"Keep saved queries as they are. Otherwise they lose their comments, and one with a private literal is left out." xor:"queries"`
	WithoutQueries bool     `help:"Leave out all saved queries." xor:"queries"`
	forceFlag
}

// withText is a flag that may have a value, and may be repeated.
type withText struct {
	all      bool
	datasets []string
}

func (*withText) IsBool() bool { return true }

func (w *withText) Decode(ctx *kong.DecodeContext) error {
	if ctx.Scan.Peek().Type != kong.FlagValueToken {
		w.all = true
		return nil
	}
	w.datasets = append(w.datasets, ctx.Scan.Pop().String())
	return nil
}

func (*shareCmd) Help() string {
	return `The copy gives the same numbers. By default it has names, item keys, numbers and the hashes of inputs, and no sources, outputs, prompts or paths.

Examples:
  evaldb share results.db.zst
  evaldb share pair.db lead centroid
  evaldb share review.db --with-text=meetings`
}

func (c *shareCmd) Run(a *app) error {
	if c.WithText.all && len(c.WithText.datasets) > 0 {
		return exitWith(statusUsage, fault.New("--with-text keeps all text, and --with-text=DATASET only some").WithHint("Give one of them"))
	}
	d, err := a.read()
	if err != nil {
		return err
	}
	sharing, err := c.sharing(d)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(c.Out + "-journal"); err == nil {
		return fault.New("%s-journal belongs to an unfinished write, and would damage a new file of that name", c.Out).
			WithHint("Name another file")
	}
	var shared transfer.Shared
	err = c.writeFiles(a, outputFile{path: c.Out, private: sharing.AllText || len(sharing.TextOf) > 0, write: func(out io.Writer) (err error) {
		progress := render.StartProgress("copying records", 0)
		defer progress.Stop()
		shared, err = transfer.Share(d, out, sharing, func() { progress.Add(1) })
		return err
	}})
	if err != nil {
		return err
	}
	return c.print(a.out, shared)
}

func (c *shareCmd) sharing(d *db.DB) (transfer.Sharing, error) {
	sharing := transfer.Sharing{AllText: c.WithText.all, WithoutQueries: c.WithoutQueries, WholeQueries: c.WithQueries, KeepFields: c.KeepField, Compress: strings.HasSuffix(strings.ToLower(c.Out), ".zst")}
	if _, err := d.Resolve(db.DatasetName, c.Out); err == nil && c.WithText.all {
		return sharing, spacedDataset(c.Out)
	}
	if _, err := d.Resolve(db.RunName, c.Out); err == nil {
		return sharing, exitWith(statusUsage, fault.New("%s is a run, and the file to write comes first", c.Out).
			WithHint("As in: evaldb share OUT.db %s", c.Out))
	}
	for _, label := range c.Runs {
		run, err := d.Resolve(db.RunName, label)
		if _, unknown := errors.AsType[*db.UnknownNameError](err); unknown && c.WithText.all {
			if _, notDataset := d.Resolve(db.DatasetName, label); notDataset == nil {
				err = spacedDataset(label)
			}
		}
		if err != nil {
			return sharing, err
		}
		sharing.Runs = append(sharing.Runs, run)
	}
	for _, label := range c.WithText.datasets {
		dataset, err := d.Resolve(db.DatasetName, label)
		if err != nil {
			// A reference that was imported without --on belongs to no dataset, and is named itself.
			var notRun error
			if dataset, notRun = d.Resolve(db.RunName, label); notRun != nil {
				return sharing, err
			}
		}
		sharing.TextOf = append(sharing.TextOf, dataset)
	}
	return sharing, nil
}

func spacedDataset(name string) error {
	return exitWith(statusUsage, fault.New("%s is a dataset, and a bare --with-text keeps all text", name).
		WithHint("To keep only its text, write --with-text=%s", name))
}

func (c *shareCmd) print(out render.Output, shared transfer.Shared) error {
	records := &tabular.Table{Columns: []string{"name", "kind", "text"}}
	for _, r := range shared.Records {
		state := "withheld"
		if r.WithText {
			state = "kept"
		}
		records.Add([]tabular.Cell{text(r.Name), text(r.Kind), text(state)})
	}
	if err := out.Print(records); err != nil {
		return err
	}
	if out.Format.ForPeople() {
		if err := out.Break(); err != nil {
			return err
		}
	} else {
		out = render.To(os.Stderr, render.Table)
	}
	return out.Facts(c.facts(shared)...)
}

func (c *shareCmd) facts(shared transfer.Shared) []render.Fact {
	const (
		texts    = "sources, outputs, conversations, edits, metadata, titles, alert messages and error text, keys and labels that are sentences or addresses, the hashes of single outputs, and the IDs of edits"
		settings = "prompts, commands and other free-text settings; local paths; the producers' cache"
	)
	kept := "names (of datasets, runs, metrics, tasks and backends); item keys, types and clusters; all numbers and numeric settings; " +
		"the hashes of inputs, producers and whole records; the spans and outcomes of any proposed edits; clean-up and scorecard rules, and the cohort's seed; commits and times"
	if len(c.KeepField) > 0 {
		kept += "; the items' " + strings.Join(c.KeepField, ", ")
	}
	leftOut := texts + "; " + settings
	switch {
	case c.WithText.all && len(c.Runs) == 0:
		kept, leftOut = "everything: all text, prompts, settings and local paths, and "+render.Count(shared.Answers, "cached answer"), ""
	case c.WithText.all:
		kept, leftOut = "everything about these records: all text, prompts, settings and local paths", "the producers' cache"
	case len(c.WithText.datasets) > 0:
		kept += "; and all text of the records marked kept"
		leftOut = settings + "; and of the records marked withheld, " + texts
	}
	facts := []render.Fact{{Label: "wrote", Text: c.Out}, {Label: "kept", Text: kept}}
	if len(shared.Queries) > 0 {
		facts = append(facts, render.Fact{Text: "the SQL of the saved queries " + strings.Join(shared.Queries, ", ") + " (--without-queries leaves them out)"})
	}
	if leftOut != "" {
		facts = append(facts, render.Fact{Label: "left out", Text: leftOut})
	}
	if len(shared.QueriesLeftOut) > 0 {
		facts = append(facts, render.Fact{Text: "the saved queries " + strings.Join(shared.QueriesLeftOut, ", ") + ", whose literals may be private (--with-queries keeps them)"})
	}
	if len(shared.RulesLeftOut) > 0 {
		facts = append(facts, render.Fact{Text: "the scorecard rules of " + strings.Join(shared.RulesLeftOut, ", ") + ", which need other runs"})
	}
	return facts
}
