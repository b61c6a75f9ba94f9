package reader

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"evaldb/internal/notes"
	"evaldb/internal/stats"
)

// TestRequest holds the arguments of series_test(), in order.
type TestRequest struct {
	Blocks Blocks
	// Overall names the metric of an overall row, whose tasks or slices count equally unless Pooled. It is empty for any other.
	Overall string
	Pooled  bool
	// Alpha is the bar for the adjusted p, and the interval's level is 1 - IntervalAlpha.
	Alpha, IntervalAlpha float64
	// Tests is how many are adjusted together, which decides how finely p is resolved.
	Tests       float64
	Worst       string // a JSON object of each metric's worst possible value, in which "" is any metric
	CorrectedBy string // a metric of labels on a random sample
}

// Test is the row of series_test(): both runs on some blocks, and the count of what could not be tested.
type Test struct {
	Handle    Handle `sql:"result"`
	Baseline  string `sql:"baseline"`
	Candidate string `sql:"candidate"`
	Metric    string `sql:"metric"`
	Reference string `sql:"reference"`
	Slice     string `sql:"slice"`
	Field     string `sql:"field"`
	// Lowest puts numeric slices in order.
	Lowest   float64 `sql:"lowest"`
	IsMain   bool    `sql:"is_main"`
	GoodSign int     `sql:"good_sign"`
	Plan     Plan    `sql:"plan"`
	Inputs   Inputs  `sql:"inputs"`
	Grouped  bool    `sql:"grouped"` // its units are not single items

	Method         string  `sql:"method"`
	N              Count   `sql:"n"`
	Differing      Count   `sql:"differing"`
	Wins           Count   `sql:"wins"`
	Losses         Count   `sql:"losses"`
	BaselineValue  float64 `sql:"baseline_value"`
	CandidateValue float64 `sql:"candidate_value"`
	Delta          float64 `sql:"delta"`
	Low            float64 `sql:"ci_low"`
	High           float64 `sql:"ci_high"`
	P              float64 `sql:"p"`
	Detectable     float64 `sql:"detectable"`
	SD             float64 `sql:"sd"`
	// The difference and its interval, turned so that more is better.
	Gain      float64 `sql:"gain"`
	LeastGain float64 `sql:"least_gain"`
	MostGain  float64 `sql:"most_gain"`
	// SafeGain is LeastGain with every doubtful item against the candidate.
	SafeGain func() float64 `sql:"safe_gain"`
	// Unchanged says that no unit differs, or that both figures are only rounding.
	Unchanged bool `sql:"unchanged"`
	// Disjoint is known where only the runs' own intervals could be set side by side.
	Disjoint Count `sql:"disjoint"`

	Counts
	InputsNotes notes.List `sql:"inputs_notes"`
	// Caveat opens the notes of a test whose inputs are not known to be the same.
	Caveat notes.List `sql:"caveat"`
	// Obstacle is what keeps any figure of the test from being proof.
	Obstacle notes.List `sql:"obstacle"`
	// Part and Series are those of the first block, and of its candidate.
	Part   Handle `sql:"part"`
	Series ID     `sql:"candidate_series"`

	blocks   []*block
	request  TestRequest
	options  stats.Options
	result   *stats.Result // nil if nothing was put to a test
	refilled map[filling]*stats.Result
	// oneComparison is false where the blocks are of several tasks.
	oneComparison bool
	tasksApart    bool // even if it is asked to pool them
	labels        labelUse
}

