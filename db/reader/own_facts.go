package reader

import (
	"slices"
	"strconv"
	"strings"

	"evaldb/internal/content"
)

// ownFact gives each run's value of a field that is not in an item's metadata.
type ownFact func(id uint32) (before, after string)

// ownFactsOf finds those of some fields that are a metric, the input or the reference.
func (r *Reader) ownFactsOf(p *part, fields []string) map[string]ownFact {
	found := map[string]ownFact{}
	for _, field := range fields {
		before, after := r.perItemSeries(p.baseline, field), r.perItemSeries(p.candidate, field)
		switch lower := strings.ToLower(field); {
		case before != nil || after != nil:
			found[field] = func(id uint32) (string, string) { return r.spelt(before, id), r.spelt(after, id) }
		case lower == "input":
			found[field] = r.describedBy(p, "question")
		case lower == "reference" && r.referenceOf(p) == 0:
			found[field] = r.describedBy(p, "target")
		case lower == "reference":
			found[field] = r.textsOf("SELECT o.item_id, trim("+textOf+") FROM main.outputs o CROSS JOIN main.texts t ON t.id = o.output_id WHERE o.step_id = ?", r.referenceOf(p))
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

// describedBy reads the question or the target that each item was imported with.
func (r *Reader) describedBy(p *part, name string) ownFact {
	return r.textsOf(`SELECT m.item_id, _describe_item(s.params ->> 'format', (SELECT `+textOf+` FROM main.texts t WHERE t.id = m.input_id),
			(SELECT `+textOf+` FROM main.texts t WHERE t.id = m.metadata_id)) ->> ?
		FROM main.steps s CROSS JOIN main.members m ON m.step_id = s.id WHERE s.id IN (?, ?)`, name, p.candidate.id, p.baseline.id)
}

// textsOf reads a text for each item when the first is asked for.
func (r *Reader) textsOf(query string, args ...any) ownFact {
	var texts map[uint32]string
	return func(id uint32) (string, string) {
		if texts == nil {
			texts = map[uint32]string{}
			r.each(query, func(row Row) { texts[uint32(row.Int(0))] = row.Text(1) }, args...)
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
