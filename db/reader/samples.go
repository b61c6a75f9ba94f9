package reader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/statistic"
	"evaldb/internal/stats"
)

// sample is the values of one run or suite, on all its items or on one slice. Its blocks set each run against itself.
type sample struct {
	blocks     []*block
	stratified bool // its tasks count equally
	// atWorst has its errors count as the metric's worst value, which is given or else its own.
	atWorst    bool
	givenWorst *float64
}

// SampleRequest names a series for each run of a suite, or for one run.
type SampleRequest struct {
	Series string // a JSON array of {"run": LABEL, "task": TASK, "series": ID}, with "metric" if that is derived from the series
	Scope
	Pooled bool
}

// Sample is a row for the whole, whose slice is empty, or for a slice that has a value.
type Sample struct {
	Handle Handle `sql:"sample"`
	Slice  string `sql:"slice"`
}

// Samples gathers a run's or suite's values for a leaderboard.
func (r *Reader) Samples(q SampleRequest) []Sample {
	alone, comparisons := &pair{Request: Request{Scope: q.Scope}}, map[*part]*comparison{}
	for _, entry := range fromJSON[[]struct {
		Run    string `json:"run"`
		Task   string `json:"task"`
		Series ID     `json:"series"`
		Metric string `json:"metric"`
	}](r, q.Series) {
		run := r.listRuns().byLabel[entry.Run]
		if run == nil {
			continue
		}
		if s := r.findSeries(run, entry.Series, entry.Metric); s != nil {
			for _, from := range append(slices.Clip(s.sources), s) {
				if slices.ContainsFunc(r.fieldsOf(q.Scope), func(field string) bool { return strings.EqualFold(field, from.metric) }) {
					r.fail(fmt.Errorf("runs cannot be ranked on %s among the items that it chooses, since each would have others", from.metric))
				}
			}
			p, own := r.addPart(alone, entry.Task, run, run), side{series: s, figure: s.figure}
			comparisons[p] = &comparison{part: p, check: p.check, before: own, after: own, reduce: q.Reduce, goodSign: own.goodSign}
		}
	}
	whole, bySlice := &sample{stratified: !q.Pooled}, map[string]*sample{}
	for _, p := range r.wholeParts(alone) {
		c := comparisons[p]
		c.after.series = r.keptToSample(p, c.after.series)[0]
		c.before = c.after
		whole.blocks = append(whole.blocks, r.newBlock(c, p.all))
		for _, slice := range p.slices {
			b, hasValue := r.newBlock(comparisons[p], slice), false
			if r.eachValue(whole, b, func(uint32, int32, value) { hasValue = true }); hasValue {
				bySlice[b.slice] = cmp.Or(bySlice[b.slice], &sample{stratified: !q.Pooled})
				bySlice[b.slice].blocks = append(bySlice[b.slice].blocks, b)
			}
		}
	}
	rows := []Sample{{Handle: r.samples.add(whole)}}
	for _, name := range slices.Sorted(maps.Keys(bySlice)) {
		rows = append(rows, Sample{r.samples.add(bySlice[name]), name})
	}
	return rows
}

func (r *Reader) eachValue(s *sample, b *block, visit func(id uint32, unit int32, v value)) {
	if s.atWorst && !b.isWhole() {
		limits, weight := r.boundsOf(b.comparison, s.givenWorst), r.usualWeight(b.after.series)
		r.eachState(b, func(it item) {
			if v := r.atBound(b.comparison, b.after, it.id, it.after, noValue, limits, true, weight); it.state != notApplicable && known(v.score) {
				visit(it.id, it.unit, v)
			}
		})
		return
	}
	r.eachItem(b.comparison, b.items, func(id uint32, unit int32, _, v value) {
		if known(v.score) {
			visit(id, unit, v)
		}
	})
}

func (r *Reader) stratumOf(s *sample, b *block) int32 {
	if s.stratified || cannotPool(s.blocks) {
		return r.words.of(b.task)
	}
	return 0
}

// Mean is a sample's own figure.
type Mean struct {
	Items   int     `sql:"items"`
	N       int     `sql:"n"` // of the items, those that have weight
	Bounded bool    `sql:"bounded"`
	Value   float64 `sql:"value"`
	Low     float64 `sql:"ci_low"`
	High    float64 `sql:"ci_high"`
}

// Mean works out a sample's figure, with its interval unless some outcomes are unknown.
func (r *Reader) Mean(q struct {
	Sample    Handle
	Direction string
}) (rows []Mean) {
	for _, s := range r.samples.get(r, q.Sample) {
		rows = append(rows, r.meanOf(s, q.Direction == "lower"))
	}
	return rows
}

