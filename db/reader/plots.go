package reader

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"evaldb/internal/stats"
)

const (
	scatterGrid   = 24  // squares along each axis
	scatterExact  = 300 // up to this many items, only equal ones share a point
	histogramBins = 20
)

// Point is some items of a scatter plot that have nearly the same two values, on one side of its diagonal.
type Point struct {
	Baseline  float64 `sql:"baseline_value"`
	Candidate float64 `sql:"candidate_value"`
	Items     int     `sql:"items"`
	Side      int     `sql:"side"` // the sign of the difference
	// The rest is of the whole plot. Binned says that some point stands for items that are not equal.
	Low    float64 `sql:"low"`
	High   float64 `sql:"high"`
	Binned bool    `sql:"binned"`
}

// Points plots the items of some paired blocks, the heaviest point first. None is dropped, but a value without weight has no point.
func (r *Reader) Points(q struct{ Blocks Blocks }) (points []Point) {
	eachPair := func(visit func(before, after float64)) {
		for _, b := range r.blocksOf(q.Blocks) {
			if b.plan == Paired {
				r.eachItem(b.comparison, b.items, func(_ uint32, _ int32, before, after value) {
					if known(before.weighed()) && known(after.weighed()) {
						visit(before.score, after.score)
					}
				})
			}
		}
	}
	low, high, total, binned := math.Inf(1), math.Inf(-1), 0, false
	eachPair(func(before, after float64) {
		low, high, total = min(low, before, after), max(high, before, after), total+1
	})
	// Each gives a place that holds 1 more than the index of the point, once there is one.
	exact, grid := map[[2]float64]*int{}, new([scatterGrid + 1][scatterGrid + 1][3]int)
	square := func(x float64) int { return int(math.Round((x/2 - low/2) / (high/2 - low/2) * scatterGrid)) }
	placeOf := func(before, after float64) *int {
		if total > scatterExact && high/2 > low/2 {
			return &grid[square(before)][square(after)][1+cmp.Compare(after, before)]
		}
		key := [2]float64{before, after}
		exact[key] = cmp.Or(exact[key], new(int))
		return exact[key]
	}
	eachPair(func(before, after float64) {
		place := placeOf(before, after)
		if *place == 0 {
			points = append(points, Point{Baseline: before, Candidate: after, Side: cmp.Compare(after, before), Low: low, High: high})
			*place = len(points)
		}
		p := &points[*place-1]
		binned = binned || p.Baseline != before || p.Candidate != after
		p.Items++
		p.Baseline += (before - p.Baseline) / float64(p.Items)
		p.Candidate += (after - p.Candidate) / float64(p.Items)
	})
	for i := range points {
		points[i].Binned = binned
	}
	slices.SortFunc(points, func(a, b Point) int {
		return cmp.Or(b.Items-a.Items, cmp.Compare(a.Baseline, b.Baseline), cmp.Compare(a.Candidate, b.Candidate))
	})
	return points
}

// Loss is an item that lost much, or that the candidate has no value for.
type Loss struct {
	Item
	Task string `sql:"task"`
	// Tied counts the items that lost as much as the last one listed, and are not listed.
	Tied int `sql:"tied"`
	// Fate is the list that has it. Of all the items that lost, Worse are in that list, and WorseInPart are with the errors, since a repeat has no value.
	Fate        fate `sql:"fate"`
	Worse       int  `sql:"worse"`
	WorseInPart int  `sql:"worse_in_part"`
}

// Worst lists the few items of some paired blocks that lost the most, and fills up with those that the candidate lacks.
func (r *Reader) Worst(q struct {
	Blocks Blocks
	Limit  int
}) (worst []Loss) {
	var lacking []Loss
	tied, lost := 0, map[fate]int{}
	blocks := r.blocksOf(q.Blocks)
	if len(blocks) == 0 || q.Limit < 1 {
		return nil
	}
	together, _ := planOf(blocks)
	for _, b := range r.mostFallenFirst(blocks) {
		if together != Paired || b.plan != Paired || b.goodSign == 0 {
			continue
		}
		fateOf := r.fatesIn(b.comparison)
		r.eachState(b, func(it item) {
			id, before, after := it.id, it.before.value, it.after.value
			gain := float64(b.goodSign) * (b.standing(after) - b.standing(before))
			if gain < 0 {
				lost[fateOf(it)]++
			}
			switch isFull := len(worst) == q.Limit; {
			case it.candidateErrored() && len(lacking) < q.Limit:
				lacking = append(lacking, Loss{Item: b.item(id, before, noValue), Task: b.task, Fate: fateOf(it)})
			case !(gain < 0) || isFull && gain > worst[q.Limit-1].Gain:
			case isFull && gain == worst[q.Limit-1].Gain:
				tied++
			default:
				at := sort.Search(len(worst), func(i int) bool { return worst[i].Gain > gain })
				if worst = slices.Insert(worst, at, Loss{Item: b.item(id, before, after), Task: b.task, Fate: fateOf(it)}); isFull {
					worst, tied = worst[:q.Limit], (tied+1)*oneIf(worst[q.Limit].Gain == worst[q.Limit-1].Gain)
				}
			}
		})
	}
	worst = append(worst, lacking[:min(len(lacking), q.Limit-len(worst))]...)
	for i := range worst {
		worst[i].Tied, worst[i].Worse, worst[i].WorseInPart = tied, lost[worse], lost[inError]
	}
	return worst
}

// mostFallenFirst orders tasks by their items' mean gain, so that among equal losses those of the task that fell the most are listed.
func (r *Reader) mostFallenFirst(blocks []*block) []*block {
	means := map[*block]float64{}
	for _, b := range blocks {
		if len(blocks) > 1 && b.plan == Paired {
			r.eachItem(b.comparison, b.items, func(_ uint32, _ int32, before, after value) { means[b] += or(b.gain(before, after), 0) })
			means[b] /= float64(max(1, b.size()))
		}
	}
	return slices.SortedStableFunc(slices.Values(blocks), func(a, b *block) int { return cmp.Compare(means[a], means[b]) })
}

// Bin is a bar of one run's histogram.
type Bin struct {
	Side      string  `sql:"side"`
	From      float64 `sql:"bin_low"`
	To        float64 `sql:"bin_high"`
	Items     int     `sql:"items"`
	SideItems int     `sql:"side_items"`
	Low       float64 `sql:"low"`
	High      float64 `sql:"high"`
}

// Bins counts the values of each run of an unpaired block, on bins that both share.
func (r *Reader) Bins(q struct{ Block Handle }) (bins []Bin) {
	for _, b := range r.blocks.get(r, q.Block) {
		var sides [2][]float64
		low, high := math.Inf(1), math.Inf(-1)
		for i, sample := range []stats.Sample{r.ownSample(b, b.baseline, b.before), r.ownSample(b, b.candidate, b.after)} {
			for at, x := range sample.Values {
				if sample.Weights[at] > 0 {
					sides[i], low, high = append(sides[i], x), min(low, x), max(high, x)
				}
			}
		}
		width := (high - low) / histogramBins
		for i, values := range sides {
			var counts [histogramBins]int
			for _, x := range values {
				counts[int(min(histogramBins-1, or(math.Floor((x-low)/width), 0)))]++
			}
			for bin, count := range counts {
				if count > 0 {
					bins = append(bins, Bin{sideNames[i], low + float64(bin)*width, low + float64(bin+1)*width, count, len(values), low, high})
				}
			}
		}
	}
	return bins
}
