// Package db is the evaldb file: opening it, recording steps in it, its text
// packs, and running read-only SQL with evaldb's functions.
//
// A DB is one connection and is used by one goroutine at a time.
package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"evaldb/db/sqlfunc"
	"evaldb/internal/fault"
)

// Access says what an opened file may be used for.
type Access int

const (
	ReadOnly      Access = iota
	ReadWrite            // the file must exist
	CreateOrWrite        // a file that is created and records nothing is removed again
	TablesOnly           // ReadOnly, for merge and verify, which read no view and so accept altered ones
)

func (a Access) reads() bool { return a == ReadOnly || a == TablesOnly }

// Options tell a DB about the process that uses it.
type Options struct {
	// Note receives messages for the user, such as that the file is busy.
	Note func(message string)
	// Stamp describes the code that records a step. It is called when one is recorded.
	Stamp func() Stamp
	// Settle ends each transaction that recorded something. Writers set it to transfer.Settle,
	// which keeps forgotten text out and gives a shared copy its text back.
	Settle func(*Tx, Written) error
	// Holding is told from time to time how many items a Builder has in memory.
	Holding func(items int)
	// AtRevision asks Git about a name at a revision, which is how NAME@git:REV is resolved.
	AtRevision func(kind NameKind, name, revision string) (Revision, error)
}

// Revision is a commit, with the content hash that its lock holds for a name, if it has one.
type Revision struct{ Commit, Locked string }

// DB is an open evaldb file.
type DB struct {
	// Path is the file's name as the user gave it.
	Path string
	// Created is true if opening made the file.
	Created bool

	ctx       context.Context
	options   Options
	access    Access
	file      string      // what SQLite has open: Path, or its decompressed copy
	opened    fs.FileInfo // to notice that another process removed the file
	scratch   string      // a temporary folder to remove on Close
	pool      *sql.DB
	conn      *sql.Conn
	handle    handle
	nested    nestedQueries
	functions *sqlfunc.Connection
	altered   []alteration         // as found on opening
	idle      map[string]*sql.Stmt // prepared queries that are not in use
	tx        *Tx                  // the open transaction, if any
	reading   bool                 // within Read
	untidy    bool                 // rows were left that nothing uses
	packs     packCache
	headers   map[int64]*Record // by step
	// dataVersion is SQLite's count of other processes' commits when the caches were last checked.
	dataVersion int64
	query       *runningQuery // set while a user's SQL runs
}

