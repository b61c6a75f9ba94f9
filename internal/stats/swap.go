package stats

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A swapper counts hits: the ways of swapping runs within units whose difference
// is at least the observed one. A swap flips the sign of a unit's term. Terms are
// kept positive and sorted, so neither row order nor the runs' roles can matter.
type swapper interface {
	// enumerate counts over half of all swaps; the other half mirrors it.
	enumerate() int
	// resample counts over the draws from first to first+count.
	resample(ctx context.Context, first, count int) int
}

// sumSwapper serves when swaps move no weight, so that the difference is one signed sum.
type sumSwapper struct {
	terms     []float64
	threshold float64
}

// beyondChance is the number of standard deviations that a sum under random signs reaches
// with a chance below 1e-30, by Hoeffding's bound. No draw need be made to know that none does.
const beyondChance = 12

func newSumSwapper(s *pairedSample, r *Result) *sumSwapper {
	terms := make([]float64, 0, r.Differing)
	var observed, magnitude exactSum
	for _, p := range s.pairs {
		if p.differs() {
			p = s.scale(p)
			term := float64(p.BaselineWeight * (p.Candidate - p.Baseline))
			terms = append(terms, math.Abs(term))
			observed.add(term)
			magnitude.add(p.BaselineWeight * (math.Abs(p.Candidate) + math.Abs(p.Baseline)))
		}
	}
	sortMagnitudes(terms)
	return &sumSwapper{terms, float64(math.Abs(observed.value())*(1-tieTolerance)) - float64(roundoff*magnitude.value())}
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
	lows, highs := halfSums(s.terms)
	for _, high := range highs {
		for _, low := range lows {
			hits += oneIf(math.Abs(high+low) >= s.threshold)
		}
	}
	return hits
}

func (s *sumSwapper) resample(ctx context.Context, first, count int) (hits int) {
	variance := 0.0
	for _, term := range s.terms {
		variance += float64(term * term)
	}
	if variance > 1e-200 && s.threshold > beyondChance*math.Sqrt(variance) {
		return 0
	}
	for _, sum := range randomSignSums(ctx, s.terms, first, count) {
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
