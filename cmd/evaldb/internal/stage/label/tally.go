package label

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
)

// tallyParams are the parameters of a step that turns labels into a series.
type tallyParams struct {
	Metric    string   `json:"metric"`
	Labellers []string `json:"labellers"`
}

// Tally brings every run's series up to date with the file's labels. A new run, a merge or forget can change which of them apply.
func Tally(d *db.DB) error {
	metrics, err := db.Column[string](d, "SELECT DISTINCT metric FROM labels ORDER BY 1")
	if err != nil || len(metrics) == 0 {
		return err
	}
	return d.WriteFinished(func(tx *db.Tx) (err error) {
		for _, metric := range metrics {
			err = cmp.Or(err, tally(tx, metric))
		}
		return err
	})
}

// tally gives each run a series of the mean label on each output. It is derived, so it takes the place of the one before.
func tally(tx *db.Tx, metric string) error {
	if !IsValue(metric) {
		return nil
	}
	values, labellers := map[int64][]db.Measurement{}, map[int64][]string{}
	err := tx.EachRow(`SELECT l.run_id, i.key, l.repeat, avg(l.value ORDER BY l.value), group_concat(l.labeller, char(0))
		FROM current_labels l JOIN items i ON i.id = l.item_id WHERE l.metric = ? AND l.value IS NOT NULL GROUP BY 1, 2, 3`, []any{metric}, func(rows *sql.Rows) error {
		var run int64
		var who string
		m := db.Measurement{Weight: 1}
		err := rows.Scan(&run, &m.Item, &m.Repeat, &m.Value, &who)
		values[run], labellers[run] = append(values[run], m), append(labellers[run], strings.Split(who, "\x00")...)
		return err
	})
	// One that a project's results were drawn from stays, as their provenance.
	earlier, earlierErr := db.Column[int64](tx.DB, `SELECT id FROM steps
		WHERE kind = 'tally' AND params ->> 'metric' = ? AND id NOT IN (SELECT input_id FROM step_inputs)`, metric)
	if err := cmp.Or(err, earlierErr); err != nil {
		return err
	}
	outdated := map[int64]bool{}
	for _, id := range earlier {
		outdated[id] = true
	}
	measured, _ := measuredBy(tx, metric)
	for _, id := range slices.Sorted(maps.Keys(values)) {
		run, err := tx.LoadHeader(id)
		taken, takenErr := scoredMetrics(tx, id)
		if err := cmp.Or(err, takenErr); err != nil {
			return err
		} else if slices.Contains(taken, metric) {
			continue
		}
		params := tallyParams{metric, slices.Compact(slices.Sorted(slices.Values(labellers[id])))}
		record := &db.Record{
			Step:   db.Step{Kind: "tally", Name: run.Name, Params: db.JSON(params), Public: []string{"metric", "labellers"}, Inputs: []db.Input{{Role: "run", Ref: run.Ref}}},
			Series: []*db.Series{{Run: run.Ref, Metric: measured, Origin: db.Computed, PerItem: true, Values: values[id]}},
		}
		if _, err := tx.Record(record); err != nil {
			return err
		}
		delete(outdated, record.ID)
	}
	if len(outdated) == 0 {
		return nil
	}
	return tx.DeleteSteps(outdated)
}

// directionOf returns the direction that was last given with a metric's labels.
func directionOf(tx *db.Tx, metric string) db.Direction {
	direction := db.Neither
	tx.Find(statedDirections, []any{metric}, &direction)
	return direction
}

// statedDirections lists what labels and samples have said of a metric, the latest first.
const statedDirections = `SELECT d.value FROM steps s, json_each(s.params, '$.directions') d
	WHERE s.kind IN ('label', 'sample') AND d.key = ? AND d.value != 'neither' ORDER BY s.created_at DESC`

// UsualDirection is that of a pass or a rating: higher is better, unless the file or else the name says otherwise.
func UsualDirection(d *db.DB, metric string) (db.Direction, error) {
	stated, err := db.Column[db.Direction](d, statedDirections, metric)
	if append(stated, db.KnownDirection(metric))[0] == db.Lower {
		return db.Lower, err
	}
	return db.Higher, err
}
