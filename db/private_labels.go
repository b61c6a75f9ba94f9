package db

import (
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"evaldb/internal/content"
)

// A source may fill a type, cluster, tag or labeller with anything, so these have stand-ins as keys do.
// A file spells each of them one way, so that a group stays one group.

const (
	StandInPrefix = content.StandInPrefix
	// TagPrefix starts the metric of a tag.
	TagPrefix = "tag:"
)

// PublicLabel returns a stand-in for a private value of a column of labels, and any other value as it is.
func PublicLabel(column, label string) string {
	switch {
	case column == "metric": // a metric's name is public, and a tag is whatever someone typed
		if tag, isTag := strings.CutPrefix(label, TagPrefix); isTag {
			return TagPrefix + PublicKey(tag)
		}
		return label
	case IsProseLabel(label):
		return StandInPrefix + HashOf(label).Short()
	case column == "labeller" && addressAsName().MatchString(label):
		return content.StandIn(label)
	}
	return PublicKey(label)
}

// addressAsName matches an e-mail address that was read as a run's name is, with a hyphen for its @.
var addressAsName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`.-(?:[\pL\pN-]+\.)+\pL{2,}$`) })

func isStandInLabel(label string) bool {
	return content.IsStandIn(strings.TrimPrefix(label, TagPrefix))
}

// hasTwoSpellings reports a key or label that is private, or that stands in for one.
func (c Cell) hasTwoSpellings() bool {
	field, _ := c.field.(*string)
	return isKey(c) && isPrivateKey(*field) ||
		c.use == freeLabel && *field != "" && (isStandInLabel(*field) || PublicLabel(c.column, *field) != *field)
}

// digestedStandIn returns what digests hash in place of a long label, or "" if they hash the cell as it is.
func (c Cell) digestedStandIn() string {
	label, isString := c.field.(*string)
	if !isString || !IsProseLabel(*label) || !slices.Contains([]string{"type", "cluster", "task", "preprocessing"}, c.column) {
		return ""
	}
	return PublicLabel(c.column, *label)
}

// IsProseLabel reports whether a label is a passage: over 60 bytes, with a space or in a script that needs none.
func IsProseLabel(label string) bool {
	return len(label) > 60 && strings.ContainsFunc(label, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxLatin1 })
}

// LabelUse is a private label on a record's item, or with no item on the whole record.
type LabelUse struct {
	Step                 int64
	Item, Label, StandIn string
}

// EachPrivateLabel visits every use of a label that has a stand-in and is spelt out.
func (d *DB) EachPrivateLabel(visit func(LabelUse)) error {
	for _, c := range RecordColumns(freeLabel) {
		query := fmt.Sprintf("SELECT step_id, coalesce((SELECT key FROM items WHERE id = %s), ''), %s FROM %s WHERE %s", c.Item, c.Name, c.Table, c.mayBePrivate())
		err := d.EachRow(query, nil, func(rows *sql.Rows) error {
			var use LabelUse
			err := rows.Scan(&use.Step, &use.Item, &use.Label)
			if use.StandIn = PublicLabel(c.Name, use.Label); use.StandIn != use.Label {
				visit(use)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c TableColumn) mayBePrivate() string {
	return fmt.Sprintf("(%s OR %s GLOB '*-*.*')", mayBePrivate(c.Name), c.Name)
}

// eachLabelWithTwoSpellings visits each private label or stand-in once for each record and column that has it.
func (d *DB) eachLabelWithTwoSpellings(visit func(step int64, column, label string)) error {
	for _, c := range RecordColumns(freeLabel) {
		err := d.EachRow(fmt.Sprintf("SELECT DISTINCT step_id, %s FROM %s WHERE %s", c.Name, c.Table, c.mayBePrivate()), nil, func(rows *sql.Rows) error {
			var step int64
			var label string
			err := rows.Scan(&step, &label)
			if (Cell{c.Name, freeLabel, &label}).hasTwoSpellings() {
				visit(step, c.Name, label)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// RevealLabels spells out each stand-in whose label the file has elsewhere.
func (tx *Tx) RevealLabels() error {
	labels, withheld := map[string]string{}, map[string]bool{}
	tx.Fail(tx.eachLabelWithTwoSpellings(func(_ int64, column, label string) {
		if isStandInLabel(label) {
			withheld[label] = true
		} else {
			labels[PublicLabel(column, label)] = label
		}
	}))
	for standIn := range labels {
		if !withheld[standIn] {
			delete(labels, standIn)
		}
	}
	return tx.RespellLabels(labels)
}

// revealLabellers does that at once for those who give new labels, which replace their earlier ones in a tally.
func (tx *Tx) revealLabellers(labels []Label) {
	seen := map[string]bool{}
	for _, l := range labels {
		if standIn := PublicLabel("labeller", l.Labeller); standIn != l.Labeller && !seen[standIn] {
			seen[standIn] = true
			tx.Exec("UPDATE labels SET labeller = ? WHERE labeller = ?", l.Labeller, standIn)
		}
	}
}

// RespellLabels replaces labels with their stand-ins, or the other way round, in every record. No checksum tells the two apart.
func (tx *Tx) RespellLabels(spellings map[string]string) error {
	if len(spellings) == 0 {
		return tx.Err()
	}
	tx.Exec("CREATE TEMP TABLE respelt (old TEXT PRIMARY KEY, new TEXT) WITHOUT ROWID")
	for _, c := range RecordColumns(freeLabel) {
		rows := tx.newBatch("temp.respelt (old, new)", "(?, ?)")
		for old, spelling := range spellings {
			if PublicLabel(c.Name, old) == PublicLabel(c.Name, spelling) { // it may be private in one column, and a name in another
				rows.add(old, spelling)
			}
		}
		rows.flush()
		tx.Exec(fmt.Sprintf("UPDATE %s SET %s = r.new FROM temp.respelt r WHERE r.old = %[2]s", c.Table, c.Name))
		tx.Exec("DELETE FROM temp.respelt")
	}
	return tx.Exec("DROP TABLE temp.respelt")
}
