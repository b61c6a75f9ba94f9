package db

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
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
		if isStillNamed(lock) {
			return func() { endTurn(lock) }, nil
		}
		lock.Close()
	}
}

// isStillNamed matters because the process before removes the file as it leaves, and a lock on a removed file keeps no one out.
func isStillNamed(lock *flock.Flock) bool {
	locked, lockedErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return errors.Join(lockedErr, namedErr) == nil && os.SameFile(locked, named)
}

func endTurn(lock *flock.Flock) {
	// Windows removes no file that is open, so there it goes once it is closed.
	removed := os.Remove(lock.Path()) == nil
	if lock.Close(); !removed {
		os.Remove(lock.Path())
	}
}

// endAbandonedTurns removes the lock files of processes that were killed, whose work may never be done again.
func (d *DB) endAbandonedTurns() {
	file, err := filepath.EvalSymlinks(d.file)
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(filepath.Dir(file))
	for _, entry := range entries {
		hash, isTurn := strings.CutPrefix(entry.Name(), filepath.Base(file)+TurnSuffix)
		if !isTurn || len(hash) != len(Digest{}.Short()) || strings.Trim(hash, "0123456789abcdef") != "" {
			continue
		}
		lock := flock.New(file + TurnSuffix + hash)
		if held, _ := lock.TryLock(); held && isStillNamed(lock) {
			endTurn(lock)
		}
		lock.Close()
	}
}
