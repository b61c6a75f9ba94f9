package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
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

// reviewScreen shows one undecided proposal.
type reviewScreen struct {
	match.Undecided
	Before, After string // the words around it
	Seen          table  // by the detectors
	Harms         []harm.Metric
	Left          int
	Skip          string
	Run           string // with its version, since a new one may come while a decision waits
}

func (v *visit) undecided(d *db.DB, run string) ([]match.Undecided, error) {
	return match.ListUndecided(&stage.Env{Ctx: v.ctx, DB: d, Note: func(string) {}}, run)
}

func showReview(v *visit, a *ask.Asker) error {
	version, err := a.DB().Resolve(db.RunName, v.Query.Get("run"))
	if err != nil {
		return err
	}
	open, err := v.undecided(a.DB(), v.Query.Get("run"))
	open = slices.DeleteFunc(open, func(p match.Undecided) bool {
		return slices.ContainsFunc(v.Saves.Waiting, func(s *save) bool { return s.form.Get("proposal") == p.Subject.ID })
	})
	s := &reviewScreen{Left: len(open), Harms: harm.Metrics(), Run: version.Name + "@" + strconv.Itoa(version.Number)}
	if v.Title, v.Body = "Review the edits of "+v.Query.Get("run"), s; err != nil || len(open) == 0 {
		return err
	}
	at := v.whole("at") % len(open)
	s.Undecided, s.Skip = open[at], v.With("review", "at", strconv.Itoa((at+1)%len(open)))
	s.Before, _, _ = strings.Cut(s.Context, "⟦")
	if end := strings.LastIndex(s.Context, "⟧"); end >= 0 {
		s.After = s.Context[end+len("⟧"):]
	}
	seen, err := a.Query("harms", queries.Args{}.Set("run", v.Query.Get("run")).Set("item", s.Item))
	if err == nil {
		s.Seen = tableOf(seen.Having("proposal_id", s.Subject.ID).Select("metric", "rule", "saw"))
	}
	return err
}

func afterReview(v *visit) string { return v.With("review") }

func decideProposal(v *visit, d *db.DB) (next string, err error) {
	open, err := v.undecided(d, v.form.Get("run"))
	at := slices.IndexFunc(open, func(p match.Undecided) bool { return p.Subject.ID == v.form.Get("proposal") })
	if err != nil || at < 0 {
		return "", cmp.Or(err, error(fault.New("that proposal has been decided on already")))
	}
	answer := reviews.Answer{Item: open[at].Item, Subject: open[at].Subject, Decision: v.form.Get("decision"), Seconds: v.form.Get("seconds"), Harmed: map[harm.Metric]bool{}}
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	wording, shown := lineEnds.Replace(v.form.Get("wording")), lineEnds.Replace(render.Plain(*open[at].Proposed))
	switch isOwn := v.form.Has("wording") && wording != shown; {
	case isOwn && answer.Decision == "accepted":
		return "", fault.New("accepting the proposal would drop your own wording").WithHint("Keep it with Change to this, or reload the page to accept the proposal as it is")
	case answer.Decision == "changed" && isOwn:
		answer.Wording = wording
	case answer.Decision == "changed" && v.form.Has("wording"):
		answer.Decision = "accepted"
	}
	for _, metric := range harm.Metrics() {
		if rating := v.form.Get(string(metric)); rating != "" {
			answer.Harmed[metric] = rating == "fail"
		}
	}
	err = d.Write(func(tx *db.Tx) error { return reviews.SaveAnswer(tx, "viewer/"+intake.CleanName(v.Labeller()), answer) })
	if err == nil {
		v.viewer.decided.Add(1)
	}
	return afterReview(v), err
}
