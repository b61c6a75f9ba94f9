// Command evaldb keeps an ML evaluation in one SQLite file, and answers from it
// whether a candidate is really better, whether both runs saw the same inputs,
// and where a number came from.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/fault"
)

type cli struct {
	DB      string           `help:"The database file. Reading commands also take a .db.zst." env:"EVALDB" default:"eval.db" placeholder:"FILE"`
	Format  render.Format    `help:"How to print rows: table (the default), json, csv or markdown. With json, an error is JSON too." enum:"table,json,csv,markdown" default:"table" placeholder:"FORMAT"`
	Version kong.VersionFlag `help:"Print the version."`
}

type subcommand struct {
	name, group string
	flags       any // a struct for kong
	help        string
}

func commands() []subcommand {
	return []subcommand{
		{"init", "Record:", &initCmd{}, "Write an evaldb.yaml for the files in this folder."},
		{"import", "Record:", &importCmd{}, "Record datasets, runs and references from files and folders."},
		{"materialize", "Record:", &materializeCmd{}, "Clean a dataset's text once, and freeze it."},
		{"run", "Record:", &runCmd{}, "Run a producer on a dataset or materialization."},
		{"score", "Record:", &scoreCmd{}, "Measure runs' outputs, skipping what is already scored."},
		{"analyze", "Record:", &analyzeCmd{}, "Profile a dataset of robot episodes."},
		{"repro", "Record:", &reproCmd{}, "Take a project through all its stages, redoing only what changed."},
		{"merge", "Record:", &mergeCmd{}, "Add what other databases hold to this one."},
		{"forget", "Record:", &forgetCmd{}, "Remove a run, or withhold a text for good."},

		{"ls", "Ask:", &lsCmd{}, "List what the file holds."},
		{"compare", "Ask:", &compareCmd{}, "Test whether candidates are better than a baseline."},
		{"explain", "Ask:", &explainCmd{}, "Find the groups of items that changed, or where one run is weak."},
		{"show", "Ask:", &showCmd{}, "Read the items of a run, or of two side by side."},
		{"history", "Ask:", &historyCmd{}, "List a name's recordings, and find where a metric changed."},
		{"scorecard", "Ask:", &scorecardCmd{}, "Recommend for or against each candidate, by the stored rules."},
		{"trace", "Ask:", &traceCmd{}, "Show where a number came from."},
		{"query", "Ask:", &queryCmd{}, "Run a saved query or a .sql file, or list the saved queries."},
		{"sql", "Ask:", &sqlCmd{}, "Run read-only SQL with evaldb's functions."},
		{"report", "Ask:", &reportCmd{}, "Write a comparison as one self-contained web page."},
		{"view", "Ask:", &viewCmd{}, "Browse the file in a web browser, and label outputs."},
		{"status", "Ask:", &statusCmd{}, "Say which of a project's stages are stale, and why."},
		{"share", "Ask:", &shareCmd{}, "Write a copy to hand over, without private text."},
		{"verify", "Ask:", &verifyCmd{}, "Check that nothing in the file is damaged or was changed."},
		{"export", "Ask:", &exportCmd{}, "Write part of the file out in another form."},

		{"demo", "", &demoCmd{}, "Unpack a small example into a new folder and run it."},
		{"completion", "", &completionCmd{}, "Print a completion script for bash, zsh or fish."},
	}
}

func main() {
	delayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:]))
}

// delayFirstCollection lets the heap reach 16 MB before its first collection, so that a short command needs none.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

func newParser(root *cli, known []subcommand) *kong.Kong {
	options := []kong.Option{kong.Name("evaldb"), kong.Vars{"version": "evaldb " + version()},
		kong.Description("Keep an ML evaluation in one SQLite file, compare runs honestly, and trace any number.\n\n" +
			"Exit status: 0 done; 1 error; 2 wrong usage; 3 refused as not comparable; 4 regression or reject; 5 not enough evidence."),
		kong.WithHyphenPrefixedParameters(true), kong.Help(printHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: render.Width})}
	for _, c := range known {
		options = append(options, kong.DynamicCommand(c.name, c.help, c.group, c.flags))
	}
	return kong.Must(root, options...)
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string) int {
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return arg == "--help" || arg == "-h" }); at > 1 && args[0] == "query" && !strings.HasPrefix(args[1], "-") {
		args[at] = "--parameters"
	}
	// Reading every command's flags would be a sixth of a short query's time.
	known := commands()
	if i := slices.IndexFunc(known, func(c subcommand) bool { return c.name == args[0] }); i >= 0 {
		known = known[i : i+1]
	}
	var root cli
	parsed, err := parse(newParser(&root, known), args)
	if err != nil {
		wayOut := "See the usage with --help"
		if args[0] == "query" {
			wayOut = "Give a query's parameters as key=value. It lists them with: evaldb query NAME --help"
		}
		return fail(formatIn(args), exitWith(statusUsage, fault.New("%w", err).WithHint("%s", wayOut)))
	}
	a := &app{ctx: ctx, path: root.DB, out: render.To(os.Stdout, root.Format)}
	err = parsed.Run(a)
	if closing := a.close(); err == nil {
		err = closing
	}
	if err == nil {
		return 0
	}
	return fail(root.Format, err)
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
