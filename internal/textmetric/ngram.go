package textmetric

import (
	"math/bits"
	"slices"
	"sync"
)

const maxOrder = 6

// gram is an n-gram in one text: where its next symbol is, and the slot that identifies it.
type gram struct{ next, slot int32 }

type gramSlot struct {
	key       uint64 // the slot of all but the last symbol, plus 1, and that symbol; 0 if free
	unmatched int32  // occurrences in the reference that the output has not used up
	shared    bool
}

// gramCounter is working memory, pooled because chrF would otherwise spend its time allocating.
type gramCounter struct {
	slots             []gramSlot
	output, reference []gram
}

var gramCounters = sync.Pool{New: func() any { return new(gramCounter) }}

// matchingGrams returns at index n-1, for each n up to orders, how many of the
// output's n-grams the reference has, counting each of the reference's once.
//
// An n-gram is a shared (n-1)-gram and one more symbol, so its key fits a word,
// and each order has fewer places left to look at.
func matchingGrams(output, reference []int32, orders int) (matches [maxOrder]int) {
	c := gramCounters.Get().(*gramCounter)
	defer gramCounters.Put(c)
	c.output, c.reference = emptyGrams(c.output, len(output)), emptyGrams(c.reference, len(reference))
	for order := range orders {
		c.countReference(reference)
		matches[order] = c.matchOutput(output)
		kept := c.reference[:0]
		for _, g := range c.reference {
			if c.slots[g.slot].shared && int(g.next) < len(reference) {
				kept = append(kept, g)
			}
		}
		c.reference = kept
	}
	return matches
}

func emptyGrams(grams []gram, n int) []gram {
	grams = slices.Grow(grams[:0], n)[:n]
	for i := range grams {
		grams[i] = gram{next: int32(i)}
	}
	return grams
}

// countReference extends the reference's grams by a symbol, and counts them in a fresh table.
func (c *gramCounter) countReference(symbols []int32) {
	size := 1 << bits.Len(uint(2*len(c.reference)))
	c.slots = slices.Grow(c.slots[:0], size)[:size]
	clear(c.slots)
	for i, g := range c.reference {
		key, at := c.find(g, symbols)
		c.slots[at].key = key
		c.slots[at].unmatched++
		c.reference[i] = gram{g.next + 1, int32(at)}
	}
}

// matchOutput extends the output's grams by a symbol, and keeps those that the reference has.
func (c *gramCounter) matchOutput(symbols []int32) (matches int) {
	kept := c.output[:0]
	for _, g := range c.output {
		_, at := c.find(g, symbols)
		slot := &c.slots[at]
		if slot.key == 0 {
			continue
		}
		slot.shared = true
		used := min(slot.unmatched, 1)
		slot.unmatched -= used
		matches += int(used)
		if int(g.next)+1 < len(symbols) {
			kept = append(kept, gram{g.next + 1, int32(at)})
		}
	}
	c.output = kept
	return matches
}

// find returns the key of g with its next symbol, and the slot that holds or would hold it.
func (c *gramCounter) find(g gram, symbols []int32) (key uint64, at int) {
	key = uint64(g.slot+1)<<32 | uint64(symbols[g.next])
	start, _ := bits.Mul64(key*0x9e3779b97f4a7c15, uint64(len(c.slots)))
	at = int(start)
	for c.slots[at].key != key && c.slots[at].key != 0 {
		at = (at + 1) & (len(c.slots) - 1)
	}
	return key, at
}

// gramCount returns how many n-grams a sequence has.
func gramCount(symbols []int32, n int) int { return max(0, len(symbols)-n+1) }
