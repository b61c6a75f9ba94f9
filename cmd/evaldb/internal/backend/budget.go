package backend

import (
	"fmt"
	"sync"

	"evaldb/internal/fault"
)

// Budget adds up what one command pays for calls. It is safe for concurrent use.
type Budget struct {
	// Limit is in dollars, and nil if there is none.
	Limit *float64

	mu                     sync.Mutex
	dollars                float64
	calls, callsWithNoCost int
}

// Spend counts one call.
func (b *Budget) Spend(dollars float64, known bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.dollars, b.calls = b.dollars+dollars, b.calls+1; !known {
		b.callsWithNoCost++
	}
}

// Spent returns the dollars and calls so far. The dollars are known only if every call's are.
func (b *Budget) Spent() (dollars float64, calls int, known bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.dollars, b.calls, b.callsWithNoCost == 0
}

// Check returns an error once no further call may start.
func (b *Budget) Check() error {
	switch dollars, _, known := b.Spent(); {
	case b.Limit == nil:
	case !known:
		return fault.New("--max-cost cannot be kept, since the cost of a call is unknown").
			WithHint("Add to the backend, in dollars for a million tokens: price: {input: 0.15, output: 0.60}\nIf the server reports no token counts, bound the run with --limit instead")
	case dollars >= *b.Limit:
		return fault.New("stopped at --max-cost: $%.4g is spent", dollars).WithHint("Repeat the command to spend as much again, or raise the limit")
	}
	return nil
}

// String words the spending, and is empty before the first call.
func (b *Budget) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.callsWithNoCost {
	case b.calls:
		if b.calls == 0 {
			return ""
		}
		return fmt.Sprintf("%d calls, of unknown cost", b.calls)
	case 0:
		return fmt.Sprintf("$%.4g spent on %d calls", b.dollars, b.calls)
	}
	return fmt.Sprintf("$%.4g spent on %d calls, and %d more are of unknown cost", b.dollars, b.calls-b.callsWithNoCost, b.callsWithNoCost)
}

// Gate lets one model's calls start only while the budget can also pay for those in flight.
// It expects each to cost as much as the dearest so far, and trusts that as far as the calls that it has seen.
type Gate struct {
	budget           *Budget
	changed          *sync.Cond
	inFlight, priced int
	dearest          float64
}

// NewGate starts with a single call, since the cost of a model's calls is not known before.
func (b *Budget) NewGate() *Gate { return &Gate{budget: b, changed: sync.NewCond(new(sync.Mutex))} }

// Enter waits until a call may start. Unless it fails, the caller must Leave.
func (g *Gate) Enter() error {
	g.changed.L.Lock()
	defer g.changed.L.Unlock()
	for ; ; g.changed.Wait() {
		if err := g.budget.Check(); err != nil {
			return err
		}
		spent, _, _ := g.budget.Spent()
		if limit := g.budget.Limit; limit == nil || g.inFlight <= g.priced && spent+float64(g.inFlight)*g.dearest < *limit {
			g.inFlight++
			return nil
		}
	}
}

// Leave ends a call, and counts what was billed for it, retries included. Each bill is the scores that Price.Of reads.
func (g *Gate) Leave(price *Price, bills []map[string]float64) {
	g.changed.L.Lock()
	defer g.changed.L.Unlock()
	for _, bill := range bills {
		dollars, known := price.Of(bill)
		g.budget.Spend(dollars, known)
		g.priced, g.dearest = g.priced+1, max(g.dearest, dollars)
	}
	g.inFlight--
	g.changed.Broadcast()
}
