package transfer

import (
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"evaldb/db"
)

// stepsToShare chooses runs with their series, references, datasets and cohorts,
// and whatever else needs no further run. It also lists the current rules that do need one.
func stepsToShare(d *db.DB, order []*node, runs []db.Version) (chosen map[int64]bool, rulesLeftOut []int64, err error) {
	chosen = map[int64]bool{}
	if len(runs) == 0 {
		for _, n := range order {
			chosen[n.ID] = true
		}
		return chosen, nil, nil
	}
	for _, run := range runs {
		chosen[run.ID] = true
	}
	for _, query := range []string{
		"SELECT step_id FROM series WHERE run_id IN (SELECT value FROM json_each(?))",
		// Scores against a reference that has been corrected must still be seen to be stale.
		`SELECT v.step_id FROM versions v JOIN runs r ON r.step_id = v.step_id AND r.role = 'reference' JOIN metrics m ON m.reference = v.name
		 WHERE v.kind = 'run' AND v.is_current AND m.reference_id IN (SELECT value FROM json_each(?))`,
		// Queries find a dataset's cohort by name.
		`SELECT c.step_id FROM versions c JOIN names n ON n.kind = 'dataset' AND n.name = c.name
		 WHERE c.kind = 'cohort' AND c.is_current AND n.step_id IN (SELECT value FROM json_each(?))`,
	} {
		more, err := idSet(d, query, string(db.JSON(slices.Collect(maps.Keys(chosen)))))
		if err != nil {
			return nil, nil, err
		}
		maps.Copy(chosen, more)
		addAncestors(order, chosen)
	}
	for _, n := range order {
		if !n.isRun && !n.isDataset && !n.imported && len(n.inputs) > 0 && !slices.ContainsFunc(n.inputs, func(id int64) bool { return !chosen[id] }) {
			chosen[n.ID] = true
		}
	}
	rules, err := d.Versions(db.RulesName)
	if err != nil {
		return nil, nil, err
	}
	for _, v := range slices.DeleteFunc(rules, func(v db.Version) bool { return !v.Current }) {
		if applies, err := rulesApply(d, v, chosen); err != nil {
			return nil, nil, err
		} else if applies {
			chosen[v.ID] = true
		} else {
			rulesLeftOut = append(rulesLeftOut, v.ID)
		}
	}
	return chosen, rulesLeftOut, nil
}

// rulesApply reports whether a scorecard would recommend the same from the chosen steps alone.
func rulesApply(d *db.DB, rules db.Version, chosen map[int64]bool) (bool, error) {
	header, err := d.LoadHeader(rules.ID)
	if err != nil {
		return false, err
	}
	var named struct {
		Baseline, Reference string
		Candidates          []string
	}
	if err := json.Unmarshal(header.Params, &named, json.MatchCaseInsensitiveNames(true)); err != nil {
		return false, damagedPart(d, "scorecard")
	}
	for _, label := range append([]string{named.Baseline, named.Reference}, named.Candidates...) {
		if label == "" {
			continue
		}
		run, err := d.Resolve(db.RunName, label)
		if _, unknown := errors.AsType[*db.UnknownNameError](err); unknown || err == nil && !chosen[run.ID] {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

// stepsWithText returns the given datasets and runs, and the steps that were made from them alone.
func stepsWithText(d *db.DB, order []*node, given []db.Version) (map[int64]bool, error) {
	withText := map[int64]bool{}
	for _, v := range given {
		withText[v.ID] = true
	}
	spread := func() {
		for _, n := range order {
			if sources := n.sources(); len(sources) > 0 && !slices.ContainsFunc(sources, func(id int64) bool { return !withText[id] }) {
				withText[n.ID] = true
			}
		}
	}
	spread()
	inputs, err := idSet(d, "SELECT input_id FROM members JOIN datasets USING (step_id) WHERE input_id IS NOT NULL AND step_id IN (SELECT value FROM json_each(?))",
		string(db.JSON(slices.Collect(maps.Keys(withText)))))
	if err != nil || len(inputs) == 0 {
		return withText, err
	}
	// A review that names no dataset is about the texts that it holds the hashes of.
	for _, n := range order {
		if !n.imported || n.isDataset || n.isRun || len(n.inputs) > 0 {
			continue
		}
		r, err := d.LoadRows(n.ID)
		if err != nil {
			return nil, err
		}
		about, aboutOthers := false, false
		r.EachCell(func(c db.Cell) {
			if text, isText := c.Text(); isText && c.Kind() == db.PublicHash {
				about, aboutOthers = true, aboutOthers || !inputs[(*text).ID]
			}
		})
		withText[n.ID] = about && !aboutOthers
	}
	spread()
	return withText, nil
}
