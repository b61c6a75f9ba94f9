package reviews

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/edits/harm"
	"evaldb/internal/edits/review"
)

// A person who answers one proposal at a time has the reviews named PREFIX/1, PREFIX/2 and so on.

// Answer is what a reviewer said about one proposal, as typed. Their own wording is the subject's Replacement.
type Answer struct {
	Item              string
	Subject           review.Subject
	Decision, Seconds string
	Harmed            map[harm.Metric]bool // for each metric that was rated
}

// batchSize bounds what is written again for each answer, since a review's new version repeats its earlier decisions.
const batchSize = 25

// SaveAnswer adds an answer. Any earlier one about the proposal must have been withdrawn.
func SaveAnswer(tx *db.Tx, prefix string, a Answer) error {
	job := &intake.Job{Tx: tx, Note: func(string, ...any) {}}
	for batch := 1; ; batch++ {
		r, err := New(job, fmt.Sprint(prefix, "/", batch), "", NewSources(job, tx.Path))
		if err != nil {
			return err
		}
		earlier, err := r.earlier()
		if err != nil {
			return err
		} else if earlier != nil && len(earlier.Decisions) >= batchSize {
			continue
		}
		proposal := review.HashOfID(a.Subject.ID)
		for _, metric := range harm.Metrics() {
			if harmed, rated := a.Harmed[metric]; rated && err == nil {
				err = r.Rate(a.Item, a.Subject.SourceHash, proposal, metric, harmed)
			}
		}
		if err = cmp.Or(err, r.Reply(a.Item, a.Subject, a.Decision, "", a.Seconds)); err != nil {
			return err
		}
		// A merge drops a choice that any copy has seen withdrawn from a review. So one that is made again goes into another.
		if repeats, err := r.repeatsAChoice(); err != nil {
			return err
		} else if !repeats {
			return r.saveKeeping(map[db.Digest]bool{proposal: true})
		}
	}
}

func (r *Review) repeatsAChoice() (bool, error) {
	steps, err := db.Column[int64](r.job.Tx.DB, "SELECT DISTINCT step_id FROM names WHERE kind = ? AND name = ?", string(db.ReviewName), r.record.Name)
	for _, step := range steps {
		version, err := r.job.Tx.LoadRows(step)
		if err != nil || slices.ContainsFunc(version.Choices(), func(c db.Choice) bool { return slices.Contains(r.record.Choices(), c) }) {
			return true, err
		}
	}
	return false, err
}

// batchesOf returns a person's reviews by name, with those that merges have set apart from them.
func batchesOf(d *db.DB, prefix string) (map[string]*db.Record, error) {
	versions, err := d.Versions(db.ReviewName)
	batches := map[string]*db.Record{}
	for _, v := range versions {
		family := db.ReviewFamily(v.Name)
		number, _ := strconv.Atoi(family[min(len(prefix)+1, len(family)):])
		if err == nil && v.Current && family == fmt.Sprint(prefix, "/", number) {
			batches[v.Name], err = d.LoadRows(v.ID)
		}
	}
	return batches, err
}

// Withdraw takes back a person's decision and ratings about a proposal. Nothing is erased: their review gets a version without them,
// and a merge leaves out what a later version has dropped.
func Withdraw(tx *db.Tx, prefix, proposal string) error {
	batches, err := batchesOf(tx.DB, prefix)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(batches)) {
		next := batches[name].NextReview(name)
		next.Source = ""
		next.AddChoices(batches[name], func(db.Choice) bool { return true })
		if next.DropChoices(func(c db.Choice) bool { return c.Subject == review.HashOfID(proposal) }) > 0 {
			if _, err := tx.Save(db.ReviewName, next); err != nil {
				return err
			}
		}
	}
	return nil
}

// AnswerOf returns a person's answer about the first of some proposals that they have decided on, or nil.
func AnswerOf(d *db.DB, prefix string, proposals ...string) (*Answer, error) {
	batches, err := batchesOf(d, prefix)
	if err != nil {
		return nil, err
	}
	for _, id := range proposals {
		for _, name := range slices.Sorted(maps.Keys(batches)) {
			batch := batches[name]
			if at := slices.IndexFunc(batch.Decisions, func(d db.Decision) bool { return d.Proposal == review.HashOfID(id) }); at >= 0 {
				return answerIn(d, batch, batch.Decisions[at])
			}
		}
	}
	return nil, nil
}

func answerIn(d *db.DB, batch *db.Record, decision db.Decision) (*Answer, error) {
	a := &Answer{Item: decision.Item, Decision: decision.Outcome, Harmed: map[harm.Metric]bool{},
		Subject: review.Subject{ID: review.ProposalID(decision.Proposal), SourceHash: "sha256:" + decision.Source.Hash.String()}}
	if decision.Seconds.Valid {
		a.Seconds = fmt.Sprint(decision.Seconds.V)
	}
	for _, rating := range batch.Ratings {
		if rating.Subject == decision.Proposal {
			a.Harmed[harm.Metric(rating.Metric)] = rating.Harmed
		}
	}
	edits, err := d.ReadText(decision.Edits)
	if err != nil {
		return nil, err
	}
	return a, json.Unmarshal([]byte(edits.Text), &a.Subject)
}
