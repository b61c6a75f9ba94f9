package score

import (
	"slices"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
)

// findSeries returns the indexes of the metrics that the run lacks, and plans to make those that it has current again.
func (p *Plan) findSeries(s *scoring, metrics []db.Metric) (missing []int, err error) {
	held, err := p.env.DB.SeriesOf(s.run.Ref)
	if err != nil {
		return nil, err
	}
	return p.findSeriesAmong(held, metrics), nil
}

func (p *Plan) findSeriesAmong(held []db.SeriesEntry, metrics []db.Metric) (missing []int) {
	for i, metric := range metrics {
		at := slices.IndexFunc(held, func(e db.SeriesEntry) bool {
			return e.Metric == metric.Name && e.Reference == metric.Reference && e.Definition == metric.Definition && e.Direction == metric.Direction && e.Worst == metric.Worst
		})
		if at < 0 {
			missing, p.Computed = append(missing, i), append(p.Computed, metric.Name)
			continue
		}
		p.Cached = append(p.Cached, metric.Name)
		if !slices.Contains(p.Steps, held[at].Step) {
			p.Steps = append(p.Steps, held[at].Step)
		}
		if !held[at].Current {
			p.Reselected = true
			p.work = append(p.work, func() error {
				return p.env.DB.Write(func(tx *db.Tx) error { return tx.ReselectSeries(held[at]) })
			})
		}
	}
	return missing
}

// recordSeries stores series of a run under one scoring step, and reports whether they were new.
func (p *Plan) recordSeries(tx *db.Tx, s *scoring, record *db.Record) (added bool, err error) {
	record.Kind, record.Name, record.Public = "score", s.run.Name, append([]string{"metrics.*"}, backend.PublicLabels...)
	record.Inputs = append(record.Inputs, db.Input{Role: "run", Ref: s.run.Ref})
	if slices.ContainsFunc(record.Series, func(one *db.Series) bool { return !one.Metric.ReferenceRun.IsZero() }) {
		record.Inputs = append(record.Inputs, db.Input{Role: "reference", Ref: s.reference.Ref})
	}
	added, err = tx.Record(record)
	p.Steps = append(p.Steps, record.ID)
	return added, err
}

func countOnes(s *db.Series) (ones int) {
	for _, m := range s.Values {
		ones += int(m.Value)
	}
	return ones
}
