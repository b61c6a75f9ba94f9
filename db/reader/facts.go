package reader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"evaldb/internal/content"
)

// textOf is SQL for the content of a row t of texts. The first call of unpack answers from a cache, so each pack is read once.
const textOf = `CASE t.state
	WHEN 'loose' THEN (SELECT CAST(body AS TEXT) FROM main.loose_texts WHERE text_id = t.id)
	WHEN 'packed' THEN coalesce(_unpack(t.pack_id, t.start, t.size, NULL, NULL),
	                            (SELECT _unpack(id, t.start, t.size, size, data) FROM main.packs WHERE id = t.pack_id)) END`

// describer finds the facts about items. It reads each text once, and keeps only the wanted fields of it.
// Items then mostly share their facts, and are judged together.
type describer struct {
	*Reader
	fields           *content.FactReader
	ofTexts, ofWords map[int32]int32 // numbers of sets, for the texts that the file holds and for kept fields
	numbers          numbering[string]
	sets             []content.Facts
}

// description is an item's labels, as words, and the number of the set of facts from each of its texts.
type description struct {
	kind, otherKind, cluster, split       int32
	ofDataset, ofRun, ofOtherRun, ofInput int32
}

const baselineSide, candidateSide = 0, 1

// of describes an item as one run has it.
func (d description) of(side int) description {
	if side == candidateSide && d.ofOtherRun != 0 {
		d.ofRun = d.ofOtherRun
	}
	if d.ofOtherRun = 0; side == candidateSide {
		d.kind = d.otherKind
	}
	return d
}

// newDescriber keeps every field if wanted is nil.
func (r *Reader) newDescriber(wanted []string) *describer {
	return &describer{Reader: r, fields: content.NewFactReader(wanted), ofTexts: map[int32]int32{}, ofWords: map[int32]int32{}, sets: []content.Facts{nil}}
}

func (d *describer) numberOf(object []byte) int32 {
	facts := d.fields.Read(object)
	if len(facts) == 0 {
		return 0
	}
	var spelling []byte
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		spelling = fmt.Append(spelling, name, "\x00", facts[name], "\x00")
	}
	number := d.numbers.of(string(spelling))
	if int(number) == len(d.sets) {
		d.sets = append(d.sets, facts)
	}
	return number
}

func (l listed) inputWithFields() int32 { return l.own.input * int32(oneIf(l.own.inputHasFields)) }

func (d *describer) readTexts(all []listed, needsFacts func(listed) bool) {
	d.eachText(all, needsFacts, func(id int32, text []byte) { d.ofTexts[id] = d.numberOf(text) })
}

// eachText visits the texts that hold the facts of some items, in the order in which they are stored.
func (r *Reader) eachText(all []listed, needsFacts func(listed) bool, visit func(id int32, text []byte)) {
	var texts []int32
	for _, l := range all {
		for _, text := range [...]int32{l.own.metadata, l.other.metadata, l.ofDataset.metadata, l.inputWithFields()} {
			if text != 0 && !slices.Contains(texts[max(len(texts)-2, 0):], text) && needsFacts(l) {
				texts = append(texts, text)
			}
		}
	}
	r.eachTextWith(texts, visit)
}

// eachTextWith visits the texts that have some ids. In their order, each pack is unpacked once.
func (r *Reader) eachTextWith(texts []int32, visit func(id int32, text []byte)) {
	if slices.Sort(texts); len(texts) > 0 {
		r.each("SELECT t.id, "+textOf+" FROM json_each(?) j CROSS JOIN main.texts t ON t.id = j.value", func(row Row) {
			if text := row.Bytes(1); len(text) > 0 {
				visit(int32(row.Int(0)), text)
			}
		}, toJSON(slices.Compact(texts)))
	}
}

// ofMember falls back on the fields that a copy without text was asked to keep.
func (d *describer) ofMember(m *member) int32 {
	number, held := d.ofTexts[m.metadata]
	if held || m.keptFields == 0 {
		return number
	}
	if number, held = d.ofWords[m.keptFields]; !held {
		number = d.numberOf([]byte(d.words.value(m.keptFields)))
		d.ofWords[m.keptFields] = number
	}
	return number
}

func (d *describer) describe(l listed) description {
	return description{l.kind(), cmp.Or(l.other.kind, l.kind()), l.cluster(), l.split, d.ofMember(l.ofDataset), d.ofMember(l.own), d.ofMember(l.other), d.ofTexts[l.inputWithFields()]}
}

// eachLabel visits the fields that are not in an item's texts.
func (r *Reader) eachLabel(item description, task string, visit func(name, value string)) {
	for _, label := range [...][2]string{{"type", r.words.value(item.kind)}, {"cluster", r.words.value(item.cluster)}, {"split", r.words.value(item.split)}, {"task", task}} {
		if label[1] != "" {
			visit(label[0], label[1])
		}
	}
}

func (d *describer) factsOf(item description, task string) content.Facts {
	labels := content.Facts{}
	d.eachLabel(item, task, labels.Set)
	return content.Gather(labels, d.sets[item.ofDataset], d.sets[item.ofRun], d.sets[item.ofOtherRun], d.sets[item.ofInput])
}

// FieldValue counts the items of a run that have one value of a field.
type FieldValue struct {
	Field string `sql:"field"`
	Value string `sql:"value"`
	Items int    `sql:"items"`
}

// Fields lists all that some runs or suites can be chosen or sliced by.
func (r *Reader) Fields(q struct{ Runs Names }) (rows []FieldValue) {
	counts, describer := map[FieldValue]int{}, r.newDescriber(nil)
	for _, name := range r.namesIn(q.Runs) {
		for _, p := range r.newPair(Request{}, name, name).parts {
			r.countCategories(p.candidate, counts)
			all, alike := r.listItems(p, "", true), map[description]int{}
			describer.readTexts(all, func(listed) bool { return true })
			for _, l := range all {
				alike[describer.describe(l)]++
			}
			for item, count := range alike {
				for field, value := range describer.factsOf(item, p.task) {
					counts[FieldValue{Field: field, Value: value}] += count
				}
			}
		}
	}
	for row, count := range counts {
		row.Items = count
		rows = append(rows, row)
	}
	return rows
}
