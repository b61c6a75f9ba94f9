package db

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"evaldb/internal/conversation"
)

func isSystemPrompt(p conversation.Part) bool {
	return p.Role == conversation.System && p.Kind == conversation.Text
}

// CacheConversation gives an answer the conversation behind its output. The first system prompt is a text of its own, so that it is stored once.
func (tx *Tx) CacheConversation(a *Answer, c conversation.Conversation) {
	if at := slices.IndexFunc(c, isSystemPrompt); at >= 0 {
		c = slices.Clone(c)
		a.System, c[at].Text = tx.StoreLooseText(c[at].Text), ""
	}
	if len(c) > 0 {
		a.Conversation = tx.StoreLooseText(string(JSON(c)))
	}
}

// EachCachedConversation visits the answers that have a conversation, in order and a batch at a time.
func (d *DB) EachCachedConversation(answers []*Answer, visit func(i int, c conversation.Conversation)) error {
	textsOf := func(i int) []*Text { return []*Text{answers[i].Conversation, answers[i].System} }
	for from, to := range TextBatches(len(answers), textsOf) {
		batch, err := d.ReadTextBatch(from, to, textsOf)
		if err != nil {
			return err
		}
		for i := from; i < to; i++ {
			parts, system := batch[i-from][0], batch[i-from][1]
			if !parts.Held() {
				continue
			}
			var c conversation.Conversation
			if json.Unmarshal([]byte(parts.Text), &c) != nil {
				return fmt.Errorf("the cached conversation of item %q is damaged", answers[i].Item)
			}
			if at := slices.IndexFunc(c, isSystemPrompt); at >= 0 {
				c[at].Text = system.Text
			}
			visit(i, c)
		}
	}
	return nil
}
