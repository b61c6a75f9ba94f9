package ask

import (
	"slices"
	"strconv"
	"strings"

	"evaldb/db"
	"evaldb/queries"
)

// PassOverFailures gives a gate of NAME against NAME@-N the baseline that it had on its first try. Recordings since the last
// change of commit count only if they passed this gate, or a retry would be compared with the failure that it repeats.
// Nothing stores a gate's outcome, so each is asked again.
func (a *Asker) PassOverFailures(query *queries.Query, q Question, note func(format string, args ...any)) (Question, error) {
	if len(q.Gate)+len(q.GateEach) == 0 {
		return q, nil
	}
	q.Baselines = slices.Clone(q.Baselines)
	for i, baseline := range q.Baselines {
		name, number, _ := strings.Cut(baseline, "@-")
		back, err := strconv.Atoi(number)
		if err != nil || back < 1 {
			continue
		}
		log, sinceCommit, err := a.db.Recordings(name)
		if err != nil {
			return q, err
		} else if back >= len(log) {
			continue // the comparison says that there are too few
		}
		untried := max(back, len(log)-sinceCommit)
		standing := slices.Clone(log[:untried])
		for _, night := range log[untried : len(log)-1] {
			stands, err := a.stands(query, q, standing[len(standing)-back], night)
			if err != nil {
				return q, err
			} else if stands {
				standing = append(standing, night)
			}
		}
		if held := standing[len(standing)-back]; held.ID != log[len(log)-1-back].ID {
			q.Baselines[i] = held.Name + "@" + strconv.Itoa(held.Number)
			note("the baseline is %s, since %s passes over recordings that failed this gate with no new commit since\n"+
				"  To accept their results, record at a new commit or under a new name", q.Baselines[i], baseline)
		}
	}
	return q, nil
}

// stands reports whether a night may be a baseline: it passed the gate, or its own baseline has nothing to gate on,
// as when that is older than the metric.
func (a *Asker) stands(query *queries.Query, q Question, baseline, night db.Version) (bool, error) {
	// A comparison that ends in an error gates no row, and so fails like the job that asked for it.
	gated := func(candidate db.Version) Rows {
		q.Baselines, q.Candidates = []string{baseline.Label()}, []string{candidate.Label()}
		c, err := a.CompareBy(query, q)
		if err != nil {
			return nil
		}
		return Where(c.Rows, func(r Row) bool { return r.Gate != "" })
	}
	passes := func(rows Rows) bool { return len(rows) > 0 && len(rows.Gated(Pass)) == len(rows) }
	hasValues := func(rows Rows) bool {
		return len(rows) > 0 && !slices.ContainsFunc(rows, func(r Row) bool { return r.BaselineValue.IsNull() })
	}
	return baseline.ID == night.ID || passes(gated(night)) || !hasValues(gated(baseline)), a.ctx.Err()
}
