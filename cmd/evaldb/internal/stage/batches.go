package stage

import (
	"runtime"
	"sync"
	"sync/atomic"

	"evaldb/db"
)

// InTextBatches reads the texts of n items a bounded batch at a time. visit is
// given the index of the batch's first item and, for each item, its texts.
func (e *Env) InTextBatches(n int, textsOf func(i int) []*db.Text, visit func(from int, batch [][]db.Content) error) error {
	for from, to := range db.TextBatches(n, textsOf) {
		batch, err := e.DB.ReadTextBatch(from, to, textsOf)
		if err != nil {
			return err
		}
		if err := visit(from, batch); err != nil {
			return err
		}
		if err := e.Ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// OnAllCores calls work for each index below n, and stops early if the context is cancelled.
func (e *Env) OnAllCores(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && e.Ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
