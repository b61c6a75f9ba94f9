package backend

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Batch is the items that a backend is to answer. Its functions take an
// index into Items. They are safe for concurrent use until Backend.Answer
// returns, and an error from either must stop the work.
type Batch struct {
	Items []Item
	Options
	Budget *Budget
	// Load reads an item's texts. It is fastest when called in order.
	Load func(i int) (LoadedItem, error)
	// Deliver caches an answer.
	Deliver func(i int, answer Answer) error
	// Note tells the user something.
	Note func(format string, args ...any)
}

// Each answers the items in order, jobs at a time, and delivers each answer
// as it arrives. After the first error it starts no more, but it waits for the
// calls in flight and keeps their answers, which may already be paid for.
// answer is told through its context that a call which has not started is no longer wanted.
func (b Batch) Each(ctx context.Context, jobs int, answer func(wanted context.Context, loaded LoadedItem) (Answer, error)) error {
	group, stopped := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(max(jobs, 1), len(b.Items)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(b.Items) && stopped.Err() == nil; i = int(next.Add(1)) - 1 {
				loaded, err := b.Load(i)
				if err != nil {
					return err
				}
				result, err := answer(stopped, loaded)
				if err != nil {
					return err
				}
				if err := b.Deliver(i, result); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Slice returns the part of the batch from one index up to another.
func (b Batch) Slice(from, to int) Batch {
	part := b
	part.Items = b.Items[from:to]
	part.Load = func(i int) (LoadedItem, error) { return b.Load(from + i) }
	part.Deliver = func(i int, answer Answer) error { return b.Deliver(from+i, answer) }
	return part
}
