package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"evaldb/db"
	"evaldb/importers/evaltree"
)

type exportRunCmd struct {
	Name string `arg:"" name:"run" help:"The run or reference."`
	Dir  string `arg:"" help:"The folder to write predictions.jsonl, fingerprint.json and metrics.json into."`
	forceFlag
}

func (*exportRunCmd) Help() string {
	return `The folder imports back, under its own name. The files hold outputs, conversations and settings, so they are private.

Example:
  evaldb export run mine data/eval/runs/mine`
}

func (c *exportRunCmd) Run(a *app) error {
	d, err := a.read()
	if err != nil {
		return err
	}
	run, err := d.Resolve(db.RunName, c.Name)
	if err != nil {
		return err
	}
	export, err := evaltree.NewExport(d, run)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return err
	}
	defer os.Remove(c.Dir) // only if it is left empty
	var files []outputFile
	writers := export.Files()
	for _, name := range slices.Sorted(maps.Keys(writers)) {
		files = append(files, outputFile{path: filepath.Join(c.Dir, name), private: true, write: writers[name]})
	}
	if err = c.writeFiles(a, files...); err == nil {
		notef("wrote %s to %s", run.Label(), c.Dir)
	}
	return err
}
