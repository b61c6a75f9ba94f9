package trajectory

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// splitDirections spans half a turn, since opposite directions split alike.
	splitDirections = 180
	// resampledAxes is how many of the dataset's principal axes a resample
	// chooses its own two from.
	resampledAxes = 6
)

// diversity scores how cleanly episodes fall into two groups.
func (a *analysis) diversity() Result {
	n := len(a.episodes)
	if n < 4 {
		return Diversity.unknown("4 episodes")
	}
	// Offsets from the first episode are exactly 0 where episodes are identical.
	features := make([][]float64, 2*a.ActionDims)
	for i := range features {
		features[i] = a.values(func(e *measured) float64 { return e.features[i] - a.episodes[0].features[i] })
	}
	axes := new(projector).project(features, ones(n), min(resampledAxes, len(features)))
	whole := plane{axes[0], axes[1], ones(n)}
	best := whole.bestSplit()
	score := whole.refine(best)

	result := Diversity.judge(bootstrap(score, n, n, Range{0, 1}, func() statistic {
		var projector projector
		drawn := make([][]float64, len(axes))
		var weights []float64
		var observed, halves []bool
		return func(draws []float64) float64 {
			weights, observed = keepDrawn(weights, draws, draws), keepDrawn(observed, best, draws)
			for i := range drawn {
				drawn[i] = keepDrawn(drawn[i], axes[i], draws)
			}
			own := projector.project(drawn, weights, 2)
			halves = halves[:0]
			for _, x := range own[0] {
				halves = append(halves, x > 0)
			}
			resample := plane{own[0], own[1], weights}
			return max(resample.refine(observed), resample.refine(halves))
		}
	}))
	if result.Level == OK && score >= 0.35 {
		return result.at(Info, "episodes may fall into two groups")
	}
	return result
}

func keepDrawn[T any](into, all []T, draws []float64) []T {
	into = resize(into, len(all))
	kept := 0
	for i, x := range all {
		into[kept] = x
		kept += oneIf(draws[i] > 0)
	}
	return into[:kept]
}

// projector holds the buffers of a principal component analysis.
type projector struct {
	weighted []float64
	scores   [][]float64
}

// project centres the columns in place, and returns the rows' scores on their leading principal axes.
func (p *projector) project(columns [][]float64, weights []float64, axes int) [][]float64 {
	dims, total := len(columns), sum(weights)
	scatter := mat.NewSymDense(dims, nil)
	p.weighted, p.scores = resize(p.weighted, len(weights)), resize(p.scores, axes)
	for i, column := range columns {
		floats.AddConst(-floats.Dot(column, weights)/total, column)
		floats.MulTo(p.weighted, column, weights)
		for j, other := range columns[:i+1] {
			scatter.SetSym(i, j, floats.Dot(p.weighted, other))
		}
	}
	var eigen mat.EigenSym
	factorized := eigen.Factorize(scatter, true)
	for axis := range p.scores {
		p.scores[axis] = zeros(p.scores[axis], len(weights))
		for i, column := range columns {
			loading := math.NaN()
			if factorized {
				loading = eigen.RawQ().At(i, dims-1-axis)
			}
			floats.AddScaled(p.scores[axis], loading, column)
		}
	}
	return p.scores
}

// plane is weighted points whose mean is the origin.
type plane struct{ x, y, weights []float64 }

// side is the summed coordinates and weight of one side of a split.
type side struct{ x, y, weight float64 }

func (s *side) add(p *plane, i int) {
	s.x += float64(p.weights[i] * p.x[i])
	s.y += float64(p.weights[i] * p.y[i])
	s.weight += p.weights[i]
}

// between returns the sum of squares between a side and the rest of the total weight.
func (s side) between(total float64) float64 {
	if s.weight == 0 || s.weight == total {
		return 0
	}
	return (float64(s.x*s.x) + float64(s.y*s.y)) * total / (s.weight * (total - s.weight))
}

// bestSplit tries every cut across each direction, and marks one side of the best.
func (p *plane) bestSplit() []bool {
	type placed struct {
		along float64
		point int
	}
	order, marks := make([]placed, len(p.x)), make([]bool, len(p.x))
	for i := range order {
		order[i].point = i
	}
	total, best := sum(p.weights), 0.0
	for direction := range splitDirections {
		sin, cos := math.Sincos(math.Pi * float64(direction) / splitDirections)
		for i, at := range order {
			order[i].along = float64(cos*p.x[at.point]) + float64(sin*p.y[at.point])
		}
		slices.SortFunc(order, func(a, b placed) int { return cmp.Compare(a.along, b.along) })
		var first side
		cut := 0
		for i, at := range order {
			first.add(p, at.point)
			if between := first.between(total); between > best {
				best, cut = between, i+1
			}
		}
		if cut > 0 {
			for i, at := range order {
				marks[at.point] = i < cut
			}
		}
	}
	return marks
}

// refine improves a split by Lloyd's algorithm, and returns the share of the
// sum of squares that lies between its sides: 0 if there is none to explain.
func (p *plane) refine(start []bool) float64 {
	var first side
	var total, squares float64
	for i, weight := range p.weights {
		total += weight
		squares += float64(weight * (float64(p.x[i]*p.x[i]) + float64(p.y[i]*p.y[i])))
		if start[i] {
			first.add(p, i)
		}
	}
	if squares == 0 {
		return 0
	}
	for round := 0; round < 50 && first.between(total) > 0; round++ {
		// The two centres lie on a line through the origin; cut halfway between them.
		middle := (float64(first.x*first.x) + float64(first.y*first.y)) * (1/first.weight - 1/(total-first.weight)) / 2
		var next side
		for i, weight := range p.weights {
			weight *= float64(oneIf(float64(first.x*p.x[i])+float64(first.y*p.y[i]) > middle))
			next = side{next.x + float64(weight*p.x[i]), next.y + float64(weight*p.y[i]), next.weight + weight}
		}
		if next.between(total) <= first.between(total) {
			break
		}
		first = next
	}
	return min(1, first.between(total)/squares)
}
