package db

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"evaldb/db/migrations"
	"evaldb/internal/fault"
)

// applicationID is "evdb" in ASCII.
const applicationID = 0x65766462

// formats[i] is format version i+1.
var formats = migrations.Formats()

// FormatVersion is the version of the files that this build writes.
func FormatVersion() int { return len(formats) }

type format struct{ application, version, objects int }

func (f format) isBlank() bool { return f == format{} }

// readFormat avoids pragma_user_version and the like, which a file can hide with views of its own.
func (d *DB) readFormat() (f format, err error) {
	err = d.Read(func() error {
		return cmp.Or(d.ScanRow("SELECT count(*) FROM sqlite_schema", nil, &f.objects),
			d.ScanRow("PRAGMA application_id", nil, &f.application), d.ScanRow("PRAGMA user_version", nil, &f.version))
	})
	return f, err
}

// checkFormat refuses a file that this build cannot trust, and creates or upgrades one that needs it.
func (d *DB) checkFormat() error {
	var f format
	var schema storedSchema
	err := d.Read(func() (err error) {
		f, err = d.readFormat()
		if err == nil && f.application == applicationID && f.version >= 1 && f.version <= FormatVersion() {
			schema, err = d.readSchema(f.version)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case f.isBlank() && d.access == CreateOrWrite:
		if err := d.initialise(); err != nil || d.Created {
			return err
		}
		return d.checkFormat()
	case f.isBlank():
		return fault.At(d.Path, "the file is empty").WithHint("Record something in it with: evaldb import PATH")
	case f.application != applicationID || f.version < 1:
		return d.notOurs()
	case f.version > FormatVersion():
		return d.tooNew(f.version)
	}
	d.altered = schema.altered
	if err := d.refuseAltered(schema.altered); err != nil || !schema.outdated {
		return err
	}
	return d.upgrade()
}

func (d *DB) tooNew(version int) error {
	return fault.At(d.Path, "written by a newer evaldb (format %d; this one reads up to %d)", version, FormatVersion()).
		WithHint("Upgrade evaldb to open it")
}

var errNotOurs = errors.New("not an evaldb database")

func (d *DB) notOurs() error {
	return fault.At(d.Path, "%w; it was left untouched", errNotOurs).WithHint("Name another file with --db or EVALDB")
}

func (d *DB) initialise() error {
	// Pages that packing or forgetting frees go back to the disk at each commit.
	if err := d.patiently(func() error { return d.execOnce("PRAGMA page_size = 2048; PRAGMA auto_vacuum = FULL") }); err != nil {
		return err
	}
	return d.transact(func(tx *Tx) error {
		// Another process may have won the race for the write lock.
		if f, err := d.readFormat(); err != nil || !f.isBlank() {
			return err
		}
		d.Created = true
		// An empty file may have been made by another program, with its own permissions.
		// Some file systems have none to set.
		os.Chmod(d.file, ownerOnly)
		tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, FormatVersion()))
		for _, o := range objectsOf(FormatVersion()) {
			if o.Kind != migrations.View {
				tx.Exec(o.SQL)
			}
		}
		tx.createViews()
		return tx.Err()
	})
}
