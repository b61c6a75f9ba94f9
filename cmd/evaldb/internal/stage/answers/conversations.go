package answers

import (
	"fmt"
	"slices"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/conversation"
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

// exchangeOf makes a conversation of an input, which may itself be messages, and the reply to it.
func exchangeOf(input, output string) conversation.Conversation {
	var b conversation.Builder
	if !b.Read([]byte(input)) && input != "" {
		b.Begin(conversation.User)
		b.Add(conversation.Text, input)
	}
	reply := conversation.Part{Turn: 1, Role: conversation.Assistant, Kind: conversation.Text, Text: output}
	if len(b.Parts) > 0 {
		reply.Turn += b.Parts[len(b.Parts)-1].Turn
	}
	return append(b.Parts, reply)
}
