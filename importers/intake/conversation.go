package intake

import (
	"fmt"
	"maps"

	"evaldb/db"
	"evaldb/internal/conversation"
	"evaldb/internal/secrets"
)

// talk is what a run's conversations have shown so far.
type talk struct {
	conversation.Tally
	// cleanedPrompts spares a system prompt the search for secrets when it comes again.
	cleanedPrompts map[string]string
	// withSecrets counts the conversations in which something was hidden.
	withSecrets int
	// firstUnread says where the first part is that was not understood, and how it starts.
	firstUnread string
}

const mostPrompts = 16

// addConversation stores a conversation without its secrets. One that ended in an error has no counts, since it was cut short.
func (r *Recorder) addConversation(item *Item) {
	if len(item.Conversation) == 0 {
		return
	}
	if item.Error.IsZero() {
		for _, count := range r.talk.Count(item.Conversation) {
			item.Observe(count.Metric, db.Known(count.Value))
		}
	}
	hid := false
	for i, part := range item.Conversation {
		cleaned := r.talk.clean(part)
		item.Conversation[i].Text, hid = cleaned, hid || cleaned != part.Text
		if part.Kind == conversation.Unread && r.talk.firstUnread == "" && item.Error.IsZero() {
			r.talk.firstUnread = fmt.Sprintf("item %.40q, turn %d: %.60q", item.Key, part.Turn, cleaned)
		}
	}
	if hid {
		r.talk.withSecrets++
	}
	r.Parts = append(r.Parts, r.job.Tx.StoreConversation(item.Key, item.Repeat, item.Conversation)...)
}

func (t *talk) clean(part conversation.Part) string {
	if part.Role != conversation.System {
		return secrets.FromMessage(part.Text)
	}
	cleaned, seen := t.cleanedPrompts[part.Text]
	if !seen {
		if t.cleanedPrompts == nil || len(t.cleanedPrompts) == mostPrompts {
			t.cleanedPrompts = map[string]string{}
		}
		cleaned = secrets.FromMessage(part.Text)
		t.cleanedPrompts[part.Text] = cleaned
	}
	return cleaned
}

// settleCounts drops the counts that some conversations lack, and says what was left out.
func (r *Recorder) settleCounts() {
	maps.DeleteFunc(r.series, func(key seriesKey, _ *db.Series) bool { return key.kind == observed && r.talk.Lacks(key.metric) })
	if r.talk.withSecrets > 0 {
		r.Remark("credentials are stored as [secret], in %d of its conversations", r.talk.withSecrets)
	}
	if r.talk.firstUnread != "" {
		r.Remark("calls are not counted, since some may be in parts that were not understood, such as %s", r.talk.firstUnread)
	} else if r.talk.Lacks(conversation.ToolCalls) {
		r.Remark("some conversations have tools' results but not the calls, so calls are not counted")
	} else if r.talk.Lacks(conversation.FailedCalls) {
		r.Remark("the log does not say of every call whether it worked, so there is no %s", conversation.FailedCalls)
	}
}

// StoreExplanations is the first half of keeping graders' reasons, for an importer that learns an item's key later.
func (r *Recorder) StoreExplanations(explanations []Explanation) (stored []db.Remark) {
	for _, e := range explanations {
		if e.Text != "" {
			stored = append(stored, db.Remark{Metric: e.Metric, Kind: db.RemarkExplanation, Text: r.job.Tx.StoreText(secrets.FromMessage(e.Text))})
		}
	}
	return stored
}

// AddExplanations is the second half.
func (r *Recorder) AddExplanations(item string, repeat int64, stored []db.Remark) {
	for _, remark := range stored {
		remark.Item, remark.Repeat = item, repeat
		r.explanations = append(r.explanations, remark)
	}
}

// saveExplanations keeps them in a step of their own, as a producer's remarks are.
func (r *Recorder) saveExplanations() error {
	if len(r.explanations) == 0 {
		return nil
	}
	_, err := r.job.Tx.Record(&db.Record{Step: db.Step{Kind: "remarks", Name: r.Name, Inputs: []db.Input{{Role: "run", Ref: r.Ref}}}, Remarks: r.explanations})
	return err
}
