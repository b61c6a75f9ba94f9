package transfer

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Merging says how to merge.
type Merging struct {
	// SkipDamaged takes what is intact from a file that fails verification.
	SkipDamaged bool
	// MayForget lets the other files' tombstones take away what this one holds.
	MayForget bool
	// Advance is told of each record that is checked or copied.
	Advance func()
}

const savedQuery = "saved query" // as the Kind of a Change or Effect

// Change is one thing that a merge did, or left undone.
type Change struct{ File, Kind, Name, Status string }

// WouldForgetError stops a merge that brings tombstones for what the file holds.
type WouldForgetError struct{ Effects []Effect }

func (*WouldForgetError) Error() string {
	return "the merge would forget some of what this file holds"
}

// merger takes one file into the transaction.
type merger struct {
	*Copier
	Merging
	steps         []*node // of the other file
	checked       Verification
	changes       []Change
	forgottenHere map[int64]bool // texts, once needed
}

// Merge adds what other files hold to this one, in one transaction.
func Merge(d *db.DB, others []*db.DB, merging Merging) (changes []Change, err error) {
	erased := false
	err = d.Write(func(writing *db.Tx) error {
		tx := newChange(writing)
		var lastStep int64
		tx.Find("SELECT coalesce(max(id), 0) FROM steps", nil, &lastStep)
		queries, err := tx.SavedQueries()
		if err != nil {
			return err
		}
		mergers := make([]*merger, len(others))
		buried := false
		// Every tombstone comes first, so that no file's runs depend on its place in the list.
		for i, other := range others {
			mergers[i] = &merger{Copier: tx.copierFrom(other), Merging: merging}
			added, err := mergers[i].takeTombstones()
			if buried = buried || added; err != nil {
				return err
			}
		}
		for _, m := range mergers {
			if err := cmp.Or(m.from.Read(m.take), tx.Err()); err != nil {
				return err
			}
		}
		tx.noteWritten(tx.TakeWritten())
		if buried || len(tx.touched) > 0 && tx.mayHoldForgotten() {
			if err := tx.honourTombstones(nil); err != nil {
				return err
			}
		}
		lost := slices.DeleteFunc(slices.Clone(tx.effects), func(e Effect) bool {
			cameNow := e.step > lastStep || e.Kind == savedQuery && !slices.ContainsFunc(queries, func(q db.SavedQuery) bool { return q.Name == e.Name })
			// An old tombstone reaches further once its record arrives.
			return cameNow || !(buried && e.IsLoss() || e.Action == TextForgotten || e.Action == SameTextGone)
		})
		if len(lost) > 0 && !merging.MayForget {
			return &WouldForgetError{lost}
		}
		changes, erased = nil, slices.ContainsFunc(tx.effects, Effect.IsLoss)
		for _, m := range mergers {
			if err := m.from.Read(m.takeCache); err != nil {
				return err
			}
			changes = append(changes, m.changes...)
		}
		for _, e := range tx.effects {
			if e.IsLoss() {
				changes = append(changes, Change{Kind: e.Kind, Name: e.Name, Status: string(e.Action) + ", by a tombstone"})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if erased {
		err = vacuum(d)
	}
	return changes, err
}

func (m *merger) report(kind, name, format string, args ...any) {
	m.changes = append(m.changes, Change{m.from.Path, kind, name, fmt.Sprintf(format, args...)})
}

// takeTombstones reports whether the other file has forgotten something that this one has not.
func (m *merger) takeTombstones() (added bool, err error) {
	stones, err := m.from.Tombstones()
	if err != nil {
		return false, err
	}
	for _, t := range stones {
		// Version numbers count within one file.
		m.to.Find("SELECT version FROM names JOIN steps ON id = step_id WHERE digest = ? AND names.name = ?", []any{t.Digest[:], t.Name}, &t.Version)
		if t.Damaged || !m.to.AddTombstone(t) || t.Kind == db.AnswerTombstone {
			continue
		}
		label := t.Name
		if t.IsOfName() {
			label = fmt.Sprintf("%s@%d", t.Name, t.Version)
		} else if t.Kind != db.QueryTombstone {
			label = strings.TrimSpace(fmt.Sprintf("%s@%d %s", t.Name, t.Version, t.Item))
		}
		added = true
		m.report("tombstone", label, "new")
		m.changes = slices.Compact(m.changes) // a query has two: with and without its comments
	}
	inputs, err := textsWhere(m.from, "state = 'forgotten' AND sha256 IS NOT NULL")
	for _, input := range inputs {
		var held int64
		var state db.TextState
		if !m.to.Find("SELECT id, state FROM texts WHERE substr(sha256, 1, 4) = ? AND sha256 = ?", []any{input.Hash[:4], input.Hash[:]}, &held, &state) {
			m.to.AbsentText(input.Hash, db.Forgotten)
		} else if state != db.Forgotten {
			m.to.forgottenElsewhere[held], added = true, true
		}
	}
	m.to.FlushTexts()
	return added, cmp.Or(err, m.to.Err())
}

func (m *merger) verify() (err error) {
	if m.checked, err = Verify(m.from, m.Advance); err != nil {
		return err
	}
	faults := slices.DeleteFunc(slices.Clone(m.checked.Faults), func(f Fault) bool { return f.Rebuildable })
	if len(faults) > 0 && !m.SkipDamaged {
		f := faults[0]
		return fault.New("%s fails verification, so nothing was merged: %s: %s", m.from.Path, strings.TrimSpace(f.Kind+" "+f.Name), f.Problem).
			WithHint("List its faults with evaldb verify --db %s, or take what is intact with --skip-damaged", m.from.Path)
	}
	return nil
}

// take adds the other file's records, and lets what people said in the two files stand together.
func (m *merger) take() error {
	var lastStep int64
	m.to.Find("SELECT coalesce(max(id), 0) FROM steps", nil, &lastStep)
	labels, err := m.countLabels(lastStep)
	reviews, reviewsErr := m.ownReviewLogs()
	if err = cmp.Or(err, reviewsErr); err != nil {
		return err
	}
	if err := m.takeRecords(); err != nil {
		return err
	}
	if err := m.to.spreadRevealed(); err != nil {
		return err
	}
	return cmp.Or(m.reportLabels(lastStep, labels), m.joinReviews(reviews))
}

func (m *merger) takeRecords() error {
	if err := m.verify(); err != nil {
		return err
	}
	order, byID, err := graph(m.from)
	if err != nil {
		return err
	}
	m.steps = order
	damaged, forgotten := m.checked.damagedSteps, map[int64]bool{}
	for _, n := range order {
		if _, held := m.find(n.Ref); !held && m.to.BuriedAt(db.RunTombstone, n.Digest) != "" {
			forgotten[n.ID] = true
		}
	}
	addDescendants(order, forgotten)
	// What depends on a damaged record is still good where this file has its own copy of that.
	lacking := map[int64]bool{}
	for _, n := range order {
		if _, held := m.copied[n.ID]; !held && (damaged[n.ID] || slices.ContainsFunc(n.inputs, func(id int64) bool { return lacking[id] })) {
			lacking[n.ID] = true
		}
	}
	if err := m.restoreShared(order); err != nil {
		return err
	}
	var scores []*node
	for _, n := range order {
		switch _, held := m.copied[n.ID]; {
		case held:
		case forgotten[n.ID]:
			m.report(n.kind, n.label, "left out: forgotten")
		case damaged[n.ID]:
			m.report(n.kind, n.label, "left out: damaged")
		case lacking[n.ID]:
			m.report(n.kind, n.label, "left out: depends on a damaged record")
		default:
			if _, err := m.Copy(n.Ref); err != nil {
				return err
			}
			if m.Advance(); n.kind == "score" {
				scores = append(scores, n)
			}
		}
	}
	if err := cmp.Or(m.takeInputs(), m.takeSelection(), m.takeNames(byID)); err != nil {
		return err
	}
	// Only now do the scored runs have their version numbers here.
	for _, n := range scores {
		label := n.label
		m.to.Find(`SELECT label FROM series s JOIN versions v ON v.kind = 'run' AND v.step_id = s.run_id
			WHERE s.step_id = ? ORDER BY v.name != ?, v.is_current DESC`, []any{m.copied[n.ID].ID, n.label}, &label)
		m.report(n.kind, label, "new")
	}
	queries, err := m.copyQueries()
	m.changes = append(m.changes, queries...)
	return err
}

// takeSelection gives each series the later of its two times of selection.
func (m *merger) takeSelection() error {
	steps := map[int64]bool{}
	err := m.from.EachRow("SELECT step_id, digest, selected_at FROM series", nil, func(rows *sql.Rows) error {
		var step, selectedAt, id int64
		var digest db.Digest
		err := rows.Scan(&step, &digest, &selectedAt)
		here, held := m.copied[step]
		if held && !m.checked.damagedSteps[step] &&
			m.to.Find("SELECT id FROM series WHERE step_id = ? AND digest = ? AND selected_at < ?", []any{here.ID, digest[:], selectedAt}, &id) {
			m.to.Exec("UPDATE series SET selected_at = ? WHERE id = ?", selectedAt, id)
			steps[here.ID] = true
		}
		return err
	})
	for step := range steps {
		m.to.MarkCurrentSeries(step)
	}
	return cmp.Or(err, m.to.Err())
}
