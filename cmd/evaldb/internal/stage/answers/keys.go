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

// LookUp keys each entry by all that the backend is given, and finds its latest cached answer.
func (a *Asker) LookUp(entries []*Entry) error {
	if err := cmp.Or(a.readFields(entries), a.readTextKeys(entries), a.findFormerKeys()); err != nil {
		return err
	}
	keys := make([]db.Digest, len(entries))
	for n, keying := range append([]keying{{fingerprint: a.Fingerprint.Key()}}, a.formerKeys...) {
		for i, entry := range entries {
			if keys[i] = a.keyOf(entry, keying); n == 0 {
				entry.Key, entry.Answer = keys[i], nil
			}
		}
		answers, err := a.DB.Answers(keys)
		if err != nil {
			return err
		}
		for i, answer := range answers {
			if entry := entries[i]; answer != nil && a.Fresh.accepts(answer) && (entry.Answer == nil || answer.CreatedAt > entry.Answer.CreatedAt) {
				entry.Answer, entry.InFormat2 = answer, keying.format2
			}
		}
	}
	return nil
}

// keying is the part of a key that all of a backend's entries share.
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

func (a *Asker) readTextKeys(entries []*Entry) error {
	if a.TextKey == nil {
		return nil
	}
	unread := slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool { return !entry.Key.IsZero() })
	return a.eachInput(unread, func(entry *Entry, text string) error {
		entry.textKey = a.TextKey(stage.FileNameOf(entry.Member), text)
		return nil
	})
}

// keyOf adds a part only where a feature is used, so that keys in existing caches stay valid.
func (a *Asker) keyOf(entry *Entry, k keying) db.Digest {
	item, id := entry.item(), entry.ID
	first, second := entry.shown()
	if k.format2 {
		first, second = entry.Output, entry.Reference
	} else if a.judges && id == entry.Member.Item+"#1" { // a single sample is the first repeat
		id = entry.Member.Item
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
	if entry.textKey != "" {
		parts = append(parts, entry.textKey)
	}
	if !entry.inField.IsZero() {
		parts = append(parts, "question "+entry.inField.String())
	}
	if entry.fields != nil {
		parts = append(parts, "fields "+string(db.JSON(entry.fields)))
	}
	if entry.parts != nil {
		parts = append(parts, "conversation "+entry.partsKey.String())
	}
	if entry.Repeat > 1 { // a single sample is the first repeat
		parts = append(parts, "repeat "+strconv.Itoa(entry.Repeat))
	}
	if k.round > 0 {
		parts = append(parts, "round "+strconv.Itoa(k.round))
	}
	return db.HashOf(parts...)
}
