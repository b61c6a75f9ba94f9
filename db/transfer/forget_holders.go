package transfer

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/content"
)

// A dataset's text also turns up within other texts: as a field of a run, in a prompt, in a judge's reasoning.
// An item that holds it whole gets a tombstone of its own, so that it is forgotten as any other, and stays so.

// sought is the forgotten texts of datasets.
type sought struct {
	hashes map[db.Digest]bool // of inputs, which outlast them
	// These are known only until the texts are erased.
	byItem    map[string][]string // inputs, and fields that are sentences and no boilerplate
	sentences []string            // inputs that no text holds by chance: sorted, and none starts with another
	starts    map[string]bool     // their first bytes
}

func (tx *change) soughtIn(s *scope) (*sought, error) {
	found := &sought{hashes: map[db.Digest]bool{}, byItem: map[string][]string{}, starts: map[string]bool{}}
	inputs, err := textsWhere(tx.DB, "id IN (SELECT value FROM json_each(?))", string(db.JSON(slices.Collect(maps.Keys(s.inputs)))))
	for _, input := range inputs {
		found.hashes[input.Hash] = true
	}
	items := map[int64][]string{}
	err = cmp.Or(err, tx.EachRow(`SELECT m.step_id, i.key, t.id FROM datasets CROSS JOIN members m USING (step_id) JOIN items i ON i.id = m.item_id
		CROSS JOIN texts t ON t.id IN (m.input_id, m.metadata_id) WHERE t.size > 0 AND step_id IN (SELECT value FROM json_each(?))`,
		[]any{string(db.JSON(slices.Collect(maps.Keys(s.items))))}, func(rows *sql.Rows) error {
			var h holding
			err := rows.Scan(&h.step, &h.item, &h.text)
			if s.named[h.step] && s.covers(h.step, h.item) || s.inputs[h.text] {
				items[h.text] = append(items[h.text], h.item)
			}
			return err
		}))
	texts, textsErr := textsWhere(tx.DB, "id IN (SELECT value FROM json_each(?))", string(db.JSON(slices.Collect(maps.Keys(items)))))
	if err = cmp.Or(err, textsErr); err != nil {
		return nil, err
	}
	var boilerplate map[string]bool
	err = eachContent(tx.DB, texts, func(text *db.Text, held db.Content) (err error) {
		own := sentencesIn(held.Text)
		if len(own) > 0 && boilerplate == nil {
			if boilerplate, err = tx.boilerplateOf(s); err != nil {
				return err
			}
		}
		own = slices.DeleteFunc(own, func(field string) bool { return boilerplate[field] })
		if input := strings.TrimSpace(held.Text); s.inputs[text.ID] && len(input) >= shortestQuotedText {
			if own = append(own, input); len(input) >= shortestExcerpt && content.IsPrivate(input) {
				found.sentences, found.starts[input[:shortestExcerpt]] = append(found.sentences, input), true
			}
		}
		for _, item := range items[text.ID] {
			if len(own) > 0 {
				found.byItem[item] = append(found.byItem[item], own...)
			}
		}
		return nil
	})
	slices.Sort(found.sentences)
	var shortest []string
	for _, sentence := range found.sentences {
		if len(shortest) == 0 || !strings.HasPrefix(sentence, shortest[len(shortest)-1]) {
			shortest = append(shortest, sentence)
		}
	}
	found.sentences = shortest
	return found, err
}

// anyIn reports a text that is a forgotten input, or holds one that is a sentence.
func (s *sought) anyIn(text string) bool {
	if len(text) >= shortestQuotedText && s.hashes[sha256.Sum256([]byte(text))] {
		return true
	}
	for at := 0; len(s.sentences) > 0 && at+shortestExcerpt <= len(text); at++ {
		if rest := text[at:]; s.starts[rest[:shortestExcerpt]] {
			if i, equal := slices.BinarySearch(s.sentences, rest); equal || i > 0 && strings.HasPrefix(rest, s.sentences[i-1]) {
				return true
			}
		}
	}
	return false
}

// sentencesIn returns an item's fields that are sentences, each once.
func sentencesIn(fields string) []string {
	sentences := slices.DeleteFunc(stringsIn(fields), func(field string) bool { return !content.IsSentence(field) })
	slices.Sort(sentences)
	return slices.Compact(sentences)
}

