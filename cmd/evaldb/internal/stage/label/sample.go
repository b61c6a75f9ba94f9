package label

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// sampleParams are the parameters of a step that draws items. Its inputs are the runs.
type sampleParams struct {
	Metric string `json:"metric"`
	Size   int    `json:"size"`
	// These are left out unless they were chosen.
	Judge      string                  `json:"judge,omitempty"`
	Directions map[string]db.Direction `json:"directions,omitempty"`
	Scale      []float64               `json:"scale,omitempty"`
	Where      []string                `json:"where,omitempty"`
	Split      string                  `json:"split,omitempty"`
	Among      int                     `json:"among,omitzero"` // how many items the filter kept
}

// Drawing asks for a sample.
type Drawing struct {
	Runs   []string
	Metric string
	Judge  string          // the metric that the labels are to check, if any
	Size   int             // 0 for all the items, in random order
	Scale  content.Ratings // zero if it is left to the labeller
	// Where and Split are a filter, if either is set, and Among has the keys of the items that it keeps.
	Where []string
	Split string
	Among []string
}

// Draw records a random sample of the items that all the runs answered.
// The order follows from the runs and the metric, so drawing again gives no second chance, and a larger sample extends a smaller one.
func Draw(tx *db.Tx, d Drawing) (db.Ref, error) {
	metric := d.Metric
	record := &db.Record{Step: db.Step{Kind: "sample", Name: metric, Public: []string{"metric"}}}
	var ids []int64
	var digests []string
	for _, label := range d.Runs {
		version, err := tx.Resolve(db.RunName, label)
		if err != nil {
			return db.Ref{}, err
		}
		run, err := tx.LoadHeader(version.ID)
		if err == nil {
			err = checkMetrics(tx, run, []db.Label{{Metric: metric}})
		}
		if err != nil {
			return db.Ref{}, err
		}
		if !slices.Contains(ids, run.ID) {
			record.Inputs, ids, digests = append(record.Inputs, db.Input{Role: "run", Ref: run.Ref}), append(ids, run.ID), append(digests, run.Digest.String())
		}
	}
	keys, err := db.Column[string](tx.DB, `SELECT i.key FROM outputs o JOIN items i ON i.id = o.item_id
		WHERE o.step_id IN (SELECT value FROM json_each(?)) AND o.output_id AND o.error_id IS NULL
		GROUP BY o.item_id HAVING count(DISTINCT o.step_id) = ?`, string(db.JSON(ids)), len(ids))
	if err != nil || len(keys) == 0 {
		return db.Ref{}, cmp.Or(err, error(fault.New("no item has an output in every one of these runs, so there is nothing to label").
			WithHint("Import them with their outputs. Labels that were made elsewhere go in with: evaldb import FILE --onto RUN")))
	}
	undrawn := map[string]bool{}
	for _, key := range d.Among {
		undrawn[key] = true
	}
	if len(d.Where) > 0 || d.Split != "" {
		if keys = slices.DeleteFunc(keys, func(key string) bool { return !undrawn[key] }); len(keys) == 0 {
			return db.Ref{}, fault.New("the filter keeps no item that has an output in every one of these runs, so there is nothing to label")
		}
	}
	slices.Sort(digests)
	seed, lots := db.HashOf(append(digests, metric)...).String(), map[string]db.Digest{}
	for _, key := range keys {
		lots[key] = db.HashOf(seed, db.PublicKey(key))
	}
	slices.SortFunc(keys, func(a, b string) int {
		first, second := lots[a], lots[b]
		return bytes.Compare(first[:], second[:])
	})
	for i, key := range keys[:min(cmp.Or(d.Size, len(keys)), len(keys))] {
		record.Sampled = append(record.Sampled, db.Sampled{Item: key, Position: int64(i + 1)})
		delete(undrawn, key)
	}
	params := sampleParams{Metric: metric, Size: len(record.Sampled), Where: d.Where, Split: d.Split}
	if err := params.check(tx, d.Judge, ids); err != nil {
		return db.Ref{}, err
	} else if params.Judge != "" {
		record.Public = append(record.Public, "judge", "directions.*")
	}
	if d.Scale != (content.Ratings{}) {
		params.Scale = []float64{d.Scale.Low, d.Scale.High}
	}
	// A sample speaks only for the items that it was drawn from, and a filter may keep others later. So those are recorded too.
	for _, key := range slices.Sorted(maps.Keys(undrawn)) {
		record.Sampled = append(record.Sampled, db.Sampled{Item: key})
	}
	if len(d.Where) > 0 || d.Split != "" {
		params.Among = len(record.Sampled)
	}
	record.Params = db.JSON(params)
	_, err = tx.Record(record)
	return record.Ref, err
}

// check ties the labels to a judge of some runs, whose direction they take. Labels of one name judge one quality, so the tie holds for later samples.
func (p *sampleParams) check(tx *db.Tx, judge string, runs []int64) error {
	earlier, err := tx.JudgeCheckedBy(p.Metric)
	if p.Judge = cmp.Or(judge, earlier); err != nil || judge == "" {
		return err
	}
	const rename = "Give the new labels another name"
	if earlier != "" && earlier != judge {
		return fault.New("the %s labels were drawn to check %s, and say nothing of %s", p.Metric, earlier, judge).WithHint(rename)
	}
	direction := db.Higher
	for _, run := range runs {
		var own db.Direction
		if !tx.Find("SELECT direction FROM current_series WHERE run_id = ? AND metric = ? AND items IS NOT NULL AND definition != ?", []any{run, judge, content.LabelsDefinition}, &own) {
			scored, err := scoredMetrics(tx, run)
			return cmp.Or(err, error(fault.New("one of the runs has no item scored on %q, so labels cannot check it", judge).WithHint("Its metrics are %s", cmp.Or(suggest.List(scored, 12), "none"))))
		} else if own == db.Lower {
			direction = own
		}
	}
	if stated := directionOf(tx, p.Metric); stated != db.Neither && stated != direction {
		return fault.New("%s is better for the %s labels, and %s for %s", stated, p.Metric, direction, judge).WithHint(rename)
	}
	p.Directions = map[string]db.Direction{p.Metric: direction}
	return nil
}
