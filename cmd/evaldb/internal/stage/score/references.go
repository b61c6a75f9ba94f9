package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/match"
	"evaldb/db"
)

// loadedRun is a run with its items, and the dataset that they came from.
type loadedRun struct {
	*db.Record
	members map[string]*db.Member
	corpus  db.Ref
	sources map[string]*db.Member // the corpus's items, before any clean-up
	editing bool                  // its outputs are edits of its items
}

// scoring is a run paired with the reference that it is scored against, if any.
type scoring struct {
	run, reference db.Version
	loaded         *loadedRun
	answers        *loadedRun          // the reference, whole
	truth          map[string]*db.Text // the reference's outputs, by item
	// undecided says why there is no reference although the file holds some.
	undecided string
	// byOwnGrades says that the grades of a search's hits stand in for a reference.
	byOwnGrades bool
}

// against ties a metric to the scoring's reference.
func (s *scoring) against(metric db.Metric) db.Metric {
	metric.Reference, metric.ReferenceRun = s.reference.Name, s.reference.Ref
	metric.Definition += ", reference " + s.reference.Content().Short()
	return metric
}

// references chooses a reference for each run, loading each record once.
type references struct {
	*stage.Env
	named      db.Version
	candidates []db.Version
	names      map[string]int64 // of the candidates, with all that each has
	takesJSON  bool
	*loadedRecords
}

// loadedRecords holds the references and corpora that many runs share, by step.
type loadedRecords struct {
	loaded  map[int64]*loadedRun
	corpora map[int64]map[string]*db.Member
}

func newLoadedRecords() *loadedRecords {
	return &loadedRecords{map[int64]*loadedRun{}, map[int64]map[string]*db.Member{}}
}

func newReferences(env *stage.Env, request Request) (r *references, err error) {
	r = &references{Env: env, takesJSON: request.takesJSON, loadedRecords: newLoadedRecords()}
	if request.Project != nil {
		r.loadedRecords = request.Project.loadedRecords
	}
	switch {
	case request.withoutReference:
	case request.Reference != "":
		r.named, err = env.DB.Resolve(db.RunName, request.Reference)
		r.candidates = []db.Version{r.named}
	case request.Project != nil:
		r.candidates, err = resolveRuns(env, request.Project.references)
	default:
		r.candidates, err = currentRuns(env, func(run *db.Record) bool { return run.Run.Role == db.RoleReference })
		// The oldest name stands for equal references, so that runs which are scored at different times name the same one.
		byAge, ageErr := db.Column[string](env.DB, "SELECT name FROM names WHERE kind = 'run' GROUP BY name ORDER BY min(recorded_at)")
		slices.SortStableFunc(r.candidates, func(a, b db.Version) int { return slices.Index(byAge, a.Name) - slices.Index(byAge, b.Name) })
		err = cmp.Or(err, ageErr)
	}
	r.names = map[string]int64{}
	// The names of one record leave nothing to choose between.
	seen := map[int64]bool{}
	r.candidates = slices.DeleteFunc(r.candidates, func(v db.Version) bool {
		again := seen[v.ID]
		seen[v.ID], r.names[v.Name] = true, v.ID
		return again
	})
	return r, err
}

func (r *references) load(run db.Ref) (*loadedRun, error) {
	record, err := r.DB.LoadRows(run.ID)
	if err != nil {
		return nil, err
	}
	l := &loadedRun{Record: record, members: record.MembersByItem()}
	if l.editing, err = match.IsEditing(r.Env, record); err != nil {
		return nil, err
	}
	if l.corpus, err = r.CorpusOf(record.Run.Dataset); err != nil || l.corpus.IsZero() {
		return l, err
	}
	if r.corpora[l.corpus.ID] == nil {
		corpus, err := r.DB.LoadRows(l.corpus.ID)
		if err != nil {
			return nil, err
		}
		r.corpora[l.corpus.ID] = corpus.MembersByItem()
	}
	l.sources = r.corpora[l.corpus.ID]
	return l, nil
}

