package db

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// When a write outgrows SQLite's cache, SQLite spills pages to the file, and shuts readers out from then until the commit.
// A write-ahead log would avoid that, but needs further files even to be read, and never spilling needs memory for the whole write.
//
// A spill stands between SQLite and the file until the commit, and keeps what readers can see unchanged. They take the number
// of pages from the file's header, so new pages go straight to its end. Changed pages wait in memory. SQLite has synced
// the journal before it spills either kind, so a kill is undone as always.

// mostHeldBytes bounds the changed pages that wait. Past it they are written, and readers wait for the commit.
var mostHeldBytes = 128 << 20

type spill struct {
	file    uintptr // SQLite's sqlite3_file, which starts with a pointer to its methods
	stock   uintptr // those methods
	methods uintptr // the copy that is in their place, or 0 once they are back
	visible int64   // the size of the file that readers see
	begun   bool    // SQLite believes that it holds the exclusive lock
	held    map[int64][]byte
}

// spills finds a *spill by its file.
var spills sync.Map

// The signatures of SQLite's methods of a file, and their places in its table of them.
type (
	lockMethod func(tls *libc.TLS, file uintptr, level int32) int32
	pageMethod func(tls *libc.TLS, file, page uintptr, size int32, offset int64) int32
	sizeMethod func(tls *libc.TLS, file, size uintptr) int32
)

const (
	methodsSize = unsafe.Sizeof(sqlite3.Tsqlite3_io_methods{})
	readAt      = unsafe.Offsetof(sqlite3.Tsqlite3_io_methods{}.FxRead)
	writeAt     = unsafe.Offsetof(sqlite3.Tsqlite3_io_methods{}.FxWrite)
	sizeAt      = unsafe.Offsetof(sqlite3.Tsqlite3_io_methods{}.FxFileSize)
	lockAt      = unsafe.Offsetof(sqlite3.Tsqlite3_io_methods{}.FxLock)
	unlockAt    = unsafe.Offsetof(sqlite3.Tsqlite3_io_methods{}.FxUnlock)
)

// The driver's C function pointers are Go function values. Those of top-level functions never move.

func method[F any](methods, at uintptr) F {
	pointer := libc.AtomicLoadPUintptr(methods + at)
	return *(*F)(unsafe.Pointer(&pointer))
}

func setMethod[F any](methods, at uintptr, f F) {
	libc.AtomicStorePUintptr(methods+at, *(*uintptr)(unsafe.Pointer(&f)))
}

// watchSpill starts on a connection that has just begun to write.
func (h handle) watchSpill() (*spill, error) {
	const resultBytes = 8
	tls := libc.NewTLS()
	defer tls.Close()
	result := tls.Alloc(resultBytes)
	defer tls.Free(resultBytes)
	if code := sqlite3.Xsqlite3_file_control(tls, uintptr(h), 0, sqlite3.SQLITE_FCNTL_FILE_POINTER, result); code != sqlite3.SQLITE_OK {
		return nil, fileError(code)
	}
	s := &spill{file: libc.AtomicLoadPUintptr(result), held: map[int64][]byte{}}
	s.stock = libc.AtomicLoadPUintptr(s.file)
	if code := method[sizeMethod](s.stock, sizeAt)(tls, s.file, result); code != sqlite3.SQLITE_OK {
		return nil, fileError(code)
	}
	s.visible = libc.AtomicLoadPInt64(result)
	if s.methods = sqlite3.Xsqlite3_malloc(tls, int32(methodsSize)); s.methods == 0 {
		return nil, fileError(sqlite3.SQLITE_NOMEM)
	}
	copy(libc.GoBytes(s.methods, int(methodsSize)), libc.GoBytes(s.stock, int(methodsSize)))
	setMethod[pageMethod](s.methods, readAt, readSpilling)
	setMethod[pageMethod](s.methods, writeAt, writeSpilling)
	setMethod[lockMethod](s.methods, lockAt, lockSpilling)
	setMethod[lockMethod](s.methods, unlockAt, unlockSpilling)
	spills.Store(s.file, s)
	libc.AtomicStorePUintptr(s.file, s.methods)
	return s, nil
}

