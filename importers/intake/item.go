package intake

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
)

// Item is what an importer yields: one item of a dataset, or one repeat of an item of a run.
type Item struct {
	Key    string
	Repeat int64 // 0 where items are not repeated
	// Source, Line and Revision say where it was read, beyond the record's own source.
	Source, Revision string
	Line             int64

	Input, Output, Error Text
	// Reference is the right answer. Those of a file become one reference, named after it.
	Reference Text
	// Parts take the place of Input in a harness's log. Spell each with db.JSON.
	Parts content.Parts
	// Conversation is all that was said on the way to Output. It brings its own metrics.
	Conversation conversation.Conversation
	// Structured says that the output is JSON.
	Structured    bool
	Type, Cluster string
	// Fields are its metadata. Add may change the map, and keeps none of it.
	Fields      map[string]jsontext.Value
	Scores      []Score
	Attachments []Attachment
	// Explanations are the graders' reasons for its scores.
	Explanations []Explanation
}

// Explanation says why a metric has its value. Metric is empty if it is about all of them.
type Explanation struct{ Metric, Text string }

// Text is one of an item's texts. Its zero value is no text, which differs from an empty one.
type Text struct {
	content string
	given   bool
	stored  *db.Text
}

// TextOf is a text that the source holds.
func TextOf(content string) Text { return Text{content: content, given: true} }

// Stored is a text that the database has already, or knows by its hash alone. It may be nil.
func Stored(text *db.Text) Text { return Text{stored: text} }

// IsZero reports whether there is no text.
func (t Text) IsZero() bool { return t == Text{} }

func (t *Text) storeIn(tx *db.Tx) *db.Text {
	if t.given && t.stored == nil {
		t.stored = tx.StoreText(t.content)
	}
	return t.stored
}

// Attachment is a further text of an item, under one of db's roles for them.
type Attachment struct{ Role, Text, Source, Revision string }

// Score is an item's value for one metric.
type Score struct {
	Metric        string
	Value, Weight float64
	kind          scoreKind
}

type scoreKind uint8

const (
	ofSource scoreKind = iota
	observed           // a fact about a call, under a name of evaldb's own
	mishap             // the same, where fewer are better
)

// Score adds a value, if it is known.
func (it *Item) Score(metric string, value db.Number) { it.Weigh(metric, value, 1) }

// Weigh is Score for a value that counts more or less than others.
func (it *Item) Weigh(metric string, value db.Number, weight float64) {
	if value.Valid {
		it.Scores = append(it.Scores, Score{Metric: metric, Value: value.V, Weight: weight})
	}
}

// Observe adds a fact about a call, such as its tokens, if it is known. A score of the source that has the same name wins.
func (it *Item) Observe(metric string, value db.Number) {
	if value.Valid {
		it.Scores = append(it.Scores, Score{metric, value.V, 1, observed})
	}
}

// Mark observes whether a mishap happened.
func (it *Item) Mark(metric string, happened bool) {
	it.Scores = append(it.Scores, Score{metric, oneIf(happened), 1, mishap})
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// MostLabels bounds the labels of a score that is given as words.
const MostLabels = 12

// Share scores a metric whose values are labels: 1 under METRIC.LABEL for the item's own, and 0 for each other.
func (it *Item) Share(metric string, labels []string, own string) {
	for _, label := range labels {
		it.Score(metric+"."+label, db.Known(oneIf(label == own)))
	}
}

// LabelOf spells a score's word so that it can be part of a metric's name. It is empty for a longer text.
func LabelOf(word string) string {
	words := strings.Fields(strings.TrimRight(strings.ToLower(norm.NFKC.String(word)), ". "))
	if len(word) > 30 || len(words) > 3 {
		return ""
	}
	return strings.Join(words, "_")
}
