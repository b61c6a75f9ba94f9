package chatapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/conversation"
	"evaldb/internal/fault"
)

// Messages are the start of a conversation, as a dataset gives it. They are sent as they are written.
type Messages []object

func messageOf(role, text string) object {
	return object{"role": encode(role), "content": encode(text)}
}

func isSystem(m object) bool { return m.text("role") == "system" || m.text("role") == "developer" }

// ReadMessages returns nil unless a text is a JSON list in which every element has a role of either protocol, and says something.
func ReadMessages(text string) Messages {
	if jsontext.Value(text[:min(len(text), 64)]).Kind() != '[' {
		return nil
	}
	messages := decode[Messages](jsontext.Value(text))
	if len(messages) == 0 || slices.ContainsFunc(messages, func(m object) bool {
		isKnown := isSystem(m) || slices.Contains([]string{"user", "assistant", "tool", "function"}, m.text("role"))
		return !isKnown || m["content"] == nil && !m.has("tool_calls") && !m.has("function_call")
	}) {
		return nil
	}
	return messages
}

// AwaitsReply reports messages that end with the user's or a tool's.
func (all Messages) AwaitsReply() bool {
	last := all[len(all)-1]
	return !isSystem(last) && last.text("role") != "assistant"
}

// CutQuestion takes off the last message, if that is the user's and holds text alone.
func (all Messages) CutQuestion() (earlier Messages, question string, found bool) {
	last := all[len(all)-1]
	if last.text("role") != "user" || slices.ContainsFunc(blockTypes(last), func(kind string) bool { return kind != "text" }) {
		return all, "", false
	}
	return all[:len(all)-1], contentOf(last["content"]).text, true
}

func blockTypes(m object) (types []string) {
	for _, block := range m.list("content") {
		types = append(types, decode[object](block).text("type"))
	}
	return types
}

// CheckMessages refuses those that are written for the other protocol, which a server may answer without having read them.
func (e Endpoint) CheckMessages(all Messages) error {
	for i, m := range all {
		has := func(types ...string) bool {
			return slices.ContainsFunc(blockTypes(m), func(kind string) bool { return slices.Contains(types, kind) })
		}
		switch role := m.text("role"); {
		case e.Provider != Anthropic && has("tool_use", "tool_result", "image", "document", "redacted_thinking"):
			return fault.New("message %d is in Anthropic's form, which a backend of type %s does not take", i+1, e.Provider).WithHint("Write its calls, results and images in OpenAI's form")
		case e.Provider != Anthropic:
		case role == "tool" || role == "function" || len(m.list("tool_calls")) > 0 || m.has("function_call") || has("image_url", "input_audio", "file"):
			return fault.New("message %d is in OpenAI's form, which a backend of type %s does not take", i+1, e.Provider).WithHint("Write its calls, results and images in Anthropic's form")
		case isSystem(m) && i > 0 && !isSystem(all[i-1]):
			return fault.New("message %d is a system prompt within the conversation, which a backend of type %s does not take", i+1, e.Provider).WithHint("Move it to the start")
		}
	}
	return nil
}

// messages lists all that a turn sends, the system prompt first.
func (t Turn) messages() (all Messages) {
	if t.System != "" {
		all = append(all, messageOf("system", t.System))
	}
	if all = append(all, t.Earlier...); t.Prompt != "" || len(t.Earlier) == 0 {
		all = append(all, messageOf("user", t.Prompt))
	}
	return all
}

// text joins all the words of a turn.
func (t Turn) text() string {
	texts := []string{t.System, t.Prompt}
	for _, m := range t.Earlier {
		texts = append(texts, contentOf(m["content"]).text)
	}
	return strings.Join(texts, "\n")
}

// Conversation is all that was sent, and then the reply.
func (t Turn) Conversation(reply Reply) conversation.Conversation {
	own := decode[object](jsontext.Value(reply.message))
	if own == nil {
		own = messageOf("assistant", reply.Text)
		own["reasoning_content"] = encode(reply.Reasoning)
	}
	c, _ := conversation.Read(encode(append(t.messages(), own)))
	return c
}

// keepCalls keeps the whole message of a reply that uses tools, whether the server ran them or the caller is to.
func (r *Reply) keepCalls(message object) {
	own := object{}
	maps.Copy(own, message)
	own["role"] = encode("assistant")
	c, _ := conversation.Read(encode(Messages{own}))
	if slices.ContainsFunc(c, func(p conversation.Part) bool { return p.Kind == conversation.Call }) {
		r.message, r.Calls = string(encode(own)), c.LastCalls()
	}
}

// UsesTools reports a reply with a call, even one that the server has answered.
func (r Reply) UsesTools() bool { return r.message != "" }
