package transfer

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/db"
)

// Shorter strings match by chance.
const (
	shortestQuotedText = db.ShortestDistinctText
	shortestExcerpt    = 16
)

// scrubQuotes takes out of settings and saved queries the strings that hold one
// of the texts, or are an excerpt of one and of no text that stays. leaving lists all texts that go.
func (tx *change) scrubQuotes(texts, leaving []int64, steps map[int64]*node) error {
	if len(texts)+len(tx.refused) == 0 {
		return nil
	}
	users := map[string][]int64{} // the steps that have each string
	err := tx.EachRow("SELECT id, params, public_params FROM steps", nil, func(rows *sql.Rows) error {
		var r db.Record
		var public []byte
		err := rows.Scan(&r.ID, (*[]byte)(&r.Params), &public)
		json.Unmarshal(public, &r.Public)
		scrubParams(&r.Step, func(text string) bool {
			if len(text) >= shortestQuotedText {
				users[text] = append(users[text], r.ID)
			}
			return false
		})
		return err
	})
	queries, queriesErr := tx.SavedQueries()
	if err = cmp.Or(err, queriesErr); err != nil {
		return err
	}
	candidates := slices.Collect(maps.Keys(users))
	for _, q := range queries {
		candidates = append(candidates, q.SQL)
	}
	quotes, err := tx.quotesOf(candidates, texts, leaving)
	if err != nil {
		return err
	}
	quoting := map[int64]bool{}
	for quote := range quotes {
		for _, step := range users[quote] {
			quoting[step] = true
		}
	}
	for _, step := range slices.Sorted(maps.Keys(quoting)) {
		r, mismatch, err := tx.loadToRewrite(step)
		if err != nil {
			return err
		}
		scrubParams(&r.Step, func(text string) bool { return quotes[text] })
		tx.Rewrite(r, nil, mismatch)
		tx.affect(steps[step], ParamsScrubbed, 0)
	}
	for _, q := range queries {
		if quotes[q.SQL] {
			tx.Fail(tx.buryQuery(q.Name))
		}
	}
	return tx.removeQueries()
}

func (tx *change) quotesOf(candidates []string, texts, leaving []int64) (map[string]bool, error) {
	quotes, excerpts := map[string]bool{}, map[string]bool{}
	if len(candidates) == 0 {
		return quotes, nil
	}
	compare := func(text string) {
		text = strings.TrimSpace(text)
		for _, candidate := range candidates {
			if len(text) >= shortestQuotedText && strings.Contains(candidate, text) {
				quotes[candidate] = true
			} else if len(candidate) >= shortestExcerpt && !excerpts[candidate] && strings.Contains(text, candidate) {
				excerpts[candidate] = true
			}
		}
	}
	for _, text := range tx.refused {
		compare(text)
	}
	err := tx.eachHeldText("id IN", texts, compare)
	if err == nil && len(excerpts) > 0 {
		// A prompt's template is part of every input, and belongs to none.
		err = tx.eachHeldText("id NOT IN", leaving, func(text string) {
			maps.DeleteFunc(excerpts, func(excerpt string, _ bool) bool { return strings.Contains(text, excerpt) })
		})
	}
	maps.Copy(quotes, excerpts)
	return quotes, err
}

func (tx *change) eachHeldText(relation string, ids []int64, visit func(string)) error {
	texts, err := textsWhere(tx.DB, "size > 0 AND "+relation+" (SELECT value FROM json_each(?))", string(db.JSON(ids)))
	if err != nil {
		return err
	}
	return eachContent(tx.DB, texts, func(_ *db.Text, content db.Content) error {
		visit(content.Text)
		return nil
	})
}
