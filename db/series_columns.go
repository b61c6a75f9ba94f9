package db

import (
	"bytes"
	"cmp"

	"evaldb/db/reader"
)

// series_columns holds each series' values again, packed, since reading them as rows would be most of a comparison's time.

func (tx *Tx) insertColumns(series int64, p reader.Packed) {
	if len(p.Scores) > 0 {
		tx.Exec("INSERT INTO series_columns (series_id, spans, scores, weights, highs) VALUES (?, ?, ?, nullif(?, x''), nullif(?, x''))",
			series, p.Spans, p.Scores, p.Weights, p.Highs)
	}
}

// packRows packs a series' rows of item_values.
func (d *DB) packRows(series int64) (reader.Packed, error) {
	var items []int64
	var numbers [][3]float64
	err := d.nested.each("SELECT id & 0xffffffff, value, weight, value_high FROM item_values WHERE id BETWEEN ?1 AND ?1 + 0xffffffff", []any{series << 32},
		func(row reader.Row) {
			items, numbers = append(items, row.Int(0)), append(numbers, [3]float64{row.Float(1), row.Float(2), row.Float(3)})
		})
	return reader.Pack(len(items), func(i int) (int64, float64, float64, float64) {
		return items[i], numbers[i][0], numbers[i][1], numbers[i][2]
	}), d.explain(err)
}

// packEarlierSeries is a step of the upgrade to format 3.
func (tx *Tx) packEarlierSeries() error {
	all, err := Column[int64](tx.DB, "SELECT id FROM series WHERE items > 0")
	for _, series := range all {
		packed, err := tx.packRows(series)
		tx.Fail(err)
		tx.insertColumns(series, packed)
	}
	return cmp.Or(err, tx.Err())
}

// ColumnsMatchRows reports whether a series' packed values are those of its rows.
func (d *DB) ColumnsMatchRows(series int64) (bool, error) {
	packed, err := d.packRows(series)
	matches := len(packed.Scores) == 0
	readErr := d.nested.each("SELECT spans, scores, weights, highs FROM series_columns WHERE series_id = ?", []any{series}, func(row reader.Row) {
		matches = bytes.Equal(row.Bytes(0), packed.Spans) && bytes.Equal(row.Bytes(1), packed.Scores) &&
			bytes.Equal(row.Bytes(2), packed.Weights) && bytes.Equal(row.Bytes(3), packed.Highs)
	})
	return matches, cmp.Or(err, d.explain(readErr))
}
