package main

import (
	"bytes"
	"database/sql"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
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
