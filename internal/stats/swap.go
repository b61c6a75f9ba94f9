package stats

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
)

// A swapper counts hits: the ways of swapping runs within units whose difference
// is at least the observed one. A swap flips the sign of a unit's term. Terms are
// kept positive and sorted, so neither row order nor the runs' roles can matter.
type swapper interface {
	// enumerate counts over half of all swaps; the other half mirrors it.
	enumerate() int
	// resample counts over the draws from first to first+count.
	resample(ctx context.Context, first, count int) int
	// size is the number of terms.
	size() int
}

// swapP enumerates the swaps of few units, and draws among those of many. bound is an upper bound on p.
func swapP(ctx context.Context, swaps swapper, bound float64, o Options) (p float64, draws int, err error) {
	switch n := swaps.size(); {
	case n == 0:
		return 1, 0, nil
	case n <= maxEnumeratedUnits:
		return math.Ldexp(float64(swaps.enumerate()), 1-n), 0, nil
	default:
		return resampledP(ctx, o, n, bound, swaps.resample)
	}
}

// swapTailBound bounds the chance that a sum under random signs is z standard deviations from 0. That is
// at most 3.18 times the normal chance (Bentkus and Dzindzalieva), here by Sampford's bound on the latter.
func swapTailBound(z float64) float64 {
	if !(z > 2) {
		return 1
	}
	z = min(z, farthestZ)
	square := float64(z * z)
	return 2 * 3.18 * 4 * exp(-square/2) / math.Sqrt(2*math.Pi) / (float64(3*z) + math.Sqrt(square+8))
}

// sumSwapper serves when swaps move no weight, so that the difference is one signed sum.
type sumSwapper struct {
	terms     []float64
	threshold float64
	sd        float64   // of the sum under random signs
	sorting   sync.Once // put off, as a p often needs no swaps
}

// newSumSwapper takes over terms, of which those that are 0 are ties.
func newSumSwapper(terms []float64, rounding float64) *sumSwapper {
	observed, differing := total(terms), 0
	for _, term := range terms {
		terms[differing] = math.Abs(term)
		differing += oneIf(term != 0)
	}
	terms = terms[:differing]
	return &sumSwapper{terms: terms, threshold: float64(math.Abs(observed)*(1-tieTolerance)) - rounding, sd: norm(terms)}
}

func (s *sumSwapper) size() int          { return len(s.terms) }
func (s *sumSwapper) tailBound() float64 { return swapTailBound(s.threshold / s.sd) }

func (s *sumSwapper) sorted() []float64 {
	s.sorting.Do(func() { sortMagnitudes(s.terms) })
	return s.terms
}

// sortMagnitudes sorts numbers that are not negative, and so are ordered as their bits are.
func sortMagnitudes(x []float64) {
	if len(x) < 1000 {
		slices.Sort(x)
		return
	}
	spare := make([]float64, len(x))
	for shift := 0; shift < 64; shift += 11 { // an even number of passes ends in x
		var starts [1<<11 + 1]int
		for _, v := range x {
			starts[math.Float64bits(v)>>shift%(1<<11)+1]++
		}
		for digit := range 1 << 11 {
			starts[digit+1] += starts[digit]
		}
		for _, v := range x {
			digit := math.Float64bits(v) >> shift % (1 << 11)
			spare[starts[digit]] = v
			starts[digit]++
		}
		x, spare = spare, x
	}
}

func (s *sumSwapper) enumerate() (hits int) {
	lows, highs := halfSums(s.sorted())
	for _, high := range highs {
		for _, low := range lows {
			hits += oneIf(math.Abs(high+low) >= s.threshold)
		}
	}
	return hits
}

func (s *sumSwapper) resample(ctx context.Context, first, count int) (hits int) {
	for _, sum := range randomSignSums(ctx, s.sorted(), first, count) {
		hits += oneIf(math.Abs(sum) >= s.threshold)
	}
	return hits
}

// halfSums returns the signed sums of each half of terms, with the last term's sign fixed.
func halfSums[T summable](terms []T) (lows, highs []T) {
	half := len(terms) / 2
	lows, highs = make([]T, 1<<half), make([]T, 1<<(len(terms)-half))
	fillSums(lows, terms[:half], true)
	fillSums(highs, terms[half:], true)
	return lows, highs[:len(highs)/2]
}

// ratioSwapper serves when swaps move weight too. A term is a unit's difference in
// value·weight and, as its imaginary part, in weight.
type ratioSwapper struct {
	terms           []complex128
	product, weight float64 // summed over both runs
	magnitude       float64 // Σ |value·weight|, which bounds rounding error
	threshold       float64
}

func (s *ratioSwapper) size() int { return len(s.terms) }

func newRatioSwapper(s *pairedSample, r *Result) *ratioSwapper {
	terms := make([]complex128, 0, r.Differing)
	var product, weight, magnitude exactSum
	for _, original := range s.pairs {
		p := s.scale(original)
		baseline, candidate := float64(p.Baseline*p.BaselineWeight), float64(p.Candidate*p.CandidateWeight)
		product.add(baseline + candidate)
		weight.add(p.BaselineWeight + p.CandidateWeight)
		magnitude.add(math.Abs(baseline) + math.Abs(candidate))
		if original.differs() {
			term := complex(candidate-baseline, p.CandidateWeight-p.BaselineWeight)
			if compareTerms(term, 0) < 0 {
				term = -term
			}
			terms = append(terms, term)
		}
	}
	slices.SortFunc(terms, compareTerms)
	return &ratioSwapper{terms, product.value(), weight.value(), magnitude.value(), math.Abs(r.Delta) * (1 - tieTolerance)}
}

func compareTerms(a, b complex128) int {
	if real(a) != real(b) {
		return cmp.Compare(real(a), real(b))
	}
	return cmp.Compare(imag(a), imag(b))
}

// hits counts among the swaps whose terms add up to offset plus one of sums.
func (s *ratioSwapper) hits(offset complex128, sums []complex128) (hits int) {
	for _, sum := range sums {
		sum += offset
		lighter := s.weight - math.Abs(imag(sum))
		// A side left without weight has no figure. Calling that a hit can only raise p.
		if lighter <= 1e-12*s.weight {
			hits++
			continue
		}
		one, other := (s.product+real(sum))/(s.weight+imag(sum)), (s.product-real(sum))/(s.weight-imag(sum))
		slack := roundoff * (s.magnitude + float64(s.weight*(math.Abs(one)+math.Abs(other)))) / lighter
		hits += oneIf(math.Abs(one-other)+slack >= s.threshold)
	}
	return hits
}

func (s *ratioSwapper) enumerate() (hits int) {
	lows, highs := halfSums(s.terms)
	for _, high := range highs {
		hits += s.hits(high, lows)
	}
	return hits
}

func (s *ratioSwapper) resample(ctx context.Context, first, count int) int {
	return s.hits(0, randomSignSums(ctx, s.terms, first, count))
}

// oneIf compiles to no branch, which matters when hits are unpredictable.
func oneIf(hit bool) int {
	if hit {
		return 1
	}
	return 0
}
