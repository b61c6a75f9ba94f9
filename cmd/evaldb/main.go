// Command evaldb keeps an ML evaluation in one SQLite file, and answers from it
// whether a candidate is really better, whether both runs saw the same inputs,
// and where a number came from.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"evaldb/internal/render"
	"evaldb/queries"
)

type cli struct {
	DB      string           `help:"The database file. Reading commands also take a .db.zst." env:"EVALDB" default:"eval.db" placeholder:"FILE"`
	Format  render.Format    `help:"How to print rows: table, json, csv or markdown." enum:"table,json,csv,markdown" default:"table"`
	Version kong.VersionFlag `help:"Print the version."`

	Import      importCmd      `cmd:"" group:"Record:" help:"Record datasets, runs and references from files and folders."`
	Materialize materializeCmd `cmd:"" group:"Record:" help:"Clean a dataset's text once, and freeze it."`
	Run         runCmd         `cmd:"" group:"Record:" help:"Run a producer on a dataset or materialization."`
	Score       scoreCmd       `cmd:"" group:"Record:" help:"Measure runs' outputs, skipping what is already scored."`
	Analyze     analyzeCmd     `cmd:"" group:"Record:" help:"Profile a dataset of robot episodes."`
	Repro       reproCmd       `cmd:"" group:"Record:" help:"Take a project through all its stages, redoing only what changed."`
	Merge       mergeCmd       `cmd:"" group:"Record:" help:"Add what other databases hold to this one."`
	Forget      forgetCmd      `cmd:"" group:"Record:" help:"Remove a run, or withhold a text for good."`

	Ls        lsCmd        `cmd:"" group:"Ask:" help:"List what the file holds."`
	Compare   compareCmd   `cmd:"" group:"Ask:" help:"Test whether candidates are better than a baseline."`
	Scorecard scorecardCmd `cmd:"" group:"Ask:" help:"Recommend for or against each candidate, by the stored rules."`
	Trace     traceCmd     `cmd:"" group:"Ask:" help:"Show where a number came from."`
	Query     queryCmd     `cmd:"" group:"Ask:" help:"Run a saved query or a .sql file, or list the saved queries."`
	SQL       sqlCmd       `cmd:"" group:"Ask:" help:"Run read-only SQL with evaldb's functions." name:"sql"`
	Report    reportCmd    `cmd:"" group:"Ask:" help:"Write a comparison as one self-contained web page."`
	Status    statusCmd    `cmd:"" group:"Ask:" help:"Say which of a project's stages are stale, and why."`
	Share     shareCmd     `cmd:"" group:"Ask:" help:"Write a copy to hand over, without private text."`
	Verify    verifyCmd    `cmd:"" group:"Ask:" help:"Check that nothing in the file is damaged or was changed."`
	Export    exportCmd    `cmd:"" group:"Ask:" help:"Write part of the file out in another form."`

	Demo       demoCmd       `cmd:"" help:"Unpack a small example into a new folder and run it."`
	Completion completionCmd `cmd:"" help:"Print a completion script for bash, zsh or fish."`
}

// Exit statuses other than 0.
const (
	statusError         = 1
	statusUsage         = 2
	statusNotComparable = 3
	statusRegression    = 4
	statusInsufficient  = 5
)

// exitError is an outcome with an exit status of its own.
type exitError struct {
	status int
	error
}

func exitf(status int, format string, args ...any) error {
	return exitError{status, fmt.Errorf(format, args...)}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:]))
}

func newParser(root *cli) *kong.Kong {
	return kong.Must(root, kong.Name("evaldb"), kong.Vars{"version": "evaldb " + version()},
		kong.Description("Keep an ML evaluation in one SQLite file, compare runs honestly, and trace any number.\n\n"+
			"Exit status: 0 done; 1 error; 2 wrong usage; 3 refused as not comparable; 4 regression or reject; 5 not enough evidence."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: render.Width}))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string) int {
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	var root cli
	command, err := newParser(&root).Parse(args)
	if err != nil {
		note(fmt.Sprintf("%v\n  See the usage with --help", err))
		return statusUsage
	}
	a := &app{ctx: ctx, path: root.DB, out: render.To(os.Stdout, root.Format)}
	err = command.Run(a)
	if closing := a.close(); err == nil {
		err = closing
	}
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; what was finished is kept, and nothing is half-recorded")
	}
	note(err.Error())
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	if _, ok := errors.AsType[queries.UsageError](err); ok {
		return statusUsage
	}
	return statusError
}

// release is set by the linker for release builds.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
