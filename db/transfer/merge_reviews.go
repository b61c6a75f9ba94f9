package transfer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/suggest"
)

// Only a review's current version counts. So where two files went on from different versions of
// one, the merge records a version that has both files' choices, less those that either corrected.

// reviewLog is one file's entries for a family of reviews, with the steps as they are in the merged file.
type reviewLog []db.NameEntry

func reviewLogs(d *db.DB, here func(db.Ref) (db.Ref, bool)) (map[string]reviewLog, error) {
	entries, err := d.NameLog()
	logs := map[string]reviewLog{}
	for _, e := range entries {
		if e.Kind != db.ReviewName || e.Damaged {
			continue
		}
		if step, held := here(e.Step); held {
			e.Step = step
			logs[db.ReviewFamily(e.Name)] = append(logs[db.ReviewFamily(e.Name)], e)
		}
	}
	return logs, err
}

// ownReviewLogs leaves out what a tombstone is about to remove, which must not live on in a new version.
func (m *merger) ownReviewLogs() (map[string]reviewLog, error) {
	return reviewLogs(m.to.DB, func(step db.Ref) (db.Ref, bool) { return step, m.to.BuriedAt(db.RunTombstone, step.Digest) == "" })
}

func (log reviewLog) current() map[string]db.Ref {
	steps := map[string]db.Ref{}
	for _, e := range log {
		steps[e.Name] = e.Step
	}
	return steps
}

func (log reviewLog) includes(other reviewLog) bool {
	return !slices.ContainsFunc(other, func(o db.NameEntry) bool {
		return !slices.ContainsFunc(log, func(e db.NameEntry) bool { return e.Name == o.Name && e.RecordedAt == o.RecordedAt && e.Step == o.Step })
	})
}

// knowledge has all that a file has seen, and is true for what still stands there.
type knowledge[T comparable] map[T]bool

// join returns what stands in every file that has seen it, which no order of merging changes.
func join[T comparable](ours, theirs knowledge[T]) map[T]bool {
	standing := map[T]bool{}
	for _, sides := range [][2]knowledge[T]{{ours, theirs}, {theirs, ours}} {
		for thing, stands := range sides[0] {
			if standsThere, seenThere := sides[1][thing]; stands && (standsThere || !seenThere) {
				standing[thing] = true
			}
		}
	}
	return standing
}

// reviewJoiner reads each version once.
type reviewJoiner struct {
	*merger
	loaded map[int64]*db.Record
}

func (j reviewJoiner) load(step db.Ref) *db.Record {
	if j.loaded[step.ID] == nil {
		r, err := j.to.LoadRows(step.ID)
		j.loaded[step.ID] = r
		j.to.Fail(err)
	}
	return j.loaded[step.ID]
}

func (j reviewJoiner) standing(log reviewLog) map[db.Choice]bool {
	choices := map[db.Choice]bool{}
	for _, step := range log.current() {
		for _, c := range j.load(step).Choices() {
			choices[c] = true
		}
	}
	return choices
}

func (j reviewJoiner) choicesOf(log reviewLog) knowledge[db.Choice] {
	known := j.standing(log)
	for _, e := range log {
		for _, c := range j.load(e.Step).Choices() {
			if _, stands := known[c]; !stands {
				known[c] = false
			}
		}
	}
	return known
}

func versionsOf(log reviewLog) knowledge[db.Ref] {
	known := knowledge[db.Ref]{}
	for _, e := range log {
		known[e.Step] = false
	}
	for _, step := range log.current() {
		known[step] = true
	}
	return known
}

// joinReviews follows takeRecords. before holds this file's logs from before that.
func (m *merger) joinReviews(before map[string]reviewLog) error {
	theirs, err := reviewLogs(m.from, func(step db.Ref) (db.Ref, bool) {
		here, held := m.copied[step.ID]
		return here, held && m.to.BuriedAt(db.RunTombstone, step.Digest) == ""
	})
	if err != nil || len(theirs) == 0 {
		return err
	}
	j, families := reviewJoiner{m, map[int64]*db.Record{}}, slices.Sorted(maps.Keys(theirs))
	merged, err := m.ownReviewLogs()
	for _, family := range families {
		if ours := before[family]; err == nil && !ours.includes(theirs[family]) && !theirs[family].includes(ours) {
			err = j.joinFamily(family, ours, theirs[family], merged[family])
		}
	}
	if err == nil {
		merged, err = m.ownReviewLogs()
	}
	for _, family := range families {
		if err == nil && !maps.Equal(before[family].current(), merged[family].current()) {
			j.reportChoices(family, j.standing(before[family]), j.standing(merged[family]))
		}
	}
	if err == nil {
		j.reportDisputes(before, merged)
	}
	return cmp.Or(err, m.to.Err())
}

