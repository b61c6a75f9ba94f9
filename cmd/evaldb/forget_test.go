package main

import (
	"bytes"
	"database/sql"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"evaldb/internal/chatapi/chattest"
)

func TestForgetClearsAWriteAheadLogOrFails(t *testing.T) {
	p := newProject(t)
	p.write("r.csv", "id,output,score\na,PRIVATEWORDXYZZY,1\nb,other,0\n")
	p.run("import", "r.csv")
	viewer, err := sql.Open("sqlite", filepath.Join(p.dir, "eval.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer viewer.Close()
	if _, err := viewer.Exec("PRAGMA journal_mode = wal"); err != nil {
		t.Fatal(err)
	}
	p.run("import", "r.csv", "--name", "again")

	p.run("forget", "again", "--yes")
	p.run("forget", "r", "--yes")
	for _, name := range []string{"eval.db", "eval.db-wal"} {
		// Another process reads the file, since closing it here would drop the viewer's locks.
		if out, _ := exec.Command("cat", filepath.Join(p.dir, name)).Output(); bytes.Contains(out, []byte("XYZZY")) {
			t.Errorf("%s still holds the text", name)
		}
	}

	p.run("import", "r.csv")
	reading, _ := viewer.Begin()
	reading.QueryRow("SELECT count(*) FROM steps").Scan(new(int))
	if _, message := p.exits(statusError, "forget", "r", "--yes"); !strings.Contains(message, "another program is reading it") {
		t.Errorf("while another program reads: %s", message)
	}
	reading.Rollback()
}

func TestForgettingWhatAJudgeAlsoReadTakesItsReplies(t *testing.T) {
	m := newModelProject(t, 1, func(r chattest.Request) chattest.Response { return r.Say("I read " + r.Prompt + "\nVerdict: A") })
	m.write("two.csv", "id,run,input,output\n1,old,q,ZQOLD1\n1,new,q,first\n2,old,p,ZQOLD2\n2,new,p,second\n")
	m.write("gold.csv", "id,output\n1,ZQGOLD1\n2,ZQGOLD2\n")
	m.run("import", "two.csv")
	m.run("import", "gold.csv", "--as", "reference")
	m.write("pair.yaml", "metric: wins\n"+m.backend("prompt: '{{output_a}} or {{output_b}}'"))
	m.write("right.yaml", "metric: right\nchoices: {A: 1, B: 0}\n"+m.backend("prompt: '{{output}} is {{reference}}'"))
	m.write("tone.yaml", "metric: tone\nchoices: {A: 1, B: 0}\n"+m.backend("prompt: '{{output}} alone'"))
	m.write("unjudged.db", m.read("eval.db"))
	m.pays(4, "score", "new", "--judge", "pair.yaml", "--against", "old")
	m.pays(2, "score", "new", "--judge", "right.yaml", "--reference", "gold")
	m.pays(2, "score", "new", "--judge", "tone.yaml")
	for _, c := range []struct{ target, gone, kept string }{
		{"old 1", "ZQOLD1", "second or ZQOLD2"}, {"old --text", "ZQOLD", "first is ZQGOLD1"},
		{"old", "ZQOLD", "first is ZQGOLD1"}, {"gold 1", "ZQGOLD1", "first or ZQOLD1"},
	} {
		for _, start := range []string{"eval.db", "unjudged.db"} {
			m.write("f.db", m.read(start))
			m.run(append([]string{"forget", "--yes", "--db", "f.db"}, strings.Fields(c.target)...)...)
			m.wantNo("f.db", c.gone)
			m.run("merge", "eval.db", "--db", "f.db")
			m.wantNo("f.db", c.gone)
			m.run("verify", "--db", "f.db")
			m.pays(0, "score", "new", "--judge", "tone.yaml", "--db", "f.db")
			if !m.holds("f.db", c.kept) {
				t.Errorf("forget %s took %q", c.target, c.kept)
			}
		}
	}
}
