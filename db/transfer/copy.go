package transfer

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Copier copies records from one file into a transaction on another, by
// content. It refuses a record or text that does not match its digest.
type Copier struct {
	from   *db.DB
	to     *change
	copied map[int64]db.Ref // by id in from
	// texts and hidden map ids in from to texts in to: those copied as they
	// are, and those that lose their hash. Equal texts stay equal in both.
	texts, hidden map[int64]db.Text
	absent        map[int64]db.TextState // why from lacks a text, once needed
	// ids maps the IDs of edits in from to those in to, where they may differ.
	ids standIns
	// redact, if set, prepares a record for sharing and says whether its texts are kept.
	redact func(*db.Record) (keepTexts bool, err error)
}

// NewCopier starts copying records from a file into tx.
func NewCopier(tx *db.Tx, from *db.DB) *Copier { return newChange(tx).copierFrom(from) }

func (tx *change) copierFrom(from *db.DB) *Copier {
	return &Copier{from: from, to: tx, copied: map[int64]db.Ref{}, texts: map[int64]db.Text{}, hidden: map[int64]db.Text{}, ids: standIns{}}
}

// Copy copies a step and all that it depends on, unless the destination has
// them, and returns the step as it is there.
func (c *Copier) Copy(step db.Ref) (db.Ref, error) {
	if there, held := c.find(step); held {
		return there, nil
	}
	r, err := c.from.Load(step.ID)
	if err != nil {
		return db.Ref{}, err
	}
	if err := checkRecord(c.from, r); err != nil {
		return db.Ref{}, err
	}
	if _, err := c.from.DescribeFields(r); err != nil {
		return db.Ref{}, err
	}
	for _, ref := range r.Refs() {
		if *ref, err = c.Copy(*ref); err != nil {
			return db.Ref{}, err
		}
	}
	keepTexts := true
	var secret map[**db.Text]bool
	if c.redact != nil {
		if keepTexts, err = c.redact(r); err != nil {
			return db.Ref{}, err
		}
		if secret, err = c.withholdSecrets(r, keepTexts); err != nil {
			return db.Ref{}, err
		}
	}
	if keepTexts {
		var texts []*db.Text
		r.EachCell(func(cell db.Cell) {
			if text, isText := cell.Text(); secret[text] {
				*text = c.withoutHash(*text)
			} else if isText {
				texts = append(texts, *text)
			} else if id, isID := cell.ID(); isID {
				*id = cmp.Or(c.ids[*id], *id)
			}
		})
		err = c.copyTexts(texts)
	} else {
		err = c.withholdTexts(r)
	}
	if err != nil {
		return db.Ref{}, err
	}
	if err := c.to.InsertCopy(r); errors.Is(err, db.ErrTextsExchanged) {
		return db.Ref{}, damaged(c.from, r, err.Error())
	} else if err != nil {
		return db.Ref{}, err
	}
	c.copied[step.ID], c.to.touched[r.ID] = r.Ref, true
	return r.Ref, nil
}

// CopyRun copies a run with every step that measured it.
func (c *Copier) CopyRun(run db.Ref) (db.Ref, error) {
	steps, err := db.Column[int64](c.from, "SELECT DISTINCT step_id FROM series WHERE run_id = ? ORDER BY 1", run.ID)
	if err != nil {
		return db.Ref{}, err
	}
	for _, id := range steps {
		step, err := c.from.RefOf(id)
		if err == nil {
			_, err = c.Copy(step)
		}
		if err != nil {
			return db.Ref{}, err
		}
	}
	return c.Copy(run)
}

// find returns a step as it is in the destination, if it is there.
func (c *Copier) find(step db.Ref) (there db.Ref, held bool) {
	if there, held = c.copied[step.ID]; held || step.IsZero() {
		return there, true
	}
	if there = step; c.to.Find("SELECT id FROM steps WHERE digest = ?", []any{step.Digest[:]}, &there.ID) {
		c.copied[step.ID] = there
		return there, true
	}
	return db.Ref{}, false
}

// checkRecord keeps a change by hand from gaining a fresh checksum when a record is copied or rewritten.
func checkRecord(d *db.DB, r *db.Record) error {
	if problem := r.Problem(); problem != "" {
		return damaged(d, r, problem)
	}
	if at := slices.IndexFunc(r.Series, func(s *db.Series) bool { return !s.IsIntact() }); at >= 0 {
		return damaged(d, r, "the values of "+r.Series[at].Metric.Name+" were changed")
	}
	return nil
}

func damaged(d *db.DB, r *db.Record, problem string) error {
	return fault.At(d.Path, "%s %s is damaged: %s", r.Kind, r.Name, problem).
		WithHint("Find what is affected with: evaldb verify --db %s", d.Path)
}

// copyTexts turns texts of the source into those of the destination.
func (c *Copier) copyTexts(texts []*db.Text) error {
	var unread []*db.Text
	for _, text := range texts {
		if _, copied := c.texts[text.ID]; !copied {
			c.texts[text.ID], unread = db.Text{}, append(unread, text)
		}
	}
	err := eachContent(c.from, unread, func(text *db.Text, content db.Content) error {
		var there *db.Text
		if content.Held() {
			there = c.to.StoreText(content.Text)
		} else {
			there = c.to.AbsentText(text.Hash, content.State)
		}
		if c.texts[text.ID] = *there; there.Hash != text.Hash && c.to.Err() == nil {
			return fault.At(c.from.Path, "a text does not match its hash").
				WithHint("Find what is affected with: evaldb verify --db %s", c.from.Path)
		}
		return c.to.Err()
	})
	for _, text := range texts {
		*text = c.texts[text.ID]
	}
	return err
}

// withholdTexts leaves a record the hashes of its inputs, and of its other texts and IDs only which are equal.
func (c *Copier) withholdTexts(r *db.Record) error {
	r.KeepOutputsDigest()
	r.EachCell(func(cell db.Cell) {
		if id, isID := cell.ID(); isID && !id.IsStandIn() {
			*id = c.ids.of(*id, db.WithheldID)
		}
		text, isText := cell.Text()
		if !isText {
			return
		}
		if cell.Kind() == db.PublicHash {
			*text = c.to.AbsentText((*text).Hash, c.absentState(*text, true))
			return
		}
		*text = c.withoutHash(*text)
	})
	return c.to.Err()
}

func (c *Copier) withoutHash(text *db.Text) *db.Text {
	there, known := c.hidden[text.ID]
	if !known {
		there = *c.to.AbsentText(db.Digest{}, c.absentState(text, false))
		c.hidden[text.ID] = there
	}
	return &there
}

func (c *Copier) absentState(text *db.Text, keepsHash bool) db.TextState {
	if c.absent == nil {
		c.absent = map[int64]db.TextState{}
		c.to.Fail(c.from.EachRow("SELECT id, state FROM texts WHERE state IN ('forgotten', 'declared')", nil, func(rows *sql.Rows) error {
			var id int64
			var state db.TextState
			err := rows.Scan(&id, &state)
			c.absent[id] = state
			return err
		}))
	}
	if state := c.absent[text.ID]; state == db.Forgotten || state == db.Declared && keepsHash {
		return state
	}
	return db.Withheld
}
