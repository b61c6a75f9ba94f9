package web

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/match"
	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/importers/reviews"
	"evaldb/internal/edits/harm"
	"evaldb/internal/fault"
	"evaldb/queries"
)

// runReview is how far the review of a run's edits has come.
type runReview struct {
	place
	Run string
	// Lags says that the run's outcomes and metrics do not count the latest decisions.
	Lags bool

	version   db.Version
	proposals []match.Proposal
}

// reviewScreen shows one proposal.
type reviewScreen struct {
	runReview
	match.Proposal
	Own     *reviews.Answer
	Typed   string // the labeller's wording, or else the proposal's
	IsTyped bool
	Seen    table // by the detectors
	Harms   []harm.Metric
	Hidden  url.Values
	Last    *lastSave
}

// Rating is the labeller's own, as the form spells it.
func (s reviewScreen) Rating(metric harm.Metric) string {
	if s.Own == nil {
		return ""
	}
	harmed, rated := s.Own.Harmed[metric]
	return map[[2]bool]string{{true, true}: "fail", {true, false}: "pass"}[[2]bool{rated, harmed}]
}

func (v *visit) reviewPrefix() string { return "viewer/" + intake.CleanName(v.Labeller()) }

func (v *visit) env(d *db.DB) *stage.Env {
	return &stage.Env{Ctx: v.ctx, DB: d, Note: func(string) {}, StartProgress: func(label string, total int) stage.Progress { return render.StartProgress(label, total) }}
}

func (v *visit) reviewOf(d *db.DB, run string) (r runReview, err error) {
	if r.version, err = d.Resolve(db.RunName, run); err != nil {
		return r, err
	} else if r.proposals, err = match.ListProposals(v.env(d), run); err != nil {
		return r, err
	}
	done := make([]bool, len(r.proposals))
	for i, p := range r.proposals {
		done[i] = p.Decided != "" || v.Saves.settles(p.Subject.ID)
	}
	r.Run, r.place = run, v.placeAmong(done)
	r.Lags, err = match.LagsReviews(d, r.version.Ref)
	return r, err
}

// showReviews leaves out a run that cannot be reviewed here, as in a copy that lacks its text.
func showReviews(v *visit, a *ask.Asker) error {
	runs, err := a.EditingRuns()
	all := []runReview{}
	for _, run := range runs {
		if r, err := v.reviewOf(a.DB(), run); err == nil && r.Total > 0 {
			all = append(all, r)
		}
	}
	v.Body = all
	return err
}

func showReview(v *visit, a *ask.Asker) error {
	r, err := v.reviewOf(a.DB(), v.Query.Get("run"))
	if err != nil {
		return err
	}
	// It has its version, since a new one may come while a decision waits.
	run := fmt.Sprint(r.version.Name, "@", r.version.Number)
	s := &reviewScreen{runReview: r, Harms: harm.Metrics(), Hidden: url.Values{"subject": {run}}, Last: v.Saves.last(run, true)}
	if v.Title, v.Body = "Review the edits of "+r.Run, s; r.At == 0 {
		return nil
	}
	s.Proposal = r.proposals[r.At-1]
	s.Hidden = url.Values{"subject": {run}, "id": {s.Subject.ID}, "at": {fmt.Sprint(r.At)}, "about": {fmt.Sprint("Edit ", r.At, " in ", s.Item)}}
	if s.Own, err = v.answerTo(a.DB(), s.Proposal); err != nil {
		return err
	}
	if s.Typed = *s.Proposed; s.Own != nil && s.Own.Subject.Replacement != nil {
		s.Typed, s.Wording = *s.Own.Subject.Replacement, s.Own.Subject.Replacement
	}
	if typed, kept := v.viewer.wordings.Load(s.Subject.ID); kept {
		s.Typed = typed.(string)
	}
	s.IsTyped = s.Typed != *s.Proposed
	seen, err := a.Query("harms", queries.Args{}.Set("run", r.Run).Set("item", s.Item))
	if err == nil {
		s.Seen = tableOf(seen.Having("proposal_id", s.Subject.ID).Select("metric", "rule", "saw"))
	}
	return err
}

