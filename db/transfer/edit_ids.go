package transfer

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"evaldb/db"
)

// standIns maps IDs to what takes their place. It is never stored.
type standIns map[db.Digest]db.Digest

func (s standIns) of(id db.Digest, mark string) db.Digest {
	standIn, known := s[id]
	if !known {
		rand.Read(standIn[:])
		copy(standIn[:], mark)
		s[id] = standIn
	}
	return standIn
}

// eachID visits every ID of an edit in the file.
func eachID(d *db.DB, visit func(step int64, item string, id db.Digest)) error {
	for _, c := range db.RecordColumns(db.PrivateID) {
		query := fmt.Sprintf("SELECT step_id, key, %s FROM %s JOIN items ON id = item_id WHERE %[1]s IS NOT NULL", c.Name, c.Table)
		err := d.EachRow(query, nil, func(rows *sql.Rows) error {
			var step int64
			var item string
			var id db.Digest
			err := rows.Scan(&step, &item, &id)
			visit(step, item, id)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// replaceIDs changes IDs throughout the file, and returns the steps that had one.
func (tx *change) replaceIDs(replacements map[db.Digest]db.Digest) (steps []int64) {
	if len(replacements) == 0 {
		return nil
	}
	affected := map[int64]bool{}
	tx.Fail(eachID(tx.DB, func(step int64, _ string, id db.Digest) {
		if _, replaced := replacements[id]; replaced {
			affected[step] = true
		}
	}))
	tx.Exec("CREATE TEMP TABLE replaced (old BLOB PRIMARY KEY, new BLOB) WITHOUT ROWID")
	for old, replacement := range replacements {
		tx.Exec("INSERT INTO temp.replaced VALUES (?, ?)", old[:], replacement[:])
	}
	for _, c := range db.RecordColumns(db.PrivateID) {
		tx.Exec(fmt.Sprintf("UPDATE %s SET %s = r.new FROM temp.replaced r WHERE r.old = %[2]s", c.Table, c.Name))
	}
	tx.Exec("DROP TABLE temp.replaced")
	return slices.Sorted(maps.Keys(affected))
}

// forgetIDs replaces the IDs in the scope, except those that a row outside it has too.
func (f *forgetting) forgetIDs() error {
	if len(f.items) == 0 {
		return nil
	}
	stays := map[db.Digest]bool{}
	if err := eachID(f.DB, func(step int64, item string, id db.Digest) {
		stays[id] = stays[id] || id.HasMark(db.ForgottenID) || !f.covers(step, item)
	}); err != nil {
		return err
	}
	replacements := map[db.Digest]db.Digest{}
	for id := range stays {
		if !stays[id] {
			replacements[id] = f.forgottenIDs.of(id, db.ForgottenID)
		}
	}
	f.replaceIDs(replacements)
	return f.Err()
}
