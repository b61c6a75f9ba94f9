package transfer

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Fault is something in a file that is damaged or was changed behind evaldb's back.
type Fault struct {
	Kind, Name string // such as "run" and "mine@2"
	Problem    string
	// Rebuildable says that merging the file into a new one mends it and loses nothing.
	Rebuildable bool
}

// Verification is what Verify checked and found.
type Verification struct {
	Faults                         []Fault
	Records, Series, Texts, Cached int
	// WithoutHashes counts records whose outputs are withheld or forgotten, so that only their numbers could be checked.
	WithoutHashes int
	// Triggers are ignored by evaldb, and would run in another program.
	Triggers []string

	damagedSteps, damagedTexts map[int64]bool
}

type verifier struct {
	*db.DB
	Verification
	order []*node
	steps map[int64]*node
}

// Verify checks a whole file, and reports every fault that it finds. advance is told of each record.
func Verify(d *db.DB, advance func()) (Verification, error) {
	v := &verifier{DB: d, Verification: Verification{damagedSteps: map[int64]bool{}, damagedTexts: map[int64]bool{}}}
	err := d.Read(func() error {
		for _, check := range []func() error{v.checkPages, v.checkSchema, v.readGraph, v.checkLinks, v.checkTexts,
			func() error { return v.checkRecords(advance) }, v.checkSelection, v.checkNames, v.checkAnswers, v.checkTombstones, v.checkQueries} {
			if err := check(); d.Context().Err() != nil {
				return d.Context().Err()
			} else if err != nil {
				v.add("file", "", "part of it cannot be read: %s", fault.Headline(err))
			}
		}
		return nil
	})
	v.Faults = slices.Compact(v.Faults)
	return v.Verification, err
}

func (v *verifier) add(kind, name, format string, args ...any) {
	v.Faults = append(v.Faults, Fault{Kind: kind, Name: name, Problem: fmt.Sprintf(format, args...)})
}

func (v *verifier) addStep(id int64, format string, args ...any) {
	v.damagedSteps[id] = true
	if n := v.steps[id]; n != nil {
		v.add(n.kind, n.label, format, args...)
	}
}

func (v *verifier) checkPages() error {
	problems, err := db.Column[string](v.DB, "PRAGMA integrity_check(10)")
	for _, problem := range problems {
		if problem != "ok" {
			v.add("file", "", "SQLite's integrity check: %s", strings.Join(strings.Fields(problem), " "))
		}
	}
	return err
}

func (v *verifier) checkSchema() (err error) {
	v.EachAlteration(func(kind, name, how string) { v.Faults = append(v.Faults, Fault{kind, name, "it " + how, true}) })
	v.Triggers, err = db.Column[string](v.DB, "SELECT name FROM sqlite_schema WHERE type = 'trigger' ORDER BY name")
	return err
}

func (v *verifier) readGraph() (err error) {
	v.order, v.steps, err = graph(v.DB)
	return err
}

// checkLinks covers item_values as well, whose key no foreign key can describe.
func (v *verifier) checkLinks() error {
	return v.EachRow(`SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2
		UNION ALL
		SELECT 'item_values', 'series or members', (SELECT count(*) FROM item_values) - count(*) AS strays
		FROM series s CROSS JOIN measurements x ON x.series_id = s.id CROSS JOIN members m ON m.step_id = s.run_id AND m.item_id = x.item_id
		HAVING strays > 0`, nil, func(rows *sql.Rows) error {
		var table, parent string
		var n int
		err := rows.Scan(&table, &parent, &n)
		v.add("table", table, "%d of its rows refer to missing rows of %s", n, parent)
		return err
	})
}

func (v *verifier) checkRecords(advance func()) error {
	for _, n := range v.order {
		if err := v.Context().Err(); err != nil {
			return err
		}
		advance()
		r, err := v.Load(n.ID)
		if err != nil {
			v.addStep(n.ID, "it cannot be read: %s", fault.Headline(err))
			continue
		}
		v.Records, v.Series = v.Records+1, v.Series+len(r.Series)
		if !r.HasAllHashes() {
			v.WithoutHashes++
		}
		for _, s := range r.Series {
			if run := v.steps[cmp.Or(s.Run.ID, r.ID)]; !s.IsIntact() && run != nil {
				v.damagedSteps[n.ID] = true
				v.add("series", s.Metric.Name+" of "+run.label, "its values or its figure were changed, added or deleted")
			} else if matches, err := v.ColumnsMatchRows(s.ID); err != nil {
				return err
			} else if !matches && run != nil { // its rows are whole, and a merge packs them afresh
				v.Faults = append(v.Faults, Fault{"series", s.Metric.Name + " of " + run.label, "its packed values, which comparisons read, differ from its rows", true})
			}
		}
		if problem := r.Problem(); problem != "" {
			v.addStep(n.ID, "%s", problem)
		}
	}
	return nil
}

// checkSelection checks the columns of series that follow from others.
func (v *verifier) checkSelection() error {
	return v.EachRow(`SELECT name, run_id, step_id, wrong_count FROM (
			SELECT m.name, s.run_id, s.step_id, (coalesce(s.items, 0), s.weightless) !=
			         (SELECT count(*), count(*) FILTER (WHERE weight = 0) FROM measurements WHERE series_id = s.id) AS wrong_count,
			       s.is_current != `+db.IsCurrentSeries+` AS wrong_choice
			FROM series s JOIN metrics m ON m.id = s.metric_id)
		WHERE wrong_count OR wrong_choice`, nil, func(rows *sql.Rows) error {
		var metric string
		var run, step int64
		var wrongCount bool
		err := rows.Scan(&metric, &run, &step, &wrongCount)
		if n := v.steps[run]; n != nil && !v.damagedSteps[step] {
			problem := "it is wrongly marked as current or as superseded"
			if wrongCount {
				problem = "its count of items was changed"
			}
			v.Faults = append(v.Faults, Fault{"series", metric + " of " + n.label, problem, true})
		}
		return err
	})
}

func (v *verifier) checkNames() error {
	entries, err := v.NameLog()
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Damaged {
			v.add("name", e.Name, "its entry for version %d was changed", e.Version)
		}
	}
	// Other stages name their result in a second transaction, which a kill may prevent.
	nameless, err := db.Column[int64](v.DB, `SELECT id FROM steps WHERE kind = 'import' AND id NOT IN (SELECT step_id FROM names)
		AND id IN (SELECT step_id FROM runs UNION ALL SELECT step_id FROM datasets)`)
	for _, id := range nameless {
		v.addStep(id, "its name was deleted")
	}
	return err
}

func (v *verifier) checkAnswers() error {
	damaged := 0
	err := v.EachAnswer(func(a *db.CachedAnswer) error {
		if v.Cached++; a.Damaged || a.Uses(v.damagedTexts) {
			damaged++
		}
		return nil
	})
	if damaged > 0 {
		v.add("cache", "", "%d of its answers were changed or damaged", damaged)
	}
	return err
}

func (v *verifier) checkTombstones() error {
	stones, err := v.Tombstones()
	for _, t := range stones {
		if t.Damaged {
			v.add("tombstone", t.Name, "it was changed")
		}
	}
	return err
}

func (v *verifier) checkQueries() error {
	queries, err := v.SavedQueries()
	for _, q := range queries {
		if q.Damaged {
			v.add(savedQuery, q.Name, "it was changed or added by hand")
		}
	}
	return err
}
