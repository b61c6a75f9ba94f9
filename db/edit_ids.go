package db

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"maps"
	"slices"
)

// The ID of an edit hashes a few private words along with public fields, so it
// would confirm a guess at them. Where the edit is withheld or forgotten, a
// random stand-in takes the place of its ID, the same one in every row.

// A stand-in starts with one of these marks, which no hash does in practice.
const (
	withheldID  = "\x00\x00\x00\x00\x00\x00\x00\x00"
	forgottenID = "\x00\x00\x00\x00\x00\x00\x00\xff"
)

func (d Digest) hasMark(mark string) bool { return string(d[:len(mark)]) == mark }

func (d Digest) isStandIn() bool { return d.hasMark(withheldID) || d.hasMark(forgottenID) }

// standIns maps IDs to what takes their place. It is never stored.
type standIns map[Digest]Digest

func (s standIns) of(id Digest, mark string) Digest {
	standIn, known := s[id]
	if !known {
		rand.Read(standIn[:])
		copy(standIn[:], mark)
		s[id] = standIn
	}
	return standIn
}

// id returns the cell's field if it holds the ID of an edit.
func (c cell) id() (*Digest, bool) {
	field, isDigest := c.field.(*Digest)
	return field, isDigest && c.use == privateID && !field.IsZero()
}

// eachID visits every ID of an edit in the file.
func (d *DB) eachID(visit func(step int64, item string, id Digest)) error {
	for _, t := range recordTables {
		for _, c := range t.blank().cells() {
			if c.use != privateID {
				continue
			}
			query := fmt.Sprintf("SELECT step_id, key, %s FROM %s JOIN items ON id = item_id WHERE %[1]s IS NOT NULL", c.column, t.name)
			err := d.eachRow(query, nil, func(rows *sql.Rows) error {
				var step int64
				var item string
				var id Digest
				err := rows.Scan(&step, &item, &id)
				visit(step, item, id)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// replaceIDs changes IDs throughout the file, and returns the steps that had one.
func (tx *Tx) replaceIDs(replacements map[Digest]Digest) (steps []int64) {
	if len(replacements) == 0 {
		return nil
	}
	affected := map[int64]bool{}
	tx.fail(tx.eachID(func(step int64, _ string, id Digest) {
		if _, replaced := replacements[id]; replaced {
			affected[step] = true
		}
	}))
	tx.exec("CREATE TEMP TABLE replaced (old BLOB PRIMARY KEY, new BLOB) WITHOUT ROWID")
	pairs := tx.newBatch("temp.replaced", "(?, ?)")
	for old, replacement := range replacements {
		pairs.add(old[:], replacement[:])
	}
	pairs.flush()
	for _, t := range recordTables {
		for _, c := range t.blank().cells() {
			if c.use == privateID {
				tx.exec(fmt.Sprintf("UPDATE %s SET %s = r.new FROM temp.replaced r WHERE r.old = %[2]s", t.name, c.column))
			}
		}
	}
	tx.exec("DROP TABLE temp.replaced")
	return slices.Sorted(maps.Keys(affected))
}

// forgetIDs replaces the IDs in the scope, except those that a row outside it has too.
func (f *forgetting) forgetIDs() error {
	if len(f.items) == 0 {
		return nil
	}
	stays := map[Digest]bool{}
	if err := f.eachID(func(step int64, item string, id Digest) {
		stays[id] = stays[id] || id.hasMark(forgottenID) || !f.covers(step, item)
	}); err != nil {
		return err
	}
	replacements := map[Digest]Digest{}
	for id := range stays {
		if !stays[id] {
			replacements[id] = f.forgottenIDs.of(id, forgottenID)
		}
	}
	f.replaceIDs(replacements)
	return f.Err()
}
