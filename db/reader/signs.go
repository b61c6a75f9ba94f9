package reader

import (
	"maps"
	"slices"

	"evaldb/internal/content"
	"evaldb/internal/conversation"
)

// sign is something that a run does, such as calling one tool. It is counted among the answers of a family, such as those that have a conversation.
type sign struct {
	name, family string
	kind         signKind
}

type signKind string

const (
	mishapSign   signKind = "mishap" // a share of answers that went wrong in some way
	categorySign signKind = "category"
	shareSign    signKind = "share"
	amountSign   signKind = "amount"
)

// mishaps are the metrics that mark an answer which is no whole attempt.
var mishaps = []string{"cut_off", "empty", "fell_back", "hit_limit", "refused"}

// signs are one run's, by the index of an item in a search.
type signs struct {
	size    int
	answers map[string][]float64 // by family
	sums    map[sign]map[int]float64
}

func (s *signs) count(family string, item int, answers float64) {
	if s.answers[family] == nil {
		s.answers[family] = make([]float64, s.size)
	}
	s.answers[family][item] += answers
}

func (s *signs) add(one sign, item int, x float64) {
	if x == 0 {
		return
	} else if s.sums[one] == nil {
		s.sums[one] = map[int]float64{}
	}
	s.sums[one][item] += x
}

// valuesOf gives an item's mean over its answers, which is unknown if it has none in the family.
func (s *signs) valuesOf(one sign) func(item int) float64 {
	answers, sums := s.answers[one.family], s.sums[one]
	return func(item int) float64 {
		if answers == nil {
			return unknown
		}
		return sums[item] / answers[item]
	}
}

func (r *Reader) signsOf(s *search, side int) *signs {
	found := &signs{len(s.items), map[string][]float64{}, map[sign]map[int]float64{}}
	found.addFields(s.fields.ofResults[side])
	for i, b := range s.blocks {
		of := [2]*run{b.baseline, b.candidate}[side]
		eachRow := func(query string, visit func(item int, row Row)) {
			r.each(query, func(row Row) {
				if item, wanted := s.places[i][uint32(row.Int(0))]; wanted {
					visit(item, row)
				}
			}, of.id)
		}
		r.readMeasuredSigns(found, b, of, s.places[i])
		hasEmpty := r.perItemSeries(b.baseline, "empty") != nil && r.perItemSeries(b.candidate, "empty") != nil
		failed := r.failedItemsOf(of)
		for id, item := range s.places[i] {
			found.count("items", item, 1)
			found.add(sign{"errors", "items", mishapSign}, item, float64(oneIf(failed[id] || s.items[item].lacks[side])))
		}
		eachRow("SELECT o.item_id, t.size FROM main.outputs o CROSS JOIN main.texts t ON t.id = o.output_id WHERE o.step_id = ? AND t.size IS NOT NULL", func(item int, row Row) {
			found.count("outputs", item, 1)
			found.add(sign{"output length (bytes)", "outputs", amountSign}, item, row.Float(1))
			found.add(sign{"empty answers", "outputs", mishapSign}, item, float64(oneIf(row.Int(1) == 0 && !hasEmpty)))
		})
		eachRow(`SELECT p.item_id, p.position, p.kind, (SELECT `+textOf+` FROM main.texts t WHERE t.id = iif(p.kind = 'end', p.text_id, p.tool_id))
			FROM main.parts p WHERE p.step_id = ? AND (p.position = 1 OR p.kind = 'end' OR p.kind = 'call' AND p.role = 'assistant')`, func(item int, row Row) {
			found.count("conversations", item, float64(oneIf(row.Int(1) == 1)))
			if kind, name := conversation.Kind(row.Text(2)), row.Text(3); kind == conversation.Call && name != "" {
				found.add(sign{"calls of " + name, "conversations", amountSign}, item, 1)
			} else if kind == conversation.End && name != "" {
				found.add(sign{"ends with " + name, "conversations", shareSign}, item, 1)
			}
		})
	}
	return found
}

// readMeasuredSigns takes every metric that is not a score to raise.
func (r *Reader) readMeasuredSigns(into *signs, b *block, of *run, places map[uint32]int) {
	categories := slices.Concat(slices.Collect(maps.Values(r.categoriesOf(of)))...)
	for _, s := range r.seriesOf(of) {
		if s.goodSign > 0 || s.metric == b.metric || s != r.perItemSeries(of, s.metric) {
			continue
		}
		one := sign{s.metric, "metric " + s.metric, amountSign}
		if slices.Contains(mishaps, s.metric) {
			one.kind = mishapSign
		} else if slices.Contains(categories, s) {
			one.kind = categorySign
		}
		values := r.valuesOf(s, "")
		for at, id := range values.ids {
			if item, wanted := places[id]; wanted {
				into.count(one.family, item, 1)
				into.add(one, item, values.scores[at])
			}
		}
	}
}

// addFields takes the fields that a run produced, such as a finish reason.
func (s *signs) addFields(fields columnsOfFacts) {
	for name, values := range fields.values {
		family := "field " + name
		for item, value := range values {
			if value == "" {
				continue
			}
			s.count(family, item, 1)
			if x, isNumber := content.NumberOf(value); isNumber {
				s.add(sign{name, family, amountSign}, item, x)
			} else {
				s.add(sign{name + "=" + value, family, shareSign}, item, 1)
			}
		}
	}
}
