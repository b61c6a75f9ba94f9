package db

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"evaldb/db/migrations"
)

// releasedFile unpacks the frozen file of format 1.
func releasedFile(t *testing.T) string {
	decoder := must(zstd.NewReader(nil))
	defer decoder.Close()
	path := filepath.Join(t.TempDir(), "eval.db")
	check(t, os.WriteFile(path, must(decoder.DecodeAll(must(os.ReadFile("../testdata/format/v1.db.zst")), nil)), 0o600))
	return path
}

// editedSchema returns today's schema with one change.
func editedSchema(t *testing.T, old, new string) string {
	schema := formats[len(formats)-1].Schema
	if !strings.Contains(schema, old) {
		t.Fatalf("schema.sql lacks %q", old)
	}
	return strings.Replace(schema, old, new, 1)
}

func useFormats(t *testing.T, imagined ...migrations.Format) {
	actual := formats
	t.Cleanup(func() { formats = actual })
	formats = imagined
}

func addFormat(t *testing.T, next migrations.Format) {
	useFormats(t, append(slices.Clone(formats), next)...)
}

func wantIntactRecords(t *testing.T, d *DB) {
	t.Helper()
	steps := must(Column[int64](d, "SELECT id FROM steps"))
	for _, id := range steps {
		r := must(d.Load(id))
		if problem := r.Problem(); problem != "" {
			t.Errorf("%s %s: %s", r.Kind, r.Name, problem)
		}
	}
	if len(steps) < 10 {
		t.Errorf("only %d records", len(steps))
	}
}

func TestAnUpgradeChangesAFileOnlyForAWriter(t *testing.T) {
	path := releasedFile(t)
	before := must(os.ReadFile(path))
	wantIntactRecords(t, openAt(t, path, ReadOnly))
	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("a reader changed the file")
	}
	check(t, openAt(t, path, ReadWrite).Close())
	upgraded := openAt(t, path, ReadOnly)
	if upgraded.scratch != "" {
		t.Error("the file is still outdated after a writer opened it")
	}
	wantIntactRecords(t, upgraded)
}

const rebuildItems = `CREATE TABLE new_items (note TEXT, key TEXT NOT NULL UNIQUE, id INTEGER PRIMARY KEY, CONSTRAINT id_fits_32_bits CHECK (id >> 32 = 0)) STRICT;
	INSERT INTO new_items (id, key) SELECT id, key FROM items %s;
	DROP TABLE items;
	ALTER TABLE new_items RENAME TO items`

func TestOrdinaryMigrations(t *testing.T) {
	for name, migration := range map[string]string{"add a column": "ALTER TABLE items ADD COLUMN note TEXT", "rebuild a table": fmt.Sprintf(rebuildItems, "")} {
		t.Run(name, func(t *testing.T) {
			path := releasedFile(t)
			tamper(t, path, "CREATE VIEW mine AS SELECT run, key FROM scores JOIN items ON key = item")
			const question = "SELECT run, count(*) FROM mine GROUP BY 1"
			want := ask(t, openAt(t, path, ReadOnly), question)
			addFormat(t, migrations.Format{Schema: editedSchema(t, "CREATE TABLE items (", "CREATE TABLE items (note TEXT,"), Migration: migration})
			for _, access := range []Access{ReadOnly, ReadWrite, ReadOnly} {
				d := openAt(t, path, access)
				wantRows(t, d, question, want)
				wantRows(t, d, "SELECT count(note), user_version FROM items, pragma_user_version", fmt.Sprint("0|", FormatVersion()))
				wantIntactRecords(t, d)
			}
		})
	}
}

