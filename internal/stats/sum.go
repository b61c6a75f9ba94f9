package stats

import (
	"math"
	"math/bits"
	"slices"
)

// exactSum adds finite numbers without rounding, so their order cannot matter.
// It is a fixed-point number in units of 2^-1074, with 32 bits a limb and the
// rest of each limb as room for the carries of 2^31 additions.
type exactSum [66]int64

func (s *exactSum) add(x float64) {
	bits := math.Float64bits(x)
	mantissa, shift := bits&(1<<52-1), bits>>52&0x7ff
	if shift > 0 {
		mantissa |= 1 << 52
		shift--
	}
	sign := int64(bits)>>63 | 1
	limb, offset := shift/32, shift%32
	upper := mantissa >> (32 - offset)
	s[limb] += sign * int64(uint32(mantissa<<offset))
	s[limb+1] += sign * int64(uint32(upper))
	s[limb+2] += sign * int64(upper>>32)
}

func (s *exactSum) minus(other *exactSum) (difference exactSum) {
	for i := range s {
		difference[i] = s[i] - other[i]
	}
	return difference
}

// over returns the sum divided by a positive number, rounded once.
func (s *exactSum) over(divisor float64) float64 {
	first, end := 0, len(s)
	for first < end && s[first] == 0 {
		first++
	}
	for first < end && s[end-1] == 0 {
		end--
	}
	// Carrying turns the limbs into the digits of the sum's size. Those below the first are padding.
	const padding = 4
	var digits [padding + len(s) + 1]uint32
	carryAll := func(sign int64) (carry int64) {
		for i := first; i < end; i++ {
			carry += sign * s[i]
			digits[padding+i], carry = uint32(carry), carry>>32
		}
		digits[padding+end] = uint32(carry)
		return carry
	}
	sign := 1.0
	if carryAll(1) < 0 {
		sign = -1
		carryAll(-1)
	}
	top := padding + end
	for ; digits[top] == 0; top-- {
		if top <= padding+first {
			return 0
		}
	}
	// The leading 127 bits over a divisor of 64 give a quotient of 63 or 64.
	word := func(at int) uint64 { return uint64(digits[at])<<32 | uint64(digits[at-1]) }
	high, low, rest := word(top), word(top-2), uint64(digits[top-4])<<32
	shift := bits.LeadingZeros64(high)
	high, low, rest = high<<shift|low>>(64-shift), low<<shift|rest>>(64-shift), rest<<shift
	fraction, exp := math.Frexp(min(divisor, math.MaxFloat64))
	quotient, remainder := bits.Div64(high>>1, high<<63|low>>1, uint64(fraction*0x1p53)<<11)
	dropped := remainder | low&1 | rest
	for i := padding + first; i < top-4; i++ {
		dropped |= uint64(digits[i])
	}
	// The last bit stands for all that was dropped, so that the conversion sees no false tie.
	return sign * math.Ldexp(float64(quotient|min(dropped, 1)), 32*(top-3-padding)-1074-shift+1-(exp-64))
}

func (s *exactSum) value() float64 { return s.over(1) }

func total(x []float64) float64 {
	if len(x) == 1 {
		return x[0]
	}
	var sum exactSum
	for _, v := range x {
		sum.add(v)
	}
	return sum.value()
}

// mean returns NaN for no values, or if one is NaN.
func mean(x []float64) float64 {
	if len(x) == 0 || !finite(x...) {
		return math.NaN()
	}
	var sum exactSum
	for _, v := range x {
		sum.add(v)
	}
	return sum.over(float64(len(x)))
}

// ratioSum accumulates Σ value·weight / Σ weight.
type ratioSum struct {
	products, weights exactSum
	ones              int // weights of 1, which are quicker to count than to add
}

func (s *ratioSum) add(value, weight float64) {
	if weight == 1 {
		s.products.add(value)
		s.ones++
		return
	}
	// The product's rounding error is added too, so that equal values have just that mean.
	product := float64(value * weight)
	s.products.add(product)
	if lost := math.FMA(value, weight, -product); lost != 0 {
		s.products.add(lost)
	}
	s.weights.add(weight)
}

// figure returns the ratio, NaN if there is no weight, and the summed weight.
func (s *ratioSum) figure() (ratio, weight float64) {
	s.weights.add(float64(s.ones))
	s.ones = 0
	if weight = s.weights.value(); weight == 0 {
		return math.NaN(), 0
	}
	return s.products.over(weight), weight
}

// norm returns the Euclidean length of x, whose squares may be out of range.
func norm(x []float64) float64 {
	factor, exp := scaleFor(maxAbs(x))
	var sum exactSum
	for _, v := range x {
		v *= factor
		sum.add(v * v)
	}
	return math.Ldexp(math.Sqrt(sum.value()), exp)
}

// scaleFor returns the factor 2^-exp that brings largest near 1. Scaling by it
// is exact, and keeps products and differences from overflowing or vanishing.
// Scores of 0 and 1 are left as they are.
func scaleFor(largest float64) (factor float64, exp int) {
	if largest == 0 {
		return 1, 0
	}
	_, exp = math.Frexp(largest)
	exp = min(max(exp-1, -1022), 1022)
	return math.Ldexp(1, -exp), exp
}

// scaled returns a copy of x, multiplied by factor.
func scaled(x []float64, factor float64) []float64 {
	out := make([]float64, len(x))
	for i, v := range x {
		out[i] = v * factor
	}
	return out
}

// deviations returns a copy of x, less its mean.
func deviations(x []float64) []float64 {
	centre := mean(x)
	out := make([]float64, len(x))
	for i, v := range x {
		out[i] = v - centre
	}
	return out
}

func maxAbs(x []float64) float64 {
	largest := 0.0
	for _, v := range x {
		if v = math.Abs(v); v > largest {
			largest = v
		}
	}
	return largest
}

// extremes returns the lowest and the highest of x, or NaN if one is NaN.
func extremes(x []float64) (lowest, highest float64) {
	lowest, highest = math.Inf(1), math.Inf(-1)
	for _, v := range x {
		if !(v > lowest && v < highest) { // seldom, and min and max are slow
			lowest, highest = min(lowest, v), max(highest, v)
		}
	}
	return lowest, highest
}

func allEqual(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
}

func finite(x ...float64) bool {
	for _, v := range x {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}
