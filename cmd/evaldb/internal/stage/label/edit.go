package label

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Output is one that can be labelled. Its run goes by digest, since the id of a forgotten run may go to another.
type Output struct {
	Run, Item string
	Repeat    int64
}

// Edit is one change that a person makes to their own labels. With neither a value nor a note, it takes the metric's back.
type Edit struct {
	Output
	Metric string
	Value  db.Number
	Note   string
	// GivenAt picks out the note to take back.
	GivenAt string
}

// Apply makes some edits, and returns those that undo them, which are none if nothing changed.
func Apply(tx *db.Tx, labeller string, edits []Edit) (undo []Edit, err error) {
	var all []Given
	for _, e := range edits {
		run, err := RunOf(tx.DB, e.Run)
		if err != nil {
			return nil, err
		}
		l := db.Label{Item: e.Item, Repeat: e.Repeat, Metric: e.Metric, Value: e.Value, Labeller: labeller, LabelledAt: db.Now()}
		given, inverse := Given{Run: run, AddsNotes: true, Corrects: e.GivenAt}, Edit{Output: e.Output, Metric: e.Metric}
		if e.Note != "" {
			l.Note, inverse.GivenAt = tx.StoreText(e.Note), l.LabelledAt
		} else if e.Value.Valid && IsValue(e.Metric) {
			direction, err := UsualDirection(tx.DB, e.Metric)
			if given.Directions = map[string]db.Direction{e.Metric: direction}; err != nil {
				return nil, err
			}
		}
		const earlier = `SELECT l.value, coalesce(l.note_id, 0) FROM current_labels l
			WHERE l.run_id = ? AND l.item_id = (SELECT id FROM items WHERE key = ?) AND l.repeat = ? AND l.metric = ? AND l.labeller = ? AND ? IN ('', l.labelled_at)
			ORDER BY l.labelled_at DESC`
		var note db.Text
		if e.Note == "" && tx.Find(earlier, []any{run.ID, e.Item, e.Repeat, e.Metric, labeller, e.GivenAt}, &inverse.Value, &note.ID) && note.ID != 0 {
			content, err := tx.ReadText(&note)
			if inverse.Note = content.Text; err != nil {
				return nil, err
			}
		}
		// A note without its text cannot be put back, and undoing must then leave the others alone.
		if e.Metric == Note && e.Note == "" && inverse.Note == "" {
			inverse.GivenAt = e.GivenAt
		}
		given.Labels = []db.Label{l}
		all, undo = append(all, given), append(undo, inverse)
	}
	saved, err := Save(tx, all...)
	if err = cmp.Or(err, tx.Err()); err != nil || saved.New == 0 {
		return nil, err
	}
	slices.Reverse(undo)
	return undo, nil
}

// RunOf finds a run by its digest.
func RunOf(d *db.DB, digest string) (db.Ref, error) {
	ids, err := db.Column[int64](d, "SELECT id FROM steps WHERE digest = unhex(?)", digest)
	if err != nil || len(ids) == 0 {
		return db.Ref{}, cmp.Or(err, error(fault.New("the run was forgotten after this page was opened").WithHint("Choose one from the list of runs")))
	}
	return d.RefOf(ids[0])
}

// IsValue reports a metric that is neither a note nor a tag.
func IsValue(metric string) bool { return metric != Note && !strings.HasPrefix(metric, TagPrefix) }
