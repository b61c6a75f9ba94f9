package transfer

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"maps"
	"slices"

	"evaldb/db"
	"evaldb/internal/conversation"
)

// Conversations share many texts, by chance or by design, and many end in the same answer. So one is known by all its parts together.

// itemConversation is a conversation in its use by an item.
type itemConversation struct {
	item  string
	parts db.Digest
}

// then adds a part by the hash of its text, which files and the cache have alike.
func (c itemConversation) then(kind conversation.Kind, tool, text db.Digest) itemConversation {
	return itemConversation{c.item, db.HashOf(string(c.parts[:]), string(kind), string(tool[:]), string(text[:]))}
}

func identityOf(parts []db.Part) itemConversation {
	c := itemConversation{item: parts[0].Item}
	for _, p := range parts {
		tool := db.Digest(sha256.Sum256(nil))
		if p.Tool != nil {
			tool = p.Tool.Hash
		}
		c = c.then(p.Kind, tool, p.Text.Hash)
	}
	return c
}

func (a answered) addConversations(r *db.Record, goes func(step int64, item string) bool) {
	for _, parts := range r.Conversations() {
		if goes(r.ID, parts[0].Item) {
			a.conversations[identityOf(parts)] = true
		}
	}
}

// findConversations looks in the cache for the conversations that go, except those that another run keeps.
func (a answered) findConversations(d *db.DB, goes func(step int64, item string) bool) error {
	if len(a.conversations) == 0 {
		return nil
	}
	items := map[string]bool{}
	for c := range a.conversations {
		items[c.item] = true
	}
	var cached []*db.CachedAnswer
	var answers []*db.Answer
	err := d.EachAnswer(func(answer *db.CachedAnswer) error {
		if answer.Conversation != nil && items[answer.Item] {
			cached, answers = append(cached, answer), append(answers, &answer.Answer)
		}
		return nil
	})
	if err != nil || len(cached) == 0 {
		return err
	}
	runs, err := db.Column[int64](d, "SELECT step_id FROM runs r WHERE EXISTS (SELECT 1 FROM parts WHERE step_id = r.step_id)")
	for _, run := range runs {
		r, err := d.LoadRows(run)
		if err != nil {
			return err
		}
		for _, parts := range r.Conversations() {
			if item := parts[0].Item; items[item] && !goes(run, item) {
				delete(a.conversations, identityOf(parts))
			}
		}
	}
	return cmp.Or(err, d.EachCachedConversation(answers, func(i int, said conversation.Conversation) {
		c := itemConversation{item: cached[i].Item}
		for _, p := range said {
			c = c.then(p.Kind, sha256.Sum256([]byte(p.Tool)), sha256.Sum256([]byte(p.Text)))
		}
		a.conversed[cached[i].Key] = a.conversations[c]
	}))
}

// eachOpeningWithInput visits the items outside the scope whose conversation the user opens with a forgotten input.
// Those are answers to it, though their runs may name neither a dataset nor an input.
func (tx *change) eachOpeningWithInput(s *scope, steps []int64, visit func(holding)) error {
	return tx.EachRow(`SELECT step_id, key FROM parts p JOIN items i ON i.id = p.item_id
		WHERE step_id IN (SELECT value FROM json_each(?)) AND role = 'user' AND text_id IN (SELECT value FROM json_each(?))
		  AND NOT EXISTS (SELECT 1 FROM parts e WHERE (e.step_id, e.item_id, e.repeat) = (p.step_id, p.item_id, p.repeat) AND e.role = 'user' AND e.turn < p.turn)`,
		[]any{string(db.JSON(steps)), string(db.JSON(slices.Collect(maps.Keys(s.inputs))))}, func(rows *sql.Rows) error {
			var h holding
			err := rows.Scan(&h.step, &h.item)
			if err == nil && !s.covers(h.step, h.item) {
				visit(h)
			}
			return err
		})
}
