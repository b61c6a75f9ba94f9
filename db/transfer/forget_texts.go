package transfer

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"

	"evaldb/db"
)

// A dataset's input is forgotten by its hash, which stays so that it is known when it
// comes again. A run's input goes only if nothing else has it, and may come again with
// another record. Any other text is forgotten by its place: the item is pointed at a
// text without hash or content, and the old one goes if nothing else uses it.
// So forgetting an item whose answer is "yes" takes no other item's "yes".

type forgetting struct {
	*change
	*scope
	forgotten map[int64]bool     // texts that already are
	twins     map[int64]*db.Text // by the text that each stands for
	runInputs map[int64]bool     // inputs in the scope that are not forgotten by their hash
	answered  answered
	sought    *sought
}

func (tx *change) forgetTexts(only map[int64]bool) error {
	scope, err := tx.forgottenScope()
	if err != nil {
		return err
	}
	wanted, err := tx.soughtIn(scope)
	if err != nil {
		return err
	}
	keepLabels := func() (bool, error) {
		return tx.keepCarriedLabels(scope.steps, func(given, reached int64, item string) bool {
			return scope.covers(given, item) != scope.covers(reached, item)
		})
	}
	for _, widen := range []func() (bool, error){func() (bool, error) { return tx.buryHolders(scope, wanted) }, keepLabels} {
		if grew, err := widen(); err != nil {
			return err
		} else if grew {
			if scope, err = tx.forgottenScope(); err != nil {
				return err
			}
			only = nil
		}
	}
	f := &forgetting{change: tx, scope: scope, sought: wanted, twins: map[int64]*db.Text{}, runInputs: map[int64]bool{}, answered: newAnswered()}
	if f.forgotten, err = forgottenTexts(tx.DB); err != nil {
		return err
	}
	fresh := slices.DeleteFunc(slices.Collect(maps.Keys(scope.inputs)), func(id int64) bool { return f.forgotten[id] })
	for _, n := range scope.order {
		if len(scope.items[n.ID]) > 0 && (only == nil || only[n.ID] || len(fresh) > 0) {
			if err := f.forgetIn(n); err != nil {
				return err
			}
		}
	}
	if err := f.forgetIDs(); err != nil {
		return err
	}
	tx.FlushTexts()
	f.answered.undoTwins(f.twins)
	if len(fresh)+len(f.twins)+len(f.runInputs) > 0 || only == nil && len(scope.common) > 0 {
		if err := cmp.Or(f.answered.findKeys(tx.DB, f.covers), f.spareOtherHolders(slices.AppendSeq(slices.Clone(fresh), maps.Keys(scope.common))), f.reportUnlinked(), tx.dropAnswers(f.coversAnswer)); err != nil {
			return err
		}
	}
	// Labels come first, since the scope knows items by their keys.
	labels, labelsErr := f.forgetLabels()
	keys, keysErr := f.forgetKeys()
	if err := cmp.Or(labelsErr, keysErr); err != nil {
		return err
	}
	tx.refused = slices.Concat(tx.refused, labels, keys)
	withheld := slices.Collect(maps.Keys(f.runInputs))
	unused, err := db.Column[int64](tx.DB, "SELECT id FROM texts WHERE sha256 IS NOT NULL AND state != 'forgotten' AND id NOT IN ("+selectUsedTexts()+")")
	if err != nil {
		return err
	}
	unused = slices.DeleteFunc(unused, func(id int64) bool { return scope.inputs[id] })
	gone := slices.Concat(fresh, withheld, slices.DeleteFunc(slices.Clone(unused), func(id int64) bool { return f.twins[id] == nil }))
	if err := tx.scrubQuotes(gone, slices.Concat(fresh, withheld, unused), scope.steps); err != nil {
		return err
	}
	return tx.EraseTexts(fresh, withheld, unused)
}

// forgetIn rewrites one record.
func (f *forgetting) forgetIn(n *node) error {
	r, mismatch, err := f.loadToRewrite(n.ID)
	if err != nil {
		return err
	}
	if err := f.answered.addRemarks(f.DB, r, f.covers); err != nil {
		return err
	}
	f.answered.addConversations(r, f.covers)
	tables, items := map[string]bool{}, map[string]bool{}
	r.EachRow(func(table, item string, cells []db.Cell) {
		if !f.covers(n.ID, item) {
			return
		}
		for _, c := range cells {
			f.answered.add(item, c)
			if c.Conceal() {
				tables[table] = true
			}
			text, isText := c.Text()
			if !isText || f.forgotten[(*text).ID] {
				continue
			}
			if c.Kind() != db.PublicHash {
				*text, tables[table], items[item] = f.twinOf(*text), true, true
			} else if f.inputs[(*text).ID] {
				items[item] = true
			} else if (*text).Size > 0 && !f.common[(*text).ID] {
				f.runInputs[(*text).ID] = true
			}
		}
	})
	if (tables["outputs"] || tables["parts"]) && r.DropOutputsDigest() {
		tables["runs"] = true
	}
	described := false
	if f.named[n.ID] && n.isDataset && f.items[n.ID][everyItem] {
		// A dataset's own settings are its title and description.
		described = scrubParams(&r.Step, func(text string) bool { return true })
	}
	if f.scrubConditions(&r.Step) {
		described = true
		f.affect(n, ParamsScrubbed, 0)
	}
	if len(tables) > 0 || described {
		f.Rewrite(r, tables, mismatch)
	}
	if len(items) > 1 {
		delete(items, everyItem)
	}
	if len(items) > 0 && f.made[n.ID] && !f.quoting[n.ID] {
		f.affect(n, TextForgotten, len(items))
	} else if len(items) > 0 {
		f.affect(n, SameTextGone, len(items))
	}
	return f.Err()
}

