package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/peterh/liner"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
)

// newShell returns a shell that prints CSV, and a second connection to its file.
func newShell(t *testing.T) (*Shell, *strings.Builder, *db.DB) {
	path := filepath.Join(t.TempDir(), "eval.db")
	writer, err := db.Open(t.Context(), path, db.CreateOrWrite, db.Options{Note: func(message string) { panic(message) }})
	if err != nil {
		t.Fatal(err)
	}
	printed := &strings.Builder{}
	s := &Shell{Out: render.Output{To: printed, Format: render.CSV},
		Open: func(ctx context.Context) (*db.DB, error) { return db.Open(ctx, path, db.ReadOnly, db.Options{}) }}
	t.Cleanup(func() { s.close(); writer.Close() })
	return s, printed, writer
}

func addRun(t *testing.T, d *db.DB, name string) {
	err := d.Write(func(tx *db.Tx) error {
		_, err := tx.NewRun(db.Step{Kind: "import", Name: name}, db.Run{Role: db.RoleRun}).Save()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func feed(t *testing.T, s *Shell, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if err := s.feed(t.Context(), line); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWritersGetInBetweenStatements(t *testing.T) {
	s, printed, writer := newShell(t)
	feed(t, s, "create temp view n as select count(*) as n from names;", "select * from n;")
	addRun(t, writer, "late")
	feed(t, s, "select * from n;")
	if got := printed.String(); got != "n\n0\nn\n1\n" {
		t.Errorf("printed %q", got)
	}
}

func TestSessionOutlivesAnInterrupt(t *testing.T) {
	s, printed, _ := newShell(t)
	feed(t, s, "create temp view v as select 7 as x;")
	interrupts := make(chan os.Signal, 1)
	err := untilInterrupted(t.Context(), interrupts, func(ctx context.Context) error {
		interrupts <- os.Interrupt
		return s.feed(ctx, "with recursive c (x) as (select 1 union all select x + 1 from c) select max(x) from c; select 1;")
	})
	feed(t, s, "select * from v;")
	if err == nil || printed.String() != "x\n7\n" {
		t.Errorf("got %v, and printed %q", err, printed)
	}
}

func TestCompletion(t *testing.T) {
	s, _, writer := newShell(t)
	addRun(t, writer, "it's new")
	feed(t, s, "create temp view mine as select 1 as zebra;")
	for typed, want := range map[string]string{
		".sc|":                     ".schema",
		".format m|":               ".format markdown",
		"select 'é' from summ|":    "select 'é' from summaries",
		"select * from episode_t|": "select * from episode_texts",
		"select m.ze| from mine m": "select m.zebra from mine m",
		"select * from leaderb|":   "select * from leaderboard(",
		"select * from compare('a', 'b') where verd|": "select * from compare('a', 'b') where verdict",
		"select unpaired|":                            "select unpaired_test(",
		"SELECT 1 WHE|":                               "SELECT 1 WHEN;SELECT 1 WHERE",
		"select 1 where run = 'it|":                   "select 1 where run = 'it''s new",
	} {
		before, after, _ := strings.Cut(typed, "|")
		head, choices, tail := s.complete(before+after, len([]rune(before)))
		for i := range choices {
			choices[i] = head + choices[i] + tail
		}
		if got := strings.Join(choices, ";"); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestHistoryIsPrivateAndBounded(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	file, _ := usersHistory()
	private := func() {
		t.Helper()
		if info, err := os.Stat(string(file)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Fatalf("got %v, %v", info, err)
		}
	}
	var added []string
	for i := range liner.HistoryLimit + 5 {
		added = append(added, fmt.Sprintf("select %d;", i))
		file.add(added[i])
	}
	private()
	for range 2 {
		if entries, err := file.load(); err != nil || !slices.Equal(entries, added[5:]) {
			t.Fatalf("got %d entries, %v", len(entries), err)
		}
	}
	private()
}

func TestTidy(t *testing.T) {
	for script, want := range map[string]string{
		"-- note\rSELECT 1;\r": "-- note\nSELECT 1;\n",
		"SELECT 'a\rb';\r\n":   "SELECT 'a\rb';\r\n",
		"--\u00a0it's\nSELECT\u00a0'a\u00a0b'\u00a0/* ' */\u00a0AS \"c\u00a0\"": "-- it's\nSELECT 'a\u00a0b' /* ' */ AS \"c\u00a0\"",
	} {
		if got := Tidy(script); got != want {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}