// stringsIn returns the string values of a JSON object or array, at any depth.
func stringsIn(text string) (values []string) {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return values
		}
		if container, length := decoder.StackIndex(decoder.StackDepth()); token.Kind() == '"' && (container != '{' || length%2 == 0) {
			// A cached answer's remarks are JSON within JSON.
			value := token.String()
			values = append(append(values, value), stringsIn(value)...)
		}
	}
}

// buryHolders gives a tombstone to each item outside the scope that holds a sought text, and drops such cached answers.
// It reports whether the scope has grown.
func (tx *change) buryHolders(s *scope, wanted *sought) (grew bool, err error) {
	everywhere := len(wanted.byItem) > 0
	if !everywhere && (len(wanted.hashes) == 0 || len(tx.touched) == 0) {
		return false, nil
	}
	steps := slices.Collect(maps.Keys(tx.touched))
	if everywhere {
		steps = slices.Collect(maps.Keys(s.steps))
	}
	steps = slices.DeleteFunc(steps, func(step int64) bool { return s.items[step][everyItem] })
	holdings := map[int64][]holding{} // by text; the cache is step 0
	for _, c := range textColumns() {
		query := fmt.Sprintf(`SELECT step_id, %[1]s, key FROM %[3]s JOIN items ON items.id = %[2]s
			WHERE %[1]s IS NOT NULL AND step_id IN (SELECT value FROM json_each(?))`, c.Name, c.Item, c.Table)
		err = cmp.Or(err, tx.EachRow(query, []any{string(db.JSON(steps))}, func(rows *sql.Rows) error {
			var h holding
			err := rows.Scan(&h.step, &h.text, &h.item)
			if !s.covers(h.step, h.item) && !s.inputs[h.text] { // an input itself goes by its hash
				holdings[h.text] = append(holdings[h.text], h)
			}
			return err
		}))
	}
	if everywhere {
		err = cmp.Or(err, tx.EachAnswer(func(a *db.CachedAnswer) error {
			for _, text := range a.Texts() {
				holdings[text.ID] = append(holdings[text.ID], holding{text: text.ID, item: a.Item})
			}
			return nil
		}))
	}
	texts, textsErr := textsWhere(tx.DB, "size > 0 AND id IN (SELECT value FROM json_each(?))", string(db.JSON(slices.Collect(maps.Keys(holdings)))))
	if err = cmp.Or(err, textsErr); err != nil {
		return false, err
	}
	holders := map[int64]map[string]bool{} // items by step
	hold := func(h holding) {
		if h.step == 0 {
			tx.quotingAnswers[itemText{h.item, h.text}] = true
		} else if holders[h.step] == nil {
			holders[h.step] = map[string]bool{h.item: true}
		} else {
			holders[h.step][h.item] = true
		}
	}
	err = eachContent(tx.DB, texts, func(text *db.Text, held db.Content) error {
		parts := append(stringsIn(held.Text), held.Text)
		holdsAny := slices.ContainsFunc(parts, wanted.anyIn)
		for _, h := range holdings[text.ID] {
			if holdsAny || slices.ContainsFunc(wanted.byItem[h.item], func(own string) bool {
				return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, own) })
			}) {
				hold(h)
			}
		}
		return nil
	})
	err = cmp.Or(err, tx.eachOpeningWithInput(s, steps, hold))
	for step, items := range holders {
		tx.buryItems(s.steps[step], items)
		tx.quoting[step] = !s.made[step]
	}
	return len(holders) > 0, cmp.Or(err, tx.Err())
}

// buryItems writes one tombstone if the items are all of a run's.
func (tx *change) buryItems(n *node, items map[string]bool) {
	stone := db.Tombstone{Kind: db.TextTombstone, Digest: n.Digest, ForgottenAt: db.Now()}
	tx.Find(`SELECT coalesce(n.name, s.name), coalesce(n.version, 1) FROM steps s LEFT JOIN names n ON n.step_id = s.id WHERE s.id = ? ORDER BY n.recorded_at DESC`,
		[]any{n.ID}, &stone.Name, &stone.Version)
	if tx.Find("SELECT 1 FROM runs WHERE step_id = ? AND items = ?", []any{n.ID, len(items)}, new(int)) {
		items = map[string]bool{everyItem: true}
	}
	for stone.Item = range items {
		tx.AddTombstone(stone)
	}
}
