package main

import (
	"io"
	"os"
	"path/filepath"

	"evaldb/db"
	"evaldb/internal/parquetout"
	"evaldb/internal/render"
	"evaldb/internal/tabular"
)

type exportParquetCmd struct {
	Dir string `arg:"" help:"The folder to write VIEW.parquet into."`
	forceFlag
}

func (*exportParquetCmd) Help() string {
	return `The files hold all the text and paths that the database does. To leave those out, export from a copy made by share.

Example:
  evaldb export parquet out
  duckdb -c "SELECT run, metric, avg(value) FROM 'out/scores.parquet' GROUP BY ALL"`
}

func (c *exportParquetCmd) Run(a *app) error {
	d, err := a.read()
	if err != nil {
		return err
	}
	pathOf := func(view string) string { return filepath.Join(c.Dir, view+".parquet") }
	for _, view := range parquetout.Views() {
		if err := c.checkOutput(a, pathOf(view)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return err
	}
	files, written := stagedFiles{}, &tabular.Table{Columns: []string{"view", "rows", "file"}}
	defer files.discard()
	progress := render.StartProgress("exporting rows", 0)
	defer progress.Stop()
	err = d.Read(func() error {
		for _, view := range parquetout.Views() {
			err := files.stage(pathOf(view), func(out io.Writer) error {
				rows, err := parquetout.Write(a.ctx, d, view, out, func() { progress.Add(1) })
				written.Add([]tabular.Cell{text(view), count(rows), text(filepath.ToSlash(pathOf(view)))})
				return err
			})
			if err != nil {
				return err
			}
		}
		if err := c.keepOutOfGit(d, pathOf); err != nil {
			return err
		}
		return files.publish()
	})
	if progress.Stop(); err != nil {
		return err
	}
	return a.out.Print(written)
}

// privateViews show text, settings, paths or the IDs of edits.
var privateViews = []string{"episode_texts", "output_texts", "provenance", "inputs", "suggestions", "outcomes", "findings", "decisions"}

func (*exportParquetCmd) keepOutOfGit(d *db.DB, pathOf func(view string) string) error {
	if private, err := d.HoldsText(); err != nil || !private {
		return err
	}
	for _, view := range privateViews {
		if err := keepOutOfGit(pathOf(view)); err != nil {
			return err
		}
	}
	return nil
}
