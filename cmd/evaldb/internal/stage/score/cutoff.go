package score

import (
	"fmt"
	"slices"

	"evaldb/db"
	"evaldb/internal/textmetric"
)

// cutOffMetric is 1 for a reply that was stopped before its end. It is also the role of a step that says so of another's run.
const cutOffMetric = "cut_off"

// cutOffs says which of a run's replies were cut off. The metrics that take an answer from a reply read it.
type cutOffs struct {
	series int64 // 0 if no reply was
	// step gave the series, if the run itself did not. A run never changes, but such a series can be replaced.
	step     db.Ref
	replies  map[reply]bool
	byRepeat bool
}

type reply struct {
	item   string
	repeat int64
}

func readsCutOffs(m textmetric.Metric) bool { return m.Extracts || m.Name == textmetric.NoAnswer }

// findCutOffs looks among a run's series for the one that marks cut-off replies. It returns them without those that were scored by other marks.
func (p *Plan) findCutOffs(s *scoring, held []db.SeriesEntry, scorers []textmetric.Metric) (c cutOffs, valid []db.SeriesEntry, err error) {
	if at := slices.IndexFunc(held, func(e db.SeriesEntry) bool { return e.Metric == cutOffMetric && e.Current && e.PerItem }); at >= 0 && held[at].Value != db.Known(0) {
		if c.series = held[at].ID; held[at].Step != s.run.ID {
			if c.step, err = p.env.DB.RefOf(held[at].Step); err != nil {
				return c, nil, err
			}
		}
	}
	for _, e := range held {
		if slices.ContainsFunc(scorers, func(m textmetric.Metric) bool { return m.Name == e.Metric && readsCutOffs(m) }) {
			step, err := p.env.DB.LoadHeader(e.Step)
			if err != nil {
				return c, nil, err
			}
			var marks int64
			if at := slices.IndexFunc(step.Inputs, func(in db.Input) bool { return in.Role == cutOffMetric }); at >= 0 {
				marks = step.Inputs[at].Ref.ID
			}
			if marks != c.step.ID {
				continue
			}
		}
		valid = append(valid, e)
	}
	return c, valid, nil
}

// load reads which replies were cut off, and returns a digest of them for a step's key, which covers no input's numbers.
func (c *cutOffs) load(from *db.DB) (digest string, err error) {
	if c.series == 0 {
		return "", nil
	}
	var values []db.Measurement
	if values, c.byRepeat, err = from.LoadByRepeat(c.series); err != nil {
		return "", err
	}
	var parts []string
	c.replies = map[reply]bool{}
	for _, m := range values {
		if m.Value == 1 {
			c.replies[reply{m.Item, m.Repeat}] = true
			parts = append(parts, fmt.Sprint(m.Repeat, " ", m.Item))
		}
	}
	return db.HashOf(parts...).String(), nil
}

func (c *cutOffs) has(o db.Output) bool {
	if c.byRepeat {
		return c.replies[reply{o.Item, o.Repeat}]
	}
	return c.replies[reply{item: o.Item}]
}
