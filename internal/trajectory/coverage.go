package trajectory

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// maxGroups bounds the memory and time of resampling pooled steps: beyond
	// this many episodes, groups of them are resampled.
	maxGroups = 128
	// scatterUnits is the dataset's whole sum of squares in a tally.
	scatterUnits = 1 << 60
)

// tally pools the steps of a group of episodes. It holds whole numbers, whose
// sums do not depend on the order in which episodes arrive.
type tally struct {
	sync.Mutex
	// counts holds the bins of each action dimension, then of each state
	// dimension, then the actions' scatter matrix about the dataset's mean.
	counts []int64
}

// pool is the steps of all episodes, tallied by group.
type pool struct {
	binnings []*binning
	mean     []float64 // of each action dimension
	squares  float64   // about that mean, over all dimensions
	groups   []tally
}

func triangle(dims int) int { return dims * (dims + 1) / 2 }

func (a *analysis) newPool() *pool {
	p := &pool{mean: make([]float64, a.ActionDims), groups: make([]tally, min(len(a.episodes), maxGroups))}
	for dim, r := range a.ranges {
		if fixed := a.ActionRange; fixed != nil && dim < a.ActionDims {
			r = *fixed
		} else if fixed := a.StateRange; fixed != nil && dim >= a.ActionDims {
			r = *fixed
		}
		p.binnings = append(p.binnings, newBinning(r))
	}
	for dim := range p.mean {
		for _, e := range a.episodes {
			p.mean[dim] += float64(float64(e.steps) * e.means()[dim])
		}
		p.mean[dim] = min(max(p.mean[dim]/float64(a.steps), a.ranges[dim].Low), a.ranges[dim].High)
		for _, e := range a.episodes {
			offset, sd := e.means()[dim]-p.mean[dim], e.sds()[dim]
			p.squares += float64(float64(e.steps) * (float64(offset*offset) + float64(sd*sd)))
		}
	}
	if p.squares < 1e-280 {
		p.squares = 0
	}
	for i := range p.groups {
		p.groups[i].counts = make([]int64, len(p.binnings)*bins+triangle(a.ActionDims))
	}
	return p
}

// add tallies the workspace's episode, and leaves its actions centred.
func (p *pool) add(w *workspace, group int) {
	t := &p.groups[group]
	w.counts = zeros(w.counts, len(t.counts))
	rest := w.counts
	for _, columns := range [][][]float64{w.actions, w.states} {
		for _, column := range columns {
			p.binnings[(len(w.counts)-len(rest))/bins].add((*[bins]int64)(rest), column)
			rest = rest[bins:]
		}
	}
	if p.squares > 0 {
		for i, column := range w.actions {
			floats.AddConst(-p.mean[i], column)
			for j, other := range w.actions[:i+1] {
				rest[triangle(i)+j] = int64(floats.Dot(column, other) * (scatterUnits / p.squares))
			}
		}
	}
	t.Lock()
	defer t.Unlock()
	for i, n := range w.counts {
		t.counts[i] += n
	}
}

// part returns the same stretch of each group's tally.
func (p *pool) part(from, n int) [][]float64 {
	parts := make([][]float64, len(p.groups))
	for g := range parts {
		for _, count := range p.groups[g].counts[from:][:n] {
			parts[g] = append(parts[g], float64(count))
		}
	}
	return parts
}

// pooled estimates a figure of the sum of the groups' parts.
func (a *analysis) pooled(parts [][]float64, bounds Range, figure func(total, weights []float64) float64) Estimate {
	newStatistic := func() statistic {
		total := make([]float64, len(parts[0]))
		return func(weights []float64) float64 {
			clear(total)
			for g, weight := range weights {
				if weight > 0 {
					floats.AddScaled(total, weight, parts[g])
				}
			}
			return figure(total, weights)
		}
	}
	return bootstrap(newStatistic()(ones(len(parts))), len(a.episodes), len(parts), bounds, newStatistic)
}

func (a *analysis) topTwoVariance(p *pool) Result {
	dims := a.ActionDims
	if a.steps < minPooledSteps || dims < 3 {
		return TopTwoVariance.unknown("10 steps of 3 dimensions")
	}
	// Each group's scatter is followed by its summed offsets from the mean, and its steps.
	parts := p.part(len(p.binnings)*bins, triangle(dims))
	for g := range parts {
		parts[g] = append(parts[g], make([]float64, dims+1)...)
		floats.Scale(p.squares/scatterUnits, parts[g])
	}
	for _, e := range a.episodes {
		sums := parts[e.group][triangle(dims):]
		for dim, mean := range e.means() {
			sums[dim] += float64(float64(e.steps) * (mean - p.mean[dim]))
		}
		sums[dims] += float64(e.steps)
	}
	return TopTwoVariance.judge(a.pooled(parts, Range{0, 1}, func(total, _ []float64) float64 {
		scatter := centredScatter(total, dims)
		var eigen mat.EigenSym
		if scatter.Trace() <= 0 {
			return 1
		} else if !eigen.Factorize(scatter, false) {
			return math.NaN()
		}
		return min(1, sum(eigen.RawValues()[dims-2:])/scatter.Trace())
	})).needs("a covariance that can be factorized")
}

// centredScatter takes a triangle of summed products, then sums, then a count,
// and returns the scatter matrix about the mean.
func centredScatter(moments []float64, dims int) *mat.SymDense {
	scatter, sums := mat.NewSymDense(dims, nil), moments[triangle(dims):]
	for i := range dims {
		for j := range i + 1 {
			scatter.SetSym(i, j, moments[triangle(i)+j]-sums[i]*sums[j]/sums[dims])
		}
	}
	return scatter
}

func (a *analysis) coverageResults(p *pool) []Result {
	results := []Result{a.entropy(ActionEntropy, p, 0, a.ActionDims, a.ActionRange != nil)}
	if a.StateDims > 0 {
		results = append(results, a.entropy(StateEntropy, p, a.ActionDims, a.StateDims, a.StateRange != nil))
	}
	return append(results, a.topTwoVariance(p))
}
