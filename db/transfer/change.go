// Package transfer shares, merges, verifies and forgets what an evaldb file holds.
// It knows a record's tables only through db.Cell, so a new table mostly needs no change here.
package transfer

import (
	"slices"

	"evaldb/db"
)

// change is a transaction that may restore or forget text.
type change struct {
	*db.Tx
	touched  map[int64]bool  // steps that were recorded or restored
	revealed map[int64]int64 // restored texts, by the withheld text that each replaces
	// revealedIDs holds restored IDs by their stand-ins, and forgottenIDs stand-ins by the IDs that they replace.
	revealedIDs        map[db.Digest]db.Digest
	forgottenIDs       standIns
	refused            []string          // forgotten texts that were offered again
	revived            []int64           // short ones, which were stored again
	forgottenElsewhere map[int64]bool    // texts that a merged file has forgotten
	quoting            map[int64]bool    // steps that hold a forgotten text within one of their own
	quotingAnswers     map[itemText]bool // and such texts of the cache
	effects            []Effect
}

func newChange(tx *db.Tx) *change {
	return &change{Tx: tx, touched: map[int64]bool{}, revealed: map[int64]int64{}, revealedIDs: map[db.Digest]db.Digest{},
		forgottenIDs: standIns{}, forgottenElsewhere: map[int64]bool{}, quoting: map[int64]bool{}, quotingAnswers: map[itemText]bool{}}
}

// Settle ends a transaction that recorded something, and is what Options.Settle should be. A record that
// the file had as a shared copy gets its text back, and forgotten text that came along is taken out again.
func Settle(recording *db.Tx, written db.Written) error {
	tx := newChange(recording)
	tx.noteWritten(written)
	for _, r := range written.Fuller {
		if _, err := tx.restore(r.ID, r, func([]*db.Text) error { return nil }); err != nil {
			return err
		}
	}
	if err := tx.spreadRevealed(); err != nil || !tx.mayHoldForgotten() {
		return err
	}
	refused := len(tx.refused) > 0
	err := tx.honourTombstones(tx.touched)
	if err == nil && (refused || slices.ContainsFunc(tx.effects, Effect.IsLoss)) {
		tx.Note("some of this text was forgotten in %s, and stays so; its numbers are kept", tx.Path)
	}
	return err
}

func (tx *change) noteWritten(written db.Written) {
	for _, step := range written.Steps {
		tx.touched[step] = true
	}
	tx.refused = append(tx.refused, written.Refused...)
	tx.revived = append(tx.revived, written.Revived...)
}

func (tx *change) mayHoldForgotten() bool {
	return len(tx.refused)+len(tx.revived) > 0 || tx.MayHoldForgotten()
}
