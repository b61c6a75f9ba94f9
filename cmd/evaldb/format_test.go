package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"evaldb/db"
)

var freeze = flag.Bool("freeze", false, "write testdata/format/vN.db.zst and its answers for the current format")

// released has the SHA-256 of each released format's frozen file, which may never be written again.
var released = []string{
	"a2c32b65e194b738060bb39e83f9fdb4fd9d803cc9d197a8627dd7627c13494f",
	"acc33fba15cbced6e0870b232c64ccd7a1de411c4fe149affbce5c6825695f4b",
}

// Each file in testdata/format must open for ever, with the same answers.
func TestFrozenFilesGiveTheSameAnswers(t *testing.T) {
	t.Parallel()
	folder, _ := filepath.Abs("../../testdata/format")
	pathOf := func(version int, suffix string) string {
		return filepath.Join(folder, fmt.Sprint("v", version, suffix))
	}
	if *freeze {
		if db.FormatVersion() <= len(released) {
			t.Fatalf("format %d is released, so its file stays as it is", db.FormatVersion())
		}
		frozen := pathOf(db.FormatVersion(), ".db.zst")
		buildFrozenFile(t, filepath.Join(folder, "project"), frozen)
		if err := os.WriteFile(pathOf(db.FormatVersion(), ".answers"), []byte(frozenAnswers(newProject(t), frozen, db.FormatVersion())), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for i, hash := range released {
		version := i + 1
		frozen, err := os.ReadFile(pathOf(version, ".db.zst"))
		if got := fmt.Sprintf("%x", sha256.Sum256(frozen)); err != nil || got != hash {
			t.Fatalf("the frozen file of format %d has changed: its SHA-256 is %s (%v)", version, got, err)
		}
		want, err := os.ReadFile(pathOf(version, ".answers"))
		if err != nil {
			t.Fatal(err)
		}
		p := newProject(t)
		p.run("merge", pathOf(version, ".db.zst"))
		for _, file := range []string{pathOf(version, ".db.zst"), "eval.db"} {
			p.run("verify", "--db", file)
			if got := frozenAnswers(p, file, version); got != string(want) {
				t.Errorf("%s answers\n%s\nand once answered\n%s", file, got, want)
			}
		}
	}
}

func buildFrozenFile(t *testing.T, source, frozen string) {
	p := newProject(t)
	if err := os.CopyFS(p.dir, os.DirFS(source)); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{
		"repro", "import repeated.csv", "import scores.csv --name repeated", "analyze arm.csv",
		"import drafts", "import edits.csv --on drafts",
		"import removed.csv", "forget removed --yes", "forget notes h --yes",
		"import judged.csv", "export labels judged sheet.csv --sample 2", "import labels.csv --onto judged --labeller model",
		"import private.csv --db private.db", "share withheld.db --db private.db", "merge withheld.db",
	} {
		p.run(strings.Fields(command)...)
	}
	p.run("score", "judged", "--command", "sh scorer.sh")
	p.write("checked.csv", p.rejectingSheet("edits"))
	p.run("import", "checked.csv")
	p.run("score", "edits")
	// Sharing straight into the repository would add the file to .gitignore.
	p.run("share", "frozen.db.zst", "--with-text")
	content, err := os.ReadFile(filepath.Join(p.dir, "frozen.db.zst"))
	if err := cmp.Or(err, os.WriteFile(frozen, content, 0o644)); err != nil {
		t.Fatal(err)
	}
}

// frozenAnswers names its columns and rounds, so that neither a new column nor a processor changes it.
func frozenAnswers(p project, file string, version int) string {
	queries := []string{
		"SELECT kind, name, digest FROM provenance ORDER BY 1, 2, 3",
		"SELECT run, item, metric, reference, round(value, 9), weight FROM scores ORDER BY 1, 2, 3",
		"SELECT run, item, repeat, value FROM repeat_scores ORDER BY 1, 2, 3",
		// The stored interval, since the one that is shown is worked out by today's method.
		`SELECT run, metric, round(value, 9), n, round(ci_low, 9), ci_method, origin
		 FROM (SELECT v.label AS run, c.metric, c.value, c.origin, s.n, s.ci_low, s.ci_method FROM versions v
		       JOIN current_series c ON c.run_id = v.step_id JOIN series s ON s.id = c.series_id WHERE v.kind = 'run') ORDER BY 1, 2`,
		"SELECT dataset, item, split FROM splits ORDER BY 2",
		"SELECT materialization, item, substr(sha256, 1, 8), text, state FROM inputs JOIN episode_texts USING (materialization, item) ORDER BY 1, 2",
		"SELECT run, item, repeat, text, error, state FROM output_texts ORDER BY 1, 2, 3",
		"SELECT run, item, proposal_id, outcome, basis FROM outcomes ORDER BY 1, 2, 3",
		"SELECT count(*), max(depth) FROM lineage",
	}
	if version >= 2 {
		queries = append(queries,
			"SELECT run, item, metric, value, labeller, note FROM run_labels ORDER BY 1, 2, 3",
			"SELECT run, item, metric, kind, text FROM run_remarks ORDER BY 1, 2, 3, 4",
			"SELECT key, position FROM sampled JOIN items ON id = item_id ORDER BY 2")
	}
	var answers strings.Builder
	for _, query := range queries {
		answers.WriteString(p.run("sql", query, "--format", "csv", "--db", file) + "\n")
	}
	for _, row := range rowsOf[comparison](p, "compare", "short", "long", "--db", file) {
		fmt.Fprintf(&answers, "%s %s %s %.9f %.9f %s\n", row.Metric, row.Inputs, row.Method, row.Delta, *row.P, row.Verdict)
	}
	fmt.Fprintln(&answers, rowsOf[struct{ Candidate, Recommendation string }](p, "scorecard", "--db", file))
	return answers.String()
}
