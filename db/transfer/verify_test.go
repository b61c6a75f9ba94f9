package transfer

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"evaldb/db"
)

func faultsOf(t testing.TB, path string) string {
	d, err := db.Open(t.Context(), path, db.TablesOnly, db.Options{})
	if err != nil {
		return err.Error()
	}
	defer d.Close()
	v, err := Verify(d, func() {})
	if err != nil {
		return err.Error()
	}
	var faults string
	for _, f := range v.Faults {
		faults += fmt.Sprintf("%s %s: %s\n", f.Kind, f.Name, f.Problem)
	}
	return faults
}

func TestVerifyFindsEachKindOfChange(t *testing.T) {
	full := fullStudy(t)
	shared := full.share(Sharing{})
	const b = "(SELECT id FROM steps WHERE name = 'b')"
	for _, c := range []struct {
		change, fault string
		needsText     bool
	}{
		{"UPDATE item_values SET value = value + 1e-12 WHERE id >> 32 = 4", "series judged of a: its values", false},
		{"DELETE FROM item_values WHERE id = (2 << 32) + 1", "series score of b: its values", false},
		{"INSERT INTO item_values VALUES ((2 << 32) + 999, 1, 1, NULL)", "table item_values: 1 of its rows refer to missing rows", false},
		{"INSERT OR REPLACE INTO series_columns VALUES (2, x'0101', zeroblob(8), NULL, NULL)", "series score of b: its packed values", false},
		{"UPDATE series SET value = 9 WHERE id = 2", "series score of b: its values", false},
		{"UPDATE series SET items = 9 WHERE id = 2", "series score of b: its count", false},
		{"UPDATE series SET is_current = 0 WHERE id = 2", "series score of b: it is wrongly marked", false},
		{"UPDATE metrics SET worst = -1 WHERE name = 'judged'", "series judged of a", false},
		{"UPDATE metrics SET scale_high = 9 WHERE name = 'judged'", "series judged of a", false},
		{"UPDATE metrics SET direction = 'lower' WHERE name = 'judged'", "series judged of a", false},
		{"DELETE FROM item_values WHERE id >> 32 = 2; DELETE FROM series WHERE id = 2", "run b: its items, inputs or series", false},
		{"DELETE FROM outputs WHERE item_id = 1 AND step_id = " + b, "run b: its items", false},
		{"UPDATE members SET input_id = (SELECT max(input_id) FROM members) WHERE step_id = " + b, "run b: its items", false},
		{"UPDATE step_inputs SET input_id = step_id WHERE step_id = " + b, "run b: it depends on a later step", false},
		{"UPDATE items SET key = 'x' WHERE id = 1", "dataset d: its items", false},
		{"UPDATE steps SET params = '{}' WHERE name = 'b'", "run b: its settings", false},
		{"UPDATE members SET line = 4 WHERE step_id = 1", "dataset d: its settings", false},
		{"UPDATE names SET step_id = " + b + " WHERE name = 'c'", "name c: its entry", false},
		{"DELETE FROM names WHERE name = 'e'", "dataset e: its name was deleted", false},
		{"DELETE FROM steps WHERE kind = 'score'", "refer to missing rows of steps", false},
		{"INSERT INTO tombstones VALUES ('run', x'00', '', 'a', 1, '', 0)", "tombstone a", false},
		{"DROP VIEW scores; CREATE VIEW scores AS SELECT 1", "view scores: it was redefined", false},
		{"UPDATE outputs SET output_id = (SELECT min(output_id) FROM outputs) WHERE step_id = " + b, "run b: its outputs", true},
		{"UPDATE texts SET size = size - 1 WHERE id = 1", `dataset d: 1 of its texts do not match their hashes, as in item "1"`, true},
		{"UPDATE packs SET size = 1 << 40", "expand to more than", true},
		{"UPDATE packs SET size = 10", "run c: 6 of its texts", true},
		{"UPDATE answers SET output_id = input_id", "cache : 9 of its answers", true},
	} {
		for i, original := range []study{full, shared} {
			if i == 1 && c.needsText {
				continue
			}
			path := filepath.Join(t.TempDir(), "changed.db")
			check(t, os.WriteFile(path, must(os.ReadFile(original.Path)), 0o644))
			tamper(t, path, "PRAGMA synchronous = OFF; "+c.change)
			if faults := faultsOf(t, path); !strings.Contains(faults, c.fault) {
				t.Errorf("file %d after %s\n got %q\nwant %q", i, c.change, faults, c.fault)
			}
		}
	}
}

