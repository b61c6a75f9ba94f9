package trajectory

import (
	"math"
	"slices"
)

// Products that feed a sum are wrapped in float64(), which stops the compiler
// fusing the two on some processors only.

func count(x []float64, holds func(float64) bool) (n int) {
	for _, v := range x {
		if holds(v) {
			n++
		}
	}
	return n
}

func share(x []float64, holds func(float64) bool) float64 {
	return float64(count(x, holds)) / float64(len(x))
}

func shareAbove(x []float64, limit float64) float64 {
	return share(x, func(v float64) bool { return v > limit })
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// meanAndSD divides by the count, not by one less.
func meanAndSD(x []float64) (mean, sd float64) {
	mean = sum(x) / float64(len(x))
	return mean, deviation(x, mean)
}

func deviation(x []float64, mean float64) float64 {
	squares := 0.0
	for _, v := range x {
		squares += float64((v - mean) * (v - mean))
	}
	return math.Sqrt(squares / float64(len(x)))
}

// median reorders x, which must not be empty.
func median(x []float64) float64 {
	middle := len(x) / 2
	partitionAt(x, middle)
	if len(x)%2 == 1 {
		return x[middle]
	}
	return (slices.Max(x[:middle]) + x[middle]) / 2
}

// partitionAt moves to x[k] what a sort would, with nothing larger before it.
// It is Hoare's selection, which gives way to a sort after too many poor pivots.
func partitionAt(x []float64, k int) {
	low, high := 0, len(x)-1
	for rounds := 0; high-low > 8 && rounds < 64; rounds++ {
		pivot, i, j := x[k], low, high
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
	if low < high {
		slices.Sort(x[low : high+1])
	}
}

// resize returns a slice of n elements with any content, reusing x if it can.
func resize[T any](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

func zeros[T any](x []T, n int) []T {
	x = resize(x, n)
	clear(x)
	return x
}

func roots(squares []float64) []float64 {
	for i, square := range squares {
		squares[i] = math.Sqrt(square)
	}
	return squares
}

// addSquaredDistances adds (a[i]-b[i])² to each total[i].
func addSquaredDistances(total, a, b []float64) {
	a, b = a[:len(total)], b[:len(total)]
	for i := range total {
		total[i] += float64((a[i] - b[i]) * (a[i] - b[i]))
	}
}

func emptyRanges(n int) []Range { return slices.Repeat([]Range{{math.Inf(1), math.Inf(-1)}}, n) }

// extend widens each range to cover its counterpart.
func extend(ranges, others []Range) {
	for i, r := range ranges {
		ranges[i] = Range{min(r.Low, others[i].Low), max(r.High, others[i].High)}
	}
}
