package transfer

import (
	"cmp"
	"fmt"
	"slices"

	"evaldb/db"
)

// takeNames joins the two logs, and reports each name that gained a version or moved.
func (m *merger) takeNames(steps map[int64]*node) error {
	forgotten, err := nameTombstonesOf(m.to.DB)
	if err != nil {
		return err
	}
	entries, err := m.from.NameLog()
	entries = slices.DeleteFunc(entries, func(e db.NameEntry) bool {
		_, held := m.copied[e.Step.ID]
		if held && e.Damaged {
			m.report("name", e.Name, "left out: damaged")
		}
		return !held || e.Damaged || forgotten.cover(e)
	})
	for len(entries) > 0 && err == nil {
		n := 1
		for n < len(entries) && entries[n].Kind == entries[0].Kind && entries[n].Name == entries[0].Name {
			n++
		}
		err, entries = m.takeName(entries[:n], steps), entries[n:]
	}
	return err
}

func (m *merger) takeName(entries []db.NameEntry, steps map[int64]*node) error {
	kind, name := entries[0].Kind, entries[0].Name
	before, err := m.to.VersionsOf(kind, name)
	if err != nil {
		return err
	}
	theirs := map[int64]db.NameEntry{}
	for _, e := range entries {
		here := m.copied[e.Step.ID]
		theirs[here.ID] = e
		e.Step = here
		m.to.MergeName(e)
	}
	after, err := m.to.VersionsOf(kind, name)
	for _, v := range after {
		at := slices.IndexFunc(before, func(old db.Version) bool { return old.ID == v.ID })
		e, named := theirs[v.ID]
		// The viewer makes a version of a review for each decision, and the last has them all.
		if !named || kind == db.ReviewName && v.ID != m.copied[entries[len(entries)-1].Step.ID].ID {
			continue
		}
		status := fmt.Sprintf("name clash: kept as version %d", v.Number)
		switch {
		case at >= 0 && v.Current && !before[at].Current:
			status = fmt.Sprintf("version %d", v.Number)
		case at >= 0:
			continue
		case !slices.ContainsFunc(before, func(old db.Version) bool { return old.Address() == v.Address() }):
			m.report(steps[e.Step.ID].kind, v.Label(), "new")
			continue
		case e.Version != v.Number:
			status += fmt.Sprintf(" (%d there)", e.Version)
		}
		if v.Current {
			status += ", now current"
		}
		m.report(steps[e.Step.ID].kind, v.Label(), "%s", status)
	}
	return cmp.Or(err, m.to.Err())
}