// Open opens an evaldb file, or for reading also a whole-file .db.zst. A file
// that is not ours, or is from a newer version, is refused untouched.
// Cancelling ctx stops waits and makes a running transaction roll back.
func Open(ctx context.Context, path string, access Access, options Options) (*DB, error) {
	d := &DB{Path: path, file: path, ctx: ctx, access: access, options: options}
	if err := d.open(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// OpenScratch opens an empty temporary file that Close removes.
func OpenScratch(ctx context.Context, options Options) (*DB, error) {
	d := &DB{Path: "the temporary database", ctx: ctx, access: CreateOrWrite, options: options}
	err := d.useScratchFile()
	if err == nil {
		err = d.open()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *DB) useScratchFile() (err error) {
	if d.scratch == "" {
		d.scratch, err = os.MkdirTemp("", "evaldb-")
	}
	d.file = filepath.Join(d.scratch, "scratch.db")
	return err
}

func (d *DB) open() error {
	info, err := os.Stat(d.file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && d.access != CreateOrWrite:
		return fault.At(d.Path, "no such database").
			WithHint("Name another with --db or EVALDB, or start one with: evaldb import PATH")
	case errors.Is(err, fs.ErrNotExist):
		if strings.HasSuffix(d.file, ".zst") {
			return d.compressedIsReadOnly()
		}
		if _, err := os.Stat(filepath.Dir(d.file)); err != nil {
			return fmt.Errorf("%s: cannot create the database: its folder does not exist", d.Path)
		}
		if err := createPrivately(d.file); err != nil {
			return fault.At(d.Path, "cannot create the database: %w", errors.Unwrap(err)).WithHint("Check the permissions of its folder")
		}
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fault.At(d.Path, "is a folder or device, not a database").WithHint("Name a file with --db or EVALDB")
	}
	err = d.connectAndCheck()
	// SQLite looks first, since closing the file here would make POSIX drop the locks of this process's other connections.
	if errors.Is(err, errNotOurs) {
		if err = cmp.Or(d.disconnect(), d.decompressIfNeeded()); err == nil {
			err = d.connectAndCheck()
		}
	}
	if err != nil {
		return err
	}
	if d.access.reads() && d.scratch != "" {
		// Where an open file can be removed, not even a kill leaves its text behind.
		os.RemoveAll(d.scratch)
	}
	return nil
}

func (d *DB) connectAndCheck() error {
	if err := d.connect(d.access); err != nil {
		return err
	}
	return d.checkFormat()
}

// ownerOnly is the mode of a new database, since it holds text. SQLite gives the journal the same.
const ownerOnly = 0o600

func createPrivately(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, ownerOnly)
	if err != nil {
		return err
	}
	return file.Close()
}

// withoutSyncing is for temporary files, which need not survive a crash.
const withoutSyncing = "&_pragma=synchronous(0)"

func (d *DB) connect(access Access) error {
	mode := map[Access]string{ReadOnly: "ro", TablesOnly: "ro", ReadWrite: "rw", CreateOrWrite: "rwc"}[access]
	dsn, err := dataSource(d.file, mode)
	if err != nil {
		return err
	}
	if d.scratch != "" {
		dsn += withoutSyncing
	}
	private := &sqlite.Driver{}
	if err := d.registerFunctions(private); err != nil {
		return err
	}
	d.pool, d.idle, d.headers = sql.OpenDB(connector{private, dsn}), map[string]*sql.Stmt{}, map[int64]*Record{}
	err = d.patiently(func() (err error) {
		d.conn, err = d.pool.Conn(context.Background())
		return err
	})
	if err != nil {
		return err
	}
	if d.opened, err = os.Stat(d.file); err != nil {
		return err
	}
	if d.handle, err = handleOf(d.conn); err != nil {
		return err
	}
	d.nested = nestedQueries{handle: d.handle}
	return errors.Join(d.handle.disableTriggers(), d.installGuards())
}

// busyMilliseconds is how long to wait for another process before saying so.
const busyMilliseconds = 1000

// dataSource builds a URL, since a joined string opens the wrong file for ?, # and %.
func dataSource(path, mode string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	settings := fmt.Sprintf("mode=%s&_busy_timeout=%d&_foreign_keys=1&_defensive=1&_dqs=0&_pragma=trusted_schema(0)&_pragma=secure_delete(1)", mode, busyMilliseconds)
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: settings}).String(), nil
}

// connector gives each DB its own driver, so that SQL functions can be closures over it.
type connector struct {
	driver *sqlite.Driver
	dsn    string
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(c.dsn) }
func (c connector) Driver() driver.Driver                        { return c.driver }

func (d *DB) disconnect() error {
	d.nested.close()
	for statement := range maps.Values(d.idle) {
		statement.Close()
	}
	var err error
	if d.conn != nil {
		err = d.conn.Close()
	}
	if d.pool != nil {
		err = errors.Join(err, d.pool.Close())
	}
	if d.functions != nil {
		*d.functions = sqlfunc.Connection{} // the driver keeps every connection's table functions for ever, and with them all that they refer to
	}
	d.conn, d.pool, d.idle = nil, nil, nil
	return err
}

// Close releases the file. It may be called twice.
func (d *DB) Close() error {
	if d.conn != nil && !d.access.reads() {
		d.endAbandonedTurns()
	}
	if d.Created && d.conn != nil {
		d.removeIfUnused()
	}
	err := d.disconnect()
	if d.scratch != "" {
		err = errors.Join(err, os.RemoveAll(d.scratch))
	}
	return err
}

// removeIfUnused undoes the creation of a file by a command that then failed.
// It holds the write lock, so no other process can be recording in the file.
func (d *DB) removeIfUnused() {
	if d.execOnce("BEGIN IMMEDIATE") != nil {
		return
	}
	defer d.execOnce("ROLLBACK")
	var used bool
	row := d.conn.QueryRowContext(context.Background(), "SELECT EXISTS (SELECT 1 FROM steps) OR EXISTS (SELECT 1 FROM saved_queries) OR EXISTS (SELECT 1 FROM tombstones)")
	if row.Scan(&used) == nil && !used {
		os.Remove(d.file)
	}
}

// Note passes a message on to the user.
func (d *DB) Note(format string, args ...any) {
	if d.options.Note != nil {
		d.options.Note(fmt.Sprintf(format, args...))
	}
}
