package db

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// A review has one decision for a proposal. Where a merge brings a second under the same
// name, that goes into NAME/apart-2, and so on. Those names are the review's family.

// JoinedByMerge is the source of a review's version that a merge made.
const JoinedByMerge = "(merge)"

var apartSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/apart-\d+$`) })

// ReviewFamily returns the name of the review that one was set apart from, or its own.
func ReviewFamily(name string) string { return apartSuffix().ReplaceAllString(name, "") }

// FamilyMember names a family's reviews, from 0.
func FamilyMember(family string, n int) string {
	if n == 0 {
		return family
	}
	return fmt.Sprintf("%s/apart-%d", family, n+1)
}

// Matter is what a review can say one thing about. Metric is that of a rating, and "" for a decision.
type Matter struct {
	Item, Metric string
	Subject      Digest
}

// Choice is a decision or a rating by its content, which is equal in all the versions that repeat it.
type Choice struct {
	Matter
	Outcome       string
	Seconds       Number
	Source, Edits Digest
}

func (d Decision) choice() Choice {
	return Choice{Matter{d.Item, "", d.Proposal}, d.Outcome, d.Seconds, d.Source.Hash, d.Edits.Hash}
}

func (r Rating) choice() Choice {
	return Choice{Matter: Matter{r.Item, r.Metric, r.Subject}, Outcome: fmt.Sprint(r.Harmed), Source: r.Source.Hash}
}

// Choices lists a review's decisions and ratings.
func (r *Record) Choices() (all []Choice) {
	for _, d := range r.Decisions {
		all = append(all, d.choice())
	}
	for _, rating := range r.Ratings {
		all = append(all, rating.choice())
	}
	return all
}

// DropChoices takes some decisions and ratings out of a review that is yet to be saved, and counts them.
func (r *Record) DropChoices(drop func(Choice) bool) int {
	before := len(r.Decisions) + len(r.Ratings)
	r.Decisions = slices.DeleteFunc(r.Decisions, func(d Decision) bool { return drop(d.choice()) })
	r.Ratings = slices.DeleteFunc(r.Ratings, func(rating Rating) bool { return drop(rating.choice()) })
	return before - len(r.Decisions) - len(r.Ratings)
}

// AddChoices copies some decisions and ratings of another review.
func (r *Record) AddChoices(from *Record, wanted func(Choice) bool) {
	some := &Record{Decisions: slices.Clone(from.Decisions), Ratings: slices.Clone(from.Ratings)}
	some.DropChoices(func(c Choice) bool { return !wanted(c) })
	r.Decisions, r.Ratings = append(r.Decisions, some.Decisions...), append(r.Ratings, some.Ratings...)
}

// NextReview starts a version of a review that is recorded as this one was, and has no rows yet.
func (r *Record) NextReview(name string) *Record {
	return &Record{Step: Step{Kind: r.Kind, Name: name, Params: r.Params, Public: r.Public, Source: JoinedByMerge}}
}
