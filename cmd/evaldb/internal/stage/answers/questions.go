// Package answers puts questions to a backend through the cache. Runs and scorers both use it.
package answers

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/backends"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/secrets"
)

// Question is one item put to a producer or a scorer.
type Question struct {
	ID     string // as the backend sees it
	Member db.Member
	// Repeat numbers a producer's samples from 1. It is 0 if there is only one.
	Repeat int
	// Output and Reference are for scorers.
	Output, Reference *db.Text
	// Swapped shows a judge of two outputs the reference first.
	Swapped bool

	// LookUp sets these. Answer is nil if the cache has none.
	Key    db.Digest
	Answer *db.Answer
	// InFormat2 says that the answer is under a key of that format.
	InFormat2 bool

	fields  map[string]jsontext.Value
	textKey string
	// inField is the hash of the item's question, if a field holds that in place of an input.
	inField db.Digest
}

// shown returns the output and the reference in the order that the backend gets them.
func (q *Question) shown() (first, second *db.Text) {
	if q.Swapped {
		return q.Reference, q.Output
	}
	return q.Output, q.Reference
}

// Answered reports whether the cache has an answer that is no failure.
func (q *Question) Answered() bool { return q.Answer != nil && q.Answer.Error == nil }

func (q *Question) item() backend.Item {
	item := backend.Item{ID: q.ID, Repeat: q.Repeat, FileName: stage.FileNameOf(q.Member), Fields: q.fields,
		HasInput: q.Member.Input != nil || !q.inField.IsZero(), HasReference: q.Reference != nil}
	item.DocumentID, item.Revision = stage.DocumentOf(q.Member)
	if q.Member.Input != nil {
		item.ContentHash = "sha256:" + q.Member.Input.Hash.String()
	}
	return item
}

// Unanswered returns the questions that the backend still has to be asked.
func Unanswered(questions []*Question) []*Question {
	return slices.DeleteFunc(slices.Clone(questions), (*Question).Answered)
}

// Asker is a backend with the file that caches its answers.
type Asker struct {
	*stage.Env
	backend.Description
	Backend backend.Backend
	Options backend.Options
	// Fresh, if set, hides the answers from before it.
	Fresh *Fresh

	judges     bool
	formerKeys []keying // nil until they are looked for
}

// NewAsker makes the backend of a config. It calls nothing.
func NewAsker(env *stage.Env, c config.Backend, options backend.Options) (*Asker, error) {
	b, err := backends.Open(env.Ctx, c, env.DB.Path)
	if err != nil {
		return nil, err
	}
	a := &Asker{Env: env, Description: b.Describe(), Backend: b, Options: options, judges: c.Chat != nil && c.Chat.Rubric != nil}
	if a.Settings == nil {
		a.Settings = jsontext.Value("{}")
	}
	a.Settings, err = secrets.FromJSON(a.Settings)
	return a, err
}

// Check has the backend check every open question.
func (a *Asker) Check(open []*Question) error {
	for _, q := range open {
		if q.Member.Input == nil && q.Output == nil && len(q.fields) == 0 {
			return fault.New("item %q has no input text", q.ID).
				WithHint("Import the dataset with --input-column NAME, or give the backend the fields that it needs")
		}
		if err := a.Backend.Check(q.item()); err != nil {
			return err
		}
	}
	return nil
}

// AllFailed reports work that was done to its end, and gave no result for any item.
type AllFailed struct{ Cause error }

func (e AllFailed) Error() string { return e.Cause.Error() }
func (e AllFailed) Unwrap() error { return e.Cause }

// Failures lists the questions that were answered with an error, and the first one's message.
func (a *Asker) Failures(questions []*Question) (ids []string, firstMessage string) {
	seen := map[string]bool{}
	for _, q := range questions {
		if q.Answer == nil || q.Answer.Error == nil || seen[q.ID] {
			continue
		}
		seen[q.ID] = true
		if ids = append(ids, q.ID); len(ids) == 1 {
			content, _ := a.DB.ReadText(q.Answer.Error)
			firstMessage = fmt.Sprintf("%.200s", content.Text)
		}
	}
	return ids, firstMessage
}
