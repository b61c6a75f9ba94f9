package transfer

import (
	"evaldb/db"
	"evaldb/internal/secrets"
)

// Files of formats 1 and 2 may hold keys and passwords in errors and settings. No copy takes them along.

// withholdSecrets cleans a record's settings, and returns the places of its errors that hold a secret.
// A digest covers an error's text, so such an error is withheld whole.
func (c *Copier) withholdSecrets(r *db.Record, keepTexts bool) (withheld map[**db.Text]bool, err error) {
	if r.Params, err = secrets.FromParams(r.Params); err != nil || !keepTexts {
		return nil, err
	}
	places := map[int64][]**db.Text{}
	var errors []*db.Text
	add := func(place **db.Text) {
		if *place != nil {
			places[(*place).ID], errors = append(places[(*place).ID], place), append(errors, *place)
		}
	}
	for i := range r.Outputs {
		add(&r.Outputs[i].Error)
	}
	for i := range r.Remarks {
		if r.Remarks[i].Kind == db.RemarkError {
			add(&r.Remarks[i].Text)
		}
	}
	withheld = map[**db.Text]bool{}
	return withheld, eachContent(c.from, errors, func(text *db.Text, content db.Content) error {
		if secrets.In(content.Text) {
			for _, place := range places[text.ID] {
				withheld[place] = true
			}
		}
		delete(places, text.ID)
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