// pair finds a run's reference: the named one, else the only one that answers
// its items, else the one from its own file, else the only one on its dataset.
func (r *references) pair(run db.Version) (*scoring, error) {
	loaded, err := r.load(run.Ref)
	if err != nil {
		return nil, err
	}
	var fitting []*scoring
	for _, candidate := range r.candidates {
		if r.loaded[candidate.ID] == nil {
			if r.loaded[candidate.ID], err = r.load(candidate.Ref); err != nil {
				return nil, err
			}
		}
		// One question may have both a right answer and relevant documents.
		if r.named.IsZero() && loaded.isRanking() != r.loaded[candidate.ID].isRanking() {
			continue
		}
		truth, mismatched := truthFor(loaded, r.loaded[candidate.ID], r.takesJSON && !loaded.editing)
		switch {
		case len(truth) > 0 && (candidate.ID != run.ID || !r.named.IsZero()):
			fitting = append(fitting, &scoring{run: run, reference: candidate, loaded: loaded, answers: r.loaded[candidate.ID], truth: truth})
			if len(mismatched) > 0 {
				r.Notef("%s: %s answers another source text for %s, so it is not used there", run.Label(), candidate.Label(), stage.Abbreviate(mismatched))
			}
		case loaded.editing && len(mismatched) == 0: // its edits are measured without a reference
		case !r.named.IsZero() && len(mismatched) > 0:
			return nil, stage.NotApplicable{Reason: fmt.Sprintf("%s has the same item keys for other source texts", candidate.Label())}
		case !r.named.IsZero():
			return nil, stage.NotApplicable{Reason: fmt.Sprintf("%s has a text output for none of its items", candidate.Label())}
		}
	}
	// Where there is a choice, text goes with text and JSON with JSON.
	if alike := slices.DeleteFunc(slices.Clone(fitting), func(s *scoring) bool {
		return s.answers.Run.Structured != loaded.Run.Structured && s.reference.ID != r.names[run.Name+"-reference"]
	}); len(alike) > 0 {
		fitting = alike
	}
	var names []string
	for _, s := range fitting {
		names = append(names, s.reference.Label())
	}
	if own := slices.IndexFunc(fitting, func(s *scoring) bool { return s.reference.ID == r.names[run.Name+"-reference"] }); own >= 0 {
		// A file that lacks some rows has a reference of its own, and compares with others only if they share the fuller one.
		agreeing := slices.DeleteFunc(slices.Clone(fitting), func(s *scoring) bool { return !maps.EqualFunc(s.truth, fitting[own].truth, sameText) })
		fitting = []*scoring{slices.MaxFunc(agreeing, func(a, b *scoring) int { return len(a.answers.Outputs) - len(b.answers.Outputs) })}
	} else if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(s *scoring) bool {
			return loaded.corpus.IsZero() || r.loaded[s.reference.ID].corpus.ID != loaded.corpus.ID
		})
	}
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	alone := &scoring{run: run, loaded: loaded}
	if len(names) > 1 {
		alone.undecided = stage.Abbreviate(names)
	}
	return alone, nil
}

func sameText(a, b *db.Text) bool { return a.ID == b.ID }

// truthFor returns the reference's outputs for a run's items, and the items
// whose key is shared although their source text is not.
func truthFor(run, reference *loadedRun, takesJSON bool) (truth map[string]*db.Text, mismatched []string) {
	truth = map[string]*db.Text{}
	if reference.Run.Structured && !takesJSON {
		return truth, nil
	}
	for _, o := range reference.Outputs {
		if o.Text == nil || o.Error != nil || run.members[o.Item] == nil || truth[o.Item] != nil {
			continue
		}
		ours, theirs := run.sourceOf(o.Item), reference.sourceOf(o.Item)
		if ours != nil && theirs != nil && ours.Hash != theirs.Hash {
			mismatched = append(mismatched, o.Item)
		} else {
			truth[o.Item] = o.Text
		}
	}
	return truth, mismatched
}

// sourceOf returns an item's text before clean-up, if known. A hash that a run
// merely declares may be of cleaned text, so it says nothing about the source.
func (l *loadedRun) sourceOf(item string) *db.Text {
	if source := l.sources[item]; source != nil {
		return source.Input
	}
	if input := l.members[item].Input; input != nil && input.Size > 0 {
		return input
	}
	return nil
}

// describe returns an item with the metadata that its dataset gives it, or else the run.
func (l *loadedRun) describe(item string) db.Member {
	member := *l.members[item]
	if source := l.sources[item]; source != nil && source.Metadata != nil {
		member.Metadata = source.Metadata
	}
	return member
}

// answered returns the outputs that have a text and no error.
func (l *loadedRun) answered() ([]db.Output, error) {
	outputs := slices.DeleteFunc(slices.Clone(l.Outputs), func(o db.Output) bool { return o.Text == nil || o.Error != nil })
	if len(outputs) == 0 {
		return nil, stage.NotApplicable{Reason: "no outputs to score"}
	}
	// In the order in which they are stored, each pack is read once.
	slices.SortStableFunc(outputs, func(a, b db.Output) int { return cmp.Compare(a.Text.ID, b.Text.ID) })
	return outputs, nil
}

// conversations groups the run's parts by their output.
func (l *loadedRun) conversations() map[reply][]db.Part {
	all := map[reply][]db.Part{}
	for _, part := range l.Parts {
		all[reply{part.Item, part.Repeat}] = append(all[reply{part.Item, part.Repeat}], part)
	}
	for _, parts := range all {
		slices.SortFunc(parts, func(a, b db.Part) int { return cmp.Compare(a.Position, b.Position) })
	}
	return all
}

// withoutAnswer returns the outputs that have a conversation, but neither a text nor an error.
func (l *loadedRun) withoutAnswer(conversations map[reply][]db.Part) []db.Output {
	return slices.DeleteFunc(slices.Clone(l.OutputsOfEveryItem()), func(o db.Output) bool {
		return o.Text != nil || o.Error != nil || conversations[reply{o.Item, o.Repeat}] == nil
	})
}
