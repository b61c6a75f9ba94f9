package db

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"reflect"

	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"evaldb/db/reader"
)

// The driver cannot turn off triggers or run a query within another, and stops a query only until
// its first row. This file calls SQLite's C interface for these, and with spill.go is all that
// relies on the driver's internals. driver_test.go fails if they change.

// handle is SQLite's own pointer to a connection.
type handle uintptr

var errDriverChanged = errors.New("the SQLite driver no longer keeps its connection in a uintptr field named db; adapt db/driver.go to it")

func handleOf(conn *sql.Conn) (h handle, err error) {
	err = conn.Raw(func(driverConn any) error {
		value := reflect.Indirect(reflect.ValueOf(driverConn))
		if value.Kind() != reflect.Struct || value.FieldByName("db").Kind() != reflect.Uintptr {
			return errDriverChanged
		}
		h = handle(value.FieldByName("db").Uint())
		return nil
	})
	return h, err
}

func (h handle) disableTriggers() error {
	const argumentBytes = 16
	tls := libc.NewTLS()
	defer tls.Close()
	arguments := libc.VaList(tls.Alloc(argumentBytes), int32(0), uintptr(0))
	defer tls.Free(argumentBytes)
	if code := sqlite3.Xsqlite3_db_config(tls, uintptr(h), sqlite3.SQLITE_DBCONFIG_ENABLE_TRIGGER, arguments); code != sqlite3.SQLITE_OK {
		return fmt.Errorf("cannot turn off triggers: SQLite error %d", code)
	}
	return nil
}

// interrupt stops the running statement. It may be called from any goroutine.
func (h handle) interrupt() {
	tls := libc.NewTLS()
	defer tls.Close()
	sqlite3.Xsqlite3_interrupt(tls, uintptr(h))
}

// errorOffset is the place in the statement that has just failed, or -1 if SQLite gives none.
func (h handle) errorOffset() int {
	tls := libc.NewTLS()
	defer tls.Close()
	return int(sqlite3.Xsqlite3_error_offset(tls, uintptr(h)))
}

// IsKeyword reports a word that SQL must quote to use it as a name.
func IsKeyword(name string) bool {
	tls := libc.NewTLS()
	defer tls.Close()
	text, _ := libc.CString(name)
	defer libc.Xfree(tls, text)
	return sqlite3.Xsqlite3_keyword_check(tls, text, int32(len(name))) != 0
}

// nestedQueries run while another statement does, as those of an SQL function must. They also take a fraction of the driver's time a row.
type nestedQueries struct {
	handle
	tls      *libc.TLS
	prepared map[string]uintptr
}

// each takes arguments that are int64 or string.
func (n *nestedQueries) each(query string, args []any, visit func(reader.Row)) error {
	statement, code := n.prepare(query)
	for i := 0; i < len(args) && code == sqlite3.SQLITE_OK; i++ {
		if text, isText := args[i].(string); isText {
			held, _ := libc.CString(text)
			defer libc.Xfree(n.tls, held)
			code = sqlite3.Xsqlite3_bind_text(n.tls, statement, int32(i+1), held, int32(len(text)), 0)
		} else {
			code = sqlite3.Xsqlite3_bind_int64(n.tls, statement, int32(i+1), args[i].(int64))
		}
	}
	defer sqlite3.Xsqlite3_reset(n.tls, statement)
	var row reader.Row = nestedRow{n.tls, statement}
	for code == sqlite3.SQLITE_OK || code == sqlite3.SQLITE_ROW {
		if code = sqlite3.Xsqlite3_step(n.tls, statement); code == sqlite3.SQLITE_ROW {
			visit(row)
		}
	}
	if code != sqlite3.SQLITE_DONE {
		return fmt.Errorf("%s (%w)", libc.GoString(sqlite3.Xsqlite3_errmsg(n.tls, uintptr(n.handle))), fileError(code))
	}
	return nil
}

func (n *nestedQueries) prepare(query string) (statement uintptr, code int32) {
	const pointerBytes = 8
	if n.tls == nil {
		n.tls, n.prepared = libc.NewTLS(), map[string]uintptr{}
	}
	if n.prepared[query] == 0 {
		text, _ := libc.CString(query)
		defer libc.Xfree(n.tls, text)
		out := n.tls.Alloc(pointerBytes)
		defer n.tls.Free(pointerBytes)
		code = sqlite3.Xsqlite3_prepare_v2(n.tls, uintptr(n.handle), text, -1, out, 0)
		n.prepared[query] = libc.AtomicLoadPUintptr(out)
	}
	return n.prepared[query], code
}

func (n *nestedQueries) close() {
	for _, statement := range n.prepared {
		sqlite3.Xsqlite3_finalize(n.tls, statement)
	}
	if n.tls != nil {
		n.tls.Close()
	}
	n.tls, n.prepared = nil, nil
}

type nestedRow struct {
	tls       *libc.TLS
	statement uintptr
}

func (r nestedRow) Int(column int) int64 {
	return sqlite3.Xsqlite3_column_int64(r.tls, r.statement, int32(column))
}

func (r nestedRow) Float(column int) float64 {
	if sqlite3.Xsqlite3_column_type(r.tls, r.statement, int32(column)) == sqlite3.SQLITE_NULL {
		return math.NaN()
	}
	return sqlite3.Xsqlite3_column_double(r.tls, r.statement, int32(column))
}

func (r nestedRow) Text(column int) string { return string(r.Bytes(column)) }

func (r nestedRow) Bytes(column int) []byte {
	if start := sqlite3.Xsqlite3_column_blob(r.tls, r.statement, int32(column)); start != 0 {
		return libc.GoBytes(start, int(sqlite3.Xsqlite3_column_bytes(r.tls, r.statement, int32(column))))
	}
	return nil
}

// backUp copies a database page by page, which is several times as fast as VACUUM INTO.
func backUp(conn *sql.Conn, dsn string) error {
	return conn.Raw(func(driverConn any) error {
		source, ok := driverConn.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		})
		if !ok {
			return errors.New("the SQLite driver no longer has NewBackup; adapt db/driver.go to it")
		}
		backup, err := source.NewBackup(dsn)
		if err != nil {
			return err
		}
		const allPages = -1
		_, err = backup.Step(allPages)
		return errors.Join(err, backup.Finish())
	})
}
