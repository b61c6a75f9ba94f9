package reader

import (
	"cmp"
	"slices"

	"evaldb/internal/content"
	"evaldb/internal/conversation"
)

// Plan says how a metric is tested, or what is in the way.
type Plan string

const (
	Paired   Plan = "paired"
	Unpaired Plan = "unpaired"
	Overlap  Plan = "overlap" // only the runs' own intervals can be set side by side
	Figures  Plan = "figures" // and here only their figures

	Refused       Plan = "refused"
	OneSided      Plan = "one-sided"
	Redefined     Plan = "redefined"
	Rescored      Plan = "rescored"
	OtherParts    Plan = "other-parts"
	Rescaled      Plan = "rescaled"
	Bounded       Plan = "bounded"
	Noise         Plan = "noise"
	TooFewRepeats Plan = "too-few-repeats"
	OtherItems    Plan = "other-items"
	Regrouped     Plan = "regrouped"
	UnlikeTasks   Plan = "unlike-tasks"
)

// mainMetric stands for each task's own main metric.
const mainMetric = "main"

// side is one run's series, with its figure on the items in scope. series is nil if the run lacks it.
type side struct {
	*series
	figure       // hides the series' own
	tries  Count // known only if repeats are to be reduced, and can be
}

var noSide = side{figure: figure{Count(unknown), Count(unknown), unknown, unknown, unknown, unknown}, tries: Count(unknown)}

var noSeries = &series{lowest: unknown, highest: unknown, worst: unknown, best: unknown}

// described returns the series, or one that says nothing.
func (s side) described() *series { return cmp.Or(s.series, noSeries) }

// comparison is one metric on one part.
type comparison struct {
	*part
	metric, referenceName string
	before, after         side // of the baseline and the candidate
	plan                  Plan
	goodSign              int
	reduce                Reduction
	isMain                bool
	check                 *inputCheck // hides the part's own
}

// reference is as the runs give it, or its bare name if they were scored against different versions.
func (c *comparison) reference() string {
	if before, after := c.before.described().reference, c.after.described().reference; !differ(before, after) {
		return cmp.Or(before, after)
	}
	return c.referenceName
}

// apartBy is the reference that tells two rows of one metric apart. A suite takes each task's own.
func (c *comparison) apartBy() string {
	if c.task != "" {
		return ""
	}
	return c.referenceName
}

// sidesOf returns the series of one run of a part that its request asks for.
func (r *Reader) sidesOf(p *part, of *run) (sides []side) {
	q := p.pair
	for _, s := range r.seriesFor(of, q.metrics...) {
		wanted := q.Metrics == "" || slices.Contains(q.metrics, s.metric) || slices.Contains(q.metrics, mainMetric)
		// A judge of two outputs has the baseline as its reference.
		if !wanted || differ(s.referenceName, q.Reference) && s.referenceID != p.baseline.id {
			continue
		}
		found := side{s, s.figure, Count(unknown)}
		if q.narrows() {
			found.figure = r.figureOn(s, p.all.ids)
		} else if !(s.n >= 10) {
			found.ciLow, found.ciHigh = unknown, unknown
		}
		if q.Reduce != "" {
			found.tries = r.triesOf(s)
		}
		sides = append(sides, found)
	}
	return sides
}

