package db

import (
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// ImportMemo returns what was noted of an import with this fingerprint, or nil.
func (d *DB) ImportMemo(fingerprint Digest) (entries jsontext.Value, err error) {
	err = d.ScanRow("SELECT entries FROM import_memos WHERE fingerprint = ?", []any{fingerprint[:]}, (*[]byte)(&entries))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return entries, err
}

// NoteImport keeps what an import gave, unless its fingerprint might hash a forgotten text.
func (tx *Tx) NoteImport(fingerprint Digest, entries jsontext.Value) error {
	if tx.MayHoldForgotten() {
		return tx.Err()
	}
	return tx.Exec("INSERT OR REPLACE INTO import_memos (fingerprint, entries) VALUES (?, ?)", fingerprint[:], string(entries))
}
