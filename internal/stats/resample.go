package stats

import (
	"context"
	"math"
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

// stream is a SplitMix64 generator, which can jump to any position at once.
type stream uint64

const streamStep = 0x9e3779b97f4a7c15

// newStream returns the stream with the given number. Changing the seed changes every resampled p.
func newStream(number int) stream {
	const seed stream = 0x6576616c6462
	start := seed.from(number)
	return stream(start.next())
}

func (s stream) from(position int) stream { return s + stream(position)*streamStep }

func (s *stream) next() uint64 {
	*s += streamStep
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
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
type tables[T summable] [blockSize / 8][256]T

// fill covers the first block of terms.
func (t *tables[T]) fill(terms []T, signed bool) {
	for i := range t {
		fillSums(t[i][:], terms[min(8*i, len(terms)):], signed)
	}
}

// addMasked adds to each sum the block's total under that draw's mask.
func (t *tables[T]) addMasked(sums []T, masks []uint64) {
	sums = sums[:len(masks)]
	for i, m := range masks {
		low, high := uint32(m), uint32(m>>32)
		sums[i] += ((t[0][byte(low)] + t[1][byte(low>>8)]) + (t[2][byte(low>>16)] + t[3][low>>24])) +
			((t[4][byte(high)] + t[5][byte(high>>8)]) + (t[6][byte(high>>16)] + t[7][high>>24]))
	}
}

// randomSignSums returns, for each of the draws from first to first+count, the sum of terms under random signs.
func randomSignSums[T summable](ctx context.Context, terms []T, first, count int) []T {
	sums, masks := make([]T, count), make([]uint64, count)
	var t tables[T]
	for block := 0; block*blockSize < len(terms) && ctx.Err() == nil; block++ {
		newStream(block).from(first).fill(masks)
		t.fill(terms[block*blockSize:], true)
		t.addMasked(sums, masks)
	}
	return sums
}

func (s stream) fill(words []uint64) {
	for i := range words {
		words[i] = s.next()
	}
}
