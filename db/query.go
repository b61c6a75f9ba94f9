package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

// Query is SQL from a user or a saved query. It can only read.
type Query struct {
	// Tables become temporary tables, by name.
	Tables map[string]*tabular.Table
	// Setup holds CREATE TEMP VIEW and CREATE TEMP TABLE statements, and
	// INSERTs into those tables. Their effects last for this query alone.
	Setup []string
	// Select is one statement.
	Select string
	// Params are bound as :name, and read inside views as param('name').
	Params map[string]tabular.Cell
}

type runningQuery struct {
	ctx       context.Context
	params    map[string]tabular.Cell
	settingUp bool
	// The statement that is running, as an index into Setup or else its length, and where SQLite found fault with it.
	statement, offset int
}

// ErrNotReadOnly reports SQL that tried to do more than read.
var ErrNotReadOnly = fault.New("evaldb runs only SQL that reads: it cannot change the file, attach another or set a pragma").
	WithHint("Use SELECT, WITH or EXPLAIN")

// Query runs q on one snapshot of the file and streams its rows to sink.
func (d *DB) Query(ctx context.Context, q Query, sink tabular.Sink) error {
	return d.Read(func() error {
		if err := d.execOnce("SAVEPOINT query"); err != nil {
			return err
		}
		d.query = &runningQuery{ctx: ctx, params: q.Params, settingUp: true}
		stopWatching := d.interruptWhenDone(ctx)
		err := d.stream(ctx, q, sink)
		stopWatching()
		ran := d.query
		if d.query = nil; err != nil {
			d.functions.Forget()
		}
		if len(q.Setup)+len(q.Tables) > 0 {
			d.execOnce("ROLLBACK TO query")
		}
		d.execOnce("RELEASE query")
		if ctx.Err() != nil && err != nil {
			return ctx.Err()
		}
		return d.explainQuery(q, ran, err)
	})
}

// interruptWhenDone stops the running statement once ctx ends. The driver does
// so only until the first row.
func (d *DB) interruptWhenDone(ctx context.Context) (stop func()) {
	interrupted := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		d.handle.interrupt()
	})
	return func() {
		if !cancel() {
			<-interrupted
		}
	}
}

