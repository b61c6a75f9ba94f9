package transfer

import (
	"cmp"
	"fmt"
	"slices"

	"evaldb/db"
)

// Equal results are stored once, whatever they are called. So a run that has another name loses only the one that is forgotten.

// narrowedToName returns the tombstone that removes a version.
func (tx *change) narrowedToName(t db.Tombstone, v db.Version) db.Tombstone {
	var hasOther bool
	var latest string
	tx.Find("SELECT coalesce(max(name != ?2), 0), coalesce(max(recorded_at), '') FROM names WHERE kind = 'run' AND step_id = ?1", []any{v.ID, v.Name}, &hasOther, &latest)
	if t.Kind = db.RunTombstone; hasOther {
		// An entry may come from a machine whose clock is ahead.
		t.Item, t.ForgottenAt = v.Name, max(t.ForgottenAt, latest)
	}
	return t
}

// nameTombstones are those that take only a name from a run.
type nameTombstones []db.Tombstone

func nameTombstonesOf(d *db.DB) (nameTombstones, error) {
	stones, err := d.Tombstones()
	return slices.DeleteFunc(stones, func(t db.Tombstone) bool { return !t.IsOfName() }), err
}

func (stones nameTombstones) cover(e db.NameEntry) bool {
	return e.Kind == db.RunName && slices.ContainsFunc(stones, func(t db.Tombstone) bool {
		return t.Name == e.Name && t.Digest == e.Step.Digest && e.RecordedAt <= t.ForgottenAt
	})
}

func (tx *change) removeNames() error {
	stones, err := nameTombstonesOf(tx.DB)
	if err != nil || len(stones) == 0 {
		return err
	}
	entries, err := tx.NameLog()
	var removed []Effect
	for _, e := range entries {
		if !stones.cover(e) {
			continue
		}
		tx.Exec("DELETE FROM names WHERE kind = 'run' AND name = ? AND recorded_at = ?", e.Name, e.RecordedAt)
		if effect := (Effect{Kind: "run", Name: fmt.Sprintf("%s@%d", e.Name, e.Version), Action: NameRemoved, step: e.Step.ID}); !slices.Contains(removed, effect) {
			removed = append(removed, effect)
		}
	}
	if err = cmp.Or(err, tx.Err()); err != nil || removed == nil {
		return err
	}
	_, byID, err := graph(tx.DB)
	for _, effect := range removed {
		tx.effects = append(tx.effects, effect)
		if err == nil && tx.Find("SELECT 1 FROM names WHERE step_id = ?", []any{effect.step}, new(int)) {
			tx.affect(byID[effect.step], SameRunStays, 0)
		}
	}
	return cmp.Or(err, tx.Err())
}
