package db

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
)

func (m *merger) takeCacheAndQueries() error {
	cache, err := m.copyAnswers(m.checked.damagedTexts)
	if err != nil {
		return err
	}
	for _, tally := range []struct {
		n      int
		status string
	}{{cache.added, "new"}, {cache.differing, "differ from those here, which stay"}, {cache.forgotten, "left out: forgotten"}, {cache.damaged, "left out: damaged"}} {
		if tally.n > 0 {
			m.report("cache", "answers", "%d %s", tally.n, tally.status)
		}
	}
	queries, err := m.copyQueries()
	m.changes = append(m.changes, queries...)
	return err
}

type cacheChanges struct{ added, differing, forgotten, damaged int }

// copyAnswers joins the caches. An answer that is already here stays, unless it is a failure and the other is not.
func (c *Copier) copyAnswers(damagedTexts map[int64]bool) (changes cacheChanges, err error) {
	const answersPerBatch = 1000
	// Forgetting may have erased texts that were copied before.
	clear(c.texts)
	var batch []*cachedAnswer
	isForgotten, err := c.to.forgottenAnswers()
	if err != nil {
		return changes, err
	}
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

// forgottenAnswers returns a test for another file's answers that would bring back what this one forgot.
func (tx *Tx) forgottenAnswers() (func(*cachedAnswer) bool, error) {
	tx.flushTexts()
	type use struct {
		item string
		hash Digest
	}
	forgotten, held := map[Digest]bool{}, map[use]bool{}
	texts, err := tx.textsWhere("state = 'forgotten' AND sha256 IS NOT NULL")
	for _, text := range texts {
		forgotten[text.Hash] = true
	}
	// Forgotten outputs have no hash. So once anything is forgotten, an answer must be about a text that its item still has.
	strict := len(texts) > 0 || tx.find("SELECT 1 FROM tombstones WHERE kind IN ('run', 'text')", nil, new(int))
	if err == nil && strict {
		err = tx.eachRow(`SELECT i.key, x.sha256 FROM (SELECT item_id, input_id AS text_id FROM members UNION SELECT item_id, output_id FROM outputs) u
			JOIN items i ON i.id = u.item_id JOIN texts x ON x.id = u.text_id`, nil, func(rows *sql.Rows) error {
			var u use
			err := rows.Scan(&u.item, &u.hash)
			held[u] = true
			return err
		})
	}
	return func(a *cachedAnswer) bool {
		return strict && !held[use{a.Item, a.Input.Hash}] || a.createdAt <= tx.buriedAt(answerTombstone, a.Key) ||
			slices.ContainsFunc(a.texts(), func(text *Text) bool { return forgotten[text.Hash] })
	}, err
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
			changes = append(changes, Change{c.from.Path, "saved query", name, status})
		}
		return nil
	})
	return changes, cmp.Or(err, c.to.Err())
}
