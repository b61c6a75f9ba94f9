package db

import (
	"database/sql"
	"strconv"
)

// Kinds of tombstone.
const (
	RunTombstone    = "run"    // a removed run or review or, with an item, one of a run's several names
	TextTombstone   = "text"   // the text of a record's item, or of all its items
	AnswerTombstone = "answer" // a cached answer, unless it is given again later
	QueryTombstone  = "query"  // a saved query
)

// Tombstone says that something was forgotten. schema.sql says what each field means.
type Tombstone struct {
	Kind                    string
	Digest                  Digest
	Item, Name, ForgottenAt string
	Version                 int
	Damaged                 bool // as loaded
}

// IsOfName reports one that takes only a name from a run, as it was recorded until then.
func (t Tombstone) IsOfName() bool { return t.Kind == RunTombstone && t.Item != "" }

func (t Tombstone) checksum() int64 {
	return checksum(t.Kind, t.Digest.String(), t.Item, t.Name, strconv.Itoa(t.Version), t.ForgottenAt)
}

// Tombstones lists all that the file has forgotten.
func (d *DB) Tombstones() ([]Tombstone, error) { return d.tombstones("1") }

func (d *DB) tombstones(condition string, args ...any) (stones []Tombstone, err error) {
	err = d.EachRow("SELECT kind, digest, item, name, version, forgotten_at, checksum FROM tombstones WHERE "+condition, args, func(rows *sql.Rows) error {
		var t Tombstone
		var stored int64
		err := rows.Scan(&t.Kind, &t.Digest, &t.Item, &t.Name, &t.Version, &t.ForgottenAt, &stored)
		t.Damaged = stored != t.checksum()
		stones = append(stones, t)
		return err
	})
	return stones, err
}

// AddTombstone reports whether the file lacked it. That of an answer or a name moves on to the latest time.
func (tx *Tx) AddTombstone(t Tombstone) (added bool) {
	var held string
	t.Item = PublicKey(t.Item)
	added = !tx.Find("SELECT forgotten_at FROM tombstones WHERE kind = ? AND digest = ? AND item = ?", []any{t.Kind, t.Digest[:], t.Item}, &held)
	if added || (t.Kind == AnswerTombstone || t.IsOfName()) && t.ForgottenAt > held {
		tx.Exec("INSERT OR REPLACE INTO tombstones (kind, digest, item, name, version, forgotten_at, checksum) VALUES (?, ?, ?, ?, ?, ?, ?)",
			t.Kind, t.Digest[:], t.Item, t.Name, t.Version, t.ForgottenAt, t.checksum())
		tx.Exec("DELETE FROM import_memos") // they hash the files that it came from
	}
	return added
}

// BuriedAt returns when something was forgotten, or "".
func (tx *Tx) BuriedAt(kind string, digest Digest) (moment string) {
	tx.Find("SELECT forgotten_at FROM tombstones WHERE kind = ? AND digest = ? AND item = ''", []any{kind, digest[:]}, &moment)
	return moment
}

// forgottenRun explains a label that names a removed run, or returns nil. number is "" for a bare name.
func (d *DB) forgottenRun(name, number string) error {
	stones, err := d.tombstones("kind = 'run' AND name = ?1 AND ?2 IN ('', CAST(version AS TEXT)) ORDER BY forgotten_at DESC", name, number)
	if len(stones) == 0 {
		return err
	}
	t := stones[0]
	return unknownName("Only its tombstone is left; to record it again, repeat its import or run",
		"run %s@%d (digest %s) was forgotten on %.10s", t.Name, t.Version, t.Digest.Short(), t.ForgottenAt)
}
