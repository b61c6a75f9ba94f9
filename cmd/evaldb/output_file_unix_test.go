//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOutputFilesAreWrittenOneWay(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	importTables(p, map[string]string{"old": "id,output,score\nq1,a private matter,1\n"})
	for _, c := range []struct {
		command, file string
		private       bool
	}{
		{"report old old -o figures.html", "figures.html", false},
		{"report old old -o texts.html --with-text", "texts.html", true},
		{"share figures.db", "figures.db", false},
		{"share texts.db --with-text", "texts.db", true},
		{"export parquet one", "one/scores.parquet", false},
		{"export parquet two", "two/output_texts.parquet", true},
	} {
		path := filepath.Join(p.dir, c.file)
		wantMode := func(when, umask string, public fs.FileMode) {
			t.Helper()
			cmd := exec.Command("sh", "-c", "umask "+umask+" && evaldb "+c.command+" --force --db eval.db")
			cmd.Dir = p.dir
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", c.command, err, output)
			}
			want := map[bool]fs.FileMode{true: 0o600, false: public}[c.private]
			if info, _ := os.Stat(path); info.Mode() != want {
				t.Errorf("%s, %s: mode %v, want %v", c.command, when, info.Mode(), want)
			}
		}
		wantMode("new", "027", 0o640)
		wantMode("over a file that others cannot read", "022", 0o640)
		os.Chmod(path, 0o644)
		wantMode("over a file that others can read", "022", 0o644)

		os.Remove(path)
		os.Symlink(filepath.Join(p.dir, "table.csv"), path)
		if _, stderr := p.exits(statusError, slices.Concat(strings.Fields(c.command), []string{"--force"})...); !strings.Contains(stderr, "link") {
			t.Errorf("%s, over a link: %s", c.command, stderr)
		}
	}
	p.exits(statusError, "report", "old", "absent")
	if left, _ := filepath.Glob(filepath.Join(p.dir, ".evaldb-partial-*")); len(left) > 0 {
		t.Errorf("a failure left %v", left)
	}
}
