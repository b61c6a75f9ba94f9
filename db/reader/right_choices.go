package reader

import (
	"cmp"
	"slices"

	"evaldb/internal/content"
	"evaldb/internal/extract"
)

// RightChoice is what names an item's right choice, and how that is read.
type RightChoice struct {
	Reference string `sql:"reference"`
	Naming    string `sql:"naming"`
}

// RightChoiceOf goes by the named reference, or the only one that a run was scored against, or else by the item's own target.
func (r *Reader) RightChoiceOf(q struct {
	Run, Item int64
	Against   string
}) (rows []RightChoice) {
	of := &run{record: r.listRuns().records[q.Run]}
	if of.record == nil {
		return nil
	}
	var references []int64
	for _, s := range r.seriesOf(of) {
		// A judge of two outputs has the other run as its reference.
		if against := r.listRuns().records[s.referenceID]; against != nil && !differ(s.referenceName, q.Against) && (against.role == "reference" || s.metric == "choice_match") {
			references = append(references, against.id)
		}
	}
	var reference int64
	if references = slices.Compact(references); len(references) == 1 {
		reference = references[0]
	}
	var item content.Description
	r.describeAnswered(of, reference, []uint32{uint32(q.Item)}, func(_ int, d content.Description) { item = d })
	return []RightChoice{{item.Target, string(r.namingOf(of, reference, item.Target, item.ListedChoices()))}}
}

// namingOf says how a target is read. As for the scorer, all the items of the reference decide, whichever of them the run answers.
func (r *Reader) namingOf(of *run, reference int64, target string, choices []string) extract.Naming {
	return extract.NamingOf(target, choices, func() extract.Naming {
		key := [2]int64{cmp.Or(of.dataset, of.id), reference}
		if _, known := r.namings[key]; !known {
			var ids []uint32
			for _, m := range r.membersOf(cmp.Or(reference, key[0]), 0) {
				ids = append(ids, m.item)
			}
			var tally extract.NamingTally
			r.describeAnswered(of, reference, ids, func(_ int, d content.Description) {
				if d.Target != "" {
					tally.Add(d.Target, d.ListedChoices())
				}
			})
			r.namings[key] = tally.Naming()
		}
		return r.namings[key]
	})
}

// describeAnswered visits some items by their places, each with a reference's answer, or else the target that it came with.
func (r *Reader) describeAnswered(of *run, reference int64, ids []uint32, visit func(at int, d content.Description)) {
	format := r.formatOf(of.id)
	r.each(`SELECT j.key, `+textWith("coalesce(m.input_id, d.input_id)")+`, `+textWith("coalesce(d.metadata_id, m.metadata_id, a.metadata_id)")+`,
			`+textWith("(SELECT output_id FROM main.outputs WHERE step_id = ?4 AND item_id = j.value)")+`
		FROM json_each(?1) j LEFT JOIN main.members m ON m.step_id = ?2 AND m.item_id = j.value
		LEFT JOIN main.members d ON d.step_id = ?3 AND d.item_id = j.value
		LEFT JOIN main.members a ON a.step_id = ?4 AND a.item_id = j.value`, func(row Row) {
		d := content.Describe(format, row.Text(1), row.Text(2))
		d.Target = cmp.Or(row.Text(3), d.Target)
		visit(int(row.Int(0)), d)
	}, toJSON(ids), of.id, of.dataset, reference)
}
