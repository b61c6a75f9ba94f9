package answers

import (
	"fmt"
	"slices"
	"sync"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/conversation"
	"evaldb/internal/fault"
)

// SeesConversations reports a scorer that asks for the conversation, as it would for a field.
// A judge of two outputs has no one conversation, so to it that is an ordinary field.
func (a *Asker) SeesConversations() bool {
	return a.Scores && !a.judgesPairs && slices.Contains(a.Fields, backend.ConversationField)
}

// digestOf identifies a conversation by all that a scorer is given of it.
func digestOf(parts []db.Part) db.Digest {
	all := []string{conversation.TextVersion}
	for _, p := range parts {
		var tool db.Digest
		if p.Tool != nil {
			tool = p.Tool.Hash
		}
		all = append(all, fmt.Sprint(p.Turn, p.Role, " ", p.Kind, " ", p.Call, p.Failed.Valid, p.Failed.V, " ", tool.String(), p.Text.Hash.String()))
	}
	return db.HashOf(all...)
}

// SetConversation gives a scorer's entry the conversation behind its output.
func (entry *Entry) SetConversation(parts []db.Part) {
	if entry.parts = parts; parts != nil {
		entry.partsKey = digestOf(parts)
	}
}

// lastSaid stands for the output of an agent that has none.
func (entry *Entry) lastSaid() *db.Text {
	if entry.parts == nil {
		return nil
	}
	return entry.parts[len(entry.parts)-1].Text
}

// makesConversation reports an entry whose input and output are to be its conversation, since it has neither one nor a field of that name.
func (a *Asker) makesConversation(entry *Entry) bool {
	return a.SeesConversations() && entry.parts == nil && entry.fields[backend.ConversationField] == nil
}

func (a *Asker) addConversation(entry *Entry, loaded *backend.LoadedItem, file *sync.Mutex) error {
	if entry.parts != nil {
		file.Lock()
		defer file.Unlock()
		all, lacking, err := a.DB.ReadConversations([][]db.Part{entry.parts})
		if err != nil {
			return err
		} else if loaded.Conversation = all[0]; all[0] == nil {
			return lacking[0].Absent(fmt.Sprintf("the conversation of item %q", entry.Member.Item))
		}
	} else if a.makesConversation(entry) {
		if loaded.Output == nil {
			return fault.New("the output of item %q is not in the database", entry.Member.Item).WithHint("Import its source with the texts")
		}
		var b conversation.Builder
		if !b.Read([]byte(loaded.Text)) && loaded.Text != "" {
			b.Begin(conversation.User)
			b.Add(conversation.Text, loaded.Text)
		}
		turn := 1
		if len(b.Parts) > 0 {
			turn += b.Parts[len(b.Parts)-1].Turn
		}
		loaded.Conversation = append(b.Parts, conversation.Part{Turn: turn, Role: conversation.Assistant, Kind: conversation.Text, Text: *loaded.Output})
	}
	return nil
}
