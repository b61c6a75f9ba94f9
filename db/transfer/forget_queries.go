package transfer

import (
	"cmp"

	"evaldb/db"
	"evaldb/internal/fault"
)

func (tx *change) buryQuery(name string) error {
	var script string
	if !tx.Find("SELECT sql FROM saved_queries WHERE name = ?", []any{name}, &script) {
		return cmp.Or(tx.Err(), fault.New("%s has no saved query %q", tx.Path, name).WithHint("List them with: evaldb query"))
	}
	for _, spelling := range []string{script, withoutComments(script)} { // as a default copy has it
		tx.AddTombstone(db.Tombstone{Kind: db.QueryTombstone, Digest: db.HashOf(spelling), Name: name, ForgottenAt: db.Now()})
	}
	return tx.Err()
}

// removeQueries deletes each saved query that has a tombstone, under any name.
func (tx *change) removeQueries() error {
	queries, err := tx.SavedQueries()
	for _, q := range queries {
		if tx.BuriedAt(db.QueryTombstone, db.HashOf(q.SQL)) != "" {
			tx.Exec("DELETE FROM saved_queries WHERE name = ?", q.Name)
			tx.effects = append(tx.effects, Effect{Kind: savedQuery, Name: q.Name, Action: Removed})
		}
	}
	return cmp.Or(err, tx.Err())
}
