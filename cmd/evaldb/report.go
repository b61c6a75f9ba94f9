package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"evaldb/db"
	"evaldb/internal/render"
	"evaldb/internal/report"
	"evaldb/queries"
)

type reportCmd struct {
	Baseline   string   `arg:"" help:"The run to compare against."`
	Candidates []string `arg:"" name:"candidate" help:"The runs under test."`
	Output     string   `short:"o" help:"The page to write, or - for standard output. The default is report.html." default:"report.html" placeholder:"FILE"`
	WithText   bool     `help:"Add word diffs of the worst items' outputs, with their inputs, and all settings and paths."`
	forceFlag
	comparisonFlags
	Analyze analyzeFlags `embed:"" group:"For a dataset path in place of a name:"`
}

func (*reportCmd) Help() string {
	return `The page needs no network, and holds no inputs, outputs or paths unless you ask for them. Runs that saw different inputs are refused with status 3.

Examples:
  evaldb report old new -o report.html
  evaldb report old new newer --metric accuracy --with-text --force`
}

func (c *reportCmd) Run(a *app) error {
	if err := c.checkOutput(a.path); err != nil {
		return err
	}
	arguments := slices.Concat([]string{c.Baseline}, c.Candidates)
	d, labels, err := profilePaths(a, c.Analyze, arguments)
	if err != nil {
		return err
	}
	unrecorded := d.Path != a.path
	if unrecorded && !c.WithText {
		if err := renamePaths(d, arguments, labels); err != nil {
			return err
		}
	}
	progress := render.StartProgress("report queries", 0)
	request := report.Request{Args: c.args(labels[:1], labels[1:]), WithText: c.WithText, Unrecorded: unrecorded,
		Version: version(), Asked: func() { progress.Add(1) }}
	var page []byte
	// One snapshot, so that the page's tables agree while others write.
	err = d.Read(func() (err error) {
		if request.Comparison, err = queries.Ask(a.ctx, d, "compare", request.Args); err != nil {
			return err
		}
		if err := checkComparable(request.Comparison); err != nil {
			return err
		}
		page, err = report.Page(a.ctx, d, request)
		return err
	})
	if progress.Stop(); err != nil {
		return err
	}
	if c.Output == "-" {
		_, err := a.out.To.Write(page)
		return err
	}
	return c.write(a.path, page)
}

// renamePaths keeps local paths off the page: datasets whose names clash are labelled by their paths.
func renamePaths(scratch *db.DB, arguments, labels []string) error {
	for i, label := range labels {
		if _, err := os.Stat(arguments[i]); err != nil || filepath.Base(label) == label {
			continue
		}
		profile, err := scratch.Resolve(db.RunName, label)
		if err != nil {
			return err
		}
		labels[i] = fmt.Sprintf("%s (%d)", filepath.Base(label), i+1)
		if err := scratch.Write(func(tx *db.Tx) error {
			_, _, err := tx.Name(db.RunName, labels[i], profile.Ref, "")
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (c *reportCmd) checkOutput(database string) error {
	if c.Output == "-" {
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(c.Output)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s: there is no folder %s\n  Make it, or choose another path with -o", c.Output, filepath.Dir(c.Output))
	}
	existing, err := os.Lstat(c.Output)
	if err != nil {
		return nil
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file\n  Name the page itself, as in: -o report.html", c.Output)
	}
	for _, input := range slices.Concat([]string{database, c.Baseline}, c.Candidates) {
		if isSameFile(c.Output, input) {
			return fmt.Errorf("%s is what the report is made from\n  Choose another path with -o", c.Output)
		}
	}
	if !c.Force {
		return fmt.Errorf("%s already exists\n  Name another with -o, or replace it with --force", c.Output)
	}
	return nil
}

func (c *reportCmd) write(database string, page []byte) error {
	// The path may have been taken while the page was made.
	if err := c.checkOutput(database); err != nil {
		return err
	}
	_, missing := os.Stat(c.Output)
	if err := atomic.WriteFile(c.Output, bytes.NewReader(page)); err != nil {
		return fmt.Errorf("%s: %w", c.Output, err)
	}
	if c.WithText {
		notef("wrote %s, which holds inputs, outputs, settings and paths", c.Output)
		return nil
	}
	notef("wrote %s", c.Output)
	// A new file starts as its owner's alone, which suits only a page with text.
	if missing != nil {
		return os.Chmod(c.Output, 0o644)
	}
	return nil
}
