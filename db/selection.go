package db

import (
	"database/sql"
	"time"
)

// A run may have several series for one metric, as scorers and decisions
// change. The one last recorded or reproduced is current, so undoing a change
// selects the earlier series again and computes nothing.

// nextSelection returns a time later than any selection, even one made under a fast clock.
func (tx *Tx) nextSelection() int64 {
	if tx.lastSelection == 0 {
		tx.Find("SELECT coalesce(max(selected_at), 0) FROM series", nil, &tx.lastSelection)
	}
	tx.lastSelection = max(time.Now().UnixMicro(), tx.lastSelection+1)
	return tx.lastSelection
}

// Reselect makes the series of a recorded step current again.
func (tx *Tx) Reselect(step Ref) error {
	superseded, err := Column[int64](tx.DB, "SELECT id FROM series WHERE step_id = ? AND NOT is_current", step.ID)
	for _, id := range superseded {
		tx.ReselectSeries(SeriesEntry{ID: id, Step: step.ID})
	}
	return tx.Fail(err)
}

// ReselectSeries makes one series current again.
func (tx *Tx) ReselectSeries(s SeriesEntry) error {
	tx.Exec("UPDATE series SET selected_at = ? WHERE id = ?", tx.nextSelection(), s.ID)
	return tx.MarkCurrentSeries(s.Step)
}

// CategoryMark is in the definition of each series NAME.CATEGORY that a judge gives.
const CategoryMark = ", one of its categories"

// IsCurrentSeries is SQL that says whether a series s of metric m is current. A judge's categories
// all stand under its NAME, so whatever was last scored under that name retires the others.
const IsCurrentSeries = `(row_number() OVER (PARTITION BY s.run_id, m.name, m.reference, s.origin ` + latestFirst + `) = 1
	AND m.definition = first_value(m.definition) OVER (PARTITION BY s.run_id, m.reference, s.origin,
		iif(instr(m.definition, '` + CategoryMark + `'), rtrim(m.name, replace(m.name, '.', '')), m.name || '.') ` + latestFirst + `))`

const latestFirst = "ORDER BY s.selected_at DESC, s.digest, s.id"

const everyStep = 0

// MarkCurrentSeries settles is_current for the runs that a step measured, or with 0 for all runs.
// Digests break ties, so that the order of merges changes nothing.
func (tx *Tx) MarkCurrentSeries(step int64) error {
	return tx.Exec(`UPDATE series SET is_current = ranked.is_current
		FROM (SELECT s.id, `+IsCurrentSeries+` AS is_current
		      FROM series s JOIN metrics m ON m.id = s.metric_id
		      WHERE s.run_id IN (SELECT run_id FROM series WHERE step_id BETWEEN ?1 AND iif(?1, ?1, 1e18))) ranked
		WHERE series.id = ranked.id AND series.is_current != ranked.is_current`, step)
}

// SeriesEntry describes a stored series without its values.
type SeriesEntry struct {
	ID, Step                      int64
	Metric, Reference, Definition string
	ReferenceID                   int64
	Direction                     Direction
	Origin                        Origin
	PerItem, Current              bool
	Value, High, Worst            Number
	N                             int64
}

// SeriesOf lists all series of a run, current or not, the latest selected first.
func (d *DB) SeriesOf(run Ref) ([]SeriesEntry, error) {
	var entries []SeriesEntry
	err := d.EachRow(`SELECT s.id, s.step_id, m.name, coalesce(m.reference, ''), m.definition, coalesce(m.reference_id, 0), m.direction,
			s.origin, s.items IS NOT NULL, s.is_current, s.value, s.value_high, coalesce(s.n, 0), m.worst
		FROM series s JOIN metrics m ON m.id = s.metric_id WHERE s.run_id = ? ORDER BY s.selected_at DESC, s.id`,
		[]any{run.ID}, func(rows *sql.Rows) error {
			var e SeriesEntry
			err := rows.Scan(&e.ID, &e.Step, &e.Metric, &e.Reference, &e.Definition, &e.ReferenceID, &e.Direction,
				&e.Origin, &e.PerItem, &e.Current, &e.Value, &e.High, &e.N, &e.Worst)
			entries = append(entries, e)
			return err
		})
	return entries, err
}

// MetricNames lists the names of all metrics in the file.
func (d *DB) MetricNames() ([]string, error) {
	return Column[string](d, "SELECT DISTINCT name FROM metrics ORDER BY name")
}
