package stats

import (
	"context"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// blockSize is how many terms one random word covers. Their tables fit the L1 cache.
	blockSize = 64
	// maxBatch bounds memory, whatever the number of draws.
	maxBatch = 1 << 14
	// minSharedWork is the number of draws times terms from which more cores help.
	minSharedWork = 1 << 21
)

// resampledP shares the draws among all cores and returns (hits+1)/(draws+1).
// What a draw holds depends only on its number, not on the batch that it falls in.
func resampledP(ctx context.Context, draws, terms int, countHits func(ctx context.Context, first, count int) int) (float64, error) {
	workers := runtime.GOMAXPROCS(0)
	if int64(draws)*int64(terms) < minSharedWork {
		workers = 1
	}
	batch := min((draws+workers-1)/workers, maxBatch)
	var taken, hits atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for ctx.Err() == nil {
				first := int(taken.Add(int64(batch))) - batch
				if first >= draws {
					return
				}
				hits.Add(int64(countHits(ctx, first, min(batch, draws-first))))
			}
		})
	}
	group.Wait()
	if err := ctx.Err(); err != nil {
		return math.NaN(), err
	}
	return float64(hits.Load()+1) / float64(draws+1), nil
}

// stream is a wyrand generator, which can jump to any position at once.
type stream uint64

const streamStep = 0xa0761d6478bd642f

// newStream returns the stream with the given number. Changing the seed changes every resampled p.
func newStream(number int) stream {
	const seed stream = 0x6576616c6462
	return stream(seed.from(number).peek())
}

func (s stream) from(position int) stream { return s + stream(position)*streamStep }

// peek returns the word at the stream's position.
func (s stream) peek() uint64 {
	high, low := bits.Mul64(uint64(s), uint64(s)^0xe7037ed1a0b428db)
	return high ^ low
}

func (s *stream) next() uint64 {
	word := s.peek()
	*s = s.from(1)
	return word
}

// summable is one sum, or two that are carried side by side as a complex number.
type summable interface{ float64 | complex128 }

// fillSums sets sums[mask] to the total of the terms whose bit is set in mask,
// less the other terms if signed. Terms past the end of the slice are 0.
func fillSums[T summable](sums, terms []T, signed bool) {
	sums[0] = 0
	for bit, filled := 0, 1; filled < len(sums); bit, filled = bit+1, 2*filled {
		var set, unset T
		if bit < len(terms) {
			set = terms[bit]
		}
		if signed {
			unset = -set
		}
		lower, upper := sums[:filled], sums[filled:2*filled]
		for i, sum := range lower {
			lower[i], upper[i] = sum+unset, sum+set
		}
	}
}

// tables holds every sum of each 8 terms in a block, so that a random byte costs one look-up.
type tables[T summable] [2][4][256]T

// fill covers the first block of terms.
func (t *tables[T]) fill(terms []T, signed bool) {
	for i := range blockSize / 8 {
		fillSums(t[i/4][i%4][:], terms[min(8*i, len(terms)):], signed)
	}
}

// halfBlock returns the total of 32 terms under a mask.
// It is small enough to inline, which one function for the whole block is not.
func halfBlock[T summable](t *[4][256]T, mask uint32) T {
	return (t[0][byte(mask)] + t[1][byte(mask>>8)]) + (t[2][byte(mask>>16)] + t[3][mask>>24])
}

// addMasked adds to each sum the block's total under that draw's mask.
func (t *tables[T]) addMasked(sums []T, masks []uint64) {
	for i, mask := range masks {
		sums[i] += halfBlock(&t[0], uint32(mask)) + halfBlock(&t[1], uint32(mask>>32))
	}
}

// addRandom is addMasked with masks that are drawn as it goes. Most of a large test's time is spent here.
func (t *tables[T]) addRandom(sums []T, random stream) {
	for i := range sums {
		mask := random.peek()
		random = random.from(1)
		sums[i] += halfBlock(&t[0], uint32(mask)) + halfBlock(&t[1], uint32(mask>>32))
	}
}

// randomSignSums returns, for each of the draws from first to first+count, the sum of terms under random signs.
func randomSignSums[T summable](ctx context.Context, terms []T, first, count int) []T {
	sums := make([]T, count)
	var t tables[T]
	for block := 0; block*blockSize < len(terms) && ctx.Err() == nil; block++ {
		t.fill(terms[block*blockSize:], true)
		t.addRandom(sums, newStream(block).from(first))
	}
	return sums
}
