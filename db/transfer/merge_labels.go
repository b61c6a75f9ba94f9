package transfer

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/suggest"
)

// Labels need no joining, since each names those that it replaces. The merge only says what came.

// listedItems is how many items a report of disagreement names.
const listedItems = 5

type counted struct {
	n    int
	noun string
}

func (c counted) String() string {
	if c.n == 1 {
		return "1 " + c.noun
	}
	return fmt.Sprintf("%d %ss", c.n, c.noun)
}

func (m *merger) reportAdded(kind, name string, replaced int, added ...counted) {
	var things, parts []string
	for _, c := range added {
		if c.n > 0 {
			things = append(things, c.String())
		}
	}
	if things != nil {
		parts = append(parts, strings.Join(things, " and ")+" added")
	}
	if replaced > 0 {
		parts = append(parts, fmt.Sprintf("%d here corrected or taken back", replaced))
	}
	if parts != nil {
		m.report(kind, name, "%s", strings.Join(parts, "; "))
	}
}

// labelCount counts the labels that stand on the run that they were given to.
type labelCount struct{ earlier, values, notes int }

// countLabels tells those up to a step from those after it, by run.
func (m *merger) countLabels(lastStep int64) (map[int64]labelCount, error) {
	counts := map[int64]labelCount{}
	if !m.hasLabels() {
		return counts, nil
	}
	return counts, m.to.EachRow(`SELECT run_id, sum(step <= ?1), sum(step > ?1 AND value IS NOT NULL), sum(step > ?1 AND note_id IS NOT NULL)
		FROM label_history WHERE stands AND run_id = given_run_id AND repeat = given_repeat GROUP BY 1`, []any{lastStep}, func(rows *sql.Rows) error {
		var run int64
		var c labelCount
		err := rows.Scan(&run, &c.earlier, &c.values, &c.notes)
		counts[run] = c
		return err
	})
}

func (m *merger) hasLabels() (has bool) {
	m.to.Fail(m.from.ScanRow("SELECT EXISTS (SELECT 1 FROM labels)", nil, &has))
	return has
}

func (m *merger) runLabel(run int64) (label string) {
	m.to.Find("SELECT label FROM versions WHERE kind = 'run' AND step_id = ? ORDER BY is_current DESC, name", []any{run}, &label)
	return label
}

// reportLabels says what the steps after lastStep added and replaced, and where they differ from labels that were here.
func (m *merger) reportLabels(lastStep int64, before map[int64]labelCount) error {
	if !m.to.Find("SELECT 1 FROM labels WHERE step_id > ?", []any{lastStep}, new(int)) {
		return m.to.Err()
	}
	after, err := m.countLabels(lastStep)
	runs := maps.Clone(before)
	maps.Copy(runs, after)
	for _, run := range slices.Sorted(maps.Keys(runs)) {
		m.reportAdded("labels", m.runLabel(run), before[run].earlier-after[run].earlier, counted{after[run].values, "label"}, counted{after[run].notes, "note"})
	}
	return cmp.Or(err, m.to.EachRow(`SELECT run_id, metric, count(*), sum(shares_name), group_concat(key, char(0) ORDER BY key)
		FROM (SELECT run_id, metric, item_id, count(DISTINCT labeller) < count(*) AS shares_name FROM label_history WHERE stands AND value IS NOT NULL
		      GROUP BY run_id, item_id, repeat, metric HAVING min(value) < max(value) AND min(step) <= ?1 AND max(step) > ?1)
		JOIN items ON id = item_id GROUP BY 1, 2`, []any{lastStep}, func(rows *sql.Rows) error {
		var run int64
		var metric, keys, underOneName string
		var outputs, sharingName int
		err := rows.Scan(&run, &metric, &outputs, &sharingName, &keys)
		if sharingName > 0 {
			underOneName = fmt.Sprintf(" (%d under one name)", sharingName)
		}
		m.report("labels", m.runLabel(run), "%s: disagree on %s%s, and all count: %s", metric, counted{outputs, "output"}, underOneName,
			suggest.List(slices.Compact(strings.Split(keys, "\x00")), listedItems))
		return err
	}))
}
