package reader

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"evaldb/internal/statistic"
	"evaldb/internal/stats"
)

// series is a current series of a run.
type series struct {
	id, step, referenceID               int64
	metric, reference, referenceName    string
	definition, scoring, origin, method string
	goodSign                            int // 1 if higher is better, -1 if lower is
	noiseFloor, lowest, highest         float64
	worst, best                         float64 // as stated
	hasRepeats                          bool
	isRepeated                          bool // it, or another series of its step, has repeats
	figure
	// statistic is nil for a mean. kind says what the rows are, if they are stored ones.
	statistic statistic.Statistic
	kind      statistic.Name
	sources   []*series
	// chosen has the items that it, or each of its sources, was scored on. It is nil for a whole run.
	chosen []map[uint32]bool

	// These are nil until they are read.
	values     map[Reduction]*columns
	repeats    *repeats
	byRepeat   *tries
	skips      func(item uint32) bool
	labels     *labelling
	unanswered map[uint32]statistic.Row
}

// figure sums up a series on some items. Its items are unknown if it has no per-item values.
type figure struct {
	items, n         Count
	mean, upperBound float64
	ciLow, ciHigh    float64
}

func (f figure) isBounded() bool { return f.upperBound > f.mean }

func (r *Reader) seriesOf(run *run) []*series {
	if run.series == nil {
		run.series = []*series{}
		r.each(`SELECT series_id, step_id, reference_id, metric, reference, reference_name, definition, scoring, origin, ci_method,
				(direction = 'higher') - (direction = 'lower'), noise_floor, lowest, highest,
				EXISTS (SELECT 1 FROM main.repeats x WHERE x.series_id = s.series_id), items, n, value, value_high, ci_low, ci_high, worst, best, statistic
			FROM main.current_series s WHERE run_id = ? ORDER BY series_id`, func(row Row) {
			run.series = append(run.series, &series{id: row.Int(0), step: row.Int(1), referenceID: row.Int(2),
				metric: row.Text(3), reference: row.Text(4), referenceName: row.Text(5),
				definition: row.Text(6), scoring: row.Text(7), origin: row.Text(8), method: row.Text(9),
				kind: statistic.Name(row.Text(23)), statistic: statistic.Name(row.Text(23)).Statistic(),
				worst: row.Float(21), best: row.Float(22), goodSign: int(row.Int(10)), noiseFloor: row.Float(11), lowest: row.Float(12), highest: row.Float(13), hasRepeats: row.Int(14) != 0,
				figure: figure{Count(row.Float(15)), Count(row.Float(16)), row.Float(17), row.Float(18), row.Float(19), row.Float(20)}})
		}, run.id)
		r.readParts(run.series)
		repeated := map[int64]bool{}
		for _, s := range run.series {
			repeated[s.step] = repeated[s.step] || s.hasRepeats
		}
		for _, s := range run.series {
			s.isRepeated = repeated[s.step] && s.items > 0
		}
	}
	return run.series
}

// Reduction is pass@K or pass^K, or empty for the mean of an item's repeats.
type Reduction string

func (how Reduction) parse() (chance func(passes, repeats, k int) float64, k int, err error) {
	digits, isAny := strings.CutPrefix(string(how), "pass@")
	if chance = stats.PassAtK; !isAny {
		digits, chance = strings.TrimPrefix(digits, "pass^"), stats.PassAllK
	}
	if k, err = strconv.Atoi(digits); err != nil || k < 1 {
		return nil, 0, fmt.Errorf("%q is neither pass@K nor pass^K", how)
	}
	return chance, k, nil
}

// valuesOf returns a series' values, with each item's repeats reduced. s may be nil.
// A score is NaN where the repeats are too few, or not right-or-wrong.
func (r *Reader) valuesOf(s *series, how Reduction) *columns {
	if s == nil || !(s.items > 0) || how != "" && s.statistic != nil {
		return &columns{}
	}
	if s.values == nil {
		s.values = map[Reduction]*columns{"": r.readColumns(s.id, int(s.items))}
		if s.kind != "" {
			r.readTerms(s, s.values[""])
		}
	}
	if s.values[how] == nil {
		chance, k, err := how.parse()
		if r.fail(err); err != nil {
			return &columns{}
		}
		reduced, counts := *s.values[""], r.repeatsOf(s).counts
		reduced.scores = make([]float64, len(reduced.ids))
		for i, mean := range s.values[""].scores {
			tries := max(counts[reduced.ids[i]], 1)
			if passes := mean * float64(tries); math.Abs(passes-math.Round(passes)) > 1e-6 || mean < 0 || mean > 1 {
				reduced.scores[i] = unknown
			} else {
				reduced.scores[i] = chance(int(math.Round(passes)), tries, k)
			}
		}
		s.values[how] = &reduced
	}
	return s.values[how]
}

// repeats counts the values behind each item's.
type repeats struct {
	counts       map[uint32]int
	most         int
	rightOrWrong bool
}

func (r *Reader) repeatsOf(s *series) *repeats {
	if s.repeats == nil {
		s.repeats = &repeats{counts: map[uint32]int{}, rightOrWrong: s.hasRepeats || s.method == string(stats.WilsonScore)}
		r.each("SELECT item_id, count(*), min(value IN (0, 1)) FROM main.repeats WHERE series_id = ? GROUP BY item_id", func(row Row) {
			all, count := s.repeats, int(row.Int(1))
			all.counts[uint32(row.Int(0))], all.most, all.rightOrWrong = count, max(all.most, count), all.rightOrWrong && row.Int(2) != 0
		}, s.id)
	}
	return s.repeats
}

// triesOf returns the most repeats that an item has, if every one is right or wrong.
func (r *Reader) triesOf(s *series) Count {
	if s.statistic == nil && s.sources == nil && s.lowest >= 0 && s.highest <= 1 && r.repeatsOf(s).rightOrWrong {
		return Count(max(s.repeats.most, 1))
	}
	return Count(unknown)
}

// figureOn works a series' figure out afresh, for some of its items.
func (r *Reader) figureOn(s *series, ids []uint32) figure {
	f := figure{Count(unknown), s.n, unknown, unknown, unknown, unknown}
	if !known(s.items) {
		return f
	}
	var scores, highs, weights []float64
	var terms [][]statistic.Term
	values, bounded := cursor{columns: r.valuesOf(s, "")}, false
	for _, id := range ids {
		if v := values.at(id); known(v.score) {
			scores, highs, weights = append(scores, v.score), append(highs, or(v.high, v.score)), append(weights, v.weight)
			if bounded = bounded || known(v.high); v.terms != nil {
				terms = append(terms, *v.terms)
			}
		}
	}
	if f.items = Count(len(scores)); terms != nil {
		f.mean = stats.FigureOf(stats.Sample{Terms: terms, Statistics: stats.Statistics{0: s.statistic}})
	} else if len(scores) > 0 {
		f.mean = stats.WeightedMean(scores, weights)
	}
	if bounded {
		f.upperBound = stats.WeightedMean(highs, weights)
	}
	return f
}
