package reader

import "evaldb/internal/content"

// SameOutputs reports whether the runs' stored outputs, with their conversations, are equal on every item of a test that the baseline has a value for.
func (r *Reader) SameOutputs(q struct{ Test Handle }) bool {
	for _, t := range r.tests.get(r, q.Test) {
		same := t.Plan == Paired
		for _, b := range t.blocks {
			if b.plan != Paired || !same {
				continue
			}
			if b.check.sameOutputs == nil {
				b.check.sameOutputs = r.itemsWithSameOutputs(b.baseline, b.candidate)
			}
			r.eachItem(b.comparison, b.items, func(id uint32, _ int32, before, _ value) {
				same = same && (!known(before.weight) || b.check.sameOutputs[id])
			})
		}
		return same
	}
	return false
}

func (r *Reader) itemsWithSameOutputs(b, c *run) map[uint32]bool {
	if r.haveOutputsOfOneDigest(b, c) {
		return r.itemSet("SELECT item_id FROM main.outputs WHERE step_id = ? GROUP BY item_id HAVING count(output_id) = count(*)", b.id)
	}
	return r.itemSet(`SELECT b.item_id FROM main._outputs b
		LEFT JOIN main._outputs c ON c.step_id = ?2 AND c.item_id = b.item_id AND c.repeat = b.repeat
		WHERE b.step_id = ?1 GROUP BY b.item_id HAVING min(coalesce(b.output_id = c.output_id AND b.conversation = c.conversation, 0))`, b.id, c.id)
}

// haveOutputsOfOneDigest checks a run from a copy without text, which has only a digest of all its outputs.
// The other run may have further items.
func (r *Reader) haveOutputsOfOneDigest(b, c *run) bool {
	const stored = "SELECT outputs_digest FROM main.runs WHERE step_id = ?"
	ofBaseline, ofCandidate := r.text(stored, b.id), r.text(stored, c.id)
	return ofBaseline != "" && (ofBaseline == ofCandidate || ofBaseline == r.outputsDigest(c, b)) ||
		ofCandidate != "" && ofCandidate == r.outputsDigest(b, b)
}

// outputsDigest sums up a run's outputs on the items of some run.
func (r *Reader) outputsDigest(of, on *run) string {
	var digest content.SetDigest
	r.each(`SELECT i.key, o.repeat, t.sha256 FROM main.members m CROSS JOIN main.outputs o ON o.step_id = ?1 AND o.item_id = m.item_id
		CROSS JOIN main.items i ON i.id = o.item_id CROSS JOIN main.texts t ON t.id = o.output_id WHERE m.step_id = ?2`, func(row Row) {
		digest.AddOutput(row.Text(0), row.Int(1), row.Bytes(2))
	}, of.id, on.id)
	r.each(`SELECT i.key, p.repeat, p.position, p.role, p.kind, p.failed, tool.sha256, t.sha256
		FROM main.parts p CROSS JOIN main.members m ON m.step_id = ?2 AND m.item_id = p.item_id CROSS JOIN main.items i ON i.id = p.item_id
		CROSS JOIN main.texts t ON t.id = p.text_id LEFT JOIN main.texts tool ON tool.id = p.tool_id WHERE p.step_id = ?1`, func(row Row) {
		digest.AddPart(row.Text(0), row.Int(1), row.Int(2), row.Text(3), row.Text(4), row.Float(5), row.Bytes(6), row.Bytes(7))
	}, of.id, on.id)
	sum := digest.Sum()
	return string(sum[:])
}
