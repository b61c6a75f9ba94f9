package trajectory

import (
	"math"
	"sync"
)

const bins = 50

// binning cuts a dimension's range into equal bins, closed on the left.
type binning struct {
	edges   [bins + 1]float64
	perUnit float64
}

func newBinning(r Range) *binning {
	b := &binning{}
	width := (r.High - r.Low) / bins
	for k := range b.edges {
		b.edges[k] = r.Low + float64(float64(k)*width)
	}
	b.edges[bins] = r.High
	if width > 1e-300 {
		b.perUnit = 1 / width
	}
	return b
}

// add counts the values that are within the range.
func (b *binning) add(counts *[bins]int64, x []float64) {
	low, high, perUnit := b.edges[0], b.edges[bins], b.perUnit
	for _, v := range x {
		if k := uint(int((v - low) * perUnit)); k < bins && v >= b.edges[k] && v < b.edges[k+1] {
			counts[k]++
		} else if v == high {
			counts[bins-1]++
		} else if v >= low && v < high {
			// Rounding put the guess on the wrong side of an edge.
			for k = bins - 1; v < b.edges[k]; k-- {
			}
			counts[k]++
		}
	}
}

// entropy averages the entropies of some dimensions.
//
// Unless the range is fixed, the bins follow the most extreme values, and in a
// large dataset that is the main source of chance. So a resample that lacks
// those values is credited with the entropy that its finer bins would show.
func (a *analysis) entropy(m BatchMetric, p *pool, firstDim, dims int, fixedRange bool) Result {
	if a.steps < minPooledSteps {
		return m.unknown("10 steps")
	}
	groupRanges := make([][]Range, len(p.groups))
	for g := range groupRanges {
		groupRanges[g] = emptyRanges(dims)
	}
	for _, e := range a.episodes {
		extend(groupRanges[e.group], e.ranges[firstDim:])
	}
	most := math.Log2(bins)
	result := m.judge(a.pooled(p.part(firstDim*bins, dims*bins), Range{0, most}, func(counts, weights []float64) float64 {
		if sum(counts) == 0 {
			return math.NaN()
		}
		drawn := emptyRanges(dims)
		for g, weight := range weights {
			if weight > 0 {
				extend(drawn, groupRanges[g])
			}
		}
		total := 0.0
		for dim, r := range drawn {
			bits := entropyOf(counts[dim*bins:][:bins])
			if whole := a.ranges[firstDim+dim]; !fixedRange && r != whole && r.High > r.Low {
				bits = min(bits+math.Log2((whole.High-whole.Low)/(r.High-r.Low)), most)
			}
			total += bits
		}
		return total / float64(dims)
	}))
	if a.steps < 200 {
		result = result.at(Info, "too few steps to judge: needs 200")
	}
	return result.needs("values within the given range")
}

// smallLogs spares the bootstrap most of its logarithms, which are of small counts.
var smallLogs = sync.OnceValue(func() *[4096]float64 {
	var logs [4096]float64
	for n := 1; n < len(logs); n++ {
		logs[n] = math.Log(float64(n))
	}
	return &logs
})

// entropyOf returns the entropy in bits of a histogram of whole counts.
func entropyOf(counts []float64) float64 {
	nats, total, logs := 0.0, sum(counts), smallLogs()
	if total == 0 {
		return 0
	}
	logTotal := math.Log(total)
	for _, n := range counts {
		if small := uint(int(n)); small < uint(len(logs)) {
			nats += float64(n * (logTotal - logs[small]))
		} else {
			nats += float64(n * (logTotal - math.Log(n)))
		}
	}
	return nats / total / math.Ln2
}
