package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"evaldb/cmd/evaldb/internal/export"
	"evaldb/importers/lerobot/lerobottest"
	"evaldb/internal/testenv"
	"evaldb/internal/trajectory"
)

func init() {
	programs["holds"] = holdsWord
	programs["tamper"] = tamperWithFile
}

func exitOn(err error) {
	if err != nil {
		panic(err)
	}
}

// holdsWord exits 1 unless a word is in a file's bytes or in any zstd frame, whether the whole file or a pack.
// Anything that keeps it from looking counts as found.
func holdsWord() {
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println(failure)
		}
	}()
	decoder, err := zstd.NewReader(nil)
	exitOn(err)
	content, err := os.ReadFile(os.Args[1])
	exitOn(err)
	if strings.HasSuffix(os.Args[1], ".zst") {
		content, err = decoder.DecodeAll(content, nil)
		exitOn(err)
	}
	if bytes.HasPrefix(content, []byte("SQLite format")) {
		plain := os.Args[1] + ".plain"
		exitOn(os.WriteFile(plain, content, 0o644))
		pool, err := sql.Open("sqlite", plain)
		exitOn(err)
		packs, err := pool.Query("SELECT data FROM packs")
		exitOn(err)
		for packs.Next() {
			var pack []byte
			exitOn(packs.Scan(&pack))
			content, err = decoder.DecodeAll(pack, content)
			exitOn(err)
		}
		exitOn(packs.Err())
		exitOn(pool.Close())
		exitOn(os.Remove(plain))
	}
	if !bytes.Contains(content, []byte(os.Args[2])) {
		os.Exit(1)
	}
}

func tamperWithFile() {
	pool, err := sql.Open("sqlite", os.Args[1])
	exitOn(err)
	defer pool.Close()
	_, err = pool.Exec(os.Args[2])
	exitOn(err)
}

func demoProject(t *testing.T, example string) project {
	p := newProject(t)
	p.run("demo", example)
	folders, _ := os.ReadDir(p.dir)
	return project{t, filepath.Join(p.dir, folders[0].Name())}
}

func TestQueriesGiveTheSameNumbersOnASharedCopy(t *testing.T) {
	t.Parallel()
	p := demoProject(t, "summaries")
	p.run("share", "shared.db")
	for _, command := range []string{
		"ls", "compare lead centroid chatbot", "compare lead centroid --split holdout --gate rougeL_f1=0.01", "scorecard --items",
		"trace centroid --metric rougeL_f1", "query leaderboard metric=rougeL_f1", "query hardest metric=rougeL_f1", "query readiness", "query run_forms",
		"query comparable", "query power baseline=lead candidate=centroid metric=rougeL_f1 delta=0.05", "query dependents of=meetings",
	} {
		var answers [2][]map[string]any
		for i, file := range []string{"eval.db", "shared.db"} {
			answers[i] = rowsOf[map[string]any](p, append(strings.Fields(command), "--db", file)...)
			// Settings are withheld in part.
			answers[i] = slices.DeleteFunc(answers[i], func(row map[string]any) bool {
				return row["name"] == "source" || strings.HasSuffix(fmt.Sprint(row["section"]), "setting")
			})
		}
		if full, shared := fmt.Sprint(answers[0]), fmt.Sprint(answers[1]); full != shared || len(answers[0]) == 0 {
			t.Errorf("%s\n  full: %s\nshared: %s", command, full, shared)
		}
	}
}

