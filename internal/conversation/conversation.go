// Package conversation is what an agent and its tools said, in one form for every harness and model API.
package conversation

import (
	"slices"
	"strings"
)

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
	Note      Kind = "note"   // an aside, such as a demonstration or hidden reasoning
	Unread    Kind = "unread" // what was not understood, as it was written. It may hold calls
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

// FirstQuestion is the user's first text.
func (c Conversation) FirstQuestion() string {
	for _, part := range c {
		if part.Role == User && part.Kind == Text {
			return part.Text
		}
	}
	return ""
}

// FinalAnswer is the text of the assistant's last message that has any.
func (c Conversation) FinalAnswer() string {
	var texts []string
	turn := 0
	for _, part := range slices.Backward(c) {
		if part.Turn < turn {
			break
		}
		if part.Role == Assistant && part.Kind == Text && part.Text != "" {
			texts, turn = append(texts, part.Text), part.Turn
		}
	}
	slices.Reverse(texts)
	return strings.Join(texts, "\n")
}
