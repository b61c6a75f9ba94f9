package db

import (
	"database/sql"
	"fmt"
	"strconv"
)

// Kinds of tombstone.
const (
	runTombstone    = "run"    // a removed run or review
	textTombstone   = "text"   // the text of a record's item, or of all its items
	answerTombstone = "answer" // a cached answer, unless it is given again later
	queryTombstone  = "query"  // a saved query
)

type tombstone struct {
	kind                    string
	digest                  Digest
	item, name, forgottenAt string
	version                 int
	damaged                 bool // as loaded
}

func (t tombstone) checksum() int64 {
	return checksum(t.kind, t.digest.String(), t.item, t.name, strconv.Itoa(t.version), t.forgottenAt)
}

func (d *DB) tombstones(condition string, args ...any) (stones []tombstone, err error) {
	err = d.eachRow("SELECT kind, digest, item, name, version, forgotten_at, checksum FROM tombstones WHERE "+condition, args, func(rows *sql.Rows) error {
		var t tombstone
		var stored int64
		err := rows.Scan(&t.kind, &t.digest, &t.item, &t.name, &t.version, &t.forgottenAt, &stored)
		t.damaged = stored != t.checksum()
		stones = append(stones, t)
		return err
	})
	return stones, err
}

// addTombstone reports whether the file lacked it. An answer's moves on to the latest time.
func (tx *Tx) addTombstone(t tombstone) (added bool) {
	var held string
	added = !tx.find("SELECT forgotten_at FROM tombstones WHERE kind = ? AND digest = ? AND item = ?", []any{t.kind, t.digest[:], t.item}, &held)
	if added || t.kind == answerTombstone && t.forgottenAt > held {
		tx.exec("INSERT OR REPLACE INTO tombstones (kind, digest, item, name, version, forgotten_at, checksum) VALUES (?, ?, ?, ?, ?, ?, ?)",
			t.kind, t.digest[:], t.item, t.name, t.version, t.forgottenAt, t.checksum())
		tx.exec("DELETE FROM import_memos") // they hash the files that it came from
	}
	return added
}

// buriedAt returns when something was forgotten, or "".
func (tx *Tx) buriedAt(kind string, digest Digest) (moment string) {
	tx.find("SELECT forgotten_at FROM tombstones WHERE kind = ? AND digest = ?", []any{kind, digest[:]}, &moment)
	return moment
}

// forgottenRun explains a label that names a removed run, or returns nil. number is "" for a bare name.
func (d *DB) forgottenRun(name, number string) error {
	stones, err := d.tombstones("kind = 'run' AND name = ?1 AND ?2 IN ('', CAST(version AS TEXT)) ORDER BY forgotten_at DESC", name, number)
	if len(stones) == 0 {
		return err
	}
	t := stones[0]
	return &UnknownNameError{fmt.Sprintf("run %s@%d (digest %s) was forgotten on %.10s\n  Only its tombstone is left; to record it again, repeat its import or run",
		t.name, t.version, t.digest.Short(), t.forgottenAt)}
}
