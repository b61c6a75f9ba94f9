package db

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func savedFile(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	d := openAt(t, path, CreateOrWrite)
	saveRun(t, d, "a", sampleItem{key: "1", output: "one", score: 1})
	check(t, d.Close())
	return path
}

func TestForeignFilesAreRefusedUntouched(t *testing.T) {
	newer, other, text, cut := savedFile(t, "newer.db"), filepath.Join(t.TempDir(), "other.db"), filepath.Join(t.TempDir(), "text.db"), savedFile(t, "cut.db")
	tamper(t, newer, "PRAGMA user_version = 99")
	tamper(t, other, "CREATE TABLE t (x)")
	check(t, os.WriteFile(text, []byte("id,score\n1,0.5\n"), 0o644))
	check(t, os.Truncate(cut, 6000))
	for path, message := range map[string]string{newer: "newer evaldb (format 99", other: "not an evaldb database", text: "not an evaldb database", cut: "damaged or cut off"} {
		before := must(os.ReadFile(path))
		for _, access := range []Access{ReadOnly, CreateOrWrite} {
			_, err := Open(t.Context(), path, access, Options{})
			wantError(t, err, message)
		}
		if !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("%s was changed", filepath.Base(path))
		}
	}
}

func TestNoFileIsLeftByReadingOrByAFailedFirstWrite(t *testing.T) {
	dir := t.TempDir()
	_, err := Open(t.Context(), filepath.Join(dir, "eval.db"), ReadOnly, Options{})
	wantError(t, err, "no such database")
	d := openAt(t, filepath.Join(dir, "eval.db"), CreateOrWrite)
	wantError(t, d.Write(func(*Tx) error { return errors.New("bad input") }), "bad input")
	check(t, d.Close())
	if entries := must(os.ReadDir(dir)); len(entries) != 0 {
		t.Errorf("left %v", entries)
	}
}

func TestWriterSurvivesRemovalOfAnUnusedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "eval.db")
	creator, other := openAt(t, path, CreateOrWrite), openAt(t, path, CreateOrWrite)
	check(t, creator.Close())
	saveRun(t, other, "a", sampleItem{key: "1", score: 1})
	check(t, other.Close())
	wantRows(t, openAt(t, path, ReadOnly), "SELECT run FROM scores", "a")
}

func TestAwkwardPathsOpenTheRightFile(t *testing.T) {
	path := savedFile(t, "a #1 %41 é.db")
	must(os.Stat(path))
	wantRows(t, openAt(t, path, ReadOnly), "SELECT run, item, value FROM scores", "a|1|1")
}

func TestCompressedFile(t *testing.T) {
	encoder := must(zstd.NewWriter(nil))
	whole := encoder.EncodeAll(must(os.ReadFile(savedFile(t, "eval.db"))), nil)
	write := func(content []byte) string {
		path := filepath.Join(t.TempDir(), "eval.db.zst")
		check(t, os.WriteFile(path, content, 0o644))
		return path
	}
	wantRows(t, openAt(t, write(whole), ReadOnly), "SELECT run, value FROM scores", "a|1")
	_, err := Open(t.Context(), write(whole), CreateOrWrite, Options{})
	wantError(t, err, "can only be read")
	_, err = Open(t.Context(), write(whole[:len(whole)/2]), ReadOnly, Options{})
	wantError(t, err, "cannot decompress")
	_, err = Open(t.Context(), write(bytes.Repeat(encoder.EncodeAll(make([]byte, 1<<20), nil), 100)), ReadOnly, Options{})
	wantError(t, err, "expands to more than")
}

func TestANewFileIsItsOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	empty := filepath.Join(t.TempDir(), "empty.db")
	check(t, os.WriteFile(empty, nil, 0o644))
	openAt(t, empty, CreateOrWrite)
	for _, path := range []string{savedFile(t, "eval.db"), empty} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %o", filepath.Base(path), mode)
		}
	}
}

func manyItems(n int) []sampleItem {
	items := make([]sampleItem, n)
	for i := range items {
		items[i] = sampleItem{key: fmt.Sprint("item", i), output: fmt.Sprint("answer ", i), score: float64(i)}
	}
	return items
}

func TestFullDiskRecordsNothing(t *testing.T) {
	path := savedFile(t, "eval.db")
	before := must(os.ReadFile(path))
	d := openAt(t, path, ReadWrite)
	check(t, d.execOnce(fmt.Sprint("PRAGMA max_page_count = ", len(before)/2048+20)))
	wantError(t, d.Write(func(tx *Tx) error {
		// A careless caller goes on after the failure, and must not commit anything.
		if b, err := buildRun(tx, "big", manyItems(5000)); err == nil {
			b.Save()
		}
		tx.Name(RunName, "later", Ref{ID: 1}, "")
		return nil
	}), "the disk is full")
	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("the file was changed")
	}
}

func TestCancellingRollsBackAndLeavesOneFile(t *testing.T) {
	path := savedFile(t, "eval.db")
	ctx, cancel := context.WithCancel(t.Context())
	d := must(Open(ctx, path, ReadWrite, Options{}))
	err := d.Write(func(tx *Tx) error {
		must(must(buildRun(tx, "b", manyItems(500))).Save())
		cancel()
		return nil
	})
	check(t, d.Close())
	if !errors.Is(err, context.Canceled) || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
		t.Errorf("got %v and files %v", err, must(os.ReadDir(filepath.Dir(path))))
	}
	wantRows(t, openAt(t, path, ReadOnly), "SELECT DISTINCT run FROM scores", "a")
}