func TestDuckDBReadsTheExportedViews(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "duckdb")
	p := demoProject(t, "summaries")
	p.run("export", "parquet", "out")
	duckdb := func(query string) (rows []map[string]any) {
		cmd := exec.Command("duckdb", "-json", "-c", query)
		cmd.Dir = p.dir
		out, err := cmd.Output()
		// Some versions print nothing, or [{], for no rows.
		if err == nil && bytes.Contains(out, []byte(":")) {
			err = json.Unmarshal(out, &rows)
		}
		if err != nil {
			t.Fatalf("%s: %v\n%s", query, err, out)
		}
		return rows
	}
	for _, view := range export.Views() {
		columns := "*"
		if view == "run_settings" { // a Parquet column has one type, so its numbers and words are all text
			columns = "run, setting, CAST(value AS TEXT) AS value, path, step"
		}
		got, want := duckdb("SELECT * FROM 'out/"+view+".parquet'"), rowsOf[map[string]any](p, "sql", "SELECT "+columns+" FROM "+view)
		if !slices.EqualFunc(got, want, maps.Equal) {
			t.Errorf("%s: DuckDB reads %.500s\nand the view has %.500s", view, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	var types []any
	for _, column := range duckdb("SELECT column_type FROM (DESCRIBE SELECT * FROM 'out/scores.parquet')") {
		types = append(types, column["column_type"])
	}
	if got := fmt.Sprint(types); got != "[VARCHAR VARCHAR VARCHAR VARCHAR DOUBLE DOUBLE DOUBLE BIGINT]" {
		t.Errorf("scores has the types %s", got)
	}
}

func TestEditsAndDecisionsAreSharedAndForgottenLikeOtherText(t *testing.T) {
	t.Parallel()
	p := demoProject(t, "writing")
	const word = "recieve" // in one draft, and in the edits, decisions and outputs for it
	answers := func(file string) string {
		p.run("verify", "--db", file)
		return fmt.Sprint(rowsOf[struct{ Candidate, Check, Metric, Result string }](p, "scorecard", "--checks", "--db", file)) +
			p.run("sql", "SELECT * FROM summaries ORDER BY 1, 2", "--db", file) +
			p.run("sql", joinedEdits, "--format", "csv", "--db", file)
	}
	want := answers("eval.db")
	p.run("share", "shared.db")
	if kept := p.run("share", "text.db", "--with-text=handbook", "--format", "csv"); strings.Contains(kept, "withheld") {
		t.Errorf("all was made from the handbook:\n%s", kept)
	}
	p.run("forget", "handbook", "keys", "--yes")
	p.run("merge", "text.db")
	for file, wantWord := range map[string]bool{"shared.db": false, "eval.db": false, "text.db": true} {
		if got := answers(file); got != want || p.holds(file, word) != wantWord {
			t.Errorf("%s: same answers %v, holds the word %v", file, got == want, p.holds(file, word))
		}
	}
}

// share_marker.txtar covers the other importers, whose sources are plain files.
func TestACorpusAndALeRobotDatasetLeakNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("docs/ZQMARK.md", "A ZQMARK draft.\n")
	draft := p.commitAll("docs")
	p.write("docs/ZQMARK.md", "The ZQMARK text.\n")
	p.write("corpus.json", corpusManifest(corpusEntry("guide", "how-to", "ZQMARK.md", draft, publishedAt(p.commitAll("docs")))))
	p.run("import", "corpus.json", "--repository", "docs")
	episode := &trajectory.Episode{Key: "0", Times: []float64{0, 0.1}, Frames: []float64{0, 1}, Actions: []float64{0, 1}, States: []float64{0, 1}}
	lerobottest.Write(t, filepath.Join(p.dir, "ZQMARK", "arm"), []*trajectory.Episode{episode}, `"description": "ZQMARK",`)
	p.run("analyze", filepath.Join("ZQMARK", "arm"))
	if p.run("share", "shared.db"); !p.holds("eval.db", "ZQMARK") || p.holds("shared.db", "ZQMARK") {
		t.Error("the marker must be in the full file alone")
	}
	if p.run("forget", "corpus", "--yes"); p.holds("eval.db", "ZQMARK draft") || p.holds("eval.db", "ZQMARK text") || p.holds("eval.db", "ZQMARK.md") {
		t.Error("the marker outlived forget")
	}
}

func TestValeLeaksNothing(t *testing.T) {
	t.Parallel()
	needVale(t)
	p := newProject(t)
	p.write("ZQMARK.ini", "StylesPath = styles\n[*.md]\nBasedOnStyles = ZQMARK\n")
	p.write("styles/ZQMARK/Swap.yml", "extends: substitution\nmessage: ZQMARK prefers '%s'.\naction: {name: replace}\nswap: {QZITEM: ZQMARKED}\n")
	p.write("styles/ZQMARK/Find.yml", "extends: existence\nmessage: ZQMARK saw '%s'.\ntokens: [ZQMARKED, QZITEMS]\n")
	p.write("drafts/before/a.md", "One QZITEM and two QZITEMS.\n")
	p.write("drafts/after/a.md", "One ZQMARKED and two.\n")
	p.write("evaldb.yaml", "imports: [drafts]\nruns:\n  - {id: vale, data: {materialization_id: drafts}, backend: {type: vale, config: ZQMARK.ini}}\n")
	p.run("repro")
	p.wantRows("select kind, rule from record_texts order by number", "proposal,ZQMARK.Swap; finding,ZQMARK.Find")
	p.run("share", "shared.db")
	for _, file := range []string{"shared.db", "evaldb.lock"} {
		if p.holds(file, "ZQMARK") || p.holds(file, "QZITEM") {
			t.Errorf("%s holds a marker", file)
		}
	}
	if p.run("forget", "drafts", "--yes"); p.holds("eval.db", "QZITEM") || p.holds("eval.db", "ZQMARKED") {
		t.Error("a marker outlived forget")
	}
}

func (p project) holds(file, word string) bool {
	cmd := exec.Command("holds", file, word)
	cmd.Dir = p.dir
	return exitStatus(cmd.Run()) != 1
}
