package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var repin = flag.Bool("repin", false, "rewrite the answers in testdata/pinned")

// pinnedFiles fill a database for the questions in testdata/pinned/NAME.txtar.
var pinnedFiles = map[string]func(project){
	"tables":      pinTables,
	"copy":        pinTextFreeCopy,
	"units":       pinUnits,
	"suites":      pinSuites,
	"harness":     pinHarnessLogs,
	"references":  pinReferences,
	"labels":      pinLabels,
	"history":     pinHistory,
	"scorecard":   pinScorecards,
	"summaries":   pinSummariesDemo,
	"writing":     func(p project) { p.unpackDemo("writing") },
	"robot":       pinRobotDemo,
	"large-12000": pinLargeRuns,
}

// TestPinnedAnswers holds every figure, verdict, note and exit status still, to the last digit.
// Each section of an archive is named by a command line and holds its answer. To ask one more
// question, add an empty section and run the test with -repin.
func TestPinnedAnswers(t *testing.T) {
	t.Parallel()
	for name, fill := range pinnedFiles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("../../testdata/pinned", name+".txtar")
			pinned, err := txtar.ParseFile(path)
			if err != nil || len(pinned.Files) == 0 {
				t.Fatalf("%s has no questions: %v", path, err)
			}
			p := newProject(t)
			fill(p)
			for i, question := range pinned.Files {
				got := p.steadyAnswer(strings.Fields(question.Name))
				if want := string(question.Data); got != want && !*repin {
					t.Errorf("evaldb %s\n%s", question.Name, differingLines(want, got))
				}
				pinned.Files[i].Data = []byte(got)
			}
			if *repin {
				if err := os.WriteFile(path, txtar.Format(pinned), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// unsteadyColumns depend on when and where a file was made.
var unsteadyColumns = []string{"recorded_at", "git_commit", "git_dirty", "commit_of"}

// steadyAnswer is a command's exit status, its rows as CSV without the unsteady columns, and its messages.
func (p project) steadyAnswer(args []string) string {
	var out, messages, answer bytes.Buffer
	cmd := p.command(append(args, "--format", "csv")...)
	cmd.Stdout, cmd.Stderr = &out, &messages
	fmt.Fprintln(&answer, "status", exitStatus(cmd.Run()))
	rows, err := csv.NewReader(&out).ReadAll()
	if err != nil {
		p.t.Fatalf("evaldb %q: %v", args, err)
	}
	writer := csv.NewWriter(&answer)
	for _, row := range rows {
		var kept []string
		for column, cell := range row {
			if !slices.Contains(unsteadyColumns, rows[0][column]) {
				kept = append(kept, cell)
			}
		}
		writer.Write(kept)
	}
	writer.Flush()
	return answer.String() + messages.String()
}

// differingLines marks with - the lines that only want has, and with + those that only got has.
func differingLines(want, got string) string {
	var report strings.Builder
	list := func(mark, text, other string) {
		others := slices.Collect(strings.Lines(other))
		for line := range strings.Lines(text) {
			if at := slices.Index(others, line); at >= 0 {
				others = slices.Delete(others, at, at+1)
			} else {
				report.WriteString(mark + line)
			}
		}
	}
	list("- ", want, got)
	list("+ ", got, want)
	if report.Len() == 0 {
		return "the same lines come in another order"
	}
	return report.String()
}
