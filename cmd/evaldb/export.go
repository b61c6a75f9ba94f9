package main

import (
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/stage/materialize"
)

type exportCmd struct {
	Materialization exportMaterializationCmd `cmd:"" help:"Write a materialization's texts and an index.json."`
	Run             exportRunCmd             `cmd:"" help:"Write a run as a folder of an evaluation tree."`
	Profile         exportProfileCmd         `cmd:"" help:"Write a robot dataset's profile as a Calibra report."`
	Proposals       exportProposalsCmd       `cmd:"" help:"Write a run's undecided proposals as a CSV for a reviewer."`
	Decisions       exportDecisionsCmd       `cmd:"" help:"Write a review's decisions without any text, for a project to commit."`
	Labels          exportLabelsCmd          `cmd:"" help:"Draw outputs at random, and write them as a CSV for a person to label."`
	Parquet         exportParquetCmd         `cmd:"" help:"Write the public views as Parquet files."`
	SQLite          exportSQLiteCmd          `cmd:"" name:"sqlite" help:"Write scores, text, provenance and comparisons as plain tables."`
}

type exportMaterializationCmd struct {
	ID  string `arg:"" help:"The materialization or dataset. ID/DATASET is one of the datasets that an id serves."`
	Dir string `arg:"" help:"The folder to write ID/DATASET/ITEM.txt into."`
	forceFlag
}

func (*exportCmd) Help() string {
	return `Examples:
  evaldb export materialization canonical_v1 out
  evaldb export proposals mine review.csv
  evaldb export parquet out
  evaldb export sqlite plain.db --compare old,new`
}

func (*exportMaterializationCmd) Help() string {
	return `Example:
  evaldb export materialization canonical_v1 out`
}

func (c *exportMaterializationCmd) Run(a *app) error {
	d, err := a.read()
	if err != nil {
		return err
	}
	versions, err := materialize.ToExport(d, c.ID)
	if err != nil {
		return err
	}
	for _, version := range versions {
		folder, items, err := materialize.Export(a.env(d), version, c.Dir, c.Force)
		if err != nil {
			return err
		}
		notef("wrote %s to %s", render.Count(items, "item"), folder)
		if err := keepOutOfGit(folder); err != nil {
			return err
		}
	}
	return nil
}
