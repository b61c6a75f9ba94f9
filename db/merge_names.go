package db

import (
	"cmp"
	"fmt"
	"slices"
)

// takeNames joins the two logs, and reports each name that gained a version or moved.
func (m *merger) takeNames(steps map[int64]*node) error {
	entries, err := m.from.nameLog()
	entries = slices.DeleteFunc(entries, func(e nameEntry) bool {
		_, held := m.copied[e.step.ID]
		if held && e.damaged {
			m.report("name", e.name, "left out: damaged")
		}
		return !held || e.damaged
	})
	for len(entries) > 0 && err == nil {
		n := 1
		for n < len(entries) && entries[n].kind == entries[0].kind && entries[n].name == entries[0].name {
			n++
		}
		err, entries = m.takeName(entries[:n], steps), entries[n:]
	}
	return err
}

func (m *merger) takeName(entries []nameEntry, steps map[int64]*node) error {
	kind, name := entries[0].kind, entries[0].name
	before, err := m.to.VersionsOf(kind, name)
	if err != nil {
		return err
	}
	theirs := map[int64]nameEntry{}
	for _, e := range entries {
		here := m.copied[e.step.ID]
		theirs[here.ID] = e
		e.step = here
		m.to.mergeName(e)
	}
	after, err := m.to.VersionsOf(kind, name)
	for _, v := range after {
		at := slices.IndexFunc(before, func(old Version) bool { return old.ID == v.ID })
		e, named := theirs[v.ID]
		if !named {
			continue
		}
		status := fmt.Sprintf("name clash: kept as version %d", v.Number)
		switch {
		case at >= 0 && v.Current && !before[at].Current:
			status = fmt.Sprintf("version %d", v.Number)
		case at >= 0:
			continue
		case len(before) == 0:
			m.report(steps[e.step.ID].kind, v.Label(), "new")
			continue
		case e.version != v.Number:
			status += fmt.Sprintf(" (%d there)", e.version)
		}
		if v.Current {
			status += ", now current"
		}
		m.report(steps[e.step.ID].kind, v.Label(), "%s", status)
	}
	return cmp.Or(err, m.to.Err())
}
