package label

import (
	"database/sql"
	"slices"

	"evaldb/db"
)

// subject is what the labels under one name can differ on.
type subject struct {
	item, metric, labeller string
	repeat                 int64
}

// public is the same in a shared copy, which may have stand-ins for the item, the tag and the labeller.
func (s subject) public() subject {
	return subject{db.PublicKey(s.item), db.PublicLabel("metric", s.metric), db.PublicLabel("labeller", s.labeller), s.repeat}
}

type statement struct {
	value db.Number
	note  int64
}

// earlier is a label that the file has.
type earlier struct {
	statement
	at, source string
	stands     bool
}

func earlierLabels(tx *db.Tx, run db.Ref) (map[subject][]earlier, error) {
	all := map[subject][]earlier{}
	return all, tx.EachRow(`SELECT i.key, l.metric, l.labeller, l.repeat, l.value, coalesce(l.note_id, 0), l.labelled_at, coalesce(s.source, ''), l.stands
		FROM label_history l JOIN items i ON i.id = l.item_id JOIN steps s ON s.id = l.step WHERE l.run_id = ?`, []any{run.ID}, func(rows *sql.Rows) error {
		var about subject
		var e earlier
		err := rows.Scan(&about.item, &about.metric, &about.labeller, &about.repeat, &e.value, &e.note, &e.at, &e.source, &e.stands)
		about = about.public()
		all[about] = append(all[about], e)
		return err
	})
}

// news returns the labels that say something new, and how many standing ones they replace. A label
// replaces those that the file has under its name now, and so never one that a merge brings later.
func news(tx *db.Tx, given Given) (fresh []db.Label, replaced int, err error) {
	held, err := earlierLabels(tx, given.Run)
	redirected := map[string]bool{}
	for metric, direction := range given.Directions {
		redirected[metric] = direction != db.Neither && direction != directionOf(tx, metric)
	}
	for metric, worst := range given.Worst {
		redirected[metric] = redirected[metric] || worstOf(tx, metric) != db.Known(worst)
	}
	for _, l := range given.Labels {
		said := statement{value: l.Value}
		if l.Note != nil {
			said.note = l.Note.ID
		}
		seen := slices.DeleteFunc(slices.Clone(held[subject{l.Item, l.Metric, l.Labeller, l.Repeat}.public()]), func(e earlier) bool {
			return e.stands && (slices.Contains(given.Beside, e.source) || given.AddsNotes && l.Note != nil && e.statement != said) ||
				given.Corrects != "" && e.at != given.Corrects
		})
		// A row that its file has given before is no correction of what others said meanwhile.
		isRepeated := func(e earlier) bool {
			return e.stands && e.statement == said && e.source != "" && e.source == given.Source
		}
		if at := slices.IndexFunc(seen, isRepeated); at >= 0 {
			seen = seen[at : at+1]
		}
		var times []string
		agreeing, differing := 0, 0
		for _, e := range seen {
			if times = append(times, e.at); e.stands && e.statement == said {
				agreeing++
			} else if e.stands {
				differing++
			}
		}
		if takesBack := said == (statement{}); differing > 0 || agreeing == 0 && !takesBack || redirected[l.Metric] {
			l.Replaces = db.JoinTimes(times)
			fresh, replaced = append(fresh, l), replaced+differing
		}
	}
	return fresh, replaced, err
}
