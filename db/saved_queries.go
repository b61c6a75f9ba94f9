package db

import (
	"cmp"
	"database/sql"
)

// SavedQuery is an analyst's own script, kept in the file so that it travels with it.
type SavedQuery struct {
	Name, SQL, SavedAt string
	Damaged            bool // as loaded
}

func (q SavedQuery) checksum() int64 { return checksum(q.Name, q.SQL, q.SavedAt) }

// SavedQueries lists the scripts that the file holds, by name.
func (d *DB) SavedQueries() ([]SavedQuery, error) {
	var saved []SavedQuery
	err := d.EachRow("SELECT name, sql, saved_at, checksum FROM saved_queries ORDER BY name", nil, func(rows *sql.Rows) error {
		var q SavedQuery
		var stored sql.NullInt64
		err := rows.Scan(&q.Name, &q.SQL, &q.SavedAt, &stored)
		q.Damaged = !stored.Valid || stored.Int64 != q.checksum()
		saved = append(saved, q)
		return err
	})
	return saved, err
}

// SaveQuery stores a script, and returns the one that had its name, or "".
func (tx *Tx) SaveQuery(q SavedQuery) (previous string, err error) {
	var savedAt string
	if tx.Find("SELECT sql, saved_at FROM saved_queries WHERE name = ?", []any{q.Name}, &previous, &savedAt); previous != q.SQL {
		savedAt = Now()
	}
	// Saving a forgotten query again is deliberate.
	hash := HashOf(q.SQL)
	tx.Exec("DELETE FROM tombstones WHERE kind = ? AND digest = ?", QueryTombstone, hash[:])
	return previous, tx.WriteQuery(SavedQuery{Name: q.Name, SQL: q.SQL, SavedAt: savedAt})
}

// WriteQuery stores a script that keeps its time.
func (tx *Tx) WriteQuery(q SavedQuery) error {
	return tx.Exec("INSERT OR REPLACE INTO saved_queries (name, sql, saved_at, checksum) VALUES (?, ?, ?, ?)", q.Name, q.SQL, q.SavedAt, q.checksum())
}

// coverSavedQueries is a step of the upgrade to format 3.
func (tx *Tx) coverSavedQueries() error {
	saved, err := tx.SavedQueries()
	for _, q := range saved {
		tx.WriteQuery(q)
	}
	return cmp.Or(err, tx.Err())
}
