package answers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
)

// LookUp keys each question by all that the backend is given, and finds its latest cached answer.
func (a *Asker) LookUp(questions []*Question) error {
	if err := cmp.Or(a.readFields(questions), a.readTextKeys(questions), a.findFormerKeys()); err != nil {
		return err
	}
	keys := make([]db.Digest, len(questions))
	for n, keying := range append([]keying{{fingerprint: a.Fingerprint.Key()}}, a.formerKeys...) {
		for i, q := range questions {
			if keys[i] = a.keyOf(q, keying); n == 0 {
				q.Key, q.Answer = keys[i], nil
			}
		}
		answers, err := a.DB.Answers(keys)
		if err != nil {
			return err
		}
		for i, answer := range answers {
			if q := questions[i]; answer != nil && a.Fresh.accepts(answer) && (q.Answer == nil || answer.CreatedAt > q.Answer.CreatedAt) {
				q.Answer, q.InFormat2 = answer, keying.format2
			}
		}
	}
	return nil
}

// keying is the part of a key that all of a backend's questions share.
type keying struct {
	fingerprint string
	format2     bool
	round       int
}

// findFormerKeys lets the answers that format 2 stored be found, which no migration can key anew. It kept
// each round of --fresh under keys of its own, and a judge's replies under keys that cover its rubric.
func (a *Asker) findFormerKeys() error {
	if a.formerKeys != nil {
		return nil
	}
	a.formerKeys = []keying{}
	steps, err := a.DB.ParamsWithFormerKeys()
	for _, params := range steps {
		var step struct {
			Fingerprint backend.Fingerprint `json:"fingerprint"`
			Round       int                 `json:"round"`
		}
		json.Unmarshal(params, &step) // one that does not fit has another fingerprint
		former := keying{step.Fingerprint.Key(), true, step.Round}
		if delete(step.Fingerprint, "rubric"); maps.Equal(step.Fingerprint, a.Fingerprint) && !slices.Contains(a.formerKeys, former) {
			a.formerKeys = append(a.formerKeys, former)
		}
	}
	return err
}

func (a *Asker) readTextKeys(questions []*Question) error {
	if a.TextKey == nil {
		return nil
	}
	inputOf := func(i int) []*db.Text { return []*db.Text{questions[i].Member.Input} }
	return a.InTextBatches(len(questions), inputOf, func(from int, batch [][]db.Content) error {
		for i, texts := range batch {
			q := questions[from+i]
			q.textKey = a.TextKey(stage.FileNameOf(q.Member), texts[0].Text)
		}
		return nil
	})
}

// keyOf adds a part only where a feature is used, so that keys in existing caches stay valid.
func (a *Asker) keyOf(q *Question, k keying) db.Digest {
	item, id := q.item(), q.ID
	first, second := q.shown()
	if k.format2 {
		first, second = q.Output, q.Reference
	} else if a.judges && id == q.Member.Item+"#1" { // a single sample is the first repeat
		id = q.Member.Item
	}
	parts := []string{k.fingerprint, id, item.DocumentID, item.Revision, item.ContentHash}
	for _, text := range []*db.Text{first, second} {
		if text != nil {
			parts = append(parts, text.Hash.String())
		}
	}
	if a.FileNameKey != nil {
		parts = append(parts, a.FileNameKey(item.FileName))
	}
	if q.textKey != "" {
		parts = append(parts, q.textKey)
	}
	if !q.inField.IsZero() {
		parts = append(parts, "question "+q.inField.String())
	}
	if q.fields != nil {
		parts = append(parts, "fields "+string(db.JSON(q.fields)))
	}
	if q.Repeat > 1 { // a single sample is the first repeat
		parts = append(parts, "repeat "+strconv.Itoa(q.Repeat))
	}
	if k.round > 0 {
		parts = append(parts, "round "+strconv.Itoa(k.round))
	}
	return db.HashOf(parts...)
}
