// Package groups finds the sets of items whose values differ from the rest, and tests the search itself.
// docs/statistics.md gives the method.
package groups

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Smallest is how many units a group needs, and the rest too.
	Smallest = 10
	// mostFindings keeps the answer short enough to read.
	mostFindings = 10
	// closestLooks bounds the candidates of one round whose tail is worked out.
	closestLooks = 100
	// nearlyEqual is the overlap, as a share of their union, from which two sets are one finding.
	nearlyEqual = 0.75
)

// Item is one value. Items of the same unit must stand together.
type Item struct {
	Value, Weight float64 // more is better
	Unit          int32   // 0 for an item that is its own
}

// Kind says what describes a candidate. Of near-equal sets, the earliest kind names the finding.
type Kind int

const (
	ByField Kind = iota
	ByAbsence
	ByWord // these are many, and share half of the error rate
	ByLength
)

// Candidate is a set of items that has a description.
type Candidate struct {
	Name    string
	Where   []string // the conditions that select it
	Kind    Kind
	Members []int32 // indexes of items, rising

	span *span // nil unless it is a range of a number
}

// Options tune a search.
type Options struct {
	Alpha    float64
	WeakOnly bool // a group that is better than the rest is no finding
}

// Finding is a group that differs from the items that no earlier finding holds.
type Finding struct {
	*Candidate
	P       float64
	IsWorse bool
	Aliases []*Candidate // nearly the same items under other descriptions
}

// Result is what a search found, and what it could have.
type Result struct {
	Findings      []Finding
	Units         int
	Fields, Words int // the candidates that were large enough to test
	// Reach is for a small and a large group, if there is no finding.
	Reach []Reach
}

// Search reports the clearest group, takes its items out, and searches again.
func Search(items []Item, candidates []Candidate, o Options) (result Result) {
	removed, least := make([]bool, len(items)), 0.0
	for len(result.Findings) < mostFindings {
		r := newRound(items, removed, candidates)
		if len(result.Findings) == 0 {
			result.Units, result.Fields, result.Words = r.units, r.tested[0], r.tested[1]
		}
		found := r.best(o)
		if found.Candidate == nil {
			if len(result.Findings) == 0 {
				result.Reach = r.reach(o.Alpha)
			}
			break
		}
		// A later round is reached only through the earlier ones.
		least = max(least, found.P)
		found.P = least
		result.Findings = append(result.Findings, found)
		for _, i := range found.Members {
			removed[i] = true
		}
	}
	return result
}

// best returns no candidate if none passes.
func (r *round) best(o Options) Finding {
	var passed []*score
	for _, s := range r.promising(o) {
		if s.p = max(s.p, r.testsLike(s.Kind)*r.shuffleP(s)); s.p <= o.Alpha {
			passed = append(passed, s)
		}
	}
	if len(passed) == 0 {
		return Finding{}
	}
	// The tail of a shuffle ranks them, since it is the less coarse of the two tests.
	best := slices.MinFunc(passed, func(a, b *score) int {
		return cmp.Compare(r.testsLike(a.Kind)*a.tail, r.testsLike(b.Kind)*b.tail)
	})
	alike := slices.DeleteFunc(passed, func(s *score) bool { return s != best && r.overlap(s, best) < nearlyEqual })
	if plainest := slices.MinFunc(alike, func(a, b *score) int { return cmp.Compare(a.Kind, b.Kind) }); plainest.Kind < best.Kind {
		best = plainest
	}
	found := Finding{Candidate: r.fitted(best), P: best.p, IsWorse: best.sum < 0}
	for _, s := range alike {
		if s != best {
			found.Aliases = append(found.Aliases, s.Candidate)
		}
	}
	return found
}

// promising returns the candidates that pass the test of signs, the most unusual first.
//
// That test holds whatever a group's spread is. Its error rate goes mostly to the candidates with the most
// spread, which no sign affects: the one of rank k pays for about k^1.5 tests, and none for more than all.
func (r *round) promising(o Options) (kept []*score) {
	slices.SortStableFunc(r.scores, func(a, b *score) int { return cmp.Compare(b.spread, a.spread) })
	const sumOfShares = 2.612 // of 1/k^1.5
	for rank, s := range r.scores {
		s.p = min(sumOfShares*math.Pow(float64(rank+1), 1.5), r.testsLike(s.Kind)) * normalP(s.sum/s.ownSD)
		if s.p <= o.Alpha && r.isWorthNaming(s, o) {
			kept = append(kept, s)
		}
	}
	slices.SortFunc(kept, func(a, b *score) int {
		return cmp.Or(cmp.Compare(math.Abs(b.z), math.Abs(a.z)), cmp.Compare(len(a.Where), len(b.Where)), cmp.Compare(a.order, b.order))
	})
	return kept[:min(len(kept), closestLooks)]
}

// isWorthNaming leaves out a set that only mirrors a change in the rest, where that rest is the smaller part or the only other value.
func (r *round) isWorthNaming(s *score, o Options) bool {
	if o.WeakOnly {
		return s.sum < 0
	}
	inside, outside := r.mean+s.sum/float64(s.size), r.mean-s.sum/float64(r.size-s.size)
	return math.Abs(inside) >= math.Abs(outside) || 2*s.size < r.size && !r.hasMirror(s)
}

func (r *round) hasMirror(s *score) bool {
	return slices.ContainsFunc(r.scores, func(other *score) bool { return other.size == r.size-s.size && r.overlap(s, other) == 0 })
}

// testsLike is the number of tests that a candidate pays for.
func (r *round) testsLike(kind Kind) float64 {
	family := oneIf(kind == ByWord)
	return float64(r.tested[family] * (1 + oneIf(r.tested[1-family] > 0)))
}

func (r *round) overlap(a, b *score) float64 {
	shared, others := 0, b.Members
	for _, i := range a.Members {
		for len(others) > 0 && others[0] < i {
			others = others[1:]
		}
		shared += oneIf(len(others) > 0 && others[0] == i && !r.removed[i])
	}
	return float64(shared) / float64(a.size+b.size-shared)
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
