package reader

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"evaldb/internal/fault"
	"evaldb/internal/statistic"
	"evaldb/internal/stats"
)

// A derived series is made in memory from stored ones. It has the id, step and reference of the one that leads, so SQL can tell where it came from.

// seriesFor returns a run's stored series, and then those that some names derive from them.
func (r *Reader) seriesFor(of *run, metrics ...string) []*series {
	all := slices.Clip(r.seriesOf(of))
	for _, name := range metrics {
		if _, done := of.derived[name]; !done && strings.ContainsAny(name, "(/") {
			if of.derived == nil {
				of.derived = map[string][]*series{}
			}
			of.derived[name] = r.derive(of, name)
		}
		all = append(all, of.derived[name]...)
	}
	return all
}

// derive makes a series for each reference that the sources have.
func (r *Reader) derive(of *run, name string) (derived []*series) {
	var names []string
	for _, s := range r.seriesOf(of) {
		names = append(names, s.metric)
	}
	d, ok := statistic.Derive(name, names)
	if !ok {
		return nil
	}
	named := func(metric string) []*series {
		return slices.DeleteFunc(slices.Clone(of.series), func(s *series) bool { return s.metric != metric || !(s.items > 0) })
	}
	for _, first := range named(d.Sources[0]) {
		if d.Measure != "" {
			class := statistic.OneClass{Measure: d.Measure, Class: r.classNumber(first, d.Class)}
			if d.Statistic = class; class.Class == 0 || first.kind != statistic.MacroF1 {
				continue
			}
		}
		if len(d.Sources) == 1 {
			derived = append(derived, r.deriveFrom(name, d, first))
			continue
		}
		for _, second := range named(d.Sources[1]) {
			if !differ(first.reference, second.reference) {
				derived = append(derived, r.deriveFrom(name, d, first, second))
			}
		}
	}
	return derived
}

func (r *Reader) deriveFrom(name string, d statistic.Derived, sources ...*series) *series {
	first, last := sources[0], sources[len(sources)-1]
	s := new(*first)
	if first.referenceID == 0 && last.referenceID != 0 {
		*s = *last
	}
	s.labels, s.skips, s.chosen = r.labellingOf(first), nil, slices.Concat(first.chosen, last.chosen)
	s.metric, s.sources, s.statistic, s.kind = name, sources, d.Statistic, ""
	var values *columns
	switch {
	case first.isBounded() || last.isBounded():
		r.fail(fault.New("%s cannot be worked out, since some outcomes are unknown", name).WithHint("Review the remaining edits first"))
		return s
	case d.Measure != "":
		values, s.kind, s.lowest, s.highest = r.classValues(first, d.Statistic.(statistic.OneClass)), first.kind, 0, 1
	case len(sources) == 2:
		values = r.ratioValues(s, first, last)
		s.goodSign = d.GoodSign(first.goodSign, last.goodSign)
	case first.kind.HasClasses():
		r.fail(fault.New("%s means nothing, since an item has no %s of its own", name, first.metric).WithHint("Use %s itself", first.metric))
		return s
	default:
		values = r.quantileValues(first)
	}
	s.values, s.items = map[Reduction]*columns{"": values}, Count(len(values.ids))
	s.figure = r.figureOn(s, values.ids)
	s.n = s.items
	return s
}

// eachTry visits the values of an item's repeats, or else its one value.
func (r *Reader) eachTry(s *series, id uint32, v value, visit func(stats.Try)) {
	if s.hasRepeats {
		all := r.triesIn(s)
		if at, found := slices.BinarySearch(all.ids, id); found {
			for _, try := range all.values[all.starts[at]:all.starts[at+1]] {
				visit(try)
			}
			return
		}
	}
	visit(stats.Try{Value: v.score, Weight: v.weight})
}

// quantileValues has a row for each answer, so that p95 of a time is that of the calls, and not of the items' means.
func (r *Reader) quantileValues(source *series) *columns {
	made, values := &columns{}, cursor{columns: r.valuesOf(source, "")}
	for _, id := range values.ids {
		var terms []statistic.Term
		v := values.at(id)
		r.eachTry(source, id, v, func(try stats.Try) {
			if try.Weight > 0 {
				terms = append(terms, statistic.Term{Repeat: try.Repeat, Row: statistic.RowOf(try.Value)})
			}
		})
		made.add(id, v.score, terms)
	}
	return made
}