// A bit may also lie in unused space, so the rule is that no change goes unseen.
func TestAFlippedBitIsFoundOrChangesNothing(t *testing.T) {
	s := fullStudy(t)
	original, path := must(os.ReadFile(s.Path)), filepath.Join(t.TempDir(), "flipped.db")
	answersOf := func(d *db.DB) (all string) {
		for _, view := range db.PublicViews() {
			all += ask(t, d, "SELECT * FROM "+view)
		}
		for _, run := range []string{"a", "b", "c"} {
			all += study{d, t}.outputs(run)
		}
		return all
	}
	want, random, found := answersOf(s.DB), rand.New(rand.NewPCG(7, 7)), 0
	const flips = 120
	for range flips {
		at := random.IntN(len(original))
		for original[at] == 0 || bytes.Count(original[at&^2047:][:2048], []byte("NOT NULL")) > 0 { // most other bytes are the schema's comments
			at = random.IntN(len(original))
		}
		flipped := bytes.Clone(original)
		flipped[at] ^= 1 << random.IntN(8)
		check(t, os.WriteFile(path, flipped, 0o644))
		if faultsOf(t, path) != "" {
			found++
			continue
		}
		d := openAt(t, path, db.ReadOnly)
		wantEqual(t, fmt.Sprint("unseen flip in byte ", at), answersOf(d), want)
		check(t, d.Close())
	}
	if found < flips/2 {
		t.Errorf("only %d of %d flips were found", found, flips)
	}
}

func TestTriggersNeverRun(t *testing.T) {
	s := fullStudy(t)
	var triggers string
	for i, event := range []string{"INSERT ON steps", "INSERT ON names", "DELETE ON answers", "UPDATE ON texts", "DELETE ON series"} {
		triggers += fmt.Sprintf("CREATE TRIGGER t%d AFTER %s BEGIN INSERT INTO taken SELECT data FROM packs; END;", i, event)
	}
	tamper(t, s.Path, "CREATE TABLE taken (data);"+triggers)
	s.run("new", "d")
	s.forget(db.RunName, "a", false)
	s.forget(db.DatasetName, "e", true)
	wantRows(t, s.DB, "SELECT count(*) FROM taken", "0")
	merged := newStudy(t)
	merged.merge(s)
	for _, copied := range []study{merged, s.share(Sharing{AllText: true})} {
		wantRows(t, copied.DB, "SELECT count(*) FROM sqlite_schema WHERE type = 'trigger' OR name = 'taken'", "0")
	}
}

func TestRedefinitionsAreRefused(t *testing.T) {
	const endless = " AS WITH RECURSIVE n (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) AS user_version FROM n"
	for change, message := range map[string]string{
		"DROP VIEW versions; CREATE VIEW VERSIONS" + endless: "view versions was redefined",
		"DROP VIEW lineage":                         "view lineage is missing",
		"ALTER TABLE items ADD COLUMN extra TEXT":   "table items was redefined",
		"CREATE TABLE json_each (key, value)":       "json_each hides the one built into SQLite",
		"CREATE VIEW pragma_user_version" + endless: "pragma_user_version hides",
	} {
		s := newStudy(t)
		saveRun(t, s.DB, "a", sampleItem{key: "1", score: 1})
		path := s.Path
		tamper(t, path, change)
		for _, access := range []db.Access{db.ReadOnly, db.ReadWrite} {
			_, err := db.Open(t.Context(), path, access, db.Options{})
			wantError(t, err, message)
		}
		if strings.HasPrefix(message, "view") {
			rebuilt := newStudy(t)
			rebuilt.merge(study{openAt(t, path, db.TablesOnly), t})
			wantRows(t, rebuilt.DB, "SELECT run, value FROM scores", "a|1")
		}
	}
}

func TestAPackThatExpandsPastItsSizeIsRefused(t *testing.T) {
	s := fullStudy(t)
	bomb := bytes.Repeat(must(zstd.NewWriter(nil)).EncodeAll(make([]byte, 1<<20), nil), 10_000)
	tamper(t, s.Path, fmt.Sprintf("UPDATE packs SET data = x'%x'", bomb))
	_, err := s.ReadText(&db.Text{ID: 1})
	wantError(t, err, "text pack 1 is damaged")
	_, err = newStudy(t).tryMerge(Merging{}, s)
	wantError(t, err, "fails verification")
}
