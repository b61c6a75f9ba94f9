package label

import (
	"evaldb/db"
	"evaldb/internal/fault"
)

// worstOf returns the worst value that was last stated with a metric's labels.
func worstOf(tx *db.Tx, metric string) (worst db.Number) {
	tx.Find(`SELECT w.value FROM steps s, json_each(s.params, '$.worst') w
		WHERE s.kind = 'label' AND w.key = ? ORDER BY s.created_at DESC`, []any{metric}, &worst)
	return worst
}

// measuredBy describes the series of a metric's labels. A worst value that any label contradicts is left out,
// since a merge may bring such a label, and must not fail.
func measuredBy(tx *db.Tx, metric string) (measured db.Metric, contradicted error) {
	measured = db.Metric{Name: metric, Direction: directionOf(tx, metric), Definition: "mean of labels"}
	worst := worstOf(tx, metric)
	if !worst.Valid || measured.Direction == db.Neither {
		return measured, nil
	}
	var item string
	var value float64
	if tx.Find(`SELECT i.key, l.value FROM current_labels l JOIN items i ON i.id = l.item_id
		WHERE l.metric = ?1 AND iif(?2, l.value < ?3, l.value > ?3) ORDER BY i.key`, []any{metric, measured.Direction == db.Higher, worst.V}, &item, &value) {
		return measured, fault.New("the label %s is %g on item %q, which is worse than its stated worst value of %g", metric, value, item, worst.V).
			WithHint("Correct the label, or import the labels with another --worst")
	}
	measured.Worst = worst
	return measured, nil
}
