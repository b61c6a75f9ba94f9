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

// Candidate is a set of items that has a description.
type Candidate struct {
	Name  string
	Where []string // the conditions that select it
	// IsWord puts it among the many, which share half of the error rate. The few others share the rest.
	IsWord  bool
	Members []int32 // indexes of items, rising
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
	// Reach is about the least difference from the rest that is found 4 times in 5, for a small and a large group.
	Reach []Reach
}

// Reach is a size of group, with a difference.
type Reach struct {
	Items      int
	Difference float64
}

// Search reports the clearest group, takes its items out, and searches again.
func Search(items []Item, candidates []Candidate, o Options) (result Result) {
	removed, least := make([]bool, len(items)), 0.0
	for len(result.Findings) < mostFindings {
		r := newRound(items, removed, candidates)
		if len(result.Findings) == 0 {
			result.Units, result.Fields, result.Words, result.Reach = r.units, r.tested[0], r.tested[1], r.reach(o.Alpha)
		}
		found := r.best(o)
		if found.Candidate == nil {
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
		if s.p = max(s.p, r.testsLike(s.IsWord)*r.shuffleP(s)); s.p <= o.Alpha {
			passed = append(passed, s)
		}
	}
	if len(passed) == 0 {
		return Finding{}
	}
	// The tail of a shuffle ranks them, since it is the less coarse of the two tests.
	best := slices.MinFunc(passed, func(a, b *score) int {
		return cmp.Compare(r.testsLike(a.IsWord)*a.tail, r.testsLike(b.IsWord)*b.tail)
	})
	alike := slices.DeleteFunc(passed, func(s *score) bool { return s != best && r.overlap(s, best) < nearlyEqual })
	if at := slices.IndexFunc(alike, func(s *score) bool { return !s.IsWord }); best.IsWord && at >= 0 {
		best = alike[at]
	}
	found := Finding{Candidate: best.Candidate, P: best.p, IsWorse: best.sum < 0}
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
// spread, which no sign affects: the one of rank k pays for k times the harmonic number, and none for more than all.
func (r *round) promising(o Options) (kept []*score) {
	slices.SortStableFunc(r.scores, func(a, b *score) int { return cmp.Compare(b.spread, a.spread) })
	harmonic := 1 + math.Log(float64(len(r.scores)))
	for rank, s := range r.scores {
		s.p = min(float64(rank+1)*harmonic, r.testsLike(s.IsWord)) * normalP(s.sum/s.ownSD)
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
func (r *round) testsLike(isWord bool) float64 {
	family := oneIf(isWord)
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
