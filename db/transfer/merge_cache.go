package transfer

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"

	"evaldb/db"
)

func (m *merger) takeCache() error {
	forgotten, err := m.forgottenAnswers()
	if err != nil {
		return err
	}
	cache, err := m.copyAnswers(m.checked.damagedTexts, forgotten)
	for _, tally := range []struct {
		n      int
		status string
	}{{cache.added, "new"}, {cache.replacing, "later than those here, which they replace"}, {cache.differing, "differ from later ones here, which stay"}, {cache.forgotten, "left out: forgotten"}, {cache.damaged, "left out: damaged"}} {
		if tally.n > 0 {
			m.report("cache", "answers", "%d %s", tally.n, tally.status)
		}
	}
	return err
}

type cacheChanges struct{ added, replacing, differing, forgotten, damaged int }

// copyAnswers joins the caches. Of two answers to one question the later stays, so the order of merges does not matter.
func (c *Copier) copyAnswers(damagedTexts map[int64]bool, isForgotten func(*db.CachedAnswer) bool) (changes cacheChanges, err error) {
	const answersPerBatch = 1000
	// Forgetting may have erased texts that were copied before.
	clear(c.texts)
	var batch []*db.CachedAnswer
	flush := func() error {
		keys := make([]db.Digest, len(batch))
		for i, a := range batch {
			keys[i] = a.Key
		}
		held, err := c.to.Answers(keys)
		if err != nil {
			return err
		}
		var taken []*db.CachedAnswer
		var texts []*db.Text
		for i, a := range batch {
			here := held[i]
			differs := here != nil && here.Error == nil && !haveSameTexts(here, &a.Answer)
			switch {
			case here != nil && !a.Outranks(here):
				if differs && a.Error == nil {
					changes.differing++
				}
				continue
			case isForgotten(a):
				changes.forgotten++
				continue
			case differs:
				changes.replacing++
			case here == nil || here.Error != nil && a.Error == nil:
				changes.added++
			}
			taken, texts = append(taken, a), append(texts, a.Texts()...)
		}
		batch = batch[:0]
		if err := c.copyTexts(texts); err != nil {
			return err
		}
		return c.to.WriteAnswers(taken)
	}
	err = c.from.EachAnswer(func(a *db.CachedAnswer) error {
		if a.Damaged || a.Uses(damagedTexts) {
			changes.damaged++
		} else if batch = append(batch, a); len(batch) == answersPerBatch {
			return flush()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	return changes, err
}

func haveSameTexts(a, other *db.Answer) bool {
	return slices.EqualFunc(a.Texts(), other.Texts(), func(x, y *db.Text) bool { return x.Hash == y.Hash })
}

// forgottenAnswers returns a test for the other file's answers that would bring back what this one forgot.
func (m *merger) forgottenAnswers() (func(*db.CachedAnswer) bool, error) {
	tx := m.to
	tx.FlushTexts()
	inputs, err := textsWhere(tx.DB, "state = 'forgotten' AND sha256 IS NOT NULL")
	if err != nil || len(inputs) == 0 && !tx.Find("SELECT 1 FROM tombstones", nil, new(int)) {
		return noAnswer, err
	}
	forgotten := map[db.Digest]bool{}
	for _, text := range inputs {
		forgotten[text.Hash] = true
	}
	ofRuns, runsErr := m.answersOfRemovedRuns()
	ofTexts, textsErr := m.answersOfForgottenTexts()
	// Forgotten outputs have no hash. So an answer must be about a text that its item still has.
	type use struct {
		item string
		hash db.Digest
	}
	held := map[use]bool{}
	err = tx.EachRow(`SELECT i.key, x.sha256 FROM (SELECT item_id, input_id AS text_id FROM members UNION SELECT item_id, output_id FROM outputs
		                                          UNION SELECT item_id, text_id FROM parts) u
		JOIN items i ON i.id = u.item_id JOIN texts x ON x.id = u.text_id`, nil, func(rows *sql.Rows) error {
		var u use
		err := rows.Scan(&u.item, &u.hash)
		held[u] = true
		return err
	})
	return func(a *db.CachedAnswer) bool {
		return !held[use{a.Item, a.Input.Hash}] || a.CreatedAt <= tx.BuriedAt(db.AnswerTombstone, a.Key) || ofRuns.holds(a) || ofTexts.holds(a) ||
			slices.ContainsFunc(a.Texts(), func(text *db.Text) bool { return forgotten[text.Hash] })
	}, cmp.Or(runsErr, textsErr, err)
}

func noAnswer(*db.CachedAnswer) bool { return false }

// answersOfRemovedRuns does not rely on the tombstones of answers, which a shared copy lacks.
func (m *merger) answersOfRemovedRuns() (answered, error) {
	removed := map[int64]bool{}
	for _, n := range m.steps {
		if n.isRun && m.to.BuriedAt(db.RunTombstone, n.Digest) != "" {
			removed[n.ID] = true
		}
	}
	addDescendants(m.steps, removed)
	maps.DeleteFunc(removed, func(step int64, _ bool) bool { return m.checked.damagedSteps[step] })
	return answeredByRuns(m.from, removed)
}

func (m *merger) answersOfForgottenTexts() (answered, error) {
	a := newAnswered()
	scope, err := m.to.forgottenScope()
	if err != nil {
		return a, err
	}
	goes := func(step int64, item string) bool { return scope.covers(m.copied[step].ID, item) }
	for there, here := range m.copied {
		if len(scope.items[here.ID]) == 0 || m.checked.damagedSteps[there] {
			continue
		}
		r, err := m.from.LoadRows(there)
		if err != nil {
			return a, err
		}
		a.addConversations(r, goes)
		if err := a.addRemarks(m.from, r, goes); err != nil {
			return a, err
		}
		r.EachRow(func(_, item string, cells []db.Cell) {
			for i := 0; i < len(cells) && scope.covers(here.ID, item); i++ {
				a.add(item, cells[i])
			}
		})
	}
	return a, a.findKeys(m.from, goes)
}
