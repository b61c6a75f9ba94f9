package m2

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"evaldb/internal/edits"
)

// Version changes whenever the same sentences can get other counts.
const Version = "1"

const (
	// MaxTokens is the most that a sentence or its correction may have.
	MaxTokens = 2000
	// maxVertices bounds a search whose cost is its square. Only texts that share
	// nearly nothing reach it, at about 150 tokens each.
	maxVertices = 25_000
)

// A Result is one sentence's counts against the annotator chosen for it.
type Result struct {
	Annotator int
	edits.Counts
}

// A Scorer scores one system. It picks for each sentence the annotator that is
// best for the running totals, so sentences must be added in file order.
type Scorer struct {
	Total edits.Counts
}

// Add scores the next sentence. It fails, leaving the totals alone, only on a size limit.
func (s *Scorer) Add(sentence Sentence, corrected string) (Result, error) {
	counts, err := countEach(sentence, strings.Fields(corrected))
	if err != nil {
		return Result{}, err
	}
	best := 0
	for a := range counts {
		if better(s.Total.Plus(counts[a]), s.Total.Plus(counts[best])) {
			best = a
		}
	}
	s.Total = s.Total.Plus(counts[best])
	return Result{sentence.Annotators[best].Number, counts[best]}, nil
}

func better(a, b edits.Counts) bool {
	f05 := func(c edits.Counts) float64 {
		if c.F05().Weight == 0 {
			return 1
		}
		return c.F05().Value
	}
	return cmp.Or(cmp.Compare(f05(a), f05(b)), cmp.Compare(a.Correct, b.Correct), cmp.Compare(b.F05().Weight, a.F05().Weight)) > 0
}

// countEach returns the counts against each annotator.
func countEach(sentence Sentence, output []string) ([]edits.Counts, error) {
	counts := make([]edits.Counts, len(sentence.Annotators))
	for a, annotator := range sentence.Annotators {
		counts[a].Gold = len(annotator.Edits)
	}
	if slices.Equal(sentence.Tokens, output) {
		return counts, nil
	}
	const remedy = "\n  Check that the line corrects this one sentence"
	if len(output) > MaxTokens {
		return nil, fmt.Errorf("the output has %d tokens, and MaxMatch takes at most %d"+remedy, len(output), MaxTokens)
	}
	vertices := lattice(sentence.Tokens, output)
	if len(vertices) > maxVertices {
		return nil, fmt.Errorf("the output's %d tokens and the sentence's %d share too little: MaxMatch would search %d alignment points, and takes at most %d"+remedy,
			len(output), len(sentence.Tokens), len(vertices), maxVertices)
	}
	for a, routes := range lightestRoutes(vertices, sentence.Annotators, output) {
		var path []int32 // the ends of its edits, last first
		for v := int32(len(vertices) - 1); v > 0; v = routes[v].from {
			if routes[v].edit {
				path = append(path, v)
			}
		}
		counts[a].Proposed = len(path)
		unmatched := sentence.Annotators[a].Edits
		for _, v := range slices.Backward(path) {
			if at := findGold(unmatched, &vertices[routes[v].from], &vertices[v], output); at >= 0 {
				counts[a].Correct++
				unmatched = unmatched[at+1:]
			}
		}
	}
	return counts, nil
}

func findGold(gold []GoldEdit, from, to *vertex, output []string) int {
	for at := range gold {
		if gold[at].Start != int(from.i) || gold[at].End != int(to.i) {
			continue
		}
		for _, correction := range gold[at].Corrections {
			if slices.Equal(correction, output[from.j:to.j]) {
				return at
			}
		}
	}
	return -1
}

// A route is the lightest known way to a vertex, by its last arc.
type route struct {
	weight int64
	from   int32
	edit   bool
}

const (
	stepWeight = 1000
	editWeight = 1 // so that of equally long paths, the one with fewest edits wins
	goldWeight = -1_000_000_000
)

// lightestRoutes returns, for each annotator, the route to every vertex.
func lightestRoutes(vertices []vertex, annotators []Annotator, output []string) [][]route {
	all := make([][]route, len(annotators))
	for a := range all {
		all[a] = slices.Repeat([]route{{weight: math.MaxInt64}}, len(vertices))
		all[a][0].weight = 0
	}
	arcs := make([]arc, len(vertices))
	var gold []GoldEdit
	for u := range int32(len(vertices)) {
		last := arcsFrom(vertices, u, arcs)
		for a, routes := range all {
			gold = gold[:0]
			for _, edit := range annotators[a].Edits {
				if edit.Start == int(vertices[u].i) {
					gold = append(gold, edit)
				}
			}
			for v := u + 1; v <= last; v++ {
				weight, isEdit := int64(stepWeight), arcs[v].keeps < arcs[v].length
				switch {
				case !isEdit && arcs[v].length != 1:
					continue
				case isEdit && findGold(gold, &vertices[u], &vertices[v], output) >= 0:
					weight = goldWeight
				case isEdit:
					weight = stepWeight*int64(arcs[v].length) + editWeight
				}
				if weight += routes[u].weight; weight < routes[v].weight {
					routes[v] = route{weight, u, isEdit}
				}
			}
		}
	}
	return all
}
