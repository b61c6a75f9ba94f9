package db

import "slices"

// restoreShared goes through the records that both files have, where either lacks their text.
func (m *merger) restoreShared(order []*node) error {
	withheldHere, err := m.to.idSet("SELECT id FROM steps WHERE withheld")
	if err != nil {
		return err
	}
	mayAdd := len(m.copied) < len(order) && (m.checked.WithoutHashes > 0 || m.to.mayHoldForgotten())
	for _, n := range order {
		here, held := m.copied[n.ID]
		if !held || m.checked.damagedSteps[n.ID] || !withheldHere[here.ID] && !mayAdd {
			continue
		}
		theirs, err := m.from.LoadRows(n.ID)
		if err != nil {
			return err
		}
		id := theirs.identify()
		if mayAdd && (!theirs.hasAllHashes() || len(theirs.Decisions)+len(theirs.Ratings)+len(theirs.Matched) > 0) {
			if err := m.matchHashless(here.ID, id); err != nil {
				return err
			}
		}
		if !withheldHere[here.ID] {
			continue
		}
		proven := theirs.hasAllHashes()
		if restored, err := m.to.restore(here.ID, theirs, id, m.copyTexts); err != nil {
			return err
		} else if restored && (n.isRun || n.isDataset) && proven {
			m.report(n.kind, n.label, "text restored")
		} else if restored && (n.isRun || n.isDataset) {
			m.report(n.kind, n.label, "text restored in part, which its digest cannot confirm")
		}
	}
	return nil
}

// matchHashless finds out which of this file's texts the other's hashless ones
// are, so that a new run's outputs still equal those of a run that both have.
// It does the same for the IDs of edits, where either file has a stand-in.
func (m *merger) matchHashless(step int64, theirs identity) (err error) {
	if m.forgottenHere == nil {
		if m.forgottenHere, err = m.to.forgottenTexts(); err != nil {
			return err
		}
	}
	_, id, err := m.to.loadIntact(step)
	if err != nil {
		return err
	}
	pairCells(id, theirs, func(p cellPair) {
		held, isHeld := p.held.text()
		if text, isText := p.other.text(); isText && isHeld && (*text).Hash.IsZero() &&
			m.forgottenHere[(*held).ID] == (m.absentState(*text, false) == Forgotten) {
			m.texts[(*text).ID] = **held
		}
		here, isHere := p.held.id()
		if id, isID := p.other.id(); isID && isHere {
			if here.hasMark(forgottenID) {
				m.to.forgottenIDs[*id] = *here
			} else if id.hasMark(withheldID) {
				m.ids[*id] = *here
			}
		}
	})
	return m.to.Err()
}

// takeInputs fills in the texts that this file knows by hash alone.
func (m *merger) takeInputs() error {
	m.to.flushTexts()
	lacking, err := m.to.textsWhere("state IN ('withheld', 'declared') AND sha256 IS NOT NULL")
	if err != nil || len(lacking) == 0 {
		return err
	}
	wanted := map[Digest]bool{}
	for _, text := range lacking {
		wanted[text.Hash] = true
	}
	held, err := m.from.textsWhere("state IN ('packed', 'loose')")
	if err != nil {
		return err
	}
	held = slices.DeleteFunc(held, func(text *Text) bool { return !wanted[text.Hash] || m.checked.damagedTexts[text.ID] })
	if len(held) > 0 {
		m.report("inputs", "", "%d texts restored", len(held))
	}
	return m.copyTexts(held)
}
