package transfer

import (
	"cmp"

	"evaldb/db"
	"evaldb/internal/secrets"
)

// Files of formats 1 and 2 may hold keys and passwords in errors, fields and settings. No copy takes them along.

// withholdSecrets cleans a record's settings, and returns the places of its errors and items' fields that hold a secret.
// A digest covers such a text, so it is withheld whole.
func (c *Copier) withholdSecrets(r *db.Record, keepTexts bool) (withheld map[**db.Text]bool, err error) {
	if r.Params, err = secrets.FromParams(r.Params); err != nil || !keepTexts {
		return nil, err
	}
	var errors, fields []**db.Text
	for i := range r.Outputs {
		errors = append(errors, &r.Outputs[i].Error)
	}
	for i := range r.Remarks {
		if r.Remarks[i].Kind == db.RemarkError {
			errors = append(errors, &r.Remarks[i].Text)
		}
	}
	for i := range r.Members {
		fields = append(fields, &r.Members[i].Metadata)
	}
	withheld = map[**db.Text]bool{}
	return withheld, cmp.Or(c.markSecrets(withheld, errors, secrets.In), c.markSecrets(withheld, fields, secrets.InFields))
}

func (c *Copier) markSecrets(marked map[**db.Text]bool, candidates []**db.Text, holdsSecret func(string) bool) error {
	places := map[int64][]**db.Text{}
	var texts []*db.Text
	for _, place := range candidates {
		if text := *place; text != nil {
			if places[text.ID] = append(places[text.ID], place); len(places[text.ID]) == 1 {
				texts = append(texts, text)
			}
		}
	}
	return eachContent(c.from, texts, func(text *db.Text, content db.Content) error {
		if holdsSecret(content.Text) {
			for _, place := range places[text.ID] {
				marked[place] = true
			}
		}
		return nil
	})
}

// failedWithSecret reports a cached failure that no copy should have. It would be tried again anyway.
func (c *Copier) failedWithSecret(a *db.CachedAnswer) bool {
	if a.Error == nil {
		return false
	}
	content, err := c.from.ReadText(a.Error)
	return c.to.Fail(err) != nil || secrets.In(content.Text)
}