// comparisonsOf plans each metric of a part, the main one first.
func (r *Reader) comparisonsOf(p *part) []*comparison {
	type name struct{ metric, reference string }
	var wanted []name
	byName := [2]map[name][]side{{}, {}}
	anyReference, nameOf := map[string]string{}, map[int64]string{}
	for i, run := range []*run{p.baseline, p.candidate} {
		for _, s := range r.sidesOf(p, run) {
			key := name{s.metric, s.referenceName}
			if s.referenceID != 0 { // one reference may have two names
				nameOf[s.referenceID] = cmp.Or(nameOf[s.referenceID], s.referenceName)
				key.reference = nameOf[s.referenceID]
			}
			if byName[i][key], anyReference[s.metric] = append(byName[i][key], s), cmp.Or(anyReference[s.metric], key.reference); s.items != 0 {
				wanted = append(wanted, key)
			}
		}
	}
	wanted = slices.DeleteFunc(wanted, func(n name) bool {
		return conversation.IsCount(n.metric) && areOneValue(slices.Concat(byName[0][n], byName[1][n]))
	})
	// A metric that is asked for by name gets a row even if neither run has a value. In a suite, another task may have it.
	for _, metric := range p.pair.metrics {
		if p.task == "" && metric != mainMetric && !slices.ContainsFunc(wanted, func(n name) bool { return n.metric == metric }) {
			wanted = append(wanted, name{metric, anyReference[metric]})
		}
	}
	mayBeMain := func(n name) bool { return !conversation.IsCount(n.metric) }
	if len(wanted) == 0 || slices.Contains(p.pair.metrics, mainMetric) && !slices.ContainsFunc(wanted, mayBeMain) {
		wanted = append(wanted, name{})
	}
	slices.SortFunc(wanted, func(a, b name) int {
		return cmp.Or(cmp.Compare(a.metric, b.metric), cmp.Compare(a.reference, b.reference))
	})
	var all []*comparison
	for _, key := range slices.Compact(wanted) {
		orNone := func(sides []side) []side { return append(sides, noSide)[:max(len(sides), 1)] }
		for _, before := range orNone(byName[0][key]) {
			for _, after := range orNone(byName[1][key]) {
				c, last := &comparison{part: p, metric: key.metric, referenceName: key.reference, before: before, after: after}, len(all)-1
				if last < 0 || all[last].metric != c.metric || all[last].apartBy() != c.apartBy() {
					all = append(all, c)
				} else if compareLikeness(c, all[last]) < 0 {
					all[last] = c
				}
			}
		}
	}
	for _, c := range all {
		r.keepToSample(c)
		c.check = r.checkFor(c)
		r.settlePlan(c)
	}
	spareRescored(all)
	slices.SortStableFunc(all, func(a, b *comparison) int {
		isDerived := func(c *comparison) int { return oneIf(c.after.described().sources != nil) }
		return cmp.Or(oneIf(conversation.IsCount(a.metric))-oneIf(conversation.IsCount(b.metric)),
			oneIf(a.plan != Paired)-oneIf(b.plan != Paired), oneIf(a.plan != Unpaired)-oneIf(b.plan != Unpaired),
			isDerived(a)-isDerived(b), b.goodSign-a.goodSign, content.UsualRank(a.metric)-content.UsualRank(b.metric))
	})
	all[0].isMain = !conversation.IsCount(all[0].metric)
	return slices.DeleteFunc(all, func(c *comparison) bool {
		return p.pair.Metrics != "" && c.metric != "" && !slices.Contains(p.pair.metrics, c.metric) && !(c.isMain && slices.Contains(p.pair.metrics, mainMetric))
	})
}

// areOneValue reports series that never vary and agree, as the counts of plain questions and answers do.
func areOneValue(sides []side) bool {
	return !slices.ContainsFunc(sides, func(s side) bool { return s.lowest != s.highest || s.lowest != sides[0].lowest })
}

// compareLikeness chooses among a run's computed and recorded series: like with like first, then per-item values.
func compareLikeness(a, b *comparison) int {
	unlike := func(c *comparison) int {
		return 2*oneIf(c.before.series == nil || c.after.series == nil) + oneIf(differ(c.before.described().definition, c.after.described().definition))
	}
	figuresOnly := func(c *comparison) int { return oneIf(!known(c.before.items)) + oneIf(!known(c.after.items)) }
	return cmp.Or(unlike(a)-unlike(b), figuresOnly(a)-figuresOnly(b),
		cmp.Compare(a.before.described().origin, b.before.described().origin), cmp.Compare(a.after.described().origin, b.after.described().origin))
}

