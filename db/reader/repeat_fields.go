package reader

import (
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

// checkSteady refuses to choose items by a field that differs between an item's repeats, since a value is that of all its repeats.
func (r *Reader) checkSteady(of *run, fields []string) {
	r.eachUnsteady(of, fields, func(field string) {
		r.fail(fault.New("%s differs between the repeats of an item, so it cannot choose or slice items", field).
			WithHint("If it is a setting, import the table again with --run-column %s, which makes a run for each value", field))
	})
}

// eachUnsteady visits a field each time that two repeats of an item differ in it. With no fields it looks at all.
func (r *Reader) eachUnsteady(of *run, fields []string, visit func(field string)) {
	reader := content.NewFactReader(fields)
	var ofItem content.Facts
	r.each(`SELECT t.id = m.metadata_id, `+textOf+` FROM main.outputs o
		CROSS JOIN main.members m ON m.step_id = o.step_id AND m.item_id = o.item_id
		CROSS JOIN (SELECT 1 AS first UNION ALL SELECT 0) side
		CROSS JOIN main.texts t ON t.id = iif(side.first, m.metadata_id, o.metadata_id)
		WHERE o.step_id = ? AND o.metadata_id IS NOT NULL`, func(row Row) {
		facts := reader.Read(row.Bytes(1))
		if row.Int(0) != 0 {
			ofItem = facts
			return
		}
		for field, value := range facts {
			if differ(value, ofItem[field]) {
				visit(field)
			}
		}
	}, of.id)
}
