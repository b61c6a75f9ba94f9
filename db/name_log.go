package db

import (
	"bytes"
	"database/sql"
	"strconv"
	"time"
)

// nameEntry is a row of the log of names.
type nameEntry struct {
	kind                     NameKind
	name, recordedAt, source string
	version                  int
	step                     Ref
	damaged                  bool // as loaded
}

func (e nameEntry) checksum() int64 {
	return checksum(string(e.kind), e.name, e.recordedAt, e.source, strconv.Itoa(e.version), e.step.Digest.String())
}

func (tx *Tx) writeName(e nameEntry) error {
	return tx.exec("INSERT OR REPLACE INTO names (kind, name, recorded_at, version, step_id, source, checksum) VALUES (?, ?, ?, ?, ?, ?, ?)",
		string(e.kind), e.name, e.recordedAt, e.version, e.step.ID, textOrNull(e.source), e.checksum())
}

// nameLog reads the whole log, each name's entries in order of time.
func (d *DB) nameLog() (entries []nameEntry, err error) {
	err = d.eachRow(`SELECT n.kind, n.name, n.recorded_at, coalesce(n.source, ''), n.version, n.checksum, n.step_id, s.key, s.text_digest, s.digest
		FROM names n LEFT JOIN steps s ON s.id = n.step_id ORDER BY 1, 2, 3`, nil, func(rows *sql.Rows) error {
		var e nameEntry
		var stored int64
		err := rows.Scan(append([]any{&e.kind, &e.name, &e.recordedAt, &e.source, &e.version, &stored}, e.step.fields()...)...)
		_, badTime := time.Parse(timeLayout, e.recordedAt)
		e.damaged = stored != e.checksum() || CheckName(e.name) != nil || badTime != nil || e.version < 1
		entries = append(entries, e)
		return err
	})
	return entries, err
}

// mergeName adds another file's entry to the log. The step keeps its version number if that is free here.
func (tx *Tx) mergeName(e nameEntry) {
	var known, taken bool
	tx.find(`SELECT count(*) FILTER (WHERE step_id = ?1) > 0, count(*) FILTER (WHERE version = ?2) > 0
			OR EXISTS (SELECT 1 FROM tombstones WHERE kind = 'run' AND ?3 = 'run' AND name = ?4 AND version = ?2)
		FROM names WHERE kind = ?3 AND name = ?4`, []any{e.step.ID, e.version, string(e.kind), e.name}, &known, &taken)
	if known || taken {
		e.version = tx.versionNumber(e.kind, e.name, e.step.ID)
	}
	for ; tx.Err() == nil; e.recordedAt = justAfter(e.recordedAt) {
		held := e
		if !tx.find("SELECT coalesce(n.source, ''), n.version, "+refColumns+" FROM names n JOIN steps ON id = step_id WHERE n.kind = ? AND n.name = ? AND recorded_at = ?",
			[]any{string(e.kind), e.name, e.recordedAt}, append([]any{&held.source, &held.version}, held.step.fields()...)...) {
			tx.writeName(e)
			break
		}
		if held.step.ID == e.step.ID {
			if held.source == "" && e.source != "" {
				tx.writeName(e)
			}
			break
		}
		// Of two entries made in one microsecond, the digests decide which is later, in any order of merging.
		if bytes.Compare(held.step.Digest[:], e.step.Digest[:]) > 0 {
			tx.writeName(e)
			e = held
		}
	}
}

func justAfter(moment string) string {
	parsed, _ := time.Parse(timeLayout, moment)
	return parsed.Add(time.Microsecond).Format(timeLayout)
}
