// Package conversation is what an agent and its tools said, in one form for every harness and model API.
package conversation

import "slices"

// Role says who speaks.
type Role string

const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Kind says what a part holds.
type Kind string

const (
	Text      Kind = "text"
	Reasoning Kind = "reasoning"
	Call      Kind = "call"   // its text is the arguments, as written
	Result    Kind = "result" // of a call
	Media     Kind = "media"  // its text says what it was, without the data
	Note      Kind = "note"   // a compaction, a limit, or anything unknown
	End       Kind = "end"    // its text is why the conversation ended
)

// Outcome says whether a call worked. Many formats do not say.
type Outcome uint8

const (
	Unknown Outcome = iota
	Worked
	Failed
)

// Part is one piece of a message.
type Part struct {
	Turn int    `json:"turn"` // its message, from 1
	Role Role   `json:"role"`
	Kind Kind   `json:"kind"`
	Text string `json:"text,omitzero"`
	Tool string `json:"tool,omitzero"` // of a call or a result
	// A result has the position of its call, or 0 if it answers none.
	Call    int     `json:"call,omitzero"`
	Outcome Outcome `json:"outcome,omitzero"`
}

// Conversation is parts in order. A part's position is its index plus 1.
type Conversation []Part

// Builder gathers a conversation message by message.
type Builder struct {
	Parts Conversation

	turn    int
	role    Role
	waiting []waitingCall
}

type waitingCall struct {
	id       string
	position int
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
	b.waiting = append(b.waiting, waitingCall{id, len(b.Parts)})
}

// Answer adds a result, and links it to an unanswered call with its id or, if it has none, of its tool.
// Of several, it takes the first in the latest message that has one.
func (b *Builder) Answer(id, tool, text string, outcome Outcome) {
	result, found := Part{Turn: b.turn, Role: Tool, Kind: Result, Tool: tool, Text: text, Outcome: outcome}, -1
	for i, w := range slices.Backward(b.waiting) {
		call := b.Parts[w.position-1]
		if found >= 0 && call.Turn != b.Parts[result.Call-1].Turn {
			break
		}
		if id != "" && id == w.id || (id == "" || w.id == "") && (tool == "" || tool == call.Tool) {
			found, result.Call, result.Tool = i, w.position, call.Tool
		}
	}
	if b.Parts = append(b.Parts, result); found >= 0 {
		b.waiting = slices.Delete(b.waiting, found, found+1)
	}
}

// End adds why the conversation ended, as part of its last message.
func (b *Builder) End(reason string) { b.Add(End, reason) }