func spillOf(file uintptr) *spill {
	s, _ := spills.Load(file)
	return s.(*spill)
}

func lockSpilling(tls *libc.TLS, file uintptr, level int32) int32 {
	s := spillOf(file)
	if level == sqlite3.SQLITE_LOCK_EXCLUSIVE {
		s.begun = true
		return sqlite3.SQLITE_OK
	}
	return method[lockMethod](s.stock, lockAt)(tls, file, level)
}

// unlockSpilling ends a write that was undone, which SQLite may do by itself after a failure.
func unlockSpilling(tls *libc.TLS, file uintptr, level int32) int32 {
	s := spillOf(file)
	s.detach(tls)
	return method[lockMethod](s.stock, unlockAt)(tls, file, level)
}

func readSpilling(tls *libc.TLS, file, page uintptr, size int32, offset int64) int32 {
	s := spillOf(file)
	if held, changed := s.held[offset]; changed {
		copy(libc.GoBytes(page, int(size)), held)
		return sqlite3.SQLITE_OK
	}
	return method[pageMethod](s.stock, readAt)(tls, file, page, size, offset)
}

func writeSpilling(tls *libc.TLS, file, page uintptr, size int32, offset int64) int32 {
	s := spillOf(file)
	if offset >= s.visible {
		return method[pageMethod](s.stock, writeAt)(tls, file, page, size, offset)
	}
	s.held[offset] = append(s.held[offset][:0], libc.GoBytes(page, int(size))...)
	if len(s.held)*int(size) > mostHeldBytes {
		// While a reader is still at work, the next page tries again.
		if code := s.writeHeld(tls); code != sqlite3.SQLITE_BUSY {
			return code
		}
	}
	return sqlite3.SQLITE_OK
}

// writeHeld takes the lock that SQLite believes it has, and leaves the file as SQLite believes it is.
func (s *spill) writeHeld(tls *libc.TLS) (code int32) {
	if s.begun {
		if code = method[lockMethod](s.stock, lockAt)(tls, s.file, sqlite3.SQLITE_LOCK_EXCLUSIVE); code != sqlite3.SQLITE_OK {
			return code
		}
	}
	// Should a page fail, the journal must be played back on the file itself.
	defer s.detach(tls)
	for _, offset := range slices.Sorted(maps.Keys(s.held)) {
		size := len(s.held[offset])
		page := tls.Alloc(size)
		copy(libc.GoBytes(page, size), s.held[offset])
		code = method[pageMethod](s.stock, writeAt)(tls, s.file, page, int32(size), offset)
		if tls.Free(size); code != sqlite3.SQLITE_OK {
			break
		}
	}
	return code
}

func (s *spill) detach(tls *libc.TLS) {
	libc.AtomicStorePUintptr(s.file, s.stock)
	spills.Delete(s.file)
	sqlite3.Xsqlite3_free(tls, s.methods)
	s.methods, s.held = 0, nil
}

// finish readies the file for the commit. It is busy for as long as a reader is at work.
func (s *spill) finish() error {
	if s.methods == 0 {
		return nil
	}
	tls := libc.NewTLS()
	defer tls.Close()
	code := s.writeHeld(tls)
	for waited := int32(0); code == sqlite3.SQLITE_BUSY && waited < busyMilliseconds; code = s.writeHeld(tls) {
		waited += sqlite3.Xsqlite3_sleep(tls, 5)
	}
	if code != sqlite3.SQLITE_OK {
		return fileError(code)
	}
	return nil
}

// abandon follows a rollback.
func (s *spill) abandon() {
	if s.methods != 0 {
		tls := libc.NewTLS()
		defer tls.Close()
		s.detach(tls)
	}
}

// fileError is a result code that did not come through the driver.
type fileError int32

func (e fileError) Error() string { return fmt.Sprintf("SQLite error %d", int(e)) }
func (e fileError) Code() int     { return int(e) }
