package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"evaldb/internal/testenv"
)

// programs are put on PATH for tests, as copies of the test binary. A test file may add its own in init.
var programs = map[string]func(){"evaldb": main}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestScripts runs testdata/script. Beyond testscript's own commands,
// "status N evaldb ARGS..." runs a program that must exit with status N, "rows" writes a table, and the
// condition [without:PROGRAM] lets a script skip unless all tests must run.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script",
		RequireExplicitExec: true,
		ContinueOnError:     os.Getenv("KEEP_GOING") != "",
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			cases, _ := filepath.Abs("../../testdata/cases")
			env.Setenv("CASES", cases)
			env.Setenv("GIT_CEILING_DIRECTORIES", os.TempDir())
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.org")
			}
			return nil
		},
		Condition: func(condition string) (bool, error) {
			program, known := strings.CutPrefix(condition, "without:")
			if !known {
				return false, fmt.Errorf("unknown condition %q", condition)
			}
			_, missing := exec.LookPath(program)
			if missing != nil && testenv.SkippingFails() {
				return false, missing
			}
			return missing != nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"rows": writeRows,
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
				if !found {
					ts.Fatalf("%s does not hold %s", args[0], args[1])
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
			},
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(exitStatus(ts.Exec(args[1], args[2:]...))); got != args[0] {
					ts.Fatalf("exit status %s, want %s", got, args[0])
				}
			},
		},
	})
}

func exitStatus(err error) int {
	if failure, exited := errors.AsType[*exec.ExitError](err); exited {
		return failure.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// project is a folder in which Go tests run the real program.
type project struct {
	t   testing.TB
	dir string
}

func newProject(t testing.TB) project { return project{t, t.TempDir()} }

func (p project) command(args ...string) *exec.Cmd {
	cmd := exec.Command("evaldb", args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "EVALDB=eval.db")
	return cmd
}

// exits runs evaldb and fails the test unless it ends with the given status.
func (p project) exits(status int, args ...string) (stdout, stderr string) {
	p.t.Helper()
	var out, messages bytes.Buffer
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &messages
	if got := exitStatus(cmd.Run()); got != status {
		p.t.Fatalf("evaldb %q: exit status %d, want %d\n%s%s", args, got, status, &out, &messages)
	}
	return out.String(), messages.String()
}

func (p project) run(args ...string) string {
	p.t.Helper()
	stdout, _ := p.exits(0, args...)
	return stdout
}

// rowsOf runs evaldb with --format json and decodes its rows. Fields match columns in any case, ignoring underscores.
func rowsOf[Row any](p project, args ...string) []Row {
	p.t.Helper()
	var rows []Row
	if err := json.Unmarshal([]byte(p.run(append(args, "--format", "json")...)), &rows, json.MatchCaseInsensitiveNames(true)); err != nil {
		p.t.Fatalf("evaldb %q: %v", args, err)
	}
	return rows
}

// comparison is a row of compare.
type comparison struct {
	Baseline, Candidate, Metric, Reference, Inputs, Method, Verdict, Note string
	N, OnlyBaseline, OnlyCandidate, Wins, Losses                          int
	BaselineValue, CandidateValue, Delta, CILow, CIHigh                   float64
	P, PAdjusted, Detectable                                              *float64
}

// writeRows carries out "rows FILE HEADER N TEMPLATE": it adds N rows to a file, starting it with the header if it is new.
// The template is Go's, with the row's number from 0 as its dot, and the functions mod and bit.
func writeRows(ts *testscript.TestScript, _ bool, args []string) {
	row := template.Must(template.New("").Funcs(template.FuncMap{
		"mod": func(a, b int) int { return a % b },
		"bit": func(holds bool) int { return map[bool]int{true: 1}[holds] },
	}).Parse(args[3] + "\n"))
	existing, absent := os.ReadFile(ts.MkAbs(args[0]))
	table := bytes.NewBuffer(existing)
	if absent != nil && args[1] != "" {
		table.WriteString(args[1] + "\n")
	}
	n, err := strconv.Atoi(args[2])
	for i := range n {
		ts.Check(row.Execute(table, i))
	}
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), table.Bytes(), 0o666)))
}