func (r *Reader) settlePlan(c *comparison) {
	// One side may declare the direction. If both do, they must agree.
	c.goodSign = cmp.Compare(c.before.described().goodSign+c.after.described().goodSign, 0)
	if known(c.before.tries) && known(c.after.tries) {
		c.reduce = c.pair.Reduce
	}
	if c.plan = r.obstacleOf(c); c.plan != "" {
		return
	}
	k, b, a := c.check, c.before, c.after
	perItem := known(b.items) && known(a.items)
	switch {
	case !k.isPairable() && perItem && a.statistic != nil:
		r.ownFigure(c, c.baseline, &c.before)
		r.ownFigure(c, c.candidate, &c.after)
		c.plan = [2]Plan{Figures, Overlap}[oneIf(known(c.before.ciLow+c.before.ciHigh+c.after.ciLow+c.after.ciHigh))]
	case !k.isPairable() && perItem:
		c.plan = Unpaired
	case k.isPairable() && k.regrouped:
		c.plan = Regrouped
	case perItem:
		c.plan = Paired
	// Another tool's figures compare only if they are over the same items.
	case k.inputs != Independent && b.n.differs(a.n), k.isPairable() && k.shared < max(c.baseline.items, c.candidate.items):
		c.plan = OtherItems
	case known(b.ciLow) && known(a.ciLow):
		c.plan = Overlap
	default:
		c.plan = Figures
	}
}

// obstacleOf returns what keeps two series from being compared at all, or "".
func (r *Reader) obstacleOf(c *comparison) Plan {
	b, a, strict := c.before, c.after, !c.pair.BestEffort
	_, needed, _ := c.reduce.parse()
	switch {
	case strict && c.check.inputs == Different:
		return Refused
	case b.series == nil || a.series == nil:
		return OneSided
	case b.definition != a.definition || b.statistic != a.statistic:
		return Redefined
	case strict && (c.check.regraded && b.scoring != "" || len(r.scoringDifferences(c)) > 0):
		return Rescored
	case r.areOnOtherParts(c):
		return OtherParts
	case strict && c.check.profiles == 0 && scalesDiffer(b, a, c.goodSign):
		return Rescaled
	case b.isBounded() || a.isBounded():
		return Bounded
	case max(b.mean, -b.mean, a.mean, -a.mean) < b.noiseFloor:
		return Noise
	case min(b.tries, a.tries) < Count(needed):
		return TooFewRepeats
	}
	return ""
}

// scalesDiffer judges derived series by their sources.
func scalesDiffer(b, a side, goodSign int) bool {
	for i := range min(len(b.sources), len(a.sources)) {
		if before, after := b.sources[i], a.sources[i]; scalesDiffer(side{series: before, figure: before.figure}, side{series: after, figure: after.figure}, after.goodSign) {
			return true
		}
	}
	return b.sources == nil && known(b.mean+a.mean) && content.ScalesDiffer(b.metric, goodSign > 0, b.scale(), a.scale())
}

// scale takes a figure alone for all that is known of its range.
func (s side) scale() content.Scale {
	return content.Scale{Figure: s.mean, Lowest: or(s.lowest, s.mean), Highest: or(s.highest, s.mean)}
}

// scoringDifferences returns the two hashes of each setting of the grader, filter or scorer that both series have, and that differs.
func (r *Reader) scoringDifferences(c *comparison) map[string][2]string {
	if !differ(c.before.scoring, c.after.scoring) {
		return nil
	}
	differences, after := map[string][2]string{}, fromJSON[map[string]string](r, c.after.scoring)
	for name, hash := range fromJSON[map[string]string](r, c.before.scoring) {
		if differ(hash, after[name]) {
			differences[name] = [2]string{hash, after[name]}
		}
	}
	return differences
}
