// Package chatapi asks a model one question over OpenAI's or Anthropic's protocol.
//
// It retries what may pass, and tells a failure of one question from one that would fail them all.
// The key goes to the endpoint's own address and nowhere else, and is cut from all that comes back.
package chatapi

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Params are sent with each question as they are.
type Params map[string]jsontext.Value

// Turn is all that a model is sent to reply to. System may be empty, and so may Prompt after Earlier messages.
type Turn struct {
	System  string
	Earlier Messages
	Prompt  string
}

// Ending is how a reply came to an end.
type Ending string

// The endings. A reply that was cut off or refused may also have no text.
// CutOff is every reply that is not known to be whole: one at a limit, a paused turn, a tool call that cannot be read, or one with an unknown reason or none.
const (
	Finished Ending = "finished"
	CutOff   Ending = "cut_off"
	Refused  Ending = "refused"
	Empty    Ending = "empty"
)

// Reply is a model's answer.
type Reply struct {
	Text       string
	Calls      string // those that it leaves to the caller, as conversation.LastCalls writes them
	Reasoning  string // if the server sends it apart from the text
	Ending     Ending
	StopReason string        // the server's own word for the ending
	Model      string        // as the server reported it; may be empty
	Build      string        // OpenAI's system_fingerprint
	Usage      Usage         // of this reply alone
	Latency    time.Duration // of the attempt that succeeded

	// Paid is what a budget counts: each call that the server worked on, with attempts that broke off, probes and this reply.
	// It is set even when Ask fails. A call that was turned away, as a flagged prompt may be, is not in it.
	Paid []Usage

	message string // as JSON, if it has a call
}

// Cause is why a question got no reply.
type Cause int

// These would fail every question, so a caller should stop asking.
const (
	BadKey Cause = iota + 1
	UnknownModel
	NoCredit
	BadSettings
	Redirected
	RateLimited // still, after every retry
	Unavailable
)

// These concern one question.
const (
	TooLong   Cause = iota + 100
	CutPrompt       // the server answered, but had dropped part of the prompt
	Rejected        // the server fails on this question, and answers others
)

// forbidden is a 403 that does not say whether it is about the key or the prompt. Ask finds out, and never returns it.
const forbidden Cause = -1

// Error is a failure to get a reply.
type Error struct {
	Cause Cause
	error
}

func (e *Error) Unwrap() error { return e.error }

// OnlyThisQuestion reports whether other questions may still be answered.
func (e *Error) OnlyThisQuestion() bool { return e.Cause >= TooLong }
