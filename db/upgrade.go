package db

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"evaldb/db/migrations"
	"evaldb/internal/fault"
)

// goSteps holds, by the format that they lead to, the parts of migrations that SQL cannot do.
// They run after all SQL, on today's tables and views, so they can use the whole store.
var goSteps = map[int][]func(*Tx) error{
	2: {(*Tx).giveRecordingsTheirCommits, (*Tx).coverPublicParams, (*Tx).describeEarlierRecords},
	3: {(*Tx).packEarlierSeries, (*Tx).prepareForStandIns, (*Tx).describeEarlierFields, (*Tx).coverSavedQueries, (*Tx).giveRecordingsTheirDatasets, (*Tx).recordEarlierCorrections,
		(*Tx).describeEarlierJudges},
}

// slowCopy is the size from which copying a file for each reader is worth a note.
const slowCopy = 100 << 20

// upgrade brings an outdated file up to date in one transaction, and checks the result
// before it commits. A reader upgrades a temporary copy, so that reading never changes a file.
func (d *DB) upgrade() error {
	if d.access.reads() {
		if err := d.switchToWritableCopy(); err != nil {
			return err
		}
	}
	// Dropping a table in order to rebuild it must leave all that refers to it alone.
	if err := d.execOnce("PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON"); err != nil {
		return err
	}
	var from int
	err := d.transact(func(tx *Tx) error {
		// Another process may have upgraded the file while this one waited for the lock.
		f, err := d.readFormat()
		if err != nil {
			return err
		}
		if from = f.version; from > FormatVersion() {
			return d.tooNew(from)
		}
		before, err := d.readSchema(from)
		if err != nil || !before.outdated {
			return err
		}
		return tx.upgradeFrom(from, before)
	})
	if err == nil && from < FormatVersion() && !d.access.reads() {
		d.Note("upgraded %s to format %d, which older versions of evaldb cannot open", d.Path, FormatVersion())
	}
	return errors.Join(err, d.execOnce("PRAGMA foreign_keys = ON; PRAGMA legacy_alter_table = OFF"))
}

func (d *DB) switchToWritableCopy() error {
	if d.scratch == "" {
		if d.opened.Size() > slowCopy {
			d.Note("%s was written by another version of evaldb, so each read upgrades a copy; the next command that records upgrades the file itself", d.Path)
		}
		if err := d.useScratchFile(); err != nil {
			return err
		}
		dsn, err := dataSource(d.file, "rwc")
		if err != nil {
			return err
		}
		if err := d.patiently(func() error { return backUp(d.conn, dsn+withoutSyncing) }); err != nil {
			return err
		}
	}
	if err := d.disconnect(); err != nil {
		return err
	}
	return d.connect(ReadWrite)
}

func (tx *Tx) upgradeFrom(version int, before storedSchema) error {
	// Losing rows of a temporary copy would be as wrong, but counting them would slow every read.
	guarded := version < FormatVersion() && !tx.access.reads()
	var held census
	if guarded {
		held = tx.takeCensus(version)
	}
	for name := range before.views {
		if o, found := before.objects[name]; found {
			tx.Exec(fmt.Sprintf("DROP %s %s", o.Kind, quoted(name)))
			delete(before.objects, name)
		}
	}
	renamed := tx.makeRoom(version, before.objects)
	for _, f := range formats[version:] {
		tx.Exec(f.Migration)
	}
	tx.createViews()
	if guarded && tx.Err() == nil {
		tx.Fail(held.lostIn(tx.takeCensus(FormatVersion())))
	}
	for next := version + 1; next <= FormatVersion(); next++ {
		for _, step := range goSteps[next] {
			if tx.Err() == nil {
				tx.Fail(step(tx))
			}
		}
	}
	tx.followRenames(renamed)
	tx.Exec(fmt.Sprint("PRAGMA user_version = ", FormatVersion()))
	if tx.Err() == nil {
		tx.Fail(tx.checkUpgradedSchema(before))
	}
	if _, explained := errors.AsType[*fault.Error](tx.Err()); tx.Err() == nil || explained || tx.ctx.Err() != nil {
		return tx.Err()
	}
	return fault.At(tx.Path, "cannot upgrade it from format %d, so it was left as it was: %w", version, tx.Err()).
		WithHint("Keep using the evaldb that wrote it, and report this")
}

// makeRoom renames each of the analyst's own objects whose name evaldb now needs, and returns the new names by the old.
func (tx *Tx) makeRoom(version int, objects map[string]migrations.Object) map[string]string {
	ours, renamed := objectsOf(version), map[string]string{}
	for _, wanted := range objectsOf(FormatVersion()) {
		o, taken := objects[wanted.Name]
		if !taken || slices.ContainsFunc(ours, func(old migrations.Object) bool { return old.Name == o.Name && old.Kind != migrations.View }) {
			continue
		}
		name := "my_" + o.Name
		for objects[name].Name != "" {
			name = "my_" + name
		}
		if o.Kind == migrations.Table {
			tx.Exec(fmt.Sprintf("ALTER TABLE %s RENAME TO %s", quoted(o.Name), quoted(name)))
		} else {
			tx.Exec(fmt.Sprintf("DROP %s %s", o.Kind, quoted(o.Name)))
			tx.Exec(o.Renamed(quoted(name)))
		}
		tx.Note("%s: your %s %s is now called %s, since evaldb needs its name", tx.Path, o.Kind, o.Name, name)
		renamed[o.Name] = name
	}
	return renamed
}

