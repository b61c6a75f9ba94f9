package match

import (
	"cmp"
	"slices"

	"evaldb/db"
	"evaldb/internal/fault"
)

// LagsReviews reports a run whose outcomes do not follow from the file's reviews as they are now.
func LagsReviews(d *db.DB, run db.Ref) (bool, error) {
	counted, err := db.Column[int64](d, `SELECT DISTINCT i.input_id FROM current_matches m JOIN step_inputs i ON i.step_id = m.step_id AND i.role = 'review'
		WHERE m.run_id = ? ORDER BY 1`, run.ID)
	reviews, reviewsErr := d.ReviewsOf(run)
	var held []int64
	for _, review := range reviews {
		held = append(held, review.ID)
	}
	slices.Sort(held)
	return !slices.Equal(counted, slices.Compact(held)), cmp.Or(err, reviewsErr)
}

// CatchUp brings a run's outcomes up to date with the reviews. It refuses if anything else would change with them, such as the glossary.
func (m *Matcher) CatchUp(run db.Version) error {
	plan, err := m.Plan(run)
	if err != nil {
		return err
	}
	params, err := db.Column[string](m.DB, "SELECT s.params FROM current_matches m JOIN steps s ON s.id = m.step_id WHERE m.run_id = ?", run.ID)
	if err != nil || len(params) > 0 && params[0] != string(plan.step.Params) {
		return cmp.Or(err, error(fault.New("%s was scored with another glossary, other Vale rules or another release, so its outcomes were left as they are; score it as before, with evaldb score", run.Label())))
	}
	return plan.Apply()
}
