package ask

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"evaldb/db"
)

// connections is how many questions a Pool answers at once.
const connections = 3

// Pool answers several requests about one file at once. It holds no lock on the
// file between them, and notices when another process changes or replaces it.
type Pool struct {
	ctx     context.Context
	path    string
	options db.Options

	// Questions hold turn for reading, and replacing the connections holds it for writing.
	turn      sync.RWMutex
	idle      chan *db.DB
	connected chan struct{} // has an entry for each open connection
	opened    fs.FileInfo   // the file as it was when the connections were opened
	memo      *memo
	// written covers a change that leaves the file's size and time as they were.
	written atomic.Bool
	// apart has the connections of ReadApart, which are opened when they are first needed.
	apart *Pool
}

// OpenPool opens a file for reading.
func OpenPool(ctx context.Context, path string, options db.Options) (*Pool, error) {
	poolOf := func(size int) *Pool {
		return &Pool{ctx: ctx, path: path, options: options, idle: make(chan *db.DB, size), connected: make(chan struct{}, size)}
	}
	p := poolOf(connections)
	p.apart = poolOf(2)
	if err := p.reopen(); err != nil {
		return nil, err
	}
	return p, nil
}

// Read lends look an Asker that sees one snapshot of the file. Cancelling ctx stops its queries.
func (p *Pool) Read(ctx context.Context, look func(*Asker) error) error {
	for p.turn.RLock(); p.isStale(); p.turn.RLock() {
		p.turn.RUnlock()
		if err := p.reopen(); err != nil {
			return err
		}
	}
	defer p.turn.RUnlock()
	d, err := p.borrow(ctx)
	if err != nil {
		return err
	}
	defer func() { p.idle <- d }()
	return d.Read(func() error {
		a := &Asker{ctx: ctx, db: d}
		// Another process may have written while this request waited for a connection.
		if !p.isStale() {
			a.memo = p.memo
		}
		return look(a)
	})
}

// borrow opens a further connection only when all are busy, since each label that is saved closes them.
func (p *Pool) borrow(ctx context.Context) (*db.DB, error) {
	select {
	case d := <-p.idle:
		return d, nil
	default:
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case d := <-p.idle:
		return d, nil
	case p.connected <- struct{}{}:
		d, err := db.Open(p.ctx, p.path, db.ReadOnly, p.options)
		if err != nil {
			<-p.connected
		}
		return d, err
	}
}

// writersPatience is how long a query of ReadApart may keep another command from finishing its write.
const writersPatience = 3 * time.Second

// ErrGaveWay ends such a query.
var ErrGaveWay = errors.New("the query was stopped, so that another command could write to the file")

// ReadApart is Read for a query that may never end. It keeps no other question waiting, and gives way to a writer.
func (p *Pool) ReadApart(ctx context.Context, look func(*Asker) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := p.apart.Read(ctx, func(a *Asker) error {
		defer a.db.AfterWriterWaits(writersPatience, func() { stop(ErrGaveWay) })()
		return look(a)
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Write opens the file for writing. Questions are answered while it waits for another process, and the end of the pool's context does not stop it.
func (p *Pool) Write(change func(*db.DB) error) error {
	d, err := db.Open(context.WithoutCancel(p.ctx), p.path, db.ReadWrite, p.options)
	if err != nil {
		return err
	}
	defer p.written.Store(true)
	defer p.apart.written.Store(true)
	return errors.Join(change(d), d.Close())
}

func (p *Pool) isStale() bool {
	now, err := os.Stat(p.path)
	return err != nil || p.opened == nil || p.written.Load() || !os.SameFile(now, p.opened) || now.Size() != p.opened.Size() || !now.ModTime().Equal(p.opened.ModTime())
}

// reopen starts afresh, since a connection to a compressed or older file reads a copy of it.
func (p *Pool) reopen() error {
	p.turn.Lock()
	defer p.turn.Unlock()
	if !p.isStale() {
		return nil
	}
	p.disconnect()
	p.written.Store(false)
	before, _ := os.Stat(p.path) // db.Open explains a missing file
	d, err := p.borrow(context.Background())
	if err != nil {
		return err
	}
	p.idle <- d
	p.opened, p.memo = before, &memo{}
	return nil
}

func (p *Pool) disconnect() (err error) {
	for p.opened = nil; len(p.idle) > 0; <-p.connected {
		err = errors.Join(err, (<-p.idle).Close())
	}
	return err
}

// Close waits for the questions in hand, and releases the file.
func (p *Pool) Close() error {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.apart != nil {
		return errors.Join(p.apart.Close(), p.disconnect())
	}
	return p.disconnect()
}

// ReadOnly reports whether the file is compressed, or may not be changed.
// Ask before any Write: it closes the file, and POSIX then drops every lock that this process has on it.
func (p *Pool) ReadOnly() bool {
	p.turn.Lock()
	defer p.turn.Unlock()
	file, err := os.OpenFile(p.path, os.O_WRONLY, 0)
	if err != nil {
		return true
	}
	defer file.Close()
	info, err := file.Stat()
	return err != nil || info.Mode()&0o222 == 0 || strings.HasSuffix(p.path, ".zst")
}
