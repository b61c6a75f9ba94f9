package inspect

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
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
	Output   struct {
		Completion *string `json:"completion"`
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
	Value jsontext.Value `json:"value"`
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
	item, epoch := evallog.Text(s.ID), cmp.Or(s.Epoch, 1)
	if item == "" || epoch < 0 {
		return fault.New("a sample lacks an id, or has a negative epoch").WithHint("Use the file as Inspect wrote it")
	}
	result := db.Result{Repeat: epoch, Member: db.Member{Item: item, Line: line}}
	if !evallog.Absent(s.Input) {
		result.Input = l.tx.StoreText(s.content())
	}
	result.Metadata = evallog.StoreMetadata(l.tx, s.Metadata)
	if l.clusterKey != "" {
		result.Cluster = evallog.Text(s.Metadata[l.clusterKey])
	}
	if output, ok := s.answer(); ok {
		result.Output = l.tx.StoreText(output)
	}
	counts := true
	switch {
	case s.Invalidation != nil:
		result.Error, counts = evallog.StoreError(l.tx, strings.TrimSuffix("invalidated: "+s.Invalidation.Reason, ": ")), false
	case s.Error != nil:
		result.Error, counts = evallog.StoreError(l.tx, s.Error.Message), evallog.Number(l.Eval.Config["score_on_error"]).V == 1
	}
	if err := l.checkIDKind(item, s.ID.Kind()); err != nil {
		return err
	}
	if err := l.run.Add(result); err != nil {
		return err
	}
	l.samples++
	if l.run.Mark(hitLimit, item, epoch, s.Limit != nil); s.Limit != nil {
		l.limitType = s.Limit.Type
	}
	if counts {
		l.addScores(s, item, epoch)
		l.addEnding(s, item, epoch)
	}
	if result.Error != nil {
		l.failed++
		return nil
	}
	l.addUsage(s, item, epoch)
	if item == l.firstItem && epoch == 1 {
		l.prompt = s.promptDigest()
	}
	return nil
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

// content is the item itself, spelt the same whichever version wrote the log.
func (s *sample) content() string {
	item := evallog.Object{"input": s.Input}
	var messages []message
	if s.Input.Kind() == '"' {
		item["input"] = s.plainContent(s.Input)
	} else if evallog.Parse(s.Input, &messages) {
		item["input"] = evallog.Canonical(s.plainMessages(messages))
	}
	if !evallog.Empty(s.Choices) {
		item["choices"] = s.Choices
	}
	var targets []jsontext.Value
	if s.Target.Kind() == '[' && evallog.Parse(s.Target, &targets) && len(targets) == 1 {
		item["target"] = targets[0]
	} else if !evallog.Empty(s.Target) {
		item["target"] = s.Target
	}
	return string(evallog.Canonical(item))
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
		return evallog.Canonical(s.resolve(evallog.Text(content)))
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
	return evallog.Canonical(parts)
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

// answer returns the model's text, and whether it answered at all.
func (s *sample) answer() (string, bool) {
	answered := len(s.Output.Choices) > 0
	if completion := s.Output.Completion; completion != nil && *completion != "" {
		return s.resolve(*completion), true
	} else if !answered {
		return "", false
	}
	content := s.Output.Choices[0].Message.Content
	var parts []evallog.Object
	if content.Kind() != '[' || !evallog.Parse(content, &parts) {
		return s.resolve(evallog.Text(content)), true
	}
	var texts []string
	for _, part := range parts {
		if evallog.Text(part["type"]) == "text" {
			texts = append(texts, s.resolve(evallog.Text(part["text"])))
		}
	}
	return strings.Join(texts, "\n"), true
}
