package db

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"

	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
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

// eachValue reads a series from within an SQL function, which is several times as fast as passing it a row at a time.
func (h handle) eachValue(series int64, visit func(item int64, value, weight float64) error) error {
	const pointerBytes = 8
	tls := libc.NewTLS()
	defer tls.Close()
	query, err := libc.CString(fmt.Sprintf("SELECT id, value, weight FROM main.item_values WHERE id BETWEEN %d AND %[1]d + 0xffffffff", series<<32))
	if err != nil {
		return err
	}
	defer libc.Xfree(tls, query)
	out := tls.Alloc(pointerBytes)
	defer tls.Free(pointerBytes)
	code := sqlite3.Xsqlite3_prepare_v2(tls, uintptr(h), query, -1, out, 0)
	statement := libc.AtomicLoadPUintptr(out)
	defer sqlite3.Xsqlite3_finalize(tls, statement)
	for err == nil && (code == sqlite3.SQLITE_OK || code == sqlite3.SQLITE_ROW) {
		if code = sqlite3.Xsqlite3_step(tls, statement); code == sqlite3.SQLITE_ROW {
			err = visit(sqlite3.Xsqlite3_column_int64(tls, statement, 0)&0xffffffff, sqlite3.Xsqlite3_column_double(tls, statement, 1), sqlite3.Xsqlite3_column_double(tls, statement, 2))
		}
	}
	if err == nil && code != sqlite3.SQLITE_DONE {
		return fmt.Errorf("cannot read series %d: SQLite error %d", series, code)
	}
	return err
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
