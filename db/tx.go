package db

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"
)

// Tx is a write transaction. Its first failure sticks: a full disk can end a
// transaction silently, and a later statement would then commit on its own.
type Tx struct {
	*DB
	err        error
	statements map[string]*sql.Stmt
	itemIDs    map[string]int64
	writer     textWriter
	// lastSelection is the latest series.selected_at, once known.
	lastSelection int64

	written Written
	// rehearsal is set if nothing is to be written.
	rehearsal *Rehearsal
}

// Write runs change in one transaction, and commits only if it returns nil and
// the context was not cancelled. It waits for other writers. Readers wait only for the commit.
func (d *DB) Write(change func(*Tx) error) error {
	for {
		err := d.transact(func(tx *Tx) error {
			if now, err := os.Stat(d.file); err != nil || !os.SameFile(now, d.opened) {
				return errReplaced
			}
			if err := d.dropCachesIfChanged(); err != nil {
				return err
			}
			if err := change(tx); err != nil {
				return err
			}
			return tx.settle()
		})
		if err == nil && d.untidy {
			// The change is committed, and what a failure here leaves is harmless.
			d.untidy = d.tidy() != nil
		}
		if !errors.Is(err, errReplaced) {
			return err
		}
		d.packs, d.Created = packCache{}, false
		if err := errors.Join(d.disconnect(), d.open()); err != nil {
			return err
		}
	}
}

// WriteFinished is Write for work that is already paid for: it commits even
// after the context was cancelled.
func (d *DB) WriteFinished(change func(*Tx) error) error {
	ctx := d.ctx
	d.ctx = context.WithoutCancel(ctx)
	defer func() { d.ctx = ctx }()
	return d.Write(change)
}

// Read runs look on one snapshot of the file. Writers cannot commit until it
// returns, so look should not wait for anything else.
func (d *DB) Read(look func() error) error {
	if d.reading {
		return look()
	}
	if err := d.execOnce("SAVEPOINT reading"); err != nil {
		return err
	}
	d.reading = true
	defer func() {
		d.reading = false
		d.functions.Forget()
		d.execOnce("RELEASE reading")
	}()
	if err := d.dropCachesIfChanged(); err != nil {
		return err
	}
	return look()
}

// errReplaced means that the open file is no longer the one at its path.
var errReplaced = errors.New("the database file was replaced")

func (d *DB) transact(change func(*Tx) error) error {
	if err := d.patiently(func() error { return d.execOnce("BEGIN IMMEDIATE") }); err != nil {
		return err
	}
	spill, err := d.handle.watchSpill()
	if err != nil {
		d.execOnce("ROLLBACK")
		return d.explain(err)
	}
	defer spill.abandon()
	tx := d.newTx()
	d.tx = tx
	clear(d.headers)
	defer func() { d.tx = nil }()
	err = change(tx)
	if err == nil {
		tx.FlushTexts()
		tx.FlushPack()
		err = tx.Err()
	}
	tx.closeStatements()
	if err == nil {
		err = d.patiently(spill.finish)
	}
	if err == nil {
		err = d.patiently(func() error { return d.execOnce("COMMIT") })
	}
	if err != nil {
		// This fails harmlessly where SQLite has already rolled back.
		d.execOnce("ROLLBACK")
		d.packs = packCache{}
	}
	return err
}

func (d *DB) newTx() *Tx {
	return &Tx{DB: d, statements: map[string]*sql.Stmt{}, itemIDs: map[string]int64{}}
}

func (tx *Tx) closeStatements() {
	for _, statement := range tx.statements {
		statement.Close()
	}
}

// Err returns the transaction's first failure, or the context's.
func (tx *Tx) Err() error {
	if tx.err == nil {
		tx.err = tx.ctx.Err()
	}
	return tx.err
}

// Fail makes an error stick to the transaction, and returns its first one.
func (tx *Tx) Fail(err error) error {
	if tx.err == nil {
		tx.err = tx.explain(err)
	}
	return tx.err
}

func (tx *Tx) prepared(query string) *sql.Stmt {
	if tx.Err() != nil {
		return nil
	}
	statement, ok := tx.statements[query]
	if !ok {
		var err error
		if statement, err = tx.conn.PrepareContext(context.Background(), query); tx.Fail(err) != nil {
			return nil
		}
		tx.statements[query] = statement
	}
	return statement
}

// Exec runs a statement. A failure sticks to the transaction.
func (tx *Tx) Exec(query string, args ...any) error {
	_, err := tx.insert(query, args...)
	return err
}

// insert runs a statement and returns the row id that it made.
func (tx *Tx) insert(query string, args ...any) (int64, error) {
	if tx.rehearsal != nil {
		return 0, tx.Err()
	}
	statement := tx.prepared(query)
	if statement == nil {
		return 0, tx.err
	}
	result, err := statement.Exec(args...)
	if tx.Fail(err) != nil {
		return 0, tx.err
	}
	return result.LastInsertId()
}

// Find reads a prepared query's first row, and reports whether there was one.
func (tx *Tx) Find(query string, args []any, into ...any) bool {
	statement := tx.prepared(query)
	if statement == nil {
		return false
	}
	err := statement.QueryRow(args...).Scan(into...)
	return !errors.Is(err, sql.ErrNoRows) && tx.Fail(err) == nil
}

// rowsPerStatement is where batching stops paying.
const rowsPerStatement = 100

// batch inserts rows many to a statement. Failures stick to its transaction.
type batch struct {
	tx         *Tx
	head, row  string
	parameters int
	args       []any
}

// newBatch takes "table (columns)" and one row of VALUES, such as "(7, ?, ?)".
// OR FAIL spares SQLite a statement journal: any failure undoes the whole transaction.
func (tx *Tx) newBatch(into, row string) *batch {
	return &batch{tx: tx, head: "INSERT OR FAIL INTO " + into + " VALUES ", row: row, parameters: strings.Count(row, "?")}
}

func (b *batch) add(args ...any) {
	if b.args = append(b.args, args...); len(b.args) == b.parameters*rowsPerStatement {
		b.flush()
	}
}

func (b *batch) flush() error {
	if rows := len(b.args) / b.parameters; rows > 0 {
		b.tx.Exec(b.head+repeatList(b.row, rows), b.args...)
		b.args = b.args[:0]
	}
	return b.tx.Err()
}

func repeatList(element string, n int) string {
	return strings.TrimSuffix(strings.Repeat(element+",", n), ",")
}

// internItems gives every key an id, new ones in key order so that later
// inserts by item arrive sorted.
func (tx *Tx) internItems(keys []string) error {
	slices.Sort(keys)
	keys = slices.Compact(keys)
	tx.internPrivateKeys(keys)
	var lastID int64
	tx.Find("SELECT coalesce(max(id), 0) FROM items", nil, &lastID)
	if lastID > 0 {
		for chunk := range slices.Chunk(keys, 5*rowsPerStatement) {
			args := make([]any, len(chunk))
			for i, key := range chunk {
				args[i] = key
			}
			tx.Fail(tx.EachRow("SELECT id, key FROM items WHERE key IN ("+repeatList("?", len(chunk))+")", args, func(rows *sql.Rows) error {
				var id int64
				var key string
				err := rows.Scan(&id, &key)
				tx.itemIDs[key] = id
				return err
			}))
		}
	}
	items := tx.newBatch("items (id, key)", "(?, ?)")
	for _, key := range keys {
		if tx.itemIDs[key] == 0 {
			lastID++
			tx.itemIDs[key] = lastID
			items.add(lastID, key)
		}
	}
	return items.flush()
}
