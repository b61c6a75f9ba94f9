package db

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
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
	}{{cache.added, "new"}, {cache.differing, "differ from those here, which stay"}, {cache.forgotten, "left out: forgotten"}, {cache.damaged, "left out: damaged"}} {
		if tally.n > 0 {
			m.report("cache", "answers", "%d %s", tally.n, tally.status)
		}
	}
	return err
}

type cacheChanges struct{ added, differing, forgotten, damaged int }

// copyAnswers joins the caches. An answer that is already here stays, unless it is a failure and the other is not.
func (c *Copier) copyAnswers(damagedTexts map[int64]bool, isForgotten func(*cachedAnswer) bool) (changes cacheChanges, err error) {
	const answersPerBatch = 1000
	// Forgetting may have erased texts that were copied before.
	clear(c.texts)
	var batch []*cachedAnswer
	flush := func() error {
		keys := make([]Digest, len(batch))
		for i, a := range batch {
			keys[i] = a.Key
		}
		held, err := c.to.Answers(keys)
		if err != nil {
			return err
		}
		var taken []*cachedAnswer
		var texts []*Text
		for i, a := range batch {
			if here := held[i]; here != nil && (here.Error == nil || a.Error != nil) {
				if a.Error == nil && !here.hasSameTexts(&a.Answer) {
					changes.differing++
				}
			} else if isForgotten(a) {
				changes.forgotten++
			} else {
				taken, texts = append(taken, a), append(texts, a.texts()...)
			}
		}
		batch, changes.added = batch[:0], changes.added+len(taken)
		if err := c.copyTexts(texts); err != nil {
			return err
		}
		return c.to.writeAnswers(taken)
	}
	err = c.from.eachAnswer(func(a *cachedAnswer) error {
		if a.damaged || a.uses(damagedTexts) {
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

func (a *Answer) hasSameTexts(other *Answer) bool {
	return slices.EqualFunc(a.texts(), other.texts(), func(x, y *Text) bool { return x.Hash == y.Hash })
}

// forgottenAnswers returns a test for the other file's answers that would bring back what this one forgot.
func (m *merger) forgottenAnswers() (func(*cachedAnswer) bool, error) {
	tx := m.to
	tx.flushTexts()
	inputs, err := tx.textsWhere("state = 'forgotten' AND sha256 IS NOT NULL")
	if err != nil || len(inputs) == 0 && !tx.find("SELECT 1 FROM tombstones", nil, new(int)) {
		return noAnswer, err
	}
	forgotten := map[Digest]bool{}
	for _, text := range inputs {
		forgotten[text.Hash] = true
	}
	ofRuns, runsErr := m.answersOfRemovedRuns()
	ofTexts, textsErr := m.answersOfForgottenTexts()
	// Forgotten outputs have no hash. So an answer must be about a text that its item still has.
	type use struct {
		item string
		hash Digest
	}
	held := map[use]bool{}
	err = tx.eachRow(`SELECT i.key, x.sha256 FROM (SELECT item_id, input_id AS text_id FROM members UNION SELECT item_id, output_id FROM outputs) u
		JOIN items i ON i.id = u.item_id JOIN texts x ON x.id = u.text_id`, nil, func(rows *sql.Rows) error {
		var u use
		err := rows.Scan(&u.item, &u.hash)
		held[u] = true
		return err
	})
	return func(a *cachedAnswer) bool {
		return !held[use{a.Item, a.Input.Hash}] || a.createdAt <= tx.buriedAt(answerTombstone, a.Key) || ofRuns.holds(a) || ofTexts.holds(a) ||
			slices.ContainsFunc(a.texts(), func(text *Text) bool { return forgotten[text.Hash] })
	}, cmp.Or(runsErr, textsErr, err)
}

func noAnswer(*cachedAnswer) bool { return false }

// answersOfRemovedRuns does not rely on the tombstones of answers, which a shared copy lacks.
func (m *merger) answersOfRemovedRuns() (answered, error) {
	removed := map[int64]bool{}
	for _, n := range m.steps {
		if n.isRun && !m.checked.damagedSteps[n.ID] && m.to.buriedAt(runTombstone, n.Digest) != "" {
			removed[n.ID] = true
		}
	}
	return m.from.answeredByRuns(removed)
}

func (m *merger) answersOfForgottenTexts() (answered, error) {
	a := newAnswered()
	scope, err := m.to.forgottenScope()
	if err != nil {
		return a, err
	}
	for there, here := range m.copied {
		if len(scope.items[here.ID]) == 0 || m.checked.damagedSteps[there] {
			continue
		}
		r, err := m.from.LoadRows(there)
		if err != nil {
			return a, err
		}
		r.eachRecordRow(func(_, item string, cells []cell) {
			for i := 0; i < len(cells) && scope.covers(here.ID, item); i++ {
				a.add(item, cells[i])
			}
		})
	}
	return a, nil
}

// copyQueries never replaces a query: another one of the same name gets a suffix.
func (c *Copier) copyQueries() (changes []Change, err error) {
	err = c.from.eachRow("SELECT name, sql, saved_at FROM saved_queries ORDER BY name", nil, func(rows *sql.Rows) error {
		var name, script, savedAt, held string
		if err := rows.Scan(&name, &script, &savedAt); err != nil || c.to.buriedAt(queryTombstone, HashOf(script)) != "" {
			return err
		}
		const byName = "SELECT sql FROM saved_queries WHERE name = ?"
		status, taken := "new", c.to.find(byName, []any{name}, &held)
		if taken && held != script {
			status, name = "name clash: kept beside "+name, fmt.Sprintf("%.55s_%.8s", name, HashOf(script).String())
			taken = c.to.find(byName, []any{name}, &held)
		}
		if !taken {
			c.to.exec("INSERT INTO saved_queries (name, sql, saved_at) VALUES (?, ?, ?)", name, script, savedAt)
			changes = append(changes, Change{c.from.Path, savedQuery, name, status})
		}
		return nil
	})
	return changes, cmp.Or(err, c.to.Err())
}
