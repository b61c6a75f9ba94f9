package db

import (
	"bytes"
	"cmp"

	"evaldb/db/reader"
)

// series_columns holds each series' values again, packed, since reading them as rows would be most of a comparison's time.

// fewestPacked is the size below which reading rows is as quick, and a second copy would only take room.
const fewestPacked = 64

func (tx *Tx) insertColumns(series int64, p reader.Packed) {
	if len(p.Scores)/8 >= fewestPacked {
		tx.Exec("INSERT INTO series_columns (series_id, spans, scores, weights, highs) VALUES (?, ?, ?, nullif(?, x''), nullif(?, x''))",
			series, p.Spans, p.Scores, p.Weights, p.Highs)
	}
}

func (d *DB) packRows(series int64) (reader.Packed, error) {
	return reader.PackRows(d.functions.Source, series)
}

// packEarlierSeries is a step of the upgrade to format 3.
func (tx *Tx) packEarlierSeries() error {
	all, err := Column[int64](tx.DB, "SELECT id FROM series WHERE items >= ?", fewestPacked)
	for _, series := range all {
		packed, err := tx.packRows(series)
		tx.Fail(err)
		tx.insertColumns(series, packed)
	}
	return cmp.Or(err, tx.Err())
}

// ColumnsMatchRows reports whether a series' packed values, if it has any, are those of its rows.
func (d *DB) ColumnsMatchRows(series int64) (bool, error) {
	packed, err := d.packRows(series)
	matches := true
	readErr := d.functions.Source("SELECT spans, scores, weights, highs FROM series_columns WHERE series_id = ?", []any{series}, func(row reader.Row) {
		matches = bytes.Equal(row.Bytes(0), packed.Spans) && bytes.Equal(row.Bytes(1), packed.Scores) &&
			bytes.Equal(row.Bytes(2), packed.Weights) && bytes.Equal(row.Bytes(3), packed.Highs)
	})
	return matches, cmp.Or(err, readErr)
}
