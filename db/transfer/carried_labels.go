package transfer

import (
	"database/sql"

	"evaldb/db"
)

// A label is stored with one run, and counts for every run with an equal output. Forgetting or leaving out
// either end cuts that link, so the label is first given to the other run too. It keeps its time, and so counts once.

// carried is what one step's labels say of another run than their own.
type carried struct {
	step, run int64
	labels    []db.Label
}

// carriedLabels returns the labels that reach a run over a link that isCut. Each goes to the first such run, and
// carries over from there to the rest. Notes stay behind, since they are text of the run that they were written on.
func carriedLabels(d *db.DB, isCut func(given, reached int64, item string) bool) (all []*carried, err error) {
	type origin struct {
		step, repeat           int64
		item, metric, labeller string
	}
	taken, byLink := map[origin]bool{}, map[[2]int64]*carried{}
	err = d.EachRow(`SELECT h.step, h.given_run_id, h.given_repeat, h.run_id, i.key, h.repeat, h.metric, h.value, h.labeller, h.labelled_at, coalesce(l.replaces, '')
		FROM label_history h CROSS JOIN items i ON i.id = h.item_id CROSS JOIN labels l
		  ON (l.step_id, l.item_id, l.repeat, l.metric, l.labeller) = (h.step, h.item_id, h.given_repeat, h.metric, h.labeller)
		WHERE h.run_id != h.given_run_id AND (l.value IS NOT NULL OR l.replaces != '') ORDER BY h.step, h.run_id, h.repeat`, nil, func(rows *sql.Rows) error {
		var step, given, givenRepeat, run int64
		var l db.Label
		err := rows.Scan(&step, &given, &givenRepeat, &run, &l.Item, &l.Repeat, &l.Metric, &l.Value, &l.Labeller, &l.LabelledAt, &l.Replaces)
		from, link := origin{step, givenRepeat, l.Item, l.Metric, l.Labeller}, [2]int64{step, run}
		if err != nil || taken[from] || !isCut(given, run, l.Item) {
			return err
		}
		if taken[from] = true; byLink[link] == nil {
			byLink[link] = &carried{step: step, run: run}
			all = append(all, byLink[link])
		}
		byLink[link].labels = append(byLink[link].labels, l)
		return nil
	})
	return all, err
}

// record gives the labels to the run, as they were given to the first.
func (c *carried) record(d *db.DB) (*db.Record, error) {
	given, err := d.LoadHeader(c.step)
	if err != nil {
		return nil, err
	}
	run, err := d.LoadHeader(c.run)
	if err != nil {
		return nil, err
	}
	return &db.Record{Labels: c.labels, Step: db.Step{Kind: given.Kind, Name: run.Name, Params: given.Params, Public: given.Public,
		Inputs: []db.Input{{Role: "run", Ref: run.Ref}}, Source: given.Source, Stamp: given.Stamp}}, nil
}

// keepCarriedLabels comes before a forget that cuts links, and reports whether it recorded anything.
func (tx *change) keepCarriedLabels(steps map[int64]*node, isCut func(given, reached int64, item string) bool) (bool, error) {
	all, err := carriedLabels(tx.DB, isCut)
	if err != nil {
		return false, err
	}
	for _, c := range all {
		r, err := c.record(tx.DB)
		if err == nil {
			_, err = tx.Record(r)
		}
		if err != nil {
			return false, err
		}
		tx.affect(steps[c.run], CarriedLabelsStay, 0)
	}
	return len(all) > 0, nil
}

// shareCarriedLabels gives the copied runs the labels that they have from runs that are left out.
func (c *Copier) shareCarriedLabels(chosen, withText map[int64]bool, allText bool) error {
	all, err := carriedLabels(c.from, func(given, reached int64, _ string) bool { return chosen[reached] && !chosen[given] })
	if err != nil {
		return err
	}
	for _, labels := range all {
		r, err := labels.record(c.from)
		if err != nil {
			return err
		}
		if r.Inputs[0].Ref = c.copied[labels.run]; !allText {
			r.Withhold(PublicParams(&r.Step))
			if !withText[labels.run] {
				r.ConcealKeys(nil)
			}
		}
		if _, err := c.to.Record(r); err != nil {
			return err
		}
	}
	return nil
}
