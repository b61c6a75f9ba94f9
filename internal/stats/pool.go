package stats

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

// pool holds both samples' values, sorted and centred. A split chooses size of
// them, and Welch's t follows from the sum of the chosen terms alone.
type pool struct {
	terms []complex128 // each value, with its square as the imaginary part
	total complex128
	size  int // of the smaller sample

	// Bounds on the rounding error of a difference of means, and relatively of a sum of squares.
	meanSlack, squareSlack float64
}

// newPool sorts values in place.
func newPool(values []float64, size int) *pool {
	slices.Sort(values)
	centred := deviations(values)
	p := &pool{terms: make([]complex128, len(values)), size: size}
	var sum, squares exactSum
	for i, v := range centred {
		p.terms[i] = complex(v, float64(v*v))
		sum.add(v)
		squares.add(v * v)
	}
	p.total = complex(sum.value(), squares.value())
	n := float64(len(values))
	p.meanSlack = roundoff * (maxAbs(values) + float64(n*maxAbs(centred)))
	p.squareSlack = roundoff * math.Sqrt(n)
	return p
}

// statistic returns the largest |t| that rounding allows for the split whose chosen terms add up to chosen.
func (p *pool) statistic(chosen complex128) float64 {
	rest := p.total - chosen
	k, m := float64(p.size), float64(len(p.terms)-p.size)
	meanChosen, meanRest := real(chosen)/k, real(rest)/m
	slack := float64(p.squareSlack * imag(p.total))
	variance := max(0, imag(chosen)-float64(real(chosen)*meanChosen)-slack)/(k*(k-1)) +
		max(0, imag(rest)-float64(real(rest)*meanRest)-slack)/(m*(m-1))
	if variance == 0 {
		return math.Inf(1)
	}
	return (math.Abs(meanChosen-meanRest) + p.meanSlack) / math.Sqrt(variance)
}

// enumerate appends the statistic of each way to add missing more terms, from start on, to chosen.
func (p *pool) enumerate(all []float64, start, missing int, chosen complex128) []float64 {
	if missing == 0 {
		return append(all, p.statistic(chosen))
	}
	for i := start; i+missing <= len(p.terms); i++ {
		all = p.enumerate(all, i+1, missing-1, chosen+p.terms[i])
	}
	return all
}

// extremeShare estimates the smallest p that these values allow: the share of
// splits that choose the lowest or the highest of them, which ties can make large.
func (p *pool) extremeShare() float64 {
	n := len(p.terms)
	share := func(at func(rank int) complex128) float64 {
		edge, beyond := at(p.size-1), 0
		for at(beyond) != edge {
			beyond++
		}
		tied := 0
		for beyond+tied < n && at(beyond+tied) == edge {
			tied++
		}
		// C(tied, size-beyond) / C(n, size), as a product that stays in range.
		product := 1.0
		for i := range p.size {
			if i < beyond {
				product *= float64(p.size-i) / float64(n-i)
			} else {
				product *= float64(tied-i+beyond) / float64(n-i)
			}
		}
		return product
	}
	low := share(func(rank int) complex128 { return p.terms[rank] })
	high := share(func(rank int) complex128 { return p.terms[n-1-rank] })
	if 2*p.size == n { // then each split has a mirror image
		return low + high
	}
	return min(low, high)
}

// resample returns the chosen sums of the random splits from first to first+count.
//
// Each term is first chosen independently, with about the right chance, which lets
// tables do most of the adding. Random terms are then added or removed until the
// size is right. No step favours a term, so all splits are equally likely.
func (p *pool) resample(ctx context.Context, first, count int) []complex128 {
	sums, sizes := make([]complex128, count), make([]int, count)
	n := len(p.terms)
	chance := uint8(256 * p.size / n)
	if chance < 16 { // so few are chosen that picking each is quicker
		chance = 0
	}
	var t tables[complex128]
	masks := make([]uint64, count)
	for block := 0; chance > 0 && block*blockSize < n && ctx.Err() == nil; block++ {
		random := newStream(block)
		inRange := ^uint64(0) >> max(0, (block+1)*blockSize-n)
		for i := range masks {
			masks[i] = biasedMask(random, first+i, chance) & inRange
			sizes[i] += bits.OnesCount64(masks[i])
		}
		t.fill(p.terms[block*blockSize:], false)
		t.addMasked(sums, masks)
	}

	movedIn := make([]int32, n) // the last draw, counted from 1, that added or removed each term
	for i := 0; i < count && ctx.Err() == nil; i++ {
		random := newStream(-1 - (first + i))
		for size := sizes[i]; size != p.size; {
			pick, _ := bits.Mul64(random.next(), uint64(n))
			chosen := biasedMask(newStream(int(pick/blockSize)), first+i, chance)>>(pick%blockSize)&1 == 1
			if movedIn[pick] == int32(i+1) || chosen != (size > p.size) {
				continue
			}
			movedIn[pick] = int32(i + 1)
			if chosen {
				sums[i] -= p.terms[pick]
				size--
			} else {
				sums[i] += p.terms[pick]
				size++
			}
		}
	}
	return sums
}

// biasedMask returns a draw's 64 bits, each set with probability chance/256.
func biasedMask(random stream, draw int, chance uint8) (mask uint64) {
	random = random.from(8 * draw)
	for digit := bits.TrailingZeros8(chance); digit < 8; digit++ {
		if chance>>digit&1 == 1 {
			mask |= random.next()
		} else {
			mask &= random.next()
		}
	}
	return mask
}
