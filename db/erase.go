package db

import (
	"database/sql"
	"errors"
	"slices"
)

// EraseTexts takes the contents of texts out of the file. Forgotten and withheld ones keep their
// hash; unused ones are left blank, and their rows go after the commit.
func (tx *Tx) EraseTexts(forgotten, withheld, unused []int64) error {
	if len(forgotten)+len(withheld)+len(unused) == 0 {
		return tx.Err()
	}
	const chosen = " IN (SELECT value FROM json_each(?))"
	all := string(JSON(slices.Concat(forgotten, withheld, unused)))
	packs, err := Column[int64](tx.DB, "SELECT DISTINCT pack_id FROM texts WHERE pack_id IS NOT NULL AND id"+chosen, all)
	if err != nil {
		return err
	}
	tx.Exec("DELETE FROM loose_texts WHERE text_id"+chosen, all)
	tx.Exec("UPDATE texts SET state = 'forgotten', pack_id = NULL, start = NULL, size = NULL WHERE id"+chosen, all)
	tx.Exec("UPDATE texts SET state = 'withheld' WHERE id"+chosen, string(JSON(withheld)))
	tx.Exec("UPDATE texts SET state = 'withheld', sha256 = NULL WHERE id"+chosen, string(JSON(unused)))
	tx.writer, tx.untidy = textWriter{}, true
	return tx.repack(packs)
}

// repack rewrites packs with only the texts that still point into them.
func (tx *Tx) repack(packs []int64) error {
	type place struct{ id, start, size int64 }
	places := map[int64][]place{}
	err := tx.EachRow("SELECT pack_id, id, start, size FROM texts WHERE pack_id IN (SELECT value FROM json_each(?)) ORDER BY pack_id, start, size",
		[]any{string(JSON(packs))}, func(rows *sql.Rows) error {
			var pack int64
			var p place
			err := rows.Scan(&pack, &p.id, &p.start, &p.size)
			places[pack] = append(places[pack], p)
			return err
		})
	if err != nil {
		return err
	}
	for _, pack := range packs {
		var kept []byte
		for _, p := range places[pack] {
			content, err := tx.cachedPack(pack)
			if err != nil {
				return err
			}
			text, err := slicePack(content, pack, p.start, p.size)
			if err != nil {
				return err
			}
			if p.start != int64(len(kept)) {
				tx.Exec("UPDATE texts SET start = ? WHERE id = ?", len(kept), p.id)
			}
			kept = append(kept, text...)
		}
		tx.writer.pack = openPack{id: pack, content: kept, dirty: true}
		tx.FlushPack()
	}
	tx.writer.pack = openPack{}
	return tx.Err()
}

// tidy deletes rows that nothing uses. Foreign keys are off for it, since SQLite
// would scan every table for each row. The last text stays, so that no id is used twice.
func (d *DB) tidy() error {
	if err := d.execOnce("PRAGMA foreign_keys = OFF"); err != nil {
		return err
	}
	defer d.execOnce("PRAGMA foreign_keys = ON")
	return d.transact(func(tx *Tx) error {
		tx.Exec("DELETE FROM texts WHERE sha256 IS NULL AND id < (SELECT max(id) FROM texts) AND id NOT IN (" + SelectUsed(PublicHash, PrivateText) + ")")
		tx.Exec("DELETE FROM packs WHERE id NOT IN (SELECT pack_id FROM texts WHERE pack_id IS NOT NULL)")
		return tx.Exec("DELETE FROM items WHERE id NOT IN (" + SelectUsed(ItemKey) + ")")
	})
}

// Vacuum rebuilds the file, since a page may keep old bytes between its rows.
func (d *DB) Vacuum() error { return d.patiently(func() error { return d.execOnce("VACUUM") }) }

// ErrStillInLog means that another program keeps SQLite from emptying the file's write-ahead log.
var ErrStillInLog = errors.New("another program is reading it, which keeps its earlier pages in the write-ahead log")

// EmptyLog moves the write-ahead log into the file and cuts it to nothing, if another tool has turned that log on.
func (d *DB) EmptyLog() error {
	var busy bool
	err := d.ScanRow("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, new(int64), new(int64))
	if err == nil && busy {
		return ErrStillInLog
	}
	return err
}
