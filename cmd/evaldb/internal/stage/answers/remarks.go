package answers

import (
	"slices"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/chat"
	"evaldb/db"
	"evaldb/internal/chatapi"
	"evaldb/internal/suggest"
)

// Said is what an answer says beside its result.
type Said struct {
	Explanation string `json:"explanation,omitempty"`
	Metadata    string `json:"metadata,omitempty"`
	Reply       string `json:"reply,omitempty"`
}

// remarksOf returns that as one JSON object, or "" if it says nothing.
func remarksOf(answer backend.Answer) string {
	said := Said{answer.Explanation, answer.Metadata, answer.Reply}
	if said == (Said{}) {
		return ""
	}
	return string(db.JSON(said))
}

// Rows stores the explanation and the metadata as remarks about an output.
func (s Said) Rows(tx *db.Tx, about db.Remark) (rows []db.Remark) {
	add := func(kind db.RemarkKind, text string) {
		if text != "" {
			about.Kind, about.Text = kind, tx.StoreText(text)
			rows = append(rows, about)
		}
	}
	add(db.RemarkExplanation, s.Explanation)
	add(db.RemarkMetadata, s.Metadata)
	return rows
}

// Models lists the models that a server said it answered with, and points out any surprise in them.
func (a *Asker) Models(label string, entries []*Entry) (models []string, err error) {
	if a.Model == "" {
		return nil, nil
	}
	err = a.EachSaid(entries, func(_ int, said Said) {
		if reply := chat.ReadMetadata(said.Metadata); reply.Model != "" && !slices.Contains(models, reply.Model) {
			models = append(models, reply.Model)
		}
	})
	if slices.Sort(models); len(models) > 1 {
		a.Notef("%s: its answers came from several models: %s", label, suggest.List(models, 5))
	} else if len(models) == 1 && !chatapi.SameModel(a.Model, models[0]) {
		a.Notef("%s: it asked for %s, and the server answered as %s", label, a.Model, models[0])
	}
	return models, err
}

// EachSaid visits what the cached answers say, in order.
func (a *Asker) EachSaid(entries []*Entry, visit func(i int, said Said)) error {
	textOf := func(i int) []*db.Text { return []*db.Text{entries[i].Answer.Remarks} }
	// Answers that are paid for are recorded even after an interrupt, so this does not heed the context.
	for from, to := range db.TextBatches(len(entries), textOf) {
		batch, err := a.DB.ReadTextBatch(from, to, textOf)
		if err != nil {
			return err
		}
		for i, texts := range batch {
			var said Said
			if texts[0].Text != "" {
				json.Unmarshal([]byte(texts[0].Text), &said) // it was written as this
			}
			visit(from+i, said)
		}
	}
	return nil
}
