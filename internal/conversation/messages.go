package conversation

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type message struct {
	Role      Role   `json:"role"`
	Content   string `json:"content"`
	Name      string `json:"name"`
	CallID    string `json:"tool_call_id"`
	Reasoning string `json:"reasoning_content"`
	Calls     []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

// Read reads a JSON list of messages, as model APIs write them. It reports false for any other value.
func Read(list jsontext.Value) (Conversation, bool) {
	var messages []message
	if json.Unmarshal(list, &messages) != nil || len(messages) == 0 {
		return nil, false
	}
	var b Builder
	for _, m := range messages {
		if m.Role == "" {
			return nil, false
		}
		if b.Begin(cmp.Or(m.Role, User)); m.Role == Tool {
			b.Answer(m.CallID, m.Name, m.Content, Unknown)
			continue
		}
		b.Add(Reasoning, m.Reasoning)
		b.Add(Text, m.Content)
		for _, call := range m.Calls {
			b.Call(call.ID, call.Function.Name, call.Function.Arguments)
		}
	}
	return b.Parts, true
}
