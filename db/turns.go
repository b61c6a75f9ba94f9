package db

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"evaldb/internal/fault"
)

// TurnSuffix and a hash follow the database's name in that of a lock file.
const TurnSuffix = "-asking-"

// TakeTurn waits until no other process is doing some work on this file, and keeps others from it until release is called.
// It calls waiting if it has to wait. The system ends the turn of a process that is killed.
func (d *DB) TakeTurn(work Digest, waiting func()) (release func(), err error) {
	file, err := filepath.EvalSymlinks(d.file)
	if err != nil {
		return nil, err
	}
	for {
		lock := flock.New(file + TurnSuffix + work.Short())
		held, err := lock.TryLock()
		if err == nil && !held {
			waiting()
			_, err = lock.TryLockContext(d.ctx, 50*time.Millisecond)
		}
		if err != nil {
			return nil, cmp.Or[error](d.ctx.Err(), fault.At(d.Path, "cannot make a lock file beside it: %w", err).WithHint("Check the folder's permissions and free space"))
		}
		// The process before removes the file as it leaves, and a lock on a removed file keeps no one out.
		locked, lockedErr := lock.Stat()
		named, namedErr := os.Stat(lock.Path())
		if errors.Join(lockedErr, namedErr) == nil && os.SameFile(locked, named) {
			return func() {
				// Windows removes no file that is open, so there it goes once it is closed.
				removed := os.Remove(lock.Path()) == nil
				if lock.Close(); !removed {
					os.Remove(lock.Path())
				}
			}, nil
		}
		lock.Close()
	}
}
