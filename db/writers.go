package db

import (
	"sync"
	"time"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// AfterWriterWaits calls giveWay once another connection has been writing for some time, since it cannot commit while this one reads.
// Call it between statements, and call stop before the file is closed.
func (d *DB) AfterWriterWaits(patience time.Duration, giveWay func()) (stop func()) {
	const resultBytes, checkAt = 8, unsafe.Offsetof(sqlite3.Tsqlite3_io_methods{}.FxCheckReservedLock)
	tls := libc.NewTLS()
	result := tls.Alloc(resultBytes)
	// Opening the file to look at its locks would make POSIX drop them, so SQLite's own handle is asked.
	sqlite3.Xsqlite3_file_control(tls, uintptr(d.handle), 0, sqlite3.SQLITE_FCNTL_FILE_POINTER, result)
	file := libc.AtomicLoadPUintptr(result)
	checkReserved := method[sizeMethod](libc.AtomicLoadPUintptr(file), checkAt)
	var watching sync.WaitGroup
	stopped := make(chan struct{})
	watching.Go(func() {
		defer tls.Close()
		defer tls.Free(resultBytes)
		for lastFree := time.Now(); time.Since(lastFree) < patience; {
			select {
			case <-stopped:
				return
			case <-time.After(patience / 20):
			}
			if checkReserved(tls, file, result) != sqlite3.SQLITE_OK || libc.AtomicLoadPInt32(result) == 0 {
				lastFree = time.Now()
			}
		}
		giveWay()
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}
