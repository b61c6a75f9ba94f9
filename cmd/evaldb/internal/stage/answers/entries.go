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

// Entry is one item put to a producer or a scorer, with its place in the cache.
type Entry struct {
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
	// parts are the conversation behind the output, for a scorer that sees it.
	parts    []db.Part
	partsKey db.Digest
}

// shown returns the output and the reference in the order that the backend gets them.
func (entry *Entry) shown() (first, second *db.Text) {
	if entry.Swapped {
		return entry.Reference, entry.Output
	}
	return entry.Output, entry.Reference
}

// Answered reports whether the cache has an answer that is no failure.
func (entry *Entry) Answered() bool { return entry.Answer != nil && entry.Answer.Error == nil }

func (entry *Entry) item() backend.Item {
	item := backend.Item{ID: entry.ID, Repeat: entry.Repeat, FileName: stage.FileNameOf(entry.Member), Fields: entry.fields,
		HasInput: entry.Member.Input != nil || !entry.inField.IsZero(), HasReference: entry.Reference != nil}
	item.DocumentID, item.Revision = stage.DocumentOf(entry.Member)
	if entry.Member.Input != nil {
		item.ContentHash = "sha256:" + entry.Member.Input.Hash.String()
	}
	return item
}

// Unanswered returns the entries that the backend still has to be asked.
func Unanswered(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), (*Entry).Answered)
}

// Asker is a backend with the file that caches its answers.
type Asker struct {
	*stage.Env
	backend.Description
	Backend backend.Backend
	Options backend.Options
	// Fresh, if set, hides the answers from before it.
	Fresh *Fresh
	// Scores says that it is asked about outputs.
	Scores bool

	judges, judgesPairs bool
	formerKeys          []keying // nil until they are looked for
}

// NewAsker makes the backend of a config. It calls nothing.
func NewAsker(env *stage.Env, c config.Backend, options backend.Options) (*Asker, error) {
	b, err := backends.Open(env.Ctx, c, env.DB.Path)
	if err != nil {
		return nil, err
	}
	a := &Asker{Env: env, Description: b.Describe(), Backend: b, Options: options, judges: c.Chat != nil && c.Chat.Rubric != nil}
	a.judgesPairs = a.judges && c.Chat.Rubric.Pairwise
	if a.Settings == nil {
		a.Settings = jsontext.Value("{}")
	}
	a.Settings, err = secrets.FromJSON(a.Settings)
	return a, err
}

// Check has the backend check every open entry.
func (a *Asker) Check(open []*Entry) error {
	for _, entry := range open {
		if entry.Member.Input == nil && entry.Output == nil && entry.parts == nil && len(entry.fields) == 0 {
			return fault.New("item %q has no input text", entry.ID).
				WithHint("Import the dataset with --input-column NAME, or give the backend the fields that it needs")
		}
		if err := a.Backend.Check(entry.item()); err != nil {
			return err
		}
	}
	if a.CheckText == nil {
		return nil
	}
	return a.eachInput(open, func(entry *Entry, text string) error { return a.CheckText(entry.item(), text) })
}

func (a *Asker) eachInput(entries []*Entry, visit func(*Entry, string) error) error {
	inputOf := func(i int) []*db.Text { return []*db.Text{entries[i].Member.Input} }
	return a.InTextBatches(len(entries), inputOf, func(from int, batch [][]db.Content) error {
		for i, texts := range batch {
			if err := visit(entries[from+i], texts[0].Text); err != nil {
				return err
			}
		}
		return nil
	})
}

// AllFailed reports work that was done to its end, and gave no result for any item.
type AllFailed struct{ Cause error }

func (e AllFailed) Error() string { return e.Cause.Error() }
func (e AllFailed) Unwrap() error { return e.Cause }

// Failures lists the entries that were answered with an error, and the first one's message.
func (a *Asker) Failures(entries []*Entry) (ids []string, firstMessage string) {
	seen := map[string]bool{}
	for _, entry := range entries {
		if entry.Answer == nil || entry.Answer.Error == nil || seen[entry.ID] {
			continue
		}
		seen[entry.ID] = true
		if ids = append(ids, entry.ID); len(ids) == 1 {
			content, _ := a.DB.ReadText(entry.Answer.Error)
			firstMessage = fmt.Sprintf("%.200s", content.Text)
		}
	}
	return ids, firstMessage
}