func (r *Reader) meanOf(s *sample, lowerIsBetter bool) (m Mean) {
	var values stats.Sample
	var layout layoutBuilder
	hasTerms := slices.ContainsFunc(s.blocks, hasStatistic)
	for _, b := range s.blocks {
		stratum := r.stratumOf(s, b)
		r.eachValue(s, b, func(_ uint32, unit int32, v value) {
			if hasTerms {
				b.addValue(&values, v, stratum)
			} else {
				values.Values, values.Weights = append(values.Values, v.score), append(values.Weights, v.weight)
			}
			m.Items, m.N, m.Bounded = m.Items+1, m.N+oneIf(v.weight > 0), m.Bounded || v.high > v.score
			layout.add(unit, stratum)
		})
	}
	values.Layout = layout.Layout
	interval, _, err := stats.MeanInterval(values, stats.Options{LowerIsBetter: lowerIsBetter})
	if m.Value, m.Low, m.High = interval.Mean, interval.Low, interval.High; m.Bounded {
		m.Low, m.High = unknown, unknown
	}
	r.fail(err)
	return m
}

func atWorst(samples []*sample, given *float64) (filled []*sample) {
	for _, s := range samples {
		filled = append(filled, &sample{blocks: s.blocks, stratified: s.stratified, atWorst: true, givenWorst: given})
	}
	return filled
}

func (r *Reader) isBounded(s *sample, given *float64) bool {
	return !slices.ContainsFunc(s.blocks, func(b *block) bool {
		if values := r.valuesOf(b.after.series, ""); len(values.terms) > 0 {
			return b.goodSign == 0 || b.after.statistic.Extreme(values.terms[0][0].Row.Numbers(), true) == nil
		}
		return !known(r.boundsOf(b.comparison, given).worst)
	})
}

// errorsIn counts the items on which some samples lack a value or a repeat.
func (r *Reader) errorsIn(samples ...*sample) (count int) {
	for _, s := range samples {
		for _, b := range s.blocks {
			if !b.isWhole() && b.after.series.items > 0 {
				r.eachState(b, func(it item) { count += oneIf(it.state == errored) })
			}
		}
	}
	return count
}

// Floor is a sample's figure with its errors at the metric's worst value. That is unknown if it has no errors, or the metric no such value.
type Floor struct {
	Errored int     `sql:"errored"`
	Value   float64 `sql:"floor"`
}

// Floor counts a sample's errors, and works out what it can claim in spite of them.
func (r *Reader) Floor(q struct {
	Sample        Handle
	Worst, Metric string
}) (rows []Floor) {
	for _, s := range r.samples.get(r, q.Sample) {
		f, given := Floor{r.errorsIn(s), unknown}, r.options(0, 0, 0, q.Worst, q.Metric).Worst
		if f.Errored > 0 && r.isBounded(s, given) {
			f.Value = r.meanOf(atWorst([]*sample{s}, given)[0], false).Value
		}
		rows = append(rows, f)
	}
	return rows
}

// align gives every sample a value and a weight for each item that any has. The weight is 0 where it lacks one.
func (r *Reader) align(samples []*sample) ([]stats.Sample, stats.Layout) {
	aligned := make([]stats.Sample, len(samples))
	hasTerms := slices.ContainsFunc(samples, func(s *sample) bool { return slices.ContainsFunc(s.blocks, hasStatistic) })
	if ones, shared := r.sharedWeights(samples); shared && !hasTerms {
		for i, s := range samples {
			values := r.valuesOf(s.blocks[0].after.series, "")
			if aligned[i] = (stats.Sample{Values: values.scores, Weights: values.weights}); values.weights == nil {
				aligned[i].Weights = ones
			}
		}
		return aligned, stats.Layout{}
	}
	type group struct{ stratum, task int32 }
	var layout layoutBuilder
	places := map[group]map[uint32]int{}
	for i, s := range samples {
		x := &aligned[i]
		x.Values, x.Weights = make([]float64, layout.n), make([]float64, layout.n)
		for _, b := range s.blocks {
			key := group{r.stratumOf(s, b), r.words.of(b.task)}
			if places[key] == nil {
				places[key] = map[uint32]int{}
			}
			placeOf, own := places[key], stats.Sample{Statistics: x.Statistics}
			r.eachValue(s, b, func(id uint32, unit int32, v value) {
				at, seen := placeOf[id]
				if !seen {
					at, placeOf[id], x.Values, x.Weights = layout.n, layout.n, append(x.Values, 0), append(x.Weights, 0)
					layout.add(unit, key.stratum)
				}
				if x.Values[at], x.Weights[at] = v.score, v.weight; hasTerms {
					b.addValue(&own, v, key.stratum)
					x.Terms = append(x.Terms, make([][]statistic.Term, layout.n-len(x.Terms))...)
					x.Terms[at], x.Statistics = own.Terms[len(own.Terms)-1], own.Statistics
				}
			})
		}
	}
	for i, x := range aligned {
		lacking := make([]float64, layout.n-len(x.Values))
		aligned[i].Values, aligned[i].Weights = append(x.Values, lacking...), append(x.Weights, lacking...)
		if hasTerms {
			aligned[i].Terms = append(x.Terms, make([][]statistic.Term, layout.n-len(x.Terms))...)
		}
	}
	return aligned, layout.Layout
}