func (d *DB) stream(ctx context.Context, q Query, sink tabular.Sink) error {
	var args []any
	for name, value := range q.Params {
		args = append(args, sql.Named(name, driverValue(value)))
	}
	for name, table := range q.Tables {
		if err := d.createTable(ctx, name, table); err != nil {
			return err
		}
	}
	for _, statement := range q.Setup {
		if _, err := d.conn.ExecContext(ctx, statement, args...); err != nil {
			d.query.offset = d.handle.errorOffset()
			return err
		}
		d.query.statement++
	}
	d.query.settingUp = false
	rows, err := d.conn.QueryContext(ctx, q.Select, args...)
	if d.query.offset = d.handle.errorOffset(); err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	if err := sink.Start(columns); err != nil {
		return err
	}
	values, destinations := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		destinations[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		row := make([]tabular.Cell, len(values))
		for i, value := range values {
			row[i] = cellOf(value)
		}
		if err := sink.Add(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (d *DB) createTable(ctx context.Context, name string, table *tabular.Table) error {
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, quoted(column))
	}
	if _, err := d.conn.ExecContext(ctx, fmt.Sprintf("CREATE TEMP TABLE %s (%s)", name, strings.Join(columns, ", "))); err != nil {
		return err
	}
	insert, err := d.conn.PrepareContext(ctx, fmt.Sprintf("INSERT INTO temp.%s VALUES (%s)", name, repeatList("?", len(columns))))
	if err != nil {
		return err
	}
	defer insert.Close()
	values := make([]any, len(columns))
	for _, row := range table.Rows {
		for i, cell := range row {
			values[i] = driverValue(cell)
		}
		if _, err := insert.Exec(values...); err != nil {
			return err
		}
	}
	return nil
}

func cellOf(value driver.Value) tabular.Cell {
	switch v := value.(type) {
	case nil:
		return tabular.Cell{}
	case int64:
		return tabular.IntegerCell(v)
	case float64:
		return tabular.RealCell(v)
	case []byte:
		return tabular.Cell{Kind: tabular.Blob, Text: string(v)}
	}
	return tabular.TextCell(fmt.Sprint(value))
}

func driverValue(c tabular.Cell) driver.Value {
	switch c.Kind {
	case tabular.Integer:
		return c.Integer
	case tabular.Real:
		return c.Real
	case tabular.Text:
		return c.Text
	case tabular.Blob:
		return []byte(c.Text)
	}
	return nil
}

// StatementError is what SQLite says of a statement.
type StatementError struct {
	Message string
	// Name is the table, column or function that it ends with, if any.
	Name string
	// Statement is an index into the query's Setup, or else its length. Offset is a place in that statement, or -1.
	Statement, Offset int
}

func (e *StatementError) Error() string { return e.Message }

// explainQuery leaves what SQLite says of a statement, without the driver's wrapping.
func (d *DB) explainQuery(q Query, ran *runningQuery, err error) error {
	switch resultCode(err) & 0xff {
	case sqlite3.SQLITE_AUTH:
		return ErrNotReadOnly
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		// SQLite refuses some writes, such as one to a view, before it asks the authorizer.
		if regexp.MustCompile(`(?is)^(\s|--[^\n]*\n|/\*.*?\*/)*(insert|replace|update|delete|drop|alter|vacuum)\b`).MatchString(q.Select) {
			return ErrNotReadOnly
		}
		complaint := &StatementError{Message: regexp.MustCompile(`^(SQL logic error|constraint failed): | \(\d+\)$`).ReplaceAllString(err.Error(), ""),
			Statement: ran.statement, Offset: ran.offset}
		if name := regexp.MustCompile(`: (?:\w+\.)*(\w+)$`).FindStringSubmatch(complaint.Message); name != nil {
			complaint.Name = name[1]
		}
		return complaint
	}
	return d.explain(err)
}

// maxValueSize bounds what one SQL expression can allocate, above any stored text or pack.
const maxValueSize = 256 << 20

func (d *DB) installGuards() error {
	if _, err := sqlite.Limit(d.conn, sqlite3.SQLITE_LIMIT_LENGTH, maxValueSize); err != nil {
		return err
	}
	return d.conn.Raw(func(conn any) error { return conn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(d.authorize) })
}

var readingPragmas = []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list", "function_list", "data_version"}

// authorize lets a user's SQL read and define temporary views and tables, and nothing else.
// Opening with mode=ro is not enough: that still allows ATTACH and VACUUM INTO.
func (d *DB) authorize(action sqlite.AuthorizerActionCode, subject, argument, database, _ string) sqlite.AuthorizerReturnCode {
	allowed := d.query == nil
	switch action {
	case sqlite.AuthSelect, sqlite.AuthRead, sqlite.AuthFunction, sqlite.AuthRecursive:
		allowed = true
	case sqlite.AuthCreateTempView, sqlite.AuthCreateTempTable, sqlite.AuthCreateTempIndex:
		allowed = allowed || d.query.settingUp
	case sqlite.AuthCreateVTable:
		allowed = allowed || d.query.settingUp && database == "temp" && IsTableFunction(argument)
	case sqlite.AuthInsert, sqlite.AuthUpdate, sqlite.AuthReindex:
		// Creating one writes to sqlite_temp_master; SQLite itself refuses a direct write.
		allowed = allowed || subject == "sqlite_temp_master" || d.query.settingUp && database == "temp"
	case sqlite.AuthPragma:
		name := strings.ToLower(subject)
		allowed = allowed || slices.Contains(readingPragmas, name) ||
			argument == "" && slices.Contains([]string{"page_count", "page_size", "freelist_count", "user_version", "application_id"}, name)
	}
	if allowed {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

// Relations lists the file's tables and views, in lower case.
func (d *DB) Relations() ([]string, error) {
	return Column[string](d, "SELECT lower(name) FROM sqlite_schema WHERE type IN ('table', 'view')")
}

// SchemaNames lists the file's tables and views and their columns, for suggestions and completion.
func (d *DB) SchemaNames() (relations, columns []string, err error) {
	if relations, err = Column[string](d, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY name"); err != nil {
		return nil, nil, err
	}
	for _, relation := range relations {
		// An analyst's own view may not compile here, and then has no columns to offer.
		names, _ := Column[string](d, "SELECT name FROM pragma_table_info(?)", relation)
		columns = append(columns, names...)
	}
	slices.Sort(columns)
	return relations, slices.Compact(columns), nil
}

// HasStep reports whether the file has a step of this number.
func (d *DB) HasStep(id int64) (known bool, err error) {
	err = d.ScanRow("SELECT EXISTS (SELECT 1 FROM steps WHERE id = ?)", []any{id}, &known)
	return known, err
}