func (j reviewJoiner) joinFamily(family string, ours, theirs, merged reviewLog) error {
	// A project's review is exactly its file, and Git merges that.
	oursIsListed, err := j.to.UsedByRepro(ours.current()[family])
	theirsIsListed, theirErr := j.to.UsedByRepro(theirs.current()[family])
	if err := cmp.Or(err, theirErr); err != nil || oursIsListed && theirsIsListed {
		return err
	}
	var heads []*db.Record
	for _, step := range slices.Concat(slices.Collect(maps.Values(ours.current())), slices.Collect(maps.Values(theirs.current()))) {
		heads = append(heads, j.load(step))
	}
	if err := j.to.Err(); err != nil {
		return err
	}
	slices.SortFunc(heads, func(a, b *db.Record) int { return strings.Compare(a.Digest.String(), b.Digest.String()) })
	// A review that lacks its edits cannot go into a new record, and one that came with a run must go when that does.
	isSealed := func(r *db.Record) bool {
		return len(r.Inputs) > 0 || slices.ContainsFunc(r.Choices(), func(c db.Choice) bool { return c.Subject.IsStandIn() || c.Metric == "" && c.Edits.IsZero() })
	}
	var members []*db.Record
	if slices.ContainsFunc(heads, isSealed) {
		standing := join(versionsOf(ours), versionsOf(theirs))
		members = slices.DeleteFunc(slices.Compact(slices.Clone(heads)), func(r *db.Record) bool { return len(standing) > 0 && !standing[r.Ref] })
		// The review's own name stays with the version that was recorded last.
		if at := slices.Index(members, j.loaded[merged.current()[family].ID]); at > 0 {
			members = slices.Concat(members[at:at+1], members[:at], members[at+1:])
		}
	} else if standing := j.joinChoices(ours, theirs); maps.Equal(standing, j.standing(merged)) {
		return nil
	} else {
		members = layOut(family, standing, heads)
	}
	j.report("review", family, "joined with the one here, since they were made apart")
	current := merged.current()
	for n := 0; err == nil && (n < len(members) || !current[db.FamilyMember(family, n)].IsZero()); n++ {
		name := db.FamilyMember(family, n)
		r := heads[0].NextReview(name)
		if n < len(members) {
			r = members[n]
		}
		if r.IsZero() {
			_, err = j.to.Save(db.ReviewName, r)
		} else if r.Ref != current[name] {
			_, _, err = j.to.Name(db.ReviewName, name, r.Ref, db.JoinedByMerge)
		}
	}
	return err
}

// joinChoices keeps both files' choices on a matter where each has corrected the other's.
func (j reviewJoiner) joinChoices(ours, theirs reviewLog) map[db.Choice]bool {
	standing := join(j.choicesOf(ours), j.choicesOf(theirs))
	settled, here, there := byMatter(standing), byMatter(j.standing(ours)), byMatter(j.standing(theirs))
	for matter := range here {
		if settled[matter] == nil && there[matter] != nil {
			for _, c := range slices.Concat(here[matter], there[matter]) {
				standing[c] = true
			}
		}
	}
	return standing
}

func byMatter(choices map[db.Choice]bool) map[db.Matter][]db.Choice {
	grouped := map[db.Matter][]db.Choice{}
	for c := range choices {
		grouped[c.Matter] = append(grouped[c.Matter], c)
	}
	return grouped
}

// layOut gives each matter's first choice to the family's first review, its second to the next, and so on.
func layOut(family string, choices map[db.Choice]bool, from []*db.Record) (members []*db.Record) {
	place := map[db.Choice]int{}
	for _, alike := range byMatter(choices) {
		slices.SortFunc(alike, func(a, b db.Choice) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for n, c := range alike {
			if place[c] = n; n == len(members) {
				members = append(members, from[0].NextReview(db.FamilyMember(family, n)))
			}
		}
	}
	for n, member := range members {
		for _, r := range from {
			member.AddChoices(r, func(c db.Choice) bool {
				at, unplaced := place[c]
				if unplaced && at == n {
					delete(place, c)
				}
				return unplaced && at == n
			})
		}
	}
	return members
}

func (j reviewJoiner) reportChoices(family string, before, after map[db.Choice]bool) {
	var decisions, ratings, replaced int
	for c := range after {
		if !before[c] && c.Metric == "" {
			decisions++
		} else if !before[c] {
			ratings++
		}
	}
	for c := range before {
		if !after[c] {
			replaced++
		}
	}
	j.reportAdded("decisions", family, replaced, counted{decisions, "decision"}, counted{ratings, "rating"})
}

// reportDisputes names the items on which a choice that came now differs from another, under any name.
func (j reviewJoiner) reportDisputes(before, after map[string]reviewLog) {
	all, came := map[db.Choice]bool{}, map[db.Choice]string{}
	changed := func(family string) bool { return !maps.Equal(before[family].current(), after[family].current()) }
	families := slices.Sorted(maps.Keys(after))
	if !slices.ContainsFunc(families, changed) {
		return
	}
	for _, family := range families {
		held := j.standing(before[family])
		for c := range j.standing(after[family]) {
			if all[c] = true; !held[c] {
				came[c] = family
			}
		}
	}
	items := map[string][]string{}
	for matter, alike := range byMatter(all) {
		var family string
		for _, c := range alike {
			family = max(family, came[c])
		}
		if family != "" && slices.ContainsFunc(alike, func(c db.Choice) bool { return c.Outcome != alike[0].Outcome }) {
			items[family] = append(items[family], matter.Item)
		}
	}
	for _, family := range slices.Sorted(maps.Keys(items)) {
		j.report("decisions", family, "disagree with others on %s, and all count: %s", counted{len(items[family]), "point"},
			suggest.List(slices.Compact(slices.Sorted(slices.Values(items[family]))), listedItems))
	}
}
