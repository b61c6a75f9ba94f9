package db

import (
	"context"
	"database/sql"
	"errors"
)

// The packages under db maintain the file's tables, and so run SQL of their own on its connection.
// Everything else records through Tx.Record and asks through Query.

// Context is the one that the file was opened with. Long loops poll it.
func (d *DB) Context() context.Context { return d.ctx }

// Note passes a message on to the user.
func (d *DB) Note(format string, args ...any) { d.note(format, args...) }

// EachRow runs a query and calls visit on each row.
func (d *DB) EachRow(query string, args []any, visit func(*sql.Rows) error) error {
	return d.eachRow(query, args, visit)
}

// ScanRow reads a query's first row, or returns sql.ErrNoRows.
func (d *DB) ScanRow(query string, args []any, into ...any) error {
	return d.scanRow(query, args, into...)
}

// Column reads a query of one column.
func Column[T any](d *DB, query string, args ...any) ([]T, error) {
	return column[T](d, query, args...)
}

// Exec runs a statement. A failure sticks to the transaction.
func (tx *Tx) Exec(query string, args ...any) error { return tx.exec(query, args...) }

// Find reads a query's first row, and reports whether there was one.
func (tx *Tx) Find(query string, args []any, into ...any) bool { return tx.find(query, args, into...) }

// Fail makes an error stick to the transaction, and returns its first one.
func (tx *Tx) Fail(err error) error { return tx.fail(err) }

// FlushTexts writes the pending rows of texts, so that SQL sees them.
func (tx *Tx) FlushTexts() { tx.flushTexts() }

// FlushPack writes the pending packs.
func (tx *Tx) FlushPack() { tx.flushPack() }

// AbsentText refers to a text that the file may lack, for the reason that state gives. The zero hash makes a new one.
func (tx *Tx) AbsentText(hash Digest, state TextState) *Text { return tx.absentText(hash, state) }

// TidyAfterwards has the texts, packs and items that nothing uses deleted once the transaction commits.
func (tx *Tx) TidyAfterwards() { tx.untidy = true }

// DeferForeignKeys lasts until the transaction ends.
func (tx *Tx) DeferForeignKeys() {
	if tx.Err() == nil {
		tx.fail(tx.DB.exec("PRAGMA defer_foreign_keys = ON"))
	}
}

// Now is the time as the file stores it.
func Now() string { return now() }

// Fields returns where to scan a step's id, key, text_digest and digest.
func (r *Ref) Fields() []any { return r.fields() }

// RankOfSeries is SQL that gives 1 for a current series s of metric m.
const RankOfSeries = rankOfSeries

// MarkCurrentSeries settles which series are current for the runs that a step measured, or with 0 for all runs.
func (tx *Tx) MarkCurrentSeries(step int64) error { return tx.markCurrentSeries(step) }

// LoadPack decompresses a pack without keeping any other in memory.
func (d *DB) LoadPack(id int64) ([]byte, error) {
	d.packs = packCache{}
	return d.loadPack(id)
}

// EachAlteration visits the tables, views and indexes that are not as schema.sql has them.
func (d *DB) EachAlteration(visit func(kind, name, how string)) error {
	altered, err := d.alterations()
	for _, a := range altered {
		visit(a.kind, a.name, a.how)
	}
	return err
}

// CompactInto writes the file, without its unused pages, to a new one.
func (d *DB) CompactInto(path string) error { return d.explain(d.exec("VACUUM INTO ?", path)) }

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
	return len(tx.written.Refused)+len(tx.written.Revived) > 0 || tx.find("SELECT 1 FROM tombstones WHERE kind = 'text'", nil, new(int))
}

func (tx *Tx) settle() error {
	switch {
	case len(tx.written.Steps)+len(tx.written.Revived) == 0:
		return tx.Err()
	case tx.options.Settle != nil:
		return tx.options.Settle(tx, tx.TakeWritten())
	case tx.find("SELECT 1 FROM tombstones WHERE kind = 'text'", nil, new(int)):
		return errors.New("a file that has forgotten text was opened for writing without Options.Settle")
	}
	return tx.Err()
}
