package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// testdata/format/marked has a file of format 2 with its text, and a default copy of it from the same release.
// Its model-written keys, clusters, types, tags, labeller and query hold ZQMARK, its judge is ZQMODEL, and its errors and command hold ZQKEY.
func TestCopiesOfAFormat2FileLeakNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"full.db.zst", "bare.db.zst"} {
		old, _ := filepath.Abs("../../testdata/format/marked/" + name)
		p := newProject(t)
		p.run("merge", old)
		if !p.holds("eval.db", "ZQMARK") || p.holds("eval.db", "ZQKEY") != (name == "full.db.zst") {
			t.Fatalf("%s lacks its markers", name)
		}
		p.run("share", "copy.db", "--db", old)
		p.run("share", "text.db", "--with-text", "--db", old)
		p.run("report", "old", "new", "--by", "type", "--db", old)
		p.wantNo("copy.db", "ZQMARK", "ZQMODEL", "ZQKEY")
		p.wantNo("report.html", "ZQMARK", "ZQMODEL", "ZQKEY")
		p.wantNo("text.db", "ZQKEY")

		figures := func(file string) string {
			p.run("verify", "--db", file)
			return p.run("sql", "SELECT digest FROM provenance WHERE kind != 'tally' ORDER BY 1", "--db", file) +
				p.run("query", "compare", "baseline=old", "candidate=new", "--format", "markdown", "--db", file)
		}
		want := figures(old)
		if !strings.Contains(want, "polite") || figures("copy.db") != want || figures("text.db") != want {
			t.Errorf("%s has\n%s\nand its copy\n%s", name, want, figures("copy.db"))
		}
		p.run("merge", "copy.db", "text.db")
		p.run("merge", old, "--db", "copy.db")
		if figures("eval.db") != want || figures("copy.db") != want || !p.holds("copy.db", "My ZQMARK is back.") {
			t.Errorf("%s and its copy do not merge back", name)
		}
	}
}