// loadToRewrite also returns how far off the record's checksum is. Damage must
// neither stand in the way of forgetting nor be hidden by it.
func (tx *change) loadToRewrite(step int64) (r *db.Record, mismatch int64, err error) {
	tx.FlushTexts()
	if r, err = tx.LoadRows(step); err != nil {
		return nil, 0, err
	}
	return r, r.ChecksumError(), nil
}

func (f *forgetting) twinOf(text *db.Text) *db.Text {
	if f.twins[text.ID] == nil {
		f.twins[text.ID] = f.AbsentText(db.Digest{}, db.Forgotten)
	}
	return f.twins[text.ID]
}

// spareOtherHolders lists the records that use one of the texts outside the scope,
// and leaves them their inputs and their cached answers.
func (f *forgetting) spareOtherHolders(freshInputs []int64) error {
	held, err := db.Column[int64](f.DB, "SELECT id FROM texts WHERE size > 0 AND id IN (SELECT value FROM json_each(?))",
		string(db.JSON(slices.AppendSeq(slices.AppendSeq(slices.Clone(freshInputs), maps.Keys(f.twins)), maps.Keys(f.runInputs)))))
	if err != nil {
		return err
	}
	type finding struct {
		step   int64
		action Action
	}
	items := map[finding]map[string]bool{}
	err = eachHolding(f.DB, held, func(h holding) {
		key := finding{h.step, SameTextStays}
		if f.inputs[h.text] {
			key.action = SameTextGone
		} else if h.public {
			key.action = SameInputStays
		} else if h.isPart {
			key.action = SamePartStays
		}
		if !f.covers(h.step, h.item) {
			delete(f.runInputs, h.text)
			if !h.public {
				delete(f.answered.results, itemText{h.item, h.text})
			}
			if items[key] == nil {
				items[key] = map[string]bool{}
			}
			items[key][h.item] = true
		}
	})
	for _, n := range f.order {
		for _, action := range []Action{SameTextGone, SameInputStays, SameTextStays, SamePartStays} {
			if count := len(items[finding{n.ID, action}]); count > 0 {
				f.affect(n, action, count)
			}
		}
	}
	return err
}

// reportUnlinked lists the runs that may have been made from a forgotten dataset, though nothing shows it.
func (f *forgetting) reportUnlinked() error {
	counts := map[int64]int{}
	var last holding
	err := f.EachRow(`SELECT r.step_id, d.step_id, i.key FROM runs r CROSS JOIN datasets d
		CROSS JOIN members m ON m.step_id = d.step_id JOIN items i ON i.id = m.item_id
		WHERE `+unlinkedRun+` AND d.step_id IN (SELECT value FROM json_each(?))
		  AND EXISTS (SELECT 1 FROM outputs o JOIN texts t ON t.id = o.output_id WHERE o.step_id = r.step_id AND o.item_id = m.item_id AND t.size > 0)
		ORDER BY 1, 3`, []any{string(db.JSON(slices.Collect(maps.Keys(f.named))))}, func(rows *sql.Rows) error {
		var h holding
		var dataset int64
		err := rows.Scan(&h.step, &dataset, &h.item)
		if f.covers(dataset, h.item) && h != last {
			counts[h.step], last = counts[h.step]+1, h
		}
		return err
	})
	for _, run := range slices.Sorted(maps.Keys(counts)) {
		f.affect(f.steps[run], UnlinkedStays, counts[run])
	}
	return err
}

func (f *forgetting) coversAnswer(a *db.CachedAnswer) bool {
	if a.Uses(f.inputs) || a.Uses(f.runInputs) || f.answered.holds(a) || f.asksCommonInput(a) {
		return true
	}
	if slices.ContainsFunc(a.Texts(), func(text *db.Text) bool { return f.quotingAnswers[itemText{a.Item, text.ID}] }) {
		return true
	}
	// An error may quote any text of its item, and is not worth keeping.
	return a.Error != nil && slices.ContainsFunc(f.order, func(n *node) bool { return f.items[n.ID][a.Item] })
}