func (v *visit) answerTo(d *db.DB, p match.Proposal) (*reviews.Answer, error) {
	return reviews.AnswerOf(d, v.reviewPrefix(), append([]string{p.Subject.ID}, p.Alike...)...)
}

// postedWording is nil if it was left as it was shown.
func (v *visit) postedWording(p match.Proposal) *string {
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	wording := lineEnds.Replace(v.form.Get("wording"))
	if !v.form.Has("wording") || wording == lineEnds.Replace(render.Plain(*p.Proposed)) {
		return nil
	}
	return &wording
}

// postedAnswer goes by the wording and not by the button: a typed one is a change, and an untouched one is none.
func (v *visit) postedAnswer(p match.Proposal, wording *string) *reviews.Answer {
	answer := &reviews.Answer{Item: p.Item, Subject: p.Subject, Decision: v.form.Get("decision"), Seconds: v.form.Get("seconds"), Harmed: map[harm.Metric]bool{}}
	switch keeps := answer.Decision == "accepted" || answer.Decision == "changed"; {
	case answer.Decision == "as proposed" || keeps && wording == nil:
		answer.Decision = "accepted"
	case keeps && *wording == p.Original:
		answer.Decision = "rejected"
	case keeps:
		answer.Decision, answer.Subject.Replacement = "changed", wording
	}
	for _, metric := range harm.Metrics() {
		if rating := v.form.Get(string(metric)); rating != "" {
			answer.Harmed[metric] = rating == "fail"
		}
	}
	return answer
}

func decideProposal(v *visit, d *db.DB) (next string, err error) {
	if !v.form.Has("id") {
		return afterAnswer(v), nil
	}
	all, err := match.ListProposals(v.env(d), v.form.Get("subject"))
	at := indexOfPosted(v, all, func(p match.Proposal) string { return p.Subject.ID })
	if err != nil || at < 0 {
		return "", cmp.Or(err, error(fault.New("the run has no such proposal")))
	}
	p, wording := all[at], v.postedWording(all[at])
	if v.viewer.wordings.Delete(p.Subject.ID); wording != nil {
		v.viewer.wordings.Store(p.Subject.ID, *wording)
	}
	earlier, err := v.answerTo(d, p)
	var answer *reviews.Answer
	if v.save.givesVerdict() {
		answer = v.postedAnswer(p, wording)
	} else if !v.form.Has("withdraw") || earlier == nil {
		return afterAnswer(v), err
	}
	if err == nil {
		err = v.replaceAnswer(d, earlier, answer)
	}
	if err == nil {
		v.viewer.decided.Add(1)
		v.save.undo = func(d *db.DB) error { return v.replaceAnswer(d, answer, earlier) }
	}
	return afterAnswer(v), err
}

// replaceAnswer takes nil for no answer.
func (v *visit) replaceAnswer(d *db.DB, earlier, next *reviews.Answer) error {
	return d.Write(func(tx *db.Tx) (err error) {
		if earlier != nil {
			err = reviews.Withdraw(tx, v.reviewPrefix(), earlier.Subject.ID)
		}
		if err != nil || next == nil {
			return err
		}
		return reviews.SaveAnswer(tx, v.reviewPrefix(), *next)
	})
}

// updateOutcomes does what evaldb score would, by the rules of the project that the file is in.
func updateOutcomes(v *visit, d *db.DB) (next string, err error) {
	run, err := d.Resolve(db.RunName, v.Query.Get("run"))
	if err != nil {
		return "", err
	}
	var rules config.Match
	if path := config.FindProject(filepath.Dir(d.Path)); path != "" {
		project, _ := config.LoadProject(path) // faults elsewhere in it do not matter here
		rules = project.Match
	}
	return v.With("review"), match.NewMatcher(v.env(d), rules).CatchUp(run)
}