func (c *columns) add(id uint32, score float64, terms []statistic.Term) {
	if terms != nil {
		c.ids, c.scores, c.terms = append(c.ids, id), append(c.scores, score), append(c.terms, terms)
	}
}

// ratioValues pairs the answers that have both values. An item shows its numerator.
func (r *Reader) ratioValues(s, above, below *series) *columns {
	scoring := fromJSON[map[string]string](r, cmp.Or(above.scoring, "{}"))
	for name, hash := range fromJSON[map[string]string](r, below.scoring) {
		scoring[name] += hash
	}
	if s.scoring = ""; len(scoring) > 0 {
		s.scoring = toJSON(scoring)
	}
	s.definition, s.labels, s.noiseFloor = above.definition+" / "+below.definition, nil, unknown
	s.lowest, s.highest, s.worst, s.best = unknown, unknown, unknown, unknown
	s.isRepeated, s.repeats = above.isRepeated || below.isRepeated, &repeats{counts: map[uint32]int{}}
	for _, source := range []*series{above, below} {
		if l := r.labellingOf(source); source.statistic != nil || r.valuesOf(source, "").weights != nil || l != nil && len(l.lacking) > 0 {
			r.fail(fault.New("%s cannot be worked out, since %s is no plain mean of all items", s.metric, source.metric).
				WithHint("Use a metric that has a value for each item, such as cost_usd/correct"))
		}
	}
	made, tops, bottoms := &columns{}, cursor{columns: r.valuesOf(above, "")}, cursor{columns: r.valuesOf(below, "")}
	for _, id := range tops.ids {
		var terms []statistic.Term
		top, bottom := tops.at(id), bottoms.at(id)
		r.eachTry(above, id, top, func(m stats.Try) {
			r.eachTry(below, id, bottom, func(n stats.Try) {
				if known(n.Value) && (m.Repeat == n.Repeat || !above.hasRepeats || !below.hasRepeats) {
					terms = append(terms, statistic.Term{Repeat: max(m.Repeat, n.Repeat), Row: statistic.RowOf(m.Value, n.Value)})
				}
			})
		})
		if made.add(id, top.score, terms); s.isRepeated {
			s.repeats.counts[id], s.repeats.most = len(terms), max(s.repeats.most, len(terms))
		}
	}
	return made
}

// classNumber finds a class by its name, or by its number after a #. It is 0 if the series has no such class, or its names are withheld.
func (r *Reader) classNumber(source *series, class string) float64 {
	names := r.classNames(source)
	for _, isSame := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, number := range slices.Sorted(maps.Keys(names)) {
			if isSame(names[number], class) {
				return number
			}
		}
	}
	digits, isNumber := strings.CutPrefix(class, "#")
	number, _ := strconv.ParseUint(digits, 10, 32)
	return float64(number) * float64(oneIf(isNumber))
}

// classValues has the rows of the whole table, and marks the items that count against one class's figure.
func (r *Reader) classValues(source *series, class statistic.OneClass) *columns {
	values := r.valuesOf(source, "")
	made := &columns{ids: values.ids, terms: values.terms, scores: make([]float64, len(values.ids))}
	for i, terms := range values.terms {
		for _, term := range terms {
			made.scores[i] += class.Value(term.Row)
		}
		made.scores[i] /= float64(len(terms))
	}
	return made
}

// Derivation says of a derived metric what SQL cannot find under the id of its leading series.
type Derivation struct {
	Metric     string `sql:"metric"`
	Series     ID     `sql:"series_id"`
	First      ID     `sql:"first_id"` // of its sources
	Last       ID     `sql:"last_id"`
	Direction  string `sql:"direction"`
	Definition string `sql:"definition"`
	Scoring    string `sql:"scoring"`
}

// Derivations lists those of some metrics that a run has by derivation.
func (r *Reader) Derivations(q struct {
	Metrics Names
	Run     ID
}) (rows []Derivation) {
	if !strings.ContainsAny(string(q.Metrics), "(/") {
		return nil
	}
	if of := r.listRuns().records[int64(q.Run)]; of != nil {
		for _, s := range r.seriesFor(&run{record: of}, r.namesIn(q.Metrics)...)[len(of.series):] {
			rows = append(rows, Derivation{s.metric, ID(s.id), ID(s.sources[0].id), ID(s.sources[len(s.sources)-1].id),
				[]string{"lower", "neither", "higher"}[s.goodSign+1], s.definition, s.scoring})
		}
	}
	return rows
}
