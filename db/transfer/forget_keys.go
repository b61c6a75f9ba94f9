package transfer

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"

	"evaldb/db"
)

// A private key or label gives way to its stand-in once no row outside the scope has it, or if it holds a forgotten input.
// It goes from all rows at once, so that items still pair and groups stay whole.

// forgetKeys returns the keys that went.
func (f *forgetting) forgetKeys() (gone []string, err error) {
	doomed, quoting := map[int64]db.Item{}, map[int64]bool{}
	for standIn, item := range f.privateKeys {
		if item.Key != standIn {
			doomed[item.ID], quoting[item.ID] = item, f.sought.anyIn(item.Key)
		}
	}
	if len(doomed) == 0 {
		return nil, nil
	}
	used := map[int64]bool{}
	firstStep := map[int64]int64{} // by item
	for _, c := range db.RecordColumns(db.ItemKey) {
		err := f.EachRow(fmt.Sprintf("SELECT DISTINCT step_id, %s FROM %s", c.Name, c.Table), nil, func(rows *sql.Rows) error {
			var step, id int64
			err := rows.Scan(&step, &id)
			if used[id] = true; !quoting[id] && !f.covers(step, doomed[id].Key) {
				delete(doomed, id)
			} else {
				firstStep[id] = min(step, cmp.Or(firstStep[id], step))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	keys := map[string]bool{}
	for id, item := range doomed {
		keys[item.Key] = used[id]
	}
	// An answer's checksum covers its item's key.
	err = f.dropAnswers(func(a *db.CachedAnswer) bool { return keys[a.Item] })
	maps.DeleteFunc(doomed, func(id int64, _ db.Item) bool { return !used[id] })
	effect := Effect{Kind: "items", Name: "keys", Action: KeysForgotten, Items: len(doomed), step: math.MaxInt64}
	for id, item := range doomed {
		f.ConcealKey(item)
		gone, effect.step = append(gone, item.Key), min(effect.step, firstStep[id])
	}
	if len(doomed) > 0 {
		f.effects = append(f.effects, effect)
	}
	return gone, err
}

// forgetLabels returns the labels that went.
func (f *forgetting) forgetLabels() ([]string, error) {
	if len(f.items) == 0 {
		return nil, nil
	}
	standIns, inScope, elsewhere := map[string]string{}, map[string]bool{}, map[string]bool{}
	firstStep := map[string]int64{}
	err := f.EachPrivateLabel(func(use db.LabelUse) {
		firstStep[use.Label] = min(use.Step, cmp.Or(firstStep[use.Label], use.Step))
		if standIns[use.Label] = use.StandIn; f.covers(use.Step, use.Item) {
			inScope[use.Label] = true
		} else {
			elsewhere[use.Label] = true
		}
	})
	staying := 0
	for label := range standIns {
		if elsewhere[label] && !f.sought.anyIn(label) {
			delete(firstStep, label)
			if delete(standIns, label); inScope[label] {
				staying++
			}
		}
	}
	const name = "types, clusters, tags and labellers"
	if staying > 0 {
		f.effects = append(f.effects, Effect{Kind: "items", Name: name, Action: LabelsStay, Items: staying})
	}
	if err != nil || len(standIns) == 0 {
		return nil, err
	}
	f.effects = append(f.effects, Effect{Kind: "items", Name: name, Action: LabelsForgotten, Items: len(standIns), step: slices.Min(slices.Collect(maps.Values(firstStep)))})
	if err := f.RespellLabels(standIns); err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(standIns)), f.forgetLabelsInParams(standIns)
}

func (f *forgetting) forgetLabelsInParams(standIns map[string]string) error {
	for _, n := range f.order {
		header, err := f.LoadHeader(n.ID)
		if err != nil {
			return err
		}
		e := paramsEditor{shared: header.Public, replace: func(text string) string { return text }, concealsLabel: func(label string) bool { return standIns[label] != "" }}
		if edited := e.edit(header.Params, ""); e.changed {
			r, mismatch, err := f.loadToRewrite(n.ID)
			if err != nil {
				return err
			}
			r.Scrub(edited)
			f.Rewrite(r, nil, mismatch)
		}
	}
	return f.Err()
}
