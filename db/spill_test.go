package db

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Several times SQLite's cache, both in the pages that a write changes and in those that it adds.
const (
	addItems  = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO items (key) SELECT format('%0200d%s', i * 7919 % 20011, ?) FROM n"
	itemCount = "SELECT count(*) || ' ' || (SELECT * FROM pragma_integrity_check) FROM items"
)

// readAtOnce asks on a connection of its own, which does not wait.
func readAtOnce(path string) string {
	pool := must(sql.Open("sqlite", path))
	defer pool.Close()
	var answer string
	if err := pool.QueryRow(itemCount).Scan(&answer); err != nil {
		return fmt.Sprint("error ", resultCode(err))
	}
	return answer
}

func TestReadersSeeTheOldFileUntilALongWriteCommits(t *testing.T) {
	const locked = "error 5"
	usual := mostHeldBytes
	defer func() { mostHeldBytes = usual }()
	for limit, meanwhile := range map[int]string{usual: "20000 ok", 64 << 10: locked} {
		for _, outcome := range []error{nil, errors.New("undone")} {
			mostHeldBytes = limit
			d, killed := openNew(t), filepath.Join(t.TempDir(), "killed.db")
			check(t, d.Write(func(tx *Tx) error { return tx.Exec(addItems, "a") }))
			before := must(os.ReadFile(d.Path))
			err := d.Write(func(tx *Tx) error {
				tx.Exec(addItems, "b")
				tx.Exec(addItems, "c")
				var own string
				if tx.Find(itemCount, nil, &own); own != "60000 ok" {
					t.Errorf("the writer reads %q", own)
				}
				if got := readAtOnce(d.Path); got != meanwhile {
					t.Errorf("holding up to %d bytes, a reader gets %q, want %q", limit, got, meanwhile)
				}
				for _, suffix := range []string{"", "-journal"} {
					check(t, os.WriteFile(killed+suffix, must(os.ReadFile(d.Path+suffix)), 0o600))
				}
				if must(os.Stat(killed)).Size() <= int64(len(before)) {
					t.Error("nothing was spilled")
				}
				return outcome
			})
			if err != outcome {
				t.Fatal(err)
			}
			if got := readAtOnce(killed); got != "20000 ok" || !bytes.Equal(must(os.ReadFile(killed)), before) {
				t.Errorf("after a kill the file is not as it was: %q", got)
			}
			if got := readAtOnce(d.Path); outcome == nil && got != "60000 ok" || outcome != nil && !bytes.Equal(must(os.ReadFile(d.Path)), before) {
				t.Errorf("holding up to %d bytes, after %v the file has %q", limit, outcome, got)
			}
			if files := must(filepath.Glob(d.Path + "*")); len(files) != 1 {
				t.Errorf("left %q", files)
			}
			check(t, d.Write(func(tx *Tx) error { return tx.Exec(addItems, "d") }))
		}
	}
}

func TestALongWriteWaitsToCommitUntilAReaderIsDone(t *testing.T) {
	d := openNew(t)
	check(t, d.Write(func(tx *Tx) error { return tx.Exec(addItems, "a") }))
	reader, waiting, written := openAt(t, d.Path, ReadOnly), make(chan bool, 1), make(chan error)
	d.options.Note = func(string) { waiting <- true }
	check(t, reader.Read(func() error {
		go func() { written <- d.Write(func(tx *Tx) error { return tx.Exec(addItems, "b") }) }()
		<-waiting
		var got string
		if err := reader.ScanRow(itemCount, nil, &got); got != "20000 ok" {
			t.Errorf("the reader gets %q, %v", got, err)
		}
		return nil
	}))
	check(t, <-written)
	if got := readAtOnce(d.Path); got != "40000 ok" {
		t.Errorf("afterwards the file has %q", got)
	}
}
