package transfer

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/db"
	"evaldb/internal/content"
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
			for _, part := range []string{text, conditionIn(text).Value} {
				if len(part) >= shortestQuotedText {
					users[part] = append(users[part], r.ID)
				}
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
		scrubParams(&r.Step, func(text string) bool { return quotes[text] || quotes[conditionIn(text).Value] })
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

// conditionIn reads a setting such as customer=NAME. For any other it is empty.
func conditionIn(setting string) content.Condition {
	conditions, _ := content.ParseConditions([]string{setting})
	return append(conditions, content.Condition{})[0]
}

// scrubConditions forgets the conditions that chose a step's items, once any of those is forgotten: however short
// or differently spelt, a condition can tell that item's field. One on a metric tells only what the scores still do.
func (tx *change) scrubConditions(s *db.Step) bool {
	var params struct {
		Where []string `json:"where"`
	}
	if json.Unmarshal(s.Params, &params); len(params.Where) == 0 {
		return false
	}
	return scrubParams(s, func(text string) bool {
		c := conditionIn(text)
		_, isNumber := content.NumberOf(c.Value)
		return slices.Contains(params.Where, text) && !(isNumber && tx.Find(`SELECT 1 FROM step_inputs i CROSS JOIN series s ON s.run_id = i.input_id
			JOIN metrics m ON m.id = s.metric_id WHERE i.step_id = ? AND i.role = 'run' AND m.name = ? COLLATE NOCASE`, []any{s.ID, c.Field}, new(int)))
	})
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
