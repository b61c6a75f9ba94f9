package transfer

import (
	"fmt"
	"maps"
	"slices"

	"evaldb/db"
	"evaldb/internal/fault"
)

// A shared copy and the file that it came from hold the same records under the
// same digests, so either a merge or a new import can give back what it lacks.

// loadIntact reads a record that is about to be rewritten.
func (tx *change) loadIntact(step int64) (*db.Record, error) {
	tx.FlushTexts()
	r, err := tx.Load(step)
	if err != nil {
		return nil, err
	}
	return r, checkRecord(tx.DB, r)
}

// restore fills in what a step of this file withholds from another copy of it,
// and reports whether that added anything. bring makes the copy's texts those of this file.
func (tx *change) restore(step int64, other *db.Record, bring func([]*db.Text) error) (restored bool, err error) {
	tx.RevealKeys(other)
	held, err := tx.loadIntact(step)
	if err != nil {
		return false, err
	}
	forgotten, err := forgottenTexts(tx.DB)
	if err != nil {
		return false, err
	}
	changed, proven := map[string]bool{}, other.HasAllHashes()
	identified := false
	var lacking []int64
	var found []*db.Text
	db.PairCells(held, other, func(table string, cell, otherCell db.Cell) {
		if text, isText := cell.Text(); isText {
			theirs, _ := otherCell.Text()
			if forgotten[(*text).ID] || *theirs == nil || (*theirs).Hash.IsZero() || (*theirs).Hash == (*text).Hash {
				return
			}
			if (*text).Hash.IsZero() {
				lacking = append(lacking, (*text).ID)
			} else if proven { // this one came from a copy that could not be checked
				lacking, *text, changed[table] = append(lacking, 0), *theirs, true
			} else {
				return
			}
			found = append(found, *theirs)
		} else if id, isID := cell.ID(); isID {
			if theirs, has := otherCell.ID(); has && !theirs.IsStandIn() {
				if id.HasMark(db.WithheldID) {
					tx.revealedIDs[*id], identified = *theirs, true
				} else if proven && !id.IsStandIn() && *id != *theirs {
					*id, changed[table] = *theirs, true
				}
			}
		} else if cell.Reveal(otherCell) {
			changed[table] = true
		}
	})
	if err := bring(found); err != nil {
		return false, err
	}
	for i, id := range lacking {
		if id != 0 {
			tx.revealed[id] = found[i].ID
		}
	}
	described := held.Describe(&other.Step)
	if restored = described || identified || len(found)+len(changed) > 0; restored {
		tx.touched[step] = true
		tx.Rewrite(held, changed, 0)
	}
	return restored, tx.Err()
}

// spreadRevealed gives a restored text, ID or label to every record that withheld the same
// one, so that outputs that were equal stay equal.
func (tx *change) spreadRevealed() error {
	if tx.Find(`SELECT 1 FROM steps WHERE rows_digest IS NOT NULL AND id IN (SELECT value FROM json_each(?))
		AND (EXISTS (SELECT 1 FROM steps WHERE withheld) OR EXISTS (SELECT 1 FROM tombstones WHERE kind = 'text'))`,
		[]any{string(db.JSON(slices.Collect(maps.Keys(tx.touched))))}, new(int)) {
		tx.RevealLabels()
	}
	if len(tx.revealed)+len(tx.revealedIDs) == 0 {
		return tx.Err()
	}
	tx.FlushTexts()
	affected := map[int64]bool{}
	for _, step := range tx.replaceIDs(tx.revealedIDs) {
		affected[step] = true
	}
	clear(tx.revealedIDs)
	tx.Fail(eachHolding(tx.DB, slices.Collect(maps.Keys(tx.revealed)), func(h holding) { affected[h.step] = true }))
	tx.Exec("CREATE TEMP TABLE revealed (withheld INTEGER PRIMARY KEY, restored INTEGER)")
	for withheld, restored := range tx.revealed {
		tx.Exec("INSERT INTO temp.revealed VALUES (?, ?)", withheld, restored)
	}
	for _, c := range textColumns() {
		tx.Exec(fmt.Sprintf("UPDATE %s SET %s = r.restored FROM temp.revealed r WHERE r.withheld = %[2]s", c.Table, c.Name))
	}
	tx.Exec("DROP TABLE temp.revealed")
	clear(tx.revealed)
	tx.TidyAfterwards()
	for step := range affected {
		tx.touched[step] = true
		if _, err := tx.loadIntact(step); err != nil {
			return tx.Fail(fault.New("the texts that were to be restored do not fit what %s withholds", tx.Path).
				WithHint("One of the files was changed by hand; check both with: evaldb verify"))
		}
	}
	return tx.Err()
}
