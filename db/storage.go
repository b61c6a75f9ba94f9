package db

import (
	"context"
	"errors"
)

// The packages under db maintain the file's tables, and so run SQL of their own on its connection.
// Everything else records through Tx.Record and asks through Query.

// Context is the one that the file was opened with. Long loops poll it.
func (d *DB) Context() context.Context { return d.ctx }

// TidyAfterwards has the texts, packs and items that nothing uses deleted once the transaction commits.
func (tx *Tx) TidyAfterwards() { tx.untidy = true }

// DeferForeignKeys lasts until the transaction ends.
func (tx *Tx) DeferForeignKeys() {
	if tx.Err() == nil {
		tx.Fail(tx.DB.execOnce("PRAGMA defer_foreign_keys = ON"))
	}
}

// LoadPack decompresses a pack without keeping any other in memory.
func (d *DB) LoadPack(id int64) ([]byte, error) {
	d.packs = packCache{}
	return d.cachedPack(id)
}

// EachAlteration visits the tables, views and indexes that were not as schema.sql has them when the file was opened.
func (d *DB) EachAlteration(visit func(kind, name, how string)) {
	for _, a := range d.altered {
		visit(a.kind, a.name, a.how)
	}
}

// CompactInto writes the file, without its unused pages, to a new one.
func (d *DB) CompactInto(path string) error { return d.explain(d.execOnce("VACUUM INTO ?", path)) }

// ScratchDir is the temporary folder of a scratch file, which Close removes.
func (d *DB) ScratchDir() string { return d.scratch }

// Written is what a transaction has recorded.
type Written struct {
	Steps []int64
	// Fuller has the records that the file already held as a shared copy, without their text.
	Fuller []*Record
	// Refused has the forgotten texts that were offered again, as far as memory allows.
	Refused []string
	// Revived has those that were stored instead, being so short that they may be another item's. Settling decides.
	Revived []int64

	refusedBytes int
}

func (w *Written) refuse(text string) {
	if w.refusedBytes < MaxTextSize {
		w.Refused, w.refusedBytes = append(w.Refused, text), w.refusedBytes+len(text)
	}
}

// TakeWritten returns what was recorded so far, and leaves its settling to the caller.
func (tx *Tx) TakeWritten() (written Written) {
	written, tx.written = tx.written, Written{}
	return written
}

// MayHoldForgotten reports whether what the transaction records can bring forgotten text with it.
func (tx *Tx) MayHoldForgotten() bool {
	return len(tx.written.Refused)+len(tx.written.Revived) > 0 || tx.Find("SELECT 1 FROM tombstones WHERE kind = 'text'", nil, new(int))
}

func (tx *Tx) settle() error {
	switch {
	case len(tx.written.Steps)+len(tx.written.Revived) == 0:
		return tx.Err()
	case tx.options.Settle != nil:
		return tx.options.Settle(tx, tx.TakeWritten())
	case tx.Find("SELECT 1 FROM tombstones WHERE kind = 'text'", nil, new(int)):
		return errors.New("a file that has forgotten text was opened for writing without Options.Settle")
	}
	return tx.Err()
}
