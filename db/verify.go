package db

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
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
	*DB
	Verification
	order []*node
	steps map[int64]*node
}

// Verify checks a whole file, and reports every fault that it finds. advance is told of each record.
func (d *DB) Verify(advance func()) (Verification, error) {
	v := &verifier{DB: d, Verification: Verification{damagedSteps: map[int64]bool{}, damagedTexts: map[int64]bool{}}}
	err := d.Read(func() error {
		for _, check := range []func() error{v.checkPages, v.checkSchema, v.readGraph, v.checkLinks, v.checkTexts,
			func() error { return v.checkRecords(advance) }, v.checkSelection, v.checkNames, v.checkAnswers, v.checkTombstones} {
			if err := check(); d.ctx.Err() != nil {
				return d.ctx.Err()
			} else if err != nil {
				v.add("file", "", "part of it cannot be read: %s", firstLine(err))
			}
		}
		return nil
	})
	v.Faults = slices.Compact(v.Faults)
	return v.Verification, err
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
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
	problems, err := column[string](v.DB, "PRAGMA integrity_check(10)")
	for _, problem := range problems {
		if problem != "ok" {
			v.add("file", "", "SQLite's integrity check: %s", strings.Join(strings.Fields(problem), " "))
		}
	}
	return err
}

func (v *verifier) checkSchema() error {
	altered, err := v.alterations()
	if err != nil {
		return err
	}
	for _, a := range altered {
		v.Faults = append(v.Faults, Fault{a.kind, a.name, "it " + a.how, true})
	}
	v.Triggers, err = column[string](v.DB, "SELECT name FROM sqlite_schema WHERE type = 'trigger' ORDER BY name")
	return err
}

func (v *verifier) readGraph() (err error) {
	v.order, v.steps, err = v.graph()
	return err
}

// checkLinks covers item_values as well, whose key no foreign key can describe.
func (v *verifier) checkLinks() error {
	return v.eachRow(`SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2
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
		if err := v.ctx.Err(); err != nil {
			return err
		}
		advance()
		r, err := v.Load(n.ID)
		if err != nil {
			v.addStep(n.ID, "it cannot be read: %s", firstLine(err))
			continue
		}
		v.Records, v.Series = v.Records+1, v.Series+len(r.Series)
		if !r.hasAllHashes() {
			v.WithoutHashes++
		}
		for _, s := range r.Series {
			if run := v.steps[s.runIn(r)]; !s.isIntact() && run != nil {
				v.damagedSteps[n.ID] = true
				v.add("series", s.Metric.Name+" of "+run.label, "its values or its figure were changed, added or deleted")
			}
		}
		if problem := r.problem(r.identify()); problem != "" {
			v.addStep(n.ID, "%s", problem)
		}
	}
	return nil
}

func (s *Series) runIn(r *Record) int64 {
	if s.Run.IsZero() {
		return r.ID
	}
	return s.Run.ID
}

func (s *Series) isIntact() bool { return s.computeDigest() == s.Digest }

func (r *Record) hasAllHashes() bool {
	all := true
	r.eachCell(func(c cell) {
		if text, isText := c.text(); isText && (*text).Hash.IsZero() {
			all = false
		} else if id, isID := c.id(); isID && id.isStandIn() {
			all = false
		}
	})
	return all
}

// problem says how a loaded record differs from its digests, or returns "". It takes its series' digests on trust.
func (r *Record) problem(id identity) string {
	switch {
	case slices.ContainsFunc(r.steps(), func(ref *Ref) bool { return ref.ID >= r.ID }):
		return "it depends on a later step"
	case r.digestOf(id.plain) != r.Digest:
		return "its items, inputs or series were changed, added or deleted"
	case id.textDigest != r.TextDigest && r.hasAllHashes():
		return "its outputs or other texts were exchanged"
	case r.checksumOf(id) != r.checksum || !r.Params.IsValid():
		return "its settings, name, source, commit or time were changed"
	}
	return ""
}

// steps returns each of a record's references to another step.
func (r *Record) steps() (refs []*Ref) {
	for i := range r.Inputs {
		refs = append(refs, &r.Inputs[i].Ref)
	}
	for _, s := range r.Series {
		refs = append(refs, &s.Run, &s.Metric.ReferenceRun)
	}
	r.eachCell(func(c cell) {
		if ref, isRef := c.field.(*Ref); isRef {
			refs = append(refs, ref)
		}
	})
	return refs
}

// checkSelection checks the columns of series that follow from others.
func (v *verifier) checkSelection() error {
	return v.eachRow(`SELECT name, run_id, step_id, wrong_count FROM (
			SELECT m.name, s.run_id, s.step_id, coalesce(s.items, 0) != (SELECT count(*) FROM measurements WHERE series_id = s.id) AS wrong_count,
			       s.is_current != (`+rankOfSeries+` = 1) AS wrong_choice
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
	entries, err := v.nameLog()
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.damaged {
			v.add("name", e.name, "its entry for version %d was changed", e.version)
		}
	}
	// Other stages name their result in a second transaction, which a kill may prevent.
	nameless, err := column[int64](v.DB, `SELECT id FROM steps WHERE kind = 'import' AND id NOT IN (SELECT step_id FROM names)
		AND id IN (SELECT step_id FROM runs UNION ALL SELECT step_id FROM datasets)`)
	for _, id := range nameless {
		v.addStep(id, "its name was deleted")
	}
	return err
}

func (v *verifier) checkAnswers() error {
	damaged := 0
	err := v.eachAnswer(func(a *cachedAnswer) error {
		if v.Cached++; a.damaged || a.uses(v.damagedTexts) {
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
	stones, err := v.tombstones("1")
	for _, t := range stones {
		if t.damaged {
			v.add("tombstone", t.name, "it was changed")
		}
	}
	return err
}
