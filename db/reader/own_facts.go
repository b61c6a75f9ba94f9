package reader

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"evaldb/internal/content"
)

// The fields that every item has, unless its metadata has one of that name.
const (
	inputField     = "input"
	lengthField    = "input_length"
	referenceField = "reference"
)

// ownFact gives each run's value of a field that is not in an item's metadata.
type ownFact func(id uint32) (before, after string)

// ownFactsOf finds those of some fields that are a metric, a judge's categories, the input or the reference.
func (r *Reader) ownFactsOf(p *part, fields []string) map[string]ownFact {
	found := map[string]ownFact{}
	for _, field := range fields {
		before, after := r.perItemSeries(p.baseline, field), r.perItemSeries(p.candidate, field)
		switch lower := strings.ToLower(field); {
		case before != nil || after != nil:
			found[field] = func(id uint32) (string, string) { return r.spelt(before, id), r.spelt(after, id) }
		case r.categoryFact(p, field) != nil:
			found[field] = r.categoryFact(p, field)
		case lower == inputField:
			found[field] = r.describedBy(p, false, func(d content.Description) string { return d.Question })
		case lower == lengthField:
			found[field] = r.describedBy(p, false, lengthOf)
		case lower == referenceField && r.referenceOf(p) == 0:
			found[field] = r.describedBy(p, true, func(d content.Description) string { return d.Target })
		case lower == referenceField:
			found[field] = textsOf(func(visit func(uint32, string)) { r.eachReference(r.referenceOf(p), visit) })
		}
	}
	return found
}

func (r *Reader) perItemSeries(of *run, metric string) *series {
	all := r.seriesOf(of)
	if at := slices.IndexFunc(all, func(s *series) bool { return s.items > 0 && strings.EqualFold(s.metric, metric) }); at >= 0 {
		return all[at]
	}
	return nil
}

func (r *Reader) spelt(s *series, id uint32) string {
	values := cursor{columns: r.valuesOf(s, "")}
	if x := values.at(id).weighed(); known(x) {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return ""
}

// lengthOf counts an input's characters, since not every script has spaces.
func lengthOf(d content.Description) string {
	if d.Question == "" {
		return ""
	}
	return strconv.Itoa(utf8.RuneCountInString(d.Question))
}

// eachDescription visits the items of either run once. Unless whole, it reads no metadata beside a plain input, and so finds no target there.
func (r *Reader) eachDescription(p *part, whole bool, visit func(id uint32, d content.Description)) {
	for side, of := range []*run{p.candidate, p.baseline} {
		if side == 1 && p.check.shared == of.items {
			break
		}
		format := r.text("SELECT params ->> 'format' FROM main.steps WHERE id = ?", of.id)
		r.each(`SELECT m.item_id, (SELECT `+textOf+` FROM main.texts t WHERE t.id = m.input_id),
				(SELECT `+textOf+` FROM main.texts t WHERE t.id = iif(?2 OR m.input_id IS NULL, m.metadata_id))
			FROM main.members m WHERE m.step_id = ?1 AND (?3 = 0 OR NOT EXISTS (SELECT 1 FROM main.members WHERE step_id = ?3 AND item_id = m.item_id))`, func(row Row) {
			visit(uint32(row.Int(0)), content.Describe(format, row.Text(1), row.Text(2)))
		}, of.id, int64(oneIf(whole || content.IsHarness(format))), int64(side)*p.candidate.id)
	}
}

func (r *Reader) eachReference(reference int64, visit func(id uint32, text string)) {
	r.each("SELECT o.item_id, trim("+textOf+") FROM main.outputs o CROSS JOIN main.texts t ON t.id = o.output_id WHERE o.step_id = ?", func(row Row) {
		visit(uint32(row.Int(0)), row.Text(1))
	}, reference)
}

func (r *Reader) describedBy(p *part, whole bool, text func(content.Description) string) ownFact {
	return textsOf(func(visit func(uint32, string)) {
		r.eachDescription(p, whole, func(id uint32, d content.Description) { visit(id, text(d)) })
	})
}

// textsOf reads a text for each item when the first is asked for.
func textsOf(each func(visit func(id uint32, text string))) ownFact {
	var texts map[uint32]string
	return func(id uint32) (string, string) {
		if texts == nil {
			texts = map[uint32]string{}
			each(func(id uint32, text string) { texts[id] = text })
		}
		return texts[id], texts[id]
	}
}

// referenceOf returns the reference that was asked for, or else the first that a part's runs were scored against.
func (r *Reader) referenceOf(p *part) int64 {
	for _, s := range slices.Concat(r.seriesOf(p.candidate), r.seriesOf(p.baseline)) {
		if of := r.listRuns().records[s.referenceID]; of != nil && of.role == "reference" && !differ(s.referenceName, p.pair.Reference) {
			return of.id
		}
	}
	return 0
}

// addOwnFacts fills in the fields that an item's metadata lacks. It returns those on which the runs differ.
func addOwnFacts(own map[string]ownFact, id uint32, joint, before, after content.Facts) (differing []string) {
	for field, valuesOf := range own {
		if _, known := joint.Get(field); known {
			continue
		}
		b, a := valuesOf(id)
		if b != a {
			differing = append(differing, field)
		}
		if b != "" {
			joint[field], before[field] = b, b
		}
		if a != "" {
			after[field] = a
		}
	}
	return differing
}
