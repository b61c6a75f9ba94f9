package reviews

import (
	"cmp"

	"evaldb/db"
)

// A merge may have joined other people's choices into a review. A sheet that is imported again knows nothing of
// those, so only its new and changed rows correct them. Its empty and unchanged rows leave them as they are.

// choicesFrom returns those in the versions of this review that were read from a source.
func (r *Review) choicesFrom(source string) (map[db.Choice]bool, error) {
	steps, err := db.Column[int64](r.job.Tx.DB, "SELECT DISTINCT step_id FROM names WHERE kind = ? AND name = ? AND source = ?", string(db.ReviewName), r.record.Name, source)
	choices := map[db.Choice]bool{}
	for _, step := range steps {
		version, err := r.job.Tx.LoadRows(step)
		if err != nil {
			return nil, err
		}
		for _, c := range version.Choices() {
			choices[c] = true
		}
	}
	return choices, err
}

// setApart returns the reviews that merges have set apart from this one.
func (r *Review) setApart() (apart []*db.Record, err error) {
	for n := 1; ; n++ {
		current, err := r.job.Tx.Current(db.ReviewName, db.FamilyMember(r.record.Name, n))
		if err != nil || current.IsZero() {
			return apart, err
		}
		member, err := r.job.Tx.LoadRows(current.ID)
		if err != nil {
			return nil, err
		}
		apart = append(apart, member)
	}
}

// spareMerged narrows what the file covers, and applies its corrections to the reviews that were set apart.
func (r *Review) spareMerged(earlier *db.Record, covers func(db.Choice) bool) (replaces func(db.Choice) bool, err error) {
	joined, err := r.choicesFrom(db.JoinedByMerge)
	apart, apartErr := r.setApart()
	if err := cmp.Or(err, apartErr); err != nil || r.job.OfProject || len(joined)+len(apart) == 0 {
		return covers, err
	}
	given, err := r.choicesFrom(r.record.Source)
	standing, corrected := map[db.Choice]bool{}, map[db.Matter]bool{}
	for _, member := range append(apart, earlier) {
		for _, c := range member.Choices() {
			standing[c] = true
		}
	}
	unchanged := map[db.Choice]bool{}
	r.record.DropChoices(func(c db.Choice) bool {
		unchanged[c] = given[c] && standing[c]
		corrected[c.Matter] = !unchanged[c]
		return unchanged[c]
	})
	for i, member := range apart {
		next := member.NextReview(db.FamilyMember(r.record.Name, i+1))
		next.Inputs = member.Inputs
		next.AddChoices(member, func(db.Choice) bool { return true })
		if err == nil && next.DropChoices(func(c db.Choice) bool { return corrected[c.Matter] }) > 0 {
			_, err = r.job.Tx.Save(db.ReviewName, next)
		}
	}
	return func(c db.Choice) bool { return corrected[c.Matter] || covers(c) && !joined[c] && !unchanged[c] }, err
}
