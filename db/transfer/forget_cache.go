package transfer

import (
	"cmp"
	"database/sql"
	"slices"

	"evaldb/db"
)

// itemText is a text in its use by an item. A text of 0 stands for an answer of scores alone.
type itemText struct {
	item string
	text int64
}

// answered tells which cached answers belong to some records. A run keeps no
// answer's key, so they are known by their item and texts.
type answered struct {
	inputs, results map[itemText]bool
	remarks         map[itemText][]*db.Text // by the output that they are about
	replies         map[db.Digest]bool      // the keys of the answers that those came from
	conversations   map[itemConversation]bool
	conversed       map[db.Digest]bool // the keys of the answers that have one of those
}

func newAnswered() answered {
	return answered{map[itemText]bool{}, map[itemText]bool{}, map[itemText][]*db.Text{}, map[db.Digest]bool{},
		map[itemConversation]bool{}, map[db.Digest]bool{}}
}

func (a answered) add(item string, c db.Cell) {
	if text, isText := c.Text(); isText && c.Kind() == db.PublicHash {
		a.inputs[itemText{item, (*text).ID}] = true
	} else if isText {
		a.results[itemText{item, (*text).ID}] = true
	}
}

func (a answered) addRun(r *db.Record) {
	hasResult := map[string]bool{}
	r.EachRow(func(_, item string, cells []db.Cell) {
		for _, c := range cells {
			_, isText := c.Text()
			hasResult[item] = hasResult[item] || isText && c.Kind() != db.PublicHash
			a.add(item, c)
		}
	})
	for _, m := range r.Members {
		if r.Kind == "run" && !hasResult[m.Item] {
			a.results[itemText{m.Item, 0}] = true
		}
	}
}

// answeredByRuns covers the given steps' answers, except those that another run may have come from.
func answeredByRuns(d *db.DB, steps map[int64]bool) (answered, error) {
	a, goes := newAnswered(), func(step int64, _ string) bool { return steps[step] }
	for step := range steps {
		r, err := d.LoadRows(step)
		if err != nil {
			return a, err
		}
		a.addRun(r)
		a.addConversations(r, goes)
		if err := a.addRemarks(d, r, goes); err != nil {
			return a, err
		}
	}
	if err := a.findKeys(d, goes); err != nil {
		return a, err
	}
	var texts []int64
	for result := range a.results {
		texts = append(texts, result.text)
	}
	err := eachHolding(d, texts, func(h holding) {
		if !h.public && !steps[h.step] {
			delete(a.results, itemText{h.item, h.text})
		}
	})
	if err != nil || !slices.Contains(texts, 0) {
		return a, err
	}
	return a, d.EachRow(`SELECT s.id, i.key FROM steps s CROSS JOIN members m ON m.step_id = s.id JOIN items i ON i.id = m.item_id
		WHERE s.kind = 'run' AND NOT EXISTS (SELECT 1 FROM outputs WHERE step_id = s.id AND item_id = m.item_id)
		  AND NOT EXISTS (SELECT 1 FROM attachments WHERE step_id = s.id AND item_id = m.item_id)`, nil, func(rows *sql.Rows) error {
		var step int64
		var item string
		err := rows.Scan(&step, &item)
		if !steps[step] {
			delete(a.results, itemText{item, 0})
		}
		return err
	})
}

// findKeys looks in the cache for the answers that their texts alone do not tell apart.
func (a answered) findKeys(d *db.DB, goes func(step int64, item string) bool) error {
	return cmp.Or(a.findReplies(d), a.findConversations(d, goes))
}

func (a answered) holds(answer *db.CachedAnswer) bool {
	if answer.Conversation != nil {
		return a.conversed[answer.Key]
	}
	texts := answer.Texts()
	if len(texts) == 0 || a.replies[answer.Key] {
		return len(texts) > 0
	}
	input, result := itemText{answer.Item, texts[0].ID}, itemText{item: answer.Item}
	if len(texts) > 1 && texts[1] != answer.Remarks {
		result.text = texts[1].ID
	}
	// A scorer's input is an output, but an output may also equal its item's input.
	return a.inputs[input] && a.results[result] || a.results[input] && (!a.inputs[input] || answer.Output == nil && answer.Records == nil)
}

// dropAnswers deletes cached answers, leaving a tombstone for each.
func (tx *change) dropAnswers(doomed func(*db.CachedAnswer) bool) error {
	var keys []db.Digest
	err := tx.EachAnswer(func(a *db.CachedAnswer) error {
		if doomed(a) {
			keys = append(keys, a.Key)
		}
		return nil
	})
	for _, key := range keys {
		tx.Exec("DELETE FROM answers WHERE key = ?", key[:])
		tx.AddTombstone(db.Tombstone{Kind: db.AnswerTombstone, Digest: key, ForgottenAt: db.Now()})
	}
	if len(keys) > 0 {
		tx.effects = append(tx.effects, Effect{Kind: "cache", Name: "answers of producers and scorers", Action: Removed, Items: len(keys)})
	}
	return tx.Fail(err)
}