// Test tests some blocks together. It gives no row for no blocks.
func (r *Reader) Test(q TestRequest) []*Test {
	blocks := r.blocksOf(q.Blocks)
	if len(blocks) == 0 {
		return nil
	}
	slices.SortFunc(blocks, func(a, b *block) int { return cmp.Compare(a.handle, b.handle) })
	first := blocks[0]
	type covered struct {
		*part
		slice string
	}
	seen := map[covered]bool{}
	for _, b := range blocks {
		if seen[covered{b.part, b.slice}] || b.pair != first.pair || b.field != first.field && b.plan == Paired && first.plan == Paired {
			r.fail(errors.New("its blocks must be of one pair of runs, and cover no item twice; group them by pair, metric and reference"))
			return nil
		}
		seen[covered{b.part, b.slice}] = true
	}
	t := &Test{Baseline: first.pair.baseline, Candidate: first.pair.candidate, Metric: cmp.Or(q.Overall, first.metric), IsMain: first.isMain,
		Lowest: unknown, blocks: blocks, request: q, oneComparison: true, refilled: map[filling]*stats.Result{}}
	t.Plan, t.GoodSign = planOf(blocks)
	for _, b := range blocks {
		if b.check.inputs.doubt() > t.Inputs.doubt() {
			t.Inputs = b.check.inputs
		}
		if b.items != nil {
			t.Lowest = or(min(t.Lowest, b.items.lowest), or(t.Lowest, b.items.lowest))
		}
		t.IsMain = t.IsMain && b.isMain
		t.Grouped, t.oneComparison = t.Grouped || b.isGrouped(), t.oneComparison && b.comparison == first.comparison
	}
	if q.Overall == "" {
		t.Slice, t.Field = first.slice, first.field
	}
	if t.oneComparison {
		t.Reference = first.reference()
	}
	t.labels, t.tasksApart = r.weighLabels(t), cannotPool(blocks)
	if doubt := r.categoryDoubt(t); doubt != nil {
		t.labels.doubt = doubt
	}
	r.runTest(t)
	t.setFigures()
	t.InputsNotes, t.Handle, t.Part, t.Series = r.inputsNotesOf(t), r.tests.add(t), first.part.handle, ID(first.after.described().id)
	t.Caveat, t.Obstacle = t.caveat(), slices.Concat(t.obstacle(), r.partDoubt(t.blocks), r.categoryDoubt(t))
	t.SafeGain = func() float64 { return r.safeGain(t) }
	return []*Test{t}
}

// options reads those of a test, or of ranks or changes.
func (r *Reader) options(alpha, family float64, goodSign int, worstByMetric, metric string) stats.Options {
	o := stats.Options{Alpha: alpha, LowerIsBetter: goodSign < 0, Family: int(math.Ceil(min(family, math.MaxInt32)))}
	if alpha < 0 || alpha >= 1 {
		r.fail(errors.New("alpha must be between 0 and 1"))
	}
	worst := fromJSON[map[string]float64](r, worstByMetric)
	for _, name := range slices.Sorted(maps.Keys(worst)) {
		if o.Worst == nil && (name == "" || strings.EqualFold(name, metric)) {
			o.Worst = new(worst[name])
		}
	}
	return o
}

func (r *Reader) runTest(t *Test) {
	q := t.request
	t.options = r.options(q.IntervalAlpha, or(q.Tests*q.IntervalAlpha/q.Alpha, 1), t.GoodSign, q.Worst, t.Metric)
	if stated := or(t.blocks[0].before.described().worst, t.blocks[0].after.described().worst); t.options.Worst == nil && known(stated) && t.oneComparison {
		t.options.Worst = &stated
	}
	paired := r.pairItems(t)
	if !paired.hasTerms {
		t.options.Repeats = r.repeatsTested(t)
	}
	var result stats.Result
	var err error
	switch {
	case t.labels.judged != nil:
		result, err = stats.CorrectedTest(t.labels.judged, t.options)
	case t.Plan == Paired:
		result = r.testPairs(t, paired)
	case t.Plan == Unpaired && t.oneComparison:
		b := t.blocks[0]
		baseline, candidate := r.ownSample(b, b.baseline, b.before), r.ownSample(b, b.candidate, b.after)
		t.Items = Count(len(baseline.Values) + len(candidate.Values))
		result, err = stats.UnpairedTest(r.ctx, baseline, candidate, t.options)
	default:
		return
	}
	r.fail(err)
	if t.labels.doubt != nil {
		result = result.FiguresOnly()
	}
	t.result = &result
}

func (r *Reader) testPairs(t *Test, paired *pairedItems) (result stats.Result) {
	var err error
	if runs := paired.runs; paired.hasTerms {
		runs[0].Repeats.Sampled, runs[1].Repeats.Sampled = r.areSampled(t.pairedBlocks(), false), r.areSampled(t.pairedBlocks(), true)
		result, err = stats.StatisticTest(r.ctx, runs[0], runs[1], paired.layout.Layout, t.options)
	} else {
		result, err = stats.PairedTest(r.ctx, paired.values, paired.layout.Layout, t.options)
	}
	r.fail(err)
	return result
}

