package reader

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/content"
)

// runsSearched are those of a comparison, and the further ones of its task.
func (r *Reader) runsSearched(c *comparison, further Names) []*run {
	runs := []*run{c.baseline, c.candidate}
	for _, name := range r.namesIn(further) {
		if found := r.runsNamed(name)[c.task]; found != nil {
			runs = append(runs, found)
		}
	}
	return slices.CompactFunc(runs, func(a, b *run) bool { return a.id == b.id })
}

// textsOfRun is SQL for each item's texts in the run ?1, and whether only their values are shown if they are JSON. ?2 says that of its inputs.
const textsOfRun = `SELECT item_id, input_id, ?2, metadata_id, 1 FROM main.members WHERE step_id = ?1
	UNION ALL SELECT item_id, NULL, 0, metadata_id, 1 FROM main.members WHERE step_id = (SELECT dataset_id FROM main.runs WHERE step_id = ?1)
	UNION ALL SELECT item_id, coalesce(error_id, output_id), 0, metadata_id, 1 FROM main.outputs WHERE step_id = ?1
	UNION ALL SELECT item_id, output_id, 0, NULL, 0 FROM main.outputs WHERE step_id IN (SELECT reference_id FROM main.current_series WHERE run_id = ?1)
	UNION ALL SELECT item_id, text_id, 0, tool_id, 0 FROM main.parts WHERE step_id = ?1
	UNION ALL SELECT item_id, note_id, 0, NULL, 0 FROM main.current_labels WHERE run_id = ?1
	UNION ALL SELECT item_id, detail_id, 1, NULL, 0 FROM main.matched_records WHERE step_id IN (SELECT step_id FROM main.current_matches WHERE run_id = ?1)
	UNION ALL SELECT x.item_id, x.text_id, 0, NULL, 0
	FROM main.step_inputs i CROSS JOIN main.steps s ON s.id = i.step_id CROSS JOIN main.remarks x ON x.step_id = s.id
	WHERE i.input_id = ?1 AND i.role = 'run' AND x.kind != 'metadata' AND (s.kind = 'remarks' OR s.id IN (SELECT step_id FROM main.series WHERE is_current))`

// wordsOfRun is SQL for what the run ?1 holds of each item outside its texts: its key, type, kept fields and tags.
const wordsOfRun = `SELECT m.item_id, concat_ws(char(10), i.key, m.type, d.type), coalesce(d.kept_fields, m.kept_fields)
	FROM main.members m JOIN main.items i ON i.id = m.item_id
	LEFT JOIN main.members d ON d.step_id = (SELECT dataset_id FROM main.runs WHERE step_id = ?1) AND d.item_id = m.item_id WHERE m.step_id = ?1
	UNION ALL SELECT item_id, metric, NULL FROM main.current_labels WHERE run_id = ?1 AND value IS NOT NULL`

// wordSet has a bit for each word of a search.
type wordSet uint64

// itemsHolding finds the items that have each word somewhere, in any letter case. A text that many items hold is read once.
func (r *Reader) itemsHolding(words []string, runs []*run) map[uint32]bool {
	if len(words) > 64 {
		r.fail(errors.New("a search can have at most 64 words"))
		return nil
	}
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	wordsIn := func(text string) (found wordSet) {
		text = strings.ToLower(text)
		for i, word := range words {
			found |= wordSet(oneIf(strings.Contains(text, word))) << i
		}
		return found
	}
	type use struct {
		item       uint32
		onlyValues bool
	}
	found, uses := map[uint32]wordSet{}, map[int32][]use{}
	for _, of := range runs {
		r.each(wordsOfRun, func(row Row) {
			found[uint32(row.Int(0))] |= wordsIn(row.Text(1) + "\n" + content.ValuesIn(row.Text(2)))
		}, of.id)
		r.each(textsOfRun, func(row Row) {
			for _, column := range []int{1, 3} {
				if text := int32(row.Int(column)); text != 0 {
					uses[text] = append(uses[text], use{uint32(row.Int(0)), row.Int(column+1) != 0})
				}
			}
		}, of.id, int64(oneIf(content.IsHarness(r.formatOf(of.id)))))
	}
	r.eachTextWith(slices.Collect(maps.Keys(uses)), func(id int32, stored []byte) {
		text := string(stored)
		whole := wordsIn(text)
		values := whole
		// Without an escape, its values hold nothing that it does not.
		if (whole != 0 || strings.Contains(text, `\`)) && slices.ContainsFunc(uses[id], func(u use) bool { return u.onlyValues }) {
			values = wordsIn(content.ValuesIn(text))
		}
		for _, u := range uses[id] {
			found[u.item] |= [2]wordSet{whole, values}[oneIf(u.onlyValues)]
		}
	})
	holding := map[uint32]bool{}
	for item, has := range found {
		if has == 1<<len(words)-1 {
			holding[item] = true
		}
	}
	return holding
}
