package db

import "fmt"

// Copier copies records from one file into a transaction on another, by content.
type Copier struct {
	from   *DB
	to     *Tx
	copied map[int64]Ref // by id in from
}

// NewCopier starts copying records from a file into tx.
func (tx *Tx) NewCopier(from *DB) *Copier {
	return &Copier{from: from, to: tx, copied: map[int64]Ref{}}
}

// Copy copies a step and all that it depends on, unless the destination has
// them, and returns the step as it is there.
func (c *Copier) Copy(step Ref) (Ref, error) {
	if ref, done := c.copied[step.ID]; done || step.IsZero() {
		return ref, nil
	}
	there := step
	if c.to.find("SELECT id FROM steps WHERE digest = ?", []any{step.Digest[:]}, &there.ID) {
		c.copied[step.ID] = there
		return there, nil
	}
	r, err := c.from.Load(step.ID)
	if err != nil {
		return Ref{}, err
	}
	if err := c.repoint(r); err != nil {
		return Ref{}, err
	}
	if err := c.to.insertRecord(r, r.identify()); err != nil {
		return Ref{}, err
	}
	c.copied[step.ID] = r.Ref
	return r.Ref, nil
}

// CopyRun copies a run with every step that measured it.
func (c *Copier) CopyRun(run Ref) (Ref, error) {
	steps, err := column[int64](c.from, "SELECT DISTINCT step_id FROM series WHERE run_id = ? ORDER BY 1", run.ID)
	if err != nil {
		return Ref{}, err
	}
	for _, id := range steps {
		step, err := c.from.RefOf(id)
		if err == nil {
			_, err = c.Copy(step)
		}
		if err != nil {
			return Ref{}, err
		}
	}
	return c.Copy(run)
}

// repoint makes a loaded record's steps and texts those of the destination.
func (c *Copier) repoint(r *Record) error {
	var refs []*Ref
	var texts []*Text
	for i := range r.Inputs {
		refs = append(refs, &r.Inputs[i].Ref)
	}
	for _, s := range r.Series {
		refs = append(refs, &s.Run, &s.Metric.ReferenceRun)
	}
	r.eachCell(func(cell cell) {
		switch field := cell.field.(type) {
		case *Ref:
			refs = append(refs, field)
		case **Text:
			if *field != nil {
				texts = append(texts, *field)
			}
		}
	})
	for _, ref := range refs {
		// Steps are numbered after their inputs, so this also rules out a cycle.
		if ref.ID >= r.ID {
			return fmt.Errorf("%s: step %d depends on a later one, so the file is damaged", c.from.Path, r.ID)
		}
		var err error
		if *ref, err = c.Copy(*ref); err != nil {
			return err
		}
	}
	return c.copyTexts(texts)
}

func (c *Copier) copyTexts(texts []*Text) error {
	for from, to := range TextBatches(len(texts), func(i int) []*Text { return texts[i : i+1] }) {
		contents, err := c.from.ReadTexts(texts[from:to])
		if err != nil {
			return err
		}
		for i, text := range texts[from:to] {
			if contents[i].Held() {
				*text = *c.to.StoreText(contents[i].Text)
			} else {
				*text = *c.to.absentText(text.Hash, contents[i].State)
			}
		}
	}
	return c.to.Err()
}
