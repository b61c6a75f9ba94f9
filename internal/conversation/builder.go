package conversation

import "slices"

// Builder gathers a conversation message by message.
type Builder struct {
	Parts Conversation

	turn     int
	role     Role
	waiting  map[callKey][][]int // calls' positions, in a list for each message
	answered map[int]bool
}

// callKey is one way in which a result can ask for its call. An empty tool stands for any.
type callKey struct {
	id, tool  string
	withoutID bool // only a call that has no id
}

// Begin starts a message.
func (b *Builder) Begin(role Role) { b.turn, b.role = b.turn+1, role }

// Add adds a part that is neither a call nor a result.
func (b *Builder) Add(kind Kind, text string) {
	if text != "" {
		b.Parts = append(b.Parts, Part{Turn: b.turn, Role: b.role, Kind: kind, Text: text})
	}
}

// Call adds a call. Its id may be empty, or one that was used before.
func (b *Builder) Call(id, tool, arguments string) {
	b.Parts = append(b.Parts, Part{Turn: b.turn, Role: b.role, Kind: Call, Tool: tool, Text: arguments})
	if b.waiting == nil {
		b.waiting, b.answered = map[callKey][][]int{}, map[int]bool{}
	}
	keys := []callKey{{}, {tool: tool}, {id: id}, {id: id, tool: tool}}
	if id == "" {
		keys = append(keys[:2], callKey{withoutID: true}, callKey{tool: tool, withoutID: true})
	}
	for _, key := range slices.Compact(keys) {
		messages := b.waiting[key]
		if n := len(messages); n > 0 && b.Parts[messages[n-1][0]-1].Turn == b.turn {
			messages[n-1] = append(messages[n-1], len(b.Parts))
		} else {
			b.waiting[key] = append(messages, []int{len(b.Parts)})
		}
	}
}

// Answer adds a result, and links it to an unanswered call with its id or, where either has none, of its tool.
// Of several, it takes one of its tool, and then the first in the latest message that has one.
func (b *Builder) Answer(id, tool, text string, outcome Outcome) {
	result := Part{Turn: b.turn, Role: Tool, Kind: Result, Tool: tool, Text: text, Outcome: outcome}
	if id != "" {
		result.Call = b.take(callKey{id: id, tool: tool})
	}
	if id != "" && result.Call == 0 {
		result.Call = b.take(callKey{id: id})
	}
	if result.Call == 0 {
		result.Call = b.take(callKey{tool: tool, withoutID: id != ""})
	}
	if result.Call != 0 {
		result.Tool = b.Parts[result.Call-1].Tool
	}
	b.Parts = append(b.Parts, result)
}

// take returns the position of the call that a key finds, or 0. It drops what it passes, so linking takes linear time.
func (b *Builder) take(key callKey) int {
	for len(b.waiting[key]) > 0 {
		messages := b.waiting[key]
		last := len(messages) - 1
		position := messages[last][0]
		if messages[last] = messages[last][1:]; len(messages[last]) == 0 {
			b.waiting[key] = messages[:last]
		}
		if !b.answered[position] {
			b.answered[position] = true
			return position
		}
	}
	return 0
}

// End adds why the conversation ended, as part of its last message.
func (b *Builder) End(reason string) { b.Add(End, reason) }
