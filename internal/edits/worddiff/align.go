package worddiff

import (
	"slices"
	"sort"
)

// maxDistance caps one search for a shortest edit script, whose cost is its square.
// Texts that differ by more are first cut at phrases that they share.
const maxDistance = 400

// A pair is a position in each sequence.
type pair struct{ i, j int }

type aligner struct {
	a, b     []int32
	keep     func(i, j int)
	furthest []int32 // for each distance d, a row of d+1 diagonals
}

// align calls keep, in order, for each element of a common subsequence of a and b.
func align(a, b []int32, keep func(i, j int)) {
	(&aligner{a: a, b: b, keep: keep}).between(pair{}, pair{len(a), len(b)}, longestAnchor)
}

func (al *aligner) between(from, to pair, anchorLength int) {
	tail := 0
	for ; from.i < to.i && from.j < to.j && al.a[from.i] == al.b[from.j]; from = (pair{from.i + 1, from.j + 1}) {
		al.keep(from.i, from.j)
	}
	for ; from.i < to.i && from.j < to.j && al.a[to.i-1] == al.b[to.j-1]; tail++ {
		to = pair{to.i - 1, to.j - 1}
	}
	for from.i < to.i && from.j < to.j {
		kept, reached := al.search(from, to)
		if reached != to && anchorLength > 0 {
			for _, anchor := range al.anchors(from, to, anchorLength) {
				al.between(from, anchor, anchorLength/longestAnchor)
				al.keep(anchor.i, anchor.j)
				from = pair{anchor.i + 1, anchor.j + 1}
			}
			al.between(from, to, anchorLength/longestAnchor)
			break
		}
		// With no anchors left to try, the best partial script stands and the search goes on from its end.
		for _, p := range slices.Backward(kept) {
			al.keep(p.i, p.j)
		}
		from = reached
	}
	for n := range tail {
		al.keep(to.i+n, to.j+n)
	}
}

// search is Myers's algorithm. It returns the kept pairs, last first, on a
// shortest script to the end, or else to the furthest point within maxDistance.
func (al *aligner) search(from, to pair) (kept []pair, reached pair) {
	a, b := al.a[from.i:to.i], al.b[from.j:to.j]
	al.furthest = al.furthest[:0]
	// Slot s of row d is the diagonal x-y = 2s-d, and holds its furthest x, or -1.
	enter := func(d, s int) (x, previousSlot int) {
		if d == 0 {
			return 0, 0
		}
		row := al.furthest[d*(d-1)/2:]
		x = -1
		if s < d && row[s] >= 0 && int(row[s])-(2*s-d) <= len(b) {
			x, previousSlot = int(row[s]), s
		}
		if s > 0 && row[s-1] >= 0 && int(row[s-1]) < len(a) && int(row[s-1]) >= x {
			x, previousSlot = int(row[s-1])+1, s-1
		}
		return x, previousSlot
	}
	var best struct{ d, s, progress int }
	for d := 0; d <= maxDistance && best.progress < len(a)+len(b); d++ {
		for s := 0; s <= d; s++ {
			x, _ := enter(d, s)
			if y := x - (2*s - d); x >= 0 {
				for x < len(a) && y < len(b) && a[x] == b[y] {
					x, y = x+1, y+1
				}
				// Of equals, the diagonal nearest the middle uses up both texts evenly.
				if x+y > best.progress || x+y == best.progress && d == best.d && 2*s <= d {
					best.d, best.s, best.progress = d, s, x+y
				}
			}
			al.furthest = append(al.furthest, int32(x))
		}
	}
	for d, s := best.d, best.s; d >= 0; d-- {
		end, diagonal := int(al.furthest[d*(d+1)/2+s]), 2*s-d
		if d == best.d {
			reached = pair{from.i + end, from.j + end - diagonal}
		}
		var start int
		start, s = enter(d, s)
		for x := end - 1; x >= start; x-- {
			kept = append(kept, pair{from.i + x, from.j + x - diagonal})
		}
	}
	return kept, reached
}

// Anchors are tried as phrases of this many tokens, then as single tokens.
const longestAnchor = 4

// anchors returns the starts of the longest series of phrases that occur once
// in each sequence, and in the same order.
func (al *aligner) anchors(from, to pair, length int) []pair {
	// Phrases are known by a hash. A collision can cost an anchor, but never pairs unequal tokens.
	hash := func(phrase []int32) (sum uint64) {
		for _, token := range phrase {
			sum = (sum + uint64(token) + 1) * 0x9E3779B97F4A7C15
		}
		return sum
	}
	const unseen, repeated = -1, -2
	first := make(map[uint64]int32, to.i-from.i) // each phrase's first place in a, counted from from.i
	inB := slices.Repeat([]int{unseen}, to.i-from.i)
	for i := from.i; i+length <= to.i; i++ {
		key := hash(al.a[i : i+length])
		if at, seen := first[key]; seen {
			inB[at] = repeated
		} else {
			first[key] = int32(i - from.i)
		}
	}
	for j := from.j; j+length <= to.j; j++ {
		if at, seen := first[hash(al.b[j:j+length])]; seen && inB[at] == unseen {
			inB[at] = j
		} else if seen {
			inB[at] = repeated
		}
	}
	var unique []pair
	for at, j := range inB {
		if j >= 0 && al.a[from.i+at] == al.b[j] {
			unique = append(unique, pair{from.i + at, j})
		}
	}
	return longestRising(unique)
}

func longestRising(pairs []pair) []pair {
	var ends []int // ends[n] is the pair with the lowest j that ends a series of n+1
	previous := make([]int, len(pairs))
	for index, p := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].j > p.j })
		if n > 0 {
			previous[index] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, index)
		}
		ends[n] = index
	}
	series := make([]pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		if n < len(ends)-1 {
			ends[n] = previous[ends[n+1]]
		}
		series[n] = pairs[ends[n]]
	}
	return series
}
