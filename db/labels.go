package db

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"strings"
)

// JoinTimes spells the times of the labels that another one replaces.
func JoinTimes(times []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(times))), " ")
}

// JudgesChecked has, for each name of labels that was drawn to check a metric, that metric.
func (d *DB) JudgesChecked() (map[string]string, error) {
	judges := map[string]string{}
	return judges, d.EachRow(`SELECT params ->> 'metric', params ->> 'judge' FROM steps
		WHERE kind = 'sample' AND params ->> 'judge' IS NOT NULL ORDER BY created_at`, nil, func(rows *sql.Rows) error {
		var labels, judge string
		err := rows.Scan(&labels, &judge)
		judges[labels] = judge
		return err
	})
}

// JudgeCheckedBy is empty for labels that were drawn to check no metric.
func (d *DB) JudgeCheckedBy(labels string) (string, error) {
	judges, err := d.JudgesChecked()
	return judges[labels], err
}

// recordEarlierCorrections keeps the meaning of a file of format 2, in which a label replaced all earlier ones under
// its name. Records never change, so each run that has such labels gains one that takes back what they replaced.
func (tx *Tx) recordEarlierCorrections() error {
	corrections := map[int64]map[Label]Label{} // by run, and by what they are about
	err := tx.EachRow(`SELECT given_run_id, (SELECT key FROM items WHERE id = item_id), given_repeat, metric, labeller, labelled_at, earlier
		FROM (SELECT *, group_concat(labelled_at, ' ') OVER (PARTITION BY run_id, item_id, repeat, metric, labeller
		                  ORDER BY labelled_at GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
		      FROM label_history WHERE (SELECT count(*) FROM steps WHERE kind = 'label') > 1)
		WHERE earlier IS NOT NULL`, nil, func(rows *sql.Rows) error {
		var run int64
		var about Label
		var at, earlier string
		err := rows.Scan(&run, &about.Item, &about.Repeat, &about.Metric, &about.Labeller, &at, &earlier)
		if corrections[run] == nil {
			corrections[run] = map[Label]Label{}
		}
		l := cmp.Or(corrections[run][about], about)
		l.LabelledAt, l.Replaces = max(l.LabelledAt, at), JoinTimes(strings.Fields(l.Replaces+" "+earlier))
		corrections[run][about] = l
		return err
	})
	for _, id := range slices.Sorted(maps.Keys(corrections)) {
		var run *Record
		if err == nil {
			run, err = tx.LoadHeader(id)
		}
		if err == nil {
			_, err = tx.Record(&Record{Step: Step{Kind: "label", Name: run.Name, Inputs: []Input{{Role: "run", Ref: run.Ref}}},
				Labels: slices.Collect(maps.Values(corrections[id]))})
		}
	}
	return err
}
