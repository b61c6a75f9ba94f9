// Package backend is the interface between evaldb and whatever answers
// questions about items: a program, a hosted model or code built into evaldb.
// The same backend can produce a run's outputs or score them.
//
// A backend knows nothing of the database. The stage that uses it reads the
// texts, keys and caches each answer, and records the result.
package backend

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/conversation"
)

// Backend answers questions. Making one must be cheap and must call nothing,
// since `status` and a fully cached run only ask it to describe itself.
type Backend interface {
	Describe() Description
	// Check refuses an item that cannot be asked about, such as one that lacks a
	// field of the prompt. Every item is checked before any is asked about.
	Check(Item) error
	// Ready checks what only real calls need, such as a secret. Every backend
	// that has work is checked before any of them starts.
	Ready() error
	// Answer works through a batch. An Answer with an Error fails its own item. A
	// returned error stops the work; the answers delivered so far stay cached, so
	// repeating the command goes on from there.
	Answer(ctx context.Context, batch Batch) error
}

// Description is what a stage needs to know to cache and record a backend's answers.
type Description struct {
	// Fingerprint covers everything but the item that can change an answer.
	Fingerprint Fingerprint
	// Settings is a JSON object that shows people how the backend was set up. It holds no secret.
	Settings jsontext.Value
	// Fields names the item's fields that the backend is given. Only these are in the item's cache key.
	Fields []string
	// Model is the hosted model that it asks, if any. Each answer's metadata then names the one that replied.
	Model string
	Price *Price
	// OffersTools says that the model may call tools.
	OffersTools bool
	// Definition is that of a scorer's metrics, if it can say more than the fingerprint does.
	Definition string
	// IgnoresInput and IgnoresReference say that a scorer has no use for those texts.
	IgnoresInput, IgnoresReference bool
	// FileNameKey, if set, returns the part of an item's file name that can change its answer.
	FileNameKey func(name string) string
	// TextKey, if set, returns a further part of the key of an item whose text is treated apart, or "".
	TextKey func(fileName, text string) string
	// CheckText, if set, is Check for what only an item's text shows.
	CheckText func(item Item, text string) error
	// Tools, if set, hashes the installed programs that the backend uses, by name.
	// They are recorded and reported when they change, but are not in the cache key.
	Tools func() map[string]string
}

// ConversationField is the field by which a scorer asks for the conversation behind each output.
const ConversationField = "conversation"

// Params are a backend's parameters. Each value is compact JSON with sorted keys.
type Params map[string]jsontext.Value

// Options say how to work. They cannot change an answer, so they are not in the fingerprint.
type Options struct {
	Jobs    int           // how much to do at once; 0 leaves it to the backend
	Timeout time.Duration // the longest wait for an answer; 0 leaves it to the backend
}

// Item is all that is known of an item without reading its texts.
type Item struct {
	// ID is the item's key. For a scorer, a repeat's is KEY#N.
	ID string
	// Repeat numbers the samples that a producer is asked for, from 1. It is 0 if only one is wanted.
	Repeat int
	// FileName is a relative path whose extension gives the text's syntax.
	FileName                          string
	DocumentID, Revision, ContentHash string
	// Fields holds those of the Description's fields that the item has.
	Fields map[string]jsontext.Value
	// HasInput and HasReference say which texts the LoadedItem will have.
	HasInput, HasReference bool
}

// LoadedItem is an item with its texts.
type LoadedItem struct {
	Item
	Text      string
	Output    *string // for a scorer: what to score
	Reference *string // for a scorer, if the run has a reference
	// Conversation is for a scorer that asks for it. It is nil where the item's own field of that name stands for it.
	Conversation conversation.Conversation
}

// Answer is the result for one item: an Error, or at least one of Output,
// Findings, Proposals and Scores. A scorer must give Scores.
type Answer struct {
	Output              *string
	Findings, Proposals jsontext.Value
	Scores              map[string]float64
	// Conversation is all that was said on the way to Output.
	Conversation conversation.Conversation
	// Metadata is JSON, and Explanation the reasoning behind the result. Both are private text.
	Metadata, Explanation string
	// Reply is what a judge wrote. It is cached unread, so that reading it in another way costs nothing.
	Reply string
	// Error fails the item, which is asked about again next time.
	Error string
}
