package transfer

import (
	"cmp"
	"database/sql"
	"maps"
	"math"
	"slices"

	"evaldb/db"
)

// Some texts say nothing about the item that has them, so forgetting must not follow them to other items.

// spareCommonInputs takes out of the scope the short inputs that are another item's output.
// The file holds each text once, so forgetting the input "yes" would take every answer "yes".
func (tx *change) spareCommonInputs(s *scope) error {
	s.common = map[int64]bool{}
	inputs := string(db.JSON(slices.Collect(maps.Keys(s.inputs))))
	short, err := db.Column[int64](tx.DB, "SELECT id FROM texts WHERE size < ? AND id IN (SELECT value FROM json_each(?))", db.ShortestDistinctText, inputs)
	if err != nil || len(short) == 0 {
		return err
	}
	// A run that is under way has its outputs only in the cache.
	s.common, err = idSet(tx.DB, `SELECT output_id FROM answers
		WHERE output_id IN (SELECT value FROM json_each(?)) AND input_id NOT IN (SELECT value FROM json_each(?))`, string(db.JSON(short)), inputs)
	err = cmp.Or(err, eachHolding(tx.DB, short, func(h holding) {
		if !h.public && !s.covers(h.step, h.item) {
			s.common[h.text] = true
		}
	}))
	maps.DeleteFunc(s.inputs, func(text int64, _ bool) bool { return s.common[text] })
	unwanted := slices.DeleteFunc(tx.revived, func(text int64) bool { return s.common[text] })
	if tx.revived = nil; len(unwanted) > 0 {
		tx.effects = append(tx.effects, Effect{Kind: "items", Name: "inputs", Action: TextForgotten, Items: len(unwanted), step: math.MaxInt64})
	}
	return cmp.Or(err, tx.EraseTexts(unwanted, nil, nil))
}

// asksCommonInput reports an answer for a forgotten item whose input stays.
func (f *forgetting) asksCommonInput(a *db.CachedAnswer) bool {
	return a.Input != nil && f.common[a.Input.ID] && f.answered.inputs[itemText{a.Item, a.Input.ID}]
}

// boilerplateOf returns the sentences, such as an instruction, that most items of a dataset in the scope have as a field or as a message of their input.
func (tx *change) boilerplateOf(s *scope) (map[string]bool, error) {
	boilerplate := map[string]bool{}
	for _, n := range s.order {
		if !n.isDataset || len(s.items[n.ID]) == 0 {
			continue
		}
		for _, column := range []string{"metadata_id", "input_id"} {
			if err := tx.addBoilerplate(boilerplate, n.ID, column); err != nil {
				return nil, err
			}
		}
	}
	return boilerplate, nil
}

func (tx *change) addBoilerplate(boilerplate map[string]bool, dataset int64, column string) error {
	users := map[int64]int{} // of each text
	err := tx.EachRow("SELECT coalesce("+column+", 0) FROM members WHERE step_id = ?", []any{dataset}, func(rows *sql.Rows) error {
		var text int64
		err := rows.Scan(&text)
		users[text]++
		return err
	})
	texts, textsErr := textsWhere(tx.DB, "size > 0 AND id IN (SELECT value FROM json_each(?))", string(db.JSON(slices.Collect(maps.Keys(users)))))
	counts, held := map[db.Digest]int{}, 0
	for _, text := range texts {
		held += users[text.ID]
	}
	return cmp.Or(err, textsErr, eachContent(tx.DB, texts, func(text *db.Text, fields db.Content) error {
		for _, sentence := range sentencesIn(fields.Text) {
			hash := db.HashOf(sentence)
			if counts[hash] += users[text.ID]; counts[hash] > max(1, held/2) {
				boilerplate[sentence] = true
			}
		}
		return nil
	}))
}