// followRenames has the analyst's views and saved queries go on reading their own tables, and not evaldb's of the same names.
func (tx *Tx) followRenames(renamed map[string]string) {
	if len(renamed) == 0 || tx.Err() != nil {
		return
	}
	follow := func(sql string) string {
		for old, name := range renamed {
			// Strings and comments are matched so that they stay as they are.
			read := regexp.MustCompile(`(?i)'[^']*'|--.*|((?:\bfrom|\bjoin|\bin|,)[\s(]*(?:main\.)?[\["\x60]?)` + old + `\b|\b` + old + `([\]"\x60]?\.)`)
			sql = read.ReplaceAllStringFunc(sql, func(found string) string {
				if found[0] == '\'' || found[0] == '-' {
					return found
				}
				return read.ReplaceAllString(found, "${1}"+name+"${2}")
			})
		}
		return sql
	}
	now, err := tx.readSchema(FormatVersion())
	saved, savedErr := tx.SavedQueries()
	tx.Fail(cmp.Or(err, savedErr))
	for _, o := range now.objects {
		if _, isOurs := now.views[o.Name]; o.Kind == migrations.View && !isOurs && follow(o.SQL) != o.SQL {
			tx.Exec("DROP VIEW " + quoted(o.Name))
			tx.Exec(follow(o.SQL))
		}
	}
	for _, q := range saved {
		if q.SQL = follow(q.SQL); !q.Damaged {
			tx.WriteQuery(q)
		}
	}
}

// createViews writes today's views, and lists them in stored_views.
func (tx *Tx) createViews() {
	tx.Exec("DELETE FROM stored_views")
	for _, o := range objectsOf(FormatVersion()) {
		if o.Kind == migrations.View {
			tx.Exec(o.SQL)
			tx.Exec("INSERT INTO stored_views (name, checksum) VALUES (?, ?)", o.Name, checksum(o.Structure()))
		}
	}
}

func (tx *Tx) checkUpgradedSchema(before storedSchema) error {
	after, err := tx.readSchema(FormatVersion())
	for _, a := range after.altered {
		if !slices.Contains(before.altered, a) {
			return fmt.Errorf("the migration does not arrive at schema.sql: %s", a)
		}
	}
	return err
}

// census counts what a migration must not lose.
type census struct {
	rows        map[string]int64 // by table
	brokenLinks int64
}

func (tx *Tx) takeCensus(version int) census {
	c := census{rows: map[string]int64{}}
	for _, o := range objectsOf(version) {
		if o.Kind != migrations.Table || o.Name == "stored_views" {
			continue
		}
		var rows int64
		tx.Find("SELECT count(*) FROM "+o.Name, nil, &rows)
		c.rows[o.Name] = rows
		tx.Fail(tx.EachRow("PRAGMA foreign_key_check("+o.Name+")", nil, func(*sql.Rows) error {
			c.brokenLinks++
			return nil
		}))
	}
	return c
}

func (c census) lostIn(after census) error {
	for _, table := range slices.Sorted(maps.Keys(c.rows)) {
		if rows, kept := after.rows[table]; kept && rows < c.rows[table] {
			return fmt.Errorf("table %s would lose %d of its rows", table, c.rows[table]-rows)
		}
	}
	if after.brokenLinks > c.brokenLinks {
		return fmt.Errorf("%d rows would refer to missing ones", after.brokenLinks-c.brokenLinks)
	}
	return nil
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// giveRecordingsTheirCommits copies each step's commit to the recording that made the step.
// Format 1 kept none for later recordings of the same content, so theirs stay unknown,
// unless the imported file declares it.
func (tx *Tx) giveRecordingsTheirCommits() error {
	entries, err := tx.NameLog()
	slices.SortStableFunc(entries, func(a, b NameEntry) int { return cmp.Compare(a.RecordedAt, b.RecordedAt) })
	given := map[int64]bool{}
	for _, e := range entries {
		if e.Damaged {
			continue
		}
		stamp, declared := tx.stampOf(e.Step)
		if first := !given[e.Step.ID] && e.RecordedAt >= stamp.CreatedAt; (first || declared) && stamp.GitCommit != "" {
			given[e.Step.ID], e.Commit = true, Commit{stamp.GitCommit, stamp.GitDirty}
			tx.WriteName(e)
		}
	}
	return cmp.Or(err, tx.Err())
}

// coverPublicParams brings each step's list of public parameters under its checksum.
func (tx *Tx) coverPublicParams() error {
	steps, err := Column[int64](tx.DB, "SELECT id FROM steps")
	for _, id := range steps {
		var s Step
		if tx.loadStep(id, &s) == nil {
			tx.Exec("UPDATE steps SET checksum = ? WHERE id = ?", s.checksum^s.checksumOfPublic(), id)
		}
	}
	return cmp.Or(err, tx.Err())
}
