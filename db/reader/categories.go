package reader

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"evaldb/internal/content"
	"evaldb/internal/notes"
)

// mixedCategories is the category of an item whose repeats have no commonest one.
const mixedCategories = "(mixed)"

// categories are the series NAME.LABEL into which a judge or another tool sorted a run's outputs. They act as the field NAME.
type categories []*series

// categoriesOf finds a run's categories by their field: series of one step that have no direction and the same items, and whose shares add up to 1.
func (r *Reader) categoriesOf(of *run) map[string]categories {
	found := map[string]categories{}
	for _, s := range r.seriesOf(of) {
		at := strings.LastIndexByte(s.metric, '.')
		if at < 1 || s.goodSign != 0 || s.statistic != nil || !(s.items > 0 && s.lowest >= 0 && s.highest <= 1) {
			continue
		}
		// What an outside program gave earlier stays current as series, but only its latest make the field.
		if field := s.metric[:at]; found[field] == nil || r.isLater(s, found[field][0]) {
			found[field] = categories{s}
		} else if s.step == found[field][0].step {
			found[field] = append(found[field], s)
		}
	}
	maps.DeleteFunc(found, func(field string, all categories) bool {
		sum := 0.0
		for _, s := range all {
			sum += s.mean
		}
		return len(all) < 2 || !(math.Abs(sum-1) < 1e-6) || r.perItemSeries(of, field) != nil
	})
	return found
}

// isLater reports a series of another step that was selected after the other.
func (r *Reader) isLater(s, other *series) bool {
	return s.step != other.step && r.text("SELECT a.selected_at > b.selected_at FROM main.series a, main.series b WHERE a.id = ? AND b.id = ?", s.id, other.id) == "1"
}

func (r *Reader) categoriesNamed(of *run, field string) categories {
	for name, all := range r.categoriesOf(of) {
		if strings.EqualFold(name, field) {
			return all
		}
	}
	return nil
}

// categoryOf gives each item that was sorted the commonest category of its repeats.
func (r *Reader) categoryOf(all categories) map[uint32]string {
	labels, shares := map[uint32]string{}, map[uint32]float64{}
	for _, s := range all {
		values := r.valuesOf(s, "")
		for i, id := range values.ids {
			if share := values.scores[i]; share > shares[id]+1e-9 {
				labels[id], shares[id] = categoryName(s), share
			} else if share > max(0, shares[id]-1e-9) {
				labels[id] = mixedCategories
			}
		}
	}
	return labels
}

func categoryName(s *series) string { return s.metric[strings.LastIndexByte(s.metric, '.')+1:] }

// sortedRepeats has, for one field, all the categories that each item's repeats are in.
type sortedRepeats struct {
	field  string
	byItem map[uint32][]string
}

// sortedRepeatsOf covers those of the conditions' fields that are a run's categories.
func (r *Reader) sortedRepeatsOf(of *run, conditions content.Conditions) (found []sortedRepeats) {
	for _, c := range conditions {
		all := r.categoriesNamed(of, c.Field)
		if all == nil || slices.ContainsFunc(found, func(s sortedRepeats) bool { return s.field == c.Field }) {
			continue
		}
		byItem := map[uint32][]string{}
		for _, s := range all {
			values := r.valuesOf(s, "")
			for i, id := range values.ids {
				if values.scores[i] > 0 {
					byItem[id] = append(byItem[id], categoryName(s))
				}
			}
		}
		found = append(found, sortedRepeats{c.Field, byItem})
	}
	return found
}

// metByAnyRepeat reports whether an item meets the conditions as it is described, or with the category of any of its repeats.
func metByAnyRepeat(conditions content.Conditions, facts content.Facts, sorted []sortedRepeats, id uint32) bool {
	if len(sorted) == 0 {
		return conditions.MetBy(facts)
	}
	field, ofRepeats := sorted[0].field, sorted[0].byItem[id]
	// A field of the item's own may have the same name, and then it counts instead.
	if commonest := facts[field]; commonest == mixedCategories || slices.Contains(ofRepeats, commonest) {
		for _, category := range ofRepeats {
			other := maps.Clone(facts)
			if other[field] = category; category != commonest && metByAnyRepeat(conditions, other, sorted[1:], id) {
				return true
			}
		}
	}
	return metByAnyRepeat(conditions, facts, sorted[1:], id)
}

// categoryFact is nil unless either run of a part has such categories.
func (r *Reader) categoryFact(p *part, field string) ownFact {
	ofBaseline, ofCandidate := r.categoriesNamed(p.baseline, field), r.categoriesNamed(p.candidate, field)
	if ofBaseline == nil && ofCandidate == nil {
		return nil
	}
	var before, after map[uint32]string
	return func(id uint32) (string, string) {
		if before == nil {
			before, after = r.categoryOf(ofBaseline), r.categoryOf(ofCandidate)
		}
		// Often only one run's output was sorted, such as the one that failed.
		return cmp.Or(before[id], after[id]), cmp.Or(after[id], before[id])
	}
}

// categoryDoubt allows no test of items that a category chooses or slices. The runs produced it, even where both agree on it.
func (r *Reader) categoryDoubt(t *Test) (doubt notes.List) {
	for _, b := range t.blocks {
		for _, field := range append(r.fieldsOf(Scope{Where: b.pair.Where}), b.field) {
			if field != "" && b.baseline.id != b.candidate.id && r.categoryFact(b.part, field) != nil {
				doubt.Add("chosen_by_category", field)
				return doubt
			}
		}
	}
	return nil
}

// countCategories adds a run's categories to the counts of its fields' values.
func (r *Reader) countCategories(of *run, counts map[FieldValue]int) {
	for field, all := range r.categoriesOf(of) {
		for _, label := range r.categoryOf(all) {
			counts[FieldValue{Field: field, Value: label}]++
		}
	}
}
