package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/testenv"
)

// harnessPair is a pair of an expected.json, whose sides are a Side.
type harnessPair[Side any] struct {
	A, B                                  Side
	Metric, Errors                        string
	N, OnlyInA, OnlyInB, AHigher, BHigher int
	MeanA, MeanB, MeanDiff                float64
	McnemarExactP, SignFlipExactP         float64
	PromptHashDiffers                     int
}

func readHarnessExpected(t *testing.T, harness string, into any) {
	raw, err := os.ReadFile(testenv.Data(t, "harness", harness, "expected.json"))
	if err == nil {
		err = json.Unmarshal(raw, into, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func agreeClosely(got, want float64) bool { return math.Abs(got-want) <= 1e-9*math.Abs(want)+1e-300 }

func checkHarnessPair[Side any](p project, baseline, candidate, metric string, want harnessPair[Side]) comparison {
	p.t.Helper()
	got := rowsOf[comparison](p, "compare", baseline, candidate, "--metric", metric)[0]
	if got.Inputs != "identical" || got.N != want.N || got.OnlyBaseline != want.OnlyInA || got.OnlyCandidate != want.OnlyInB ||
		got.Losses != want.AHigher || got.Wins != want.BHigher ||
		!agreeClosely(got.BaselineValue, want.MeanA) || !agreeClosely(got.CandidateValue, want.MeanB) || !agreeClosely(got.Delta, want.MeanDiff) ||
		got.P == nil || !agreeClosely(*got.P, cmp.Or(want.McnemarExactP, want.SignFlipExactP)) {
		p.t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if (got.Verdict == "same") != (want.AHigher+want.BHigher == 0) {
		p.t.Errorf("%v against %v: verdict %s", want.A, want.B, got.Verdict)
	}
	return got
}

// importedLog is what one file gave, imported under the name log.
type importedLog struct {
	project
	notes   string
	figures []harnessFigure
}

type harnessFigure struct {
	Run, Metric, Origin string
	Value               *float64
	N                   int
}

func importLog(t *testing.T, harness, file string) importedLog {
	log := importedLog{project: newProject(t)}
	_, log.notes = log.exits(0, "import", testenv.Data(t, "harness", harness, file), "--name", "log")
	log.figures = rowsOf[harnessFigure](log.project, "sql", "SELECT run, metric, origin, value, n FROM summaries")
	return log
}

func (l importedLog) figure(run, metric, origin string) harnessFigure {
	for _, figure := range l.figures {
		if figure.Run == run && figure.Metric == metric && figure.Origin == origin {
			return figure
		}
	}
	return harnessFigure{}
}

// want checks a figure and, unless n is 0, its count.
func (l importedLog) want(run, metric, origin string, value float64, n int) {
	l.t.Helper()
	if got := l.figure(run, metric, origin); got.Value == nil || !agreeClosely(*got.Value, value) || n != 0 && got.N != n {
		l.t.Errorf("%s %s of %s: got %+v, want %v over %d", origin, metric, run, got, value, n)
	}
}

func (l importedLog) wantNone(run, metric, origin string) {
	l.t.Helper()
	if got := l.figure(run, metric, origin); got.Value != nil {
		l.t.Errorf("%s has a %s %s of %v", run, origin, metric, *got.Value)
	}
}

func (l importedLog) wantDifferenceNoted(run, metric string, differs bool) {
	l.t.Helper()
	if strings.Contains(l.notes, fmt.Sprintf("%s: the log records %s as", run, metric)) != differs {
		l.t.Errorf("%s of %s differs from its headline: %v, but the notes are:\n%s", metric, run, differs, l.notes)
	}
}

func (l importedLog) count(query string) int {
	return rowsOf[struct{ N int }](l.project, "sql", "SELECT count(*) AS n FROM "+query)[0].N
}

func TestInspectAcceptance(t *testing.T) {
	var expected struct {
		Runs []struct {
			File, Status, GitCommit       string
			ItemsInFile, SamplesWithError int
			Scores                        []struct {
				Scorer, Name, Reducer string
				Recorded              map[string]jsontext.Value
				Recomputed            map[string]float64
			}
		}
		Pairs []harnessPair[string]
	}
	readHarnessExpected(t, "inspect", &expected)
	for _, run := range expected.Runs {
		t.Run(run.File, func(t *testing.T) {
			t.Parallel()
			log := importLog(t, "inspect", run.File)
			items, failed := log.count("run_items"), log.count("outputs WHERE error_id IS NOT NULL")
			if items != run.ItemsInFile || failed != run.SamplesWithError || strings.Contains(log.notes, "did not finish") != (run.Status != "success") {
				t.Errorf("%d items and %d errors, with notes:\n%s", items, failed, log.notes)
			}
			if run.GitCommit != "" && log.count("provenance WHERE git_commit = '"+run.GitCommit+"'") != 1 {
				t.Error("the commit is not kept")
			}
			for _, score := range run.Scores {
				metric := score.Scorer
				if score.Name != score.Scorer {
					metric += "." + score.Name
				}
				if score.Reducer != "" && score.Reducer != "mean" {
					metric += "." + score.Reducer
				}
				for name, raw := range score.Recorded {
					var value float64
					switch err := json.Unmarshal(raw, &value); {
					case err != nil: // "NaN"
						log.wantNone("log", metric, "recorded")
					case name == "accuracy" || name == "mean":
						log.want("log", metric, "recorded", value, 0)
					case name != "stderr" && name != "bootstrap_std":
						log.want("log", metric+"."+name, "recorded", value, 0)
					}
				}
				if n, scalar := score.Recomputed["n"]; n > 0 {
					log.want("log", metric, "computed", score.Recomputed["mean"], int(n))
					log.wantDifferenceNoted("log", metric, false)
				} else if scalar {
					log.wantNone("log", metric, "computed")
				} else {
					for key, value := range score.Recomputed {
						log.want("log", metric+"."+key, "computed", value, 0)
					}
				}
			}
		})
	}
	for _, pair := range expected.Pairs {
		p := newProject(t)
		p.run("import", testenv.Data(t, "harness/inspect", pair.A), "--name", "a")
		p.run("import", testenv.Data(t, "harness/inspect", pair.B), "--name", "b")
		if got := checkHarnessPair(p, "a", "b", pair.Metric, pair); notesAnotherPrompt(p.compareNotes("a", "b", pair.Metric)) {
			t.Errorf("%s against %s: %s", pair.A, pair.B, got.Note)
		}
	}
}

func TestLMEvalAcceptance(t *testing.T) {
	type recomputed map[string]struct {
		N       int
		Value   *float64
		PerItem string
		Agrees  bool
	}
	var expected struct {
		Runs []struct {
			ResultsFile, SamplesFile string
			Docs                     int
			Recomputed               recomputed
			Tasks                    []struct {
				Task       string
				Recorded   map[string]jsontext.Value
				RecordedN  int
				Recomputed recomputed
			}
		}
		Pairs []harnessPair[string]
	}
	readHarnessExpected(t, "lm-eval", &expected)
	for _, run := range expected.Runs {
		t.Run(cmp.Or(run.ResultsFile, run.SamplesFile), func(t *testing.T) {
			t.Parallel()
			log := importLog(t, "lm-eval", cmp.Or(run.ResultsFile, run.SamplesFile))
			for metric, want := range run.Recomputed {
				log.want("log", metric, "computed", *want.Value, run.Docs)
			}
			for _, task := range run.Tasks {
				filters := map[string]bool{}
				for key := range task.Recorded {
					filters[key[strings.Index(key, ","):]] = true
				}
				for key, raw := range task.Recorded {
					metric, filter, _ := strings.Cut(key, ",")
					var value float64
					if strings.HasSuffix(metric, "_stderr") || json.Unmarshal(raw, &value) != nil {
						continue
					}
					name := "log"
					if len(run.Tasks) > 1 {
						name += "." + task.Task
					}
					if len(filters) > 1 {
						name += "." + filter
					}
					log.want(name, metric, "recorded", value, task.RecordedN)
					if want := task.Recomputed[key]; want.Value != nil && (want.PerItem == "" || metric == "bits_per_byte") {
						log.want(name, metric, "computed", *want.Value, want.N)
						log.wantDifferenceNoted(name, metric, !want.Agrees)
					} else {
						log.wantNone(name, metric, "computed")
					}
				}
			}
		})
	}
	for _, pair := range expected.Pairs {
		t.Run(pair.A+" "+pair.Metric, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			metric, filter, _ := strings.Cut(pair.Metric, ",")
			runs := rowsOf[struct{ Name string }](p, "import", testenv.Data(t, "harness/lm-eval", pair.A), "--name", "a")
			p.run("import", testenv.Data(t, "harness/lm-eval", pair.B), "--name", "b")
			suffix := ""
			if len(runs) > 1 {
				suffix = "." + filter
			}
			got := checkHarnessPair(p, "a"+suffix, "b"+suffix, metric, pair)
			if notesAnotherPrompt(p.compareNotes("a"+suffix, "b"+suffix, metric)) != (pair.PromptHashDiffers > 0) {
				t.Errorf("%d prompts differ, and the note is %q", pair.PromptHashDiffers, got.Note)
			}
		})
	}
}

func TestPromptfooAcceptance(t *testing.T) {
	type side struct {
		File      string
		PromptIdx int
	}
	var expected struct {
		Files []struct {
			File     string
			Rows     int
			Recorded struct{ Successes, Errors int }
			Columns  []struct {
				PromptIdx  int
				Recomputed struct{ PassRate, MeanScore float64 }
				Recorded   struct {
					TestErrorCount                 int
					NamedScores, NamedScoreWeights map[string]float64
				}
			}
		}
		Pairs []harnessPair[side]
	}
	readHarnessExpected(t, "promptfoo", &expected)
	for _, file := range expected.Files {
		t.Run(file.File, func(t *testing.T) {
			t.Parallel()
			log := importLog(t, "promptfoo", file.File)
			rows, failed := log.count("outputs"), log.count("outputs WHERE error_id IS NOT NULL")
			passes := cmp.Or(log.count("repeat_scores WHERE metric = 'success' AND value"), log.count("scores WHERE metric = 'success' AND value"))
			if rows != file.Rows || failed != file.Recorded.Errors || passes != file.Recorded.Successes {
				t.Errorf("%d rows, %d errors and %d passes", rows, failed, passes)
			}
			runs := rowsOf[struct{ Name string }](log.project, "sql", "SELECT name FROM names ORDER BY step_id")
			for _, column := range file.Columns {
				name := runs[column.PromptIdx].Name
				for metric, value := range map[string]float64{"success": column.Recomputed.PassRate, "score": column.Recomputed.MeanScore} {
					log.want(name, metric, "recorded", value, 0)
					if log.wantDifferenceNoted(name, metric, column.Recorded.TestErrorCount > 0); column.Recorded.TestErrorCount == 0 {
						log.want(name, metric, "computed", value, 0)
					}
				}
				for metric, sum := range column.Recorded.NamedScores {
					log.want(name, metric, "recorded", sum/column.Recorded.NamedScoreWeights[metric], 0)
					log.want(name, metric, "computed", sum/column.Recorded.NamedScoreWeights[metric], 0)
				}
			}
		})
	}
	for _, pair := range expected.Pairs {
		if pair.Errors == "scored 0" {
			continue // an error has no value
		}
		files := []string{pair.A.File, pair.B.File}
		if strings.HasSuffix(pair.B.File, "mixed.json") {
			files = append(files, pair.B.File+"l") // the same rows, one a line
		}
		p := newProject(t)
		column := func(file string, index int) string {
			return rowsOf[struct{ Name string }](p, "import", testenv.Data(t, "harness/promptfoo", file))[index].Name
		}
		for _, file := range files[1:] {
			checkHarnessPair(p, column(pair.A.File, pair.A.PromptIdx), column(file, pair.B.PromptIdx), pair.Metric, pair)
		}
	}
}

func TestHarnessFolderAcceptance(t *testing.T) {
	t.Parallel()
	p, folder := newProject(t), testenv.Data(t, "harness")
	type entry struct{ Name, Status string }
	first, again := rowsOf[entry](p, "import", folder), rowsOf[entry](p, "import", folder)
	if len(first) == 0 || len(first) != len(again) {
		t.Fatalf("%d runs, and then %d", len(first), len(again))
	}
	for i := range first {
		if first[i].Status != "new" || again[i] != (entry{first[i].Name, "unchanged"}) {
			t.Errorf("%v, and then %v", first[i], again[i])
		}
	}
}

// The log has samples for only 3 of the group's 14 tasks, so the suite must be taken by its tasks' headlines.
func TestASuiteReproducesItsGroupsRecordedFigure(t *testing.T) {
	t.Parallel()
	log := importLog(t, "lm-eval", "awkward/cut-group")
	recorded := log.figure("log.mmlu_pro_plus", "exact_match", "recorded")
	for _, pooled := range []string{"pooled=false", "pooled=true"} {
		suite := rowsOf[harnessFigure](log.project, "query", "leaderboard", "metric=exact_match", "run=log.mmlu_pro_plus_*", pooled)[0]
		if suite.N != 1400 || !agreeClosely(*suite.Value, *recorded.Value) {
			t.Errorf("%s: got %v over %d items, and the log records %v", pooled, *suite.Value, suite.N, *recorded.Value)
		}
	}
}