// sharedWeights reports whether the samples are whole series of the same items, which need no copying, and gives a weight of 1 for each.
func (r *Reader) sharedWeights(samples []*sample) (ones []float64, shared bool) {
	var ids []uint32
	for _, s := range samples {
		if len(s.blocks) != 1 || s.atWorst && !s.blocks[0].isWhole() || s.blocks[0].items != nil || s.blocks[0].reduce != "" {
			return nil, false
		}
		own := r.valuesOf(s.blocks[0].after.series, "").ids
		if len(own) == 0 || ids != nil && &own[0] != &ids[0] {
			return nil, false
		}
		ids = own
	}
	return slices.Repeat([]float64{1}, len(ids)), true
}

// Ranks is the best and the worst rank that tests of all pairs allow a sample.
type Ranks struct {
	Sample Handle `sql:"sample"`
	Low    int    `sql:"rank_low"`
	High   int    `sql:"rank_high"`
}

// RankRanges ranks the samples of one board.
func (r *Reader) RankRanges(q struct {
	Samples       string // a JSON array of handles
	GoodSign      int
	Alpha         float64
	Worst, Metric string
}) (rows []Ranks) {
	handles := fromJSON[[]Handle](r, q.Samples)
	samples, options := r.samples.get(r, handles...), r.options(q.Alpha, 0, q.GoodSign, q.Worst, q.Metric)
	rangesOf := func(samples []*sample) []stats.RankRange {
		runs, layout := r.alignWithRepeats(samples)
		ranges, err := stats.RankRanges(r.ctx, runs, layout, options)
		r.fail(err)
		return ranges
	}
	for i, allowed := range rangesOf(samples) {
		rows = append(rows, Ranks{handles[i], allowed.Best, allowed.Worst})
	}
	// A rank is ruled out only if it also is with errors at the worst value.
	if r.errorsIn(samples...) > 0 && len(rows) > 0 {
		for i, allowed := range rangesOf(atWorst(samples, options.Worst)) {
			rows[i].Low, rows[i].High = min(rows[i].Low, allowed.Best), max(rows[i].High, allowed.Worst)
		}
	}
	return rows
}

// Change is a step in a metric's history.
type Change struct {
	At    int     `sql:"at"` // the index of the first block after it
	Delta float64 `sql:"delta"`
	Low   float64 `sql:"ci_low"`
	High  float64 `sql:"ci_high"`
	P     float64 `sql:"p_adjusted"`
	// Incomplete says that it is not found once the errors of the side that it favours are at the worst value.
	Incomplete bool `sql:"incomplete"`
}

// FindChanges takes the candidates of some blocks as recordings, in the order given. Family counts the places tried in the whole call.
func (r *Reader) FindChanges(q struct {
	Blocks        Blocks
	GoodSign      int
	Alpha, Family float64
}) (rows []Change) {
	blocks := r.blocksOf(q.Blocks)
	var recordings []*sample
	for _, b := range blocks {
		alone := &pair{}
		p := r.addPart(alone, "", b.candidate, b.candidate)
		r.wholeParts(alone)
		recordings = append(recordings, &sample{blocks: []*block{{comparison: &comparison{part: p, check: p.check, before: b.after, after: b.after, goodSign: b.goodSign}, items: p.all}}})
	}
	if len(recordings) < 2 || r.arePartlyLabelled(blocks) {
		return nil
	}
	changesOf := func(recordings []*sample) []stats.Change {
		values, layout := r.alignWithRepeats(recordings)
		changes, err := stats.FindChanges(r.ctx, values, layout, r.options(q.Alpha, q.Family, q.GoodSign, "", ""))
		r.fail(err)
		return changes
	}
	changes := changesOf(recordings)
	for i, c := range changes {
		// The favoured side reaches to the next change.
		from, to := c.At, len(recordings)
		if isLoss := c.Delta*float64(q.GoodSign) < 0; isLoss && i == 0 {
			from, to = 0, c.At
		} else if isLoss {
			from, to = changes[i-1].At, c.At
		} else if i+1 < len(changes) {
			to = changes[i+1].At
		}
		favoured, incomplete := recordings[from:to], false
		if q.GoodSign != 0 && r.errorsIn(favoured...) > 0 {
			again := changesOf(slices.Concat(recordings[:from], atWorst(favoured, nil), recordings[to:]))
			incomplete = !r.isBounded(favoured[0], nil) || !slices.ContainsFunc(again, func(d stats.Change) bool { return d.At == c.At && d.Delta*c.Delta > 0 })
		}
		rows = append(rows, Change{c.At, c.Delta, c.CILow, c.CIHigh, c.P, incomplete})
	}
	return rows
}
