package inspect

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

type sample struct {
	ID       jsontext.Value `json:"id"`
	Epoch    int64          `json:"epoch"`
	Input    jsontext.Value `json:"input"`
	Choices  jsontext.Value `json:"choices"`
	Target   jsontext.Value `json:"target"`
	Metadata evallog.Object `json:"metadata"`
	Messages jsontext.Value `json:"messages"`
	// MessageSpans are the ranges of the chunked layout's pool that make up Messages.
	MessageSpans [][2]int `json:"message_refs"`
	Output       struct {
		Completion string `json:"completion"`
		Choices    []struct {
			Message    message `json:"message"`
			StopReason string  `json:"stop_reason"`
		} `json:"choices"`
		Model    string         `json:"model"`
		Usage    jsontext.Value `json:"usage"`
		Fallback fallback       `json:"fallback"`
	} `json:"output"`
	Scores map[string]score `json:"scores"`
	Score  *score           `json:"score"` // format version 1
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
	Limit *struct {
		Type string `json:"type"`
	} `json:"limit"`
	Invalidation *struct {
		Reason string `json:"reason"`
	} `json:"invalidation"`
	ModelUsage  map[string]usage `json:"model_usage"`
	Fallbacks   []fallback       `json:"model_fallbacks"`
	WorkingTime jsontext.Value   `json:"working_time"`
	Attachments jsontext.Value   `json:"attachments"`

	// attached is Attachments once parsed, or what the chunked layout keeps beside the sample.
	attached map[string]string
}

type score struct {
	Value       jsontext.Value `json:"value"`
	Explanation jsontext.Value `json:"explanation"`
}

// message has only what is the same each time that it is sent: not its random id.
type message struct {
	Role      string         `json:"role"`
	Content   jsontext.Value `json:"content"`
	ToolCalls []struct {
		Function  string         `json:"function"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"tool_calls,omitempty"`
	Source string `json:"source,omitempty"`
}

func (l *log) addSample(s *sample, line int64) error {
	item := intake.Item{Key: evallog.Text(s.ID), Repeat: cmp.Or(s.Epoch, 1), Line: line, Parts: s.parts(), Output: s.answer(), Fields: s.Metadata,
		Conversation: s.conversation()}
	if item.Key == "" || item.Repeat < 0 {
		return fault.New("a sample lacks an id, or has a negative epoch").WithHint("Use the file as Inspect wrote it")
	}
	if err := l.checkIDKind(item.Key, s.ID.Kind()); err != nil {
		return err
	}
	if l.clusterKey != "" {
		item.Cluster = evallog.Text(s.Metadata[l.clusterKey])
	}
	counts := true
	switch {
	case s.Invalidation != nil:
		item.Error, counts = intake.TextOf(strings.TrimSuffix("invalidated: "+s.Invalidation.Reason, ": ")), false
	case s.Error != nil:
		item.Error, counts = intake.TextOf(s.Error.Message), evallog.Number(l.Eval.Config["score_on_error"]).V == 1
	}
	l.samples++
	if item.Mark(hitLimit, s.Limit != nil); s.Limit != nil {
		l.limitType = s.Limit.Type
	}
	if counts {
		l.addScores(s, &item)
		l.addEnding(s, &item)
	}
	if !item.Error.IsZero() {
		l.failed++
	} else if l.addUsage(s, &item); item.Key == l.firstItem && item.Repeat == 1 {
		l.prompt = s.promptDigest()
	}
	return l.run.Add(item)
}

// checkIDKind refuses two samples that Inspect tells apart only as a number and a string.
func (l *log) checkIDKind(item string, kind jsontext.Kind) error {
	if item[0] != '-' && (item[0] < '0' || item[0] > '9') {
		return nil
	}
	if earlier, seen := l.idKinds[item]; seen && earlier != kind {
		return fault.New("one sample has the number %s for its id, and another the text %q, which are one key here", item, item).
			WithHint("Give the task's samples ids that also differ as text")
	}
	l.idKinds[item] = kind
	return nil
}

// parts is the item itself, spelt the same whichever version wrote the log.
func (s *sample) parts() (item content.Parts) {
	if evallog.Absent(s.Input) {
		return item
	}
	var messages []message
	if s.Input.Kind() == '[' && evallog.Parse(s.Input, &messages) {
		item.Question = db.JSON(s.plainMessages(messages))
	} else if s.Input.Kind() == '"' {
		item.Question = s.plainContent(s.Input)
	} else {
		item.Question = db.JSON(s.Input)
	}
	if !evallog.Empty(s.Choices) {
		item.Choices = db.JSON(s.Choices)
	}
	var targets []jsontext.Value
	if s.Target.Kind() == '[' && evallog.Parse(s.Target, &targets) && len(targets) == 1 {
		item.Target = db.JSON(targets[0])
	} else if !evallog.Empty(s.Target) {
		item.Target = db.JSON(s.Target)
	}
	return item
}

// promptDigest hashes the messages before the model's first answer.
func (s *sample) promptDigest() string {
	var messages []message
	evallog.Parse(s.Messages, &messages)
	for i, m := range messages {
		if m.Source == "generate" {
			return evallog.Digest(s.plainMessages(messages[:i]))
		}
	}
	return ""
}

func (s *sample) plainMessages(messages []message) []message {
	for i := range messages {
		messages[i].Content, messages[i].Source = s.plainContent(messages[i].Content), ""
	}
	return messages
}

// plainContent resolves attachments, and keeps of each part only its type and what it holds.
func (s *sample) plainContent(content jsontext.Value) jsontext.Value {
	var parts []evallog.Object
	if content.Kind() == '"' {
		return db.JSON(s.resolve(evallog.Text(content)))
	} else if !evallog.Parse(content, &parts) {
		return content
	}
	for i, part := range parts {
		// A part of type image holds it under the key image, and so on.
		if kind := evallog.Text(part["type"]); part[kind].Kind() == '"' {
			parts[i] = evallog.Object{kind: s.plainContent(part[kind])}
		}
	}
	if len(parts) == 1 && parts[0]["text"] != nil {
		return parts[0]["text"]
	}
	return db.JSON(parts)
}

func (s *sample) resolve(text string) string {
	scheme, key, _ := strings.Cut(text, "://")
	if scheme != "attachment" && scheme != "tc" {
		return text
	}
	if s.attached == nil {
		evallog.Parse(s.Attachments, &s.attached)
	}
	return cmp.Or(s.attached[key], text)
}

// answer returns the model's text, if it answered at all.
func (s *sample) answer() intake.Text {
	if s.Output.Completion != "" {
		return intake.TextOf(s.resolve(s.Output.Completion))
	} else if len(s.Output.Choices) == 0 {
		return intake.Text{}
	}
	content := s.Output.Choices[0].Message.Content
	var parts []evallog.Object
	if content.Kind() != '[' || !evallog.Parse(content, &parts) {
		return intake.TextOf(s.resolve(evallog.Text(content)))
	}
	var texts []string
	for _, part := range parts {
		if evallog.Text(part["type"]) == "text" {
			texts = append(texts, s.resolve(evallog.Text(part["text"])))
		}
	}
	return intake.TextOf(strings.Join(texts, "\n"))
}
