package db

import (
	"context"
	"database/sql"
	"errors"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"evaldb/internal/fault"
)

// Statements here run without a cancellable context, which would cost a
// goroutine a call and could leave a journal behind. Loops poll d.ctx instead.

func (d *DB) execOnce(statement string, args ...any) error {
	_, err := d.conn.ExecContext(context.Background(), statement, args...)
	return err
}

// maxIdleQueries is above the number of evaldb's own fixed queries.
const maxIdleQueries = 200

// compiled lends out a prepared query, since compiling costs more than most of them take to run.
func (d *DB) compiled(query string) (statement *sql.Stmt, release func(), err error) {
	if statement = d.idle[query]; statement == nil {
		err = d.patiently(func() (err error) {
			statement, err = d.conn.PrepareContext(context.Background(), query)
			return err
		})
	}
	delete(d.idle, query)
	return statement, func() {
		if d.idle[query] != nil || len(d.idle) >= maxIdleQueries {
			statement.Close()
		} else {
			d.idle[query] = statement
		}
	}, err
}

// EachRow runs one of evaldb's own queries and calls visit on each row.
func (d *DB) EachRow(query string, args []any, visit func(*sql.Rows) error) error {
	statement, release, err := d.compiled(query)
	if err != nil {
		return err
	}
	defer release()
	var rows *sql.Rows
	err = d.patiently(func() (err error) {
		rows, err = statement.Query(args...)
		return err
	})
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return d.explain(rows.Err())
}

// rowScanner reads rows of any shape, reusing one buffer.
type rowScanner struct{ values, destinations []any }

func (s *rowScanner) next(rows *sql.Rows) ([]any, error) {
	if s.values == nil {
		columns, _ := rows.Columns()
		s.values = make([]any, len(columns))
		for i := range s.values {
			s.destinations = append(s.destinations, &s.values[i])
		}
	}
	return s.values, rows.Scan(s.destinations...)
}

// ScanRow reads a query's first row, or returns sql.ErrNoRows.
func (d *DB) ScanRow(query string, args []any, into ...any) error {
	statement, release, err := d.compiled(query)
	if err != nil {
		return err
	}
	defer release()
	return d.patiently(func() error { return statement.QueryRow(args...).Scan(into...) })
}

// Column reads a query of one column.
func Column[T any](d *DB, query string, args ...any) ([]T, error) {
	var values []T
	err := d.EachRow(query, args, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

// codedError is a *sqlite.Error or a fileError.
type codedError interface {
	error
	Code() int
}

func resultCode(err error) int {
	if failure, ok := errors.AsType[codedError](err); ok {
		return failure.Code()
	}
	return sqlite3.SQLITE_OK
}

// patiently repeats an operation for as long as another process holds the
// file, with a note, and after undoing the write of one that was killed.
func (d *DB) patiently(operation func() error) error {
	noted, recovered := false, false
	for {
		err := operation()
		switch code := resultCode(err); {
		case code&0xff == sqlite3.SQLITE_BUSY:
			if d.ctx.Err() != nil {
				return d.ctx.Err()
			}
			if !noted {
				d.Note("waiting for another process to finish with %s", d.Path)
				noted = true
			}
		case code == sqlite3.SQLITE_READONLY_ROLLBACK && !recovered:
			recovered = true
			if err := d.rollBackJournal(); err != nil {
				return fault.At(d.Path, "an interrupted write must be undone first, which failed: %w", err).
					WithHint("Copy the file and its -journal file to a folder that you can write to")
			}
		default:
			return d.explain(err)
		}
	}
}

// rollBackJournal reads once with write access, which makes SQLite replay a hot journal.
func (d *DB) rollBackJournal() error {
	dsn, err := dataSource(d.file, "rw")
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector{&sqlite.Driver{}, dsn})
	_, err = pool.Exec("SELECT count(*) FROM sqlite_schema")
	return errors.Join(err, pool.Close())
}

// explain rewords the SQLite errors that are about the file rather than a statement.
func (d *DB) explain(err error) error {
	switch resultCode(err) & 0xff {
	case sqlite3.SQLITE_NOTADB:
		return d.notOurs()
	case sqlite3.SQLITE_CORRUPT:
		return fault.At(d.Path, "the file is damaged or cut off").WithHint("Copy it again from its source, or restore a backup")
	case sqlite3.SQLITE_FULL:
		return fault.At(d.Path, "the disk is full; the unfinished change was undone").
			WithHint("Free some space and repeat the command")
	case sqlite3.SQLITE_IOERR:
		return fault.At(d.Path, "%v; the unfinished change was undone", err).
			WithHint("Check the disk's free space and size limits, and repeat the command")
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		return fault.At(d.Path, "%v", err).WithHint("Check the permissions of the file and its folder")
	}
	return err
}