// ownSample returns one run's values on the items of a block, in that run's own units.
func (r *Reader) ownSample(b *block, of *run, s side) (sample stats.Sample) {
	values := cursor{columns: r.valuesOf(s.series, "")}
	var layout layoutBuilder
	from := 0
	for _, m := range r.membersOf(of.id, of.items) {
		inScope := b.items == nil
		if !inScope {
			from, inScope = seek(b.items.ids, from, m.item)
		}
		if v := values.at(m.item); inScope && known(v.score) {
			if sample.Weights = append(sample.Weights, v.weight); v.terms != nil {
				b.addValue(&sample, v, 0)
			} else {
				sample.Values = append(sample.Values, v.score)
			}
			layout.add(r.unitOf(&part{}, listed{own: &m, other: &m}), 0)
		}
	}
	sample.Layout = layout.Layout
	return sample
}

// layoutBuilder leaves a layout's lists nil for as long as they would hold only zeros.
type layoutBuilder struct {
	stats.Layout
	n int
}

func (l *layoutBuilder) add(unit, stratum int32) {
	if unit != 0 || l.Unit != nil {
		l.Unit = append(append(l.Unit, make([]int, l.n-len(l.Unit))...), int(unit))
	}
	if stratum != 0 || l.Stratum != nil {
		l.Stratum = append(append(l.Stratum, make([]int, l.n-len(l.Stratum))...), int(stratum))
	}
	l.n++
}

func (t *Test) setFigures() {
	before, after := t.blocks[0].before, t.blocks[0].after
	t.Method, t.N, t.Differing, t.Wins, t.Losses, t.Disjoint = string(stats.Untested), Count(unknown), Count(unknown), Count(unknown), Count(unknown), Count(unknown)
	t.BaselineValue, t.CandidateValue, t.Delta, t.Low, t.High, t.P, t.Detectable, t.SD = unknown, unknown, unknown, unknown, unknown, unknown, unknown, unknown
	switch x := t.result; {
	case x != nil:
		t.Method, t.N, t.Differing, t.P, t.Detectable, t.SD = string(x.Method), Count(x.N), Count(x.Differing), x.P, x.Detectable, x.Outlook.SD
		t.BaselineValue, t.CandidateValue, t.Delta, t.Low, t.High = x.Baseline, x.Candidate, x.Delta, x.CILow, x.CIHigh
		if t.Plan == Paired && t.labels.judged == nil {
			if t.Wins, t.Losses = Count(x.Higher), Count(x.Lower); t.GoodSign < 0 {
				t.Wins, t.Losses = t.Losses, t.Wins
			}
			t.Unchanged = x.N > 0 && x.Differing == 0 && known(x.Delta)
		}
	case t.Plan != Refused && t.oneComparison:
		if t.BaselineValue, t.CandidateValue = before.mean, after.mean; t.Plan == Overlap || t.Plan == Figures || t.Plan == Noise {
			t.Delta = after.mean - before.mean
		}
		if t.Plan == Overlap {
			t.Method, t.Disjoint = "interval-overlap", Count(oneIf(before.ciHigh < after.ciLow || after.ciHigh < before.ciLow))
		}
	}
	if t.Plan == Overlap {
		if t.N = before.n; t.blocks[0].check.inputs == Independent {
			t.N += after.n
		}
	}
	t.Unchanged = t.Unchanged || t.Plan == Noise
	switch t.Gain, t.LeastGain, t.MostGain = unknown, unknown, unknown; t.GoodSign {
	case 1:
		t.Gain, t.LeastGain, t.MostGain = t.Delta+0, t.Low, t.High
	case -1:
		t.Gain, t.LeastGain, t.MostGain = 0-t.Delta, 0-t.High, 0-t.Low
	}
}

// UnitsToFind returns how many units it takes to find a difference, judged from a test.
func (r *Reader) UnitsToFind(q struct {
	Test  Handle
	Delta float64
}) Count {
	for _, t := range r.tests.get(r, q.Test) {
		if known(t.SD) {
			return Count(t.result.Outlook.UnitsToFind(t.result.Method, q.Delta))
		}
	}
	return Count(unknown)
}