func TestAWrongMigrationLeavesTheFileAsItWas(t *testing.T) {
	const addNote = "ALTER TABLE items ADD COLUMN note TEXT;"
	for message, migration := range map[string]string{
		"does not arrive at schema.sql: table items": "ALTER TABLE items ADD COLUMN note INTEGER",
		"table items would lose 1 of its rows":       fmt.Sprintf(rebuildItems, "WHERE id > 1"),
		"would refer to missing ones":                addNote + "UPDATE items SET id = 9999 WHERE id = 1",
		"no such table":                              addNote + "DROP TABLE absent",
		"the Go step failed":                         addNote,
	} {
		t.Run(message, func(t *testing.T) {
			path := releasedFile(t)
			before := must(os.ReadFile(path))
			addFormat(t, migrations.Format{Schema: editedSchema(t, "CREATE TABLE items (", "CREATE TABLE items (note TEXT,"), Migration: migration})
			if migration == addNote {
				goSteps[FormatVersion()] = []func(*Tx) error{func(*Tx) error { return errors.New(message) }}
				defer delete(goSteps, FormatVersion())
			}
			_, err := Open(t.Context(), path, ReadWrite, Options{})
			wantError(t, err, message)
			if !bytes.Equal(before, must(os.ReadFile(path))) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestAFixedViewNeedsNoNewFormat(t *testing.T) {
	path := savedFile(t, "eval.db")
	before := must(os.ReadFile(path))
	fixed := slices.Clone(formats)
	fixed[len(fixed)-1].Schema = editedSchema(t, "SELECT step, ancestor, min(depth)", "SELECT step AS fixed, ancestor, min(depth)") + "CREATE VIEW added AS SELECT 7 AS x;"
	useFormats(t, fixed...)
	const question = "SELECT count(fixed), (SELECT x FROM added) FROM lineage"
	wantRows(t, openAt(t, path, ReadOnly), question, "0|7")
	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("a reader changed the file")
	}
	check(t, openAt(t, path, ReadWrite).Close())
	tamper(t, path, question)
}

func TestAnAnalystsObjectsSurviveWhenTheirNamesAreNeeded(t *testing.T) {
	path := releasedFile(t)
	tamper(t, path, `CREATE TABLE Recordings (x); INSERT INTO recordings VALUES (1); CREATE TABLE my_recordings (y);
		CREATE VIEW "stored_views" AS SELECT 2 AS x; CREATE INDEX names_by_version ON steps (name);
		CREATE VIEW run_details AS SELECT 3 AS x; CREATE VIEW mine AS SELECT run_details.x, 'from run_details' AS said FROM "run_details" JOIN recordings r ON r.x = 1;
		INSERT INTO saved_queries (name, sql, saved_at) VALUES ('own', 'SELECT x AS run_details FROM run_details', '')`)
	for _, access := range []Access{ReadOnly, ReadWrite} {
		d := openAt(t, path, access)
		wantRows(t, d, "SELECT a.x, b.x, c.tbl_name FROM my_my_recordings a, my_stored_views b, sqlite_schema c WHERE c.name = 'my_names_by_version'", "1|2|steps")
		wantRows(t, d, "SELECT version FROM recordings WHERE name = 'repeated'", "1 2")
		wantRows(t, d, "SELECT * FROM mine", "3|from run_details")
		wantRows(t, d, "SELECT sql FROM saved_queries WHERE name = 'own'", "SELECT x AS run_details FROM my_run_details")
	}
}

func TestALaterCellIsInADigestOnlyWhereItIsSet(t *testing.T) {
	type encodings struct{ plain, private, aside string }
	encode := func(later ...Cell) encodings {
		var shared, private, aside encoding
		item := "a"
		encodeCells(append([]Cell{{"item_id", ItemKey, &item}}, later...), 1, &shared, &private, &aside)
		return encodings{string(shared), string(private), string(aside)}
	}
	unset := []Cell{{"a", plain, new(string)}, {"b", plain, new(int64)}, {"c", plain, new(bool)}, {"d", plain, new(Number)},
		{"e", PrivateID, new(Digest)}, {"f", plain, new(Ref)}, {"g", PrivateText, new(*Text)}, {"h", Local, new(string)}}
	if encode(unset...) != encode() {
		t.Error("unset cells change a digest")
	}
	word, zero, text := "x", Known(0), &Text{Hash: HashOf("x")}
	seen := map[encodings]bool{encode(): true}
	for _, c := range []Cell{{"a", plain, &word}, {"z", plain, &word}, {"d", plain, &zero}, {"g", PrivateText, &text}, {"h", Local, &word}} {
		got := encode(c)
		if seen[got] || (got.plain == encode().plain) != c.isAside() {
			t.Errorf("column %s is encoded as %q", c.column, got)
		}
		seen[got] = true
	}
}
