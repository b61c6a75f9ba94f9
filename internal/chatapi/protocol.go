package chatapi

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// protocol is the shape of requests and replies.
type protocol interface {
	path() string
	setHeaders(header http.Header, key string)
	// conversation returns the fields of a request that hold the question.
	conversation(Turn) Params
	// parse is false for a body that is no reply, which may still have a usage. Ending is what listedEnding gives.
	parse(body object) (Reply, bool)
}

func (e Endpoint) protocol() protocol {
	if e.Provider == Anthropic {
		return anthropicProtocol{}
	}
	address, err := url.Parse(e.BaseURL)
	return openAIProtocol{azure: err == nil && address.RawQuery != ""}
}

func (e Endpoint) request(turn Turn) []byte {
	fields := e.protocol().conversation(turn)
	maps.Copy(fields, e.Params)
	fields["model"] = encode(e.Model)
	return encode(fields)
}

func encode[T any](value T) jsontext.Value {
	encoded, _ := json.Marshal(value, lenient, json.Deterministic(true)) // strings and valid JSON cannot fail
	return encoded
}

// content is what a reply says.
type content struct{ text, thinking, refusal string }

// contentOf reads a string, a block, or a list of either. Blocks of other types, such as tool calls, say nothing.
func contentOf(value jsontext.Value) content {
	parts := []jsontext.Value{value}
	if value.Kind() == '[' {
		parts = decode[[]jsontext.Value](value)
	}
	var text, thinking, refusal strings.Builder
	for _, part := range parts {
		if part.Kind() != '{' {
			text.WriteString(object{"text": part}.text("text"))
			continue
		}
		block := decode[object](part)
		switch block.text("type") {
		case "text", "output_text", "":
			text.WriteString(block.text("text"))
		case "thinking":
			thinking.WriteString(contentOf(block["thinking"]).text)
		case "refusal":
			refusal.WriteString(block.text("refusal"))
		}
	}
	return content{text.String(), thinking.String(), refusal.String()}
}

type openAIProtocol struct {
	azure bool // an address with an api-version, which takes the key in a header of its own
}

func (openAIProtocol) path() string { return "chat/completions" }

func (p openAIProtocol) setHeaders(header http.Header, key string) {
	switch {
	case key == "":
	case p.azure && !isEntraToken(key):
		header.Set("Api-Key", key)
	default:
		header.Set("Authorization", "Bearer "+key)
	}
}

func (openAIProtocol) conversation(turn Turn) Params {
	return Params{"messages": encode(turn.messages())}
}

func (openAIProtocol) parse(body object) (Reply, bool) {
	choice := firstChoice(body)
	message := choice.object("message")
	said := contentOf(message["content"])
	if message["content"].Kind() == '{' && said == (content{}) { // structured output that the server has parsed
		said.text = string(message["content"])
	}
	refusal := cmp.Or(decode[string](message["refusal"]), said.refusal)
	reply := Reply{
		Text:       cmp.Or(said.text, refusal, choice.text("text")),
		Reasoning:  cmp.Or(contentOf(message["reasoning"]).text, contentOf(message["reasoning_content"]).text, said.thinking),
		StopReason: choice.text("finish_reason"), Model: body.text("model"), Build: body.text("system_fingerprint"),
		Usage: openAIUsage(body.object("usage")),
	}
	reply.keepCalls(message)
	// OpenRouter and LiteLLM say "stop" for words that OpenAI lacks, and give the provider's own beside it.
	native := cmp.Or(choice.text("native_finish_reason"), choice.object("provider_specific_fields").text("native_finish_reason"))
	if ending := listedEnding(native); listedEnding(reply.StopReason) == Finished && ending != "" && ending != Finished {
		reply.StopReason = native
	}
	switch reply.Ending = listedEnding(reply.StopReason); {
	case refusal != "":
		reply.Ending = Refused
	case reply.Ending == Finished && len(message.list("tool_calls")) > 0: // a forced tool call ends with "stop"
		reply.Ending = toolCall
	}
	return reply, reply.saysAnything()
}

func firstChoice(body object) object {
	if choices := body.list("choices"); len(choices) > 0 {
		return decode[object](choices[0])
	}
	return nil
}

// AnthropicVersion is the version of Anthropic's protocol that is sent. Later ones reject temperature.
const AnthropicVersion = "2023-06-01"

type anthropicProtocol struct{}

func (anthropicProtocol) path() string { return "messages" }

func (anthropicProtocol) setHeaders(header http.Header, key string) {
	header.Set("Anthropic-Version", AnthropicVersion)
	if key != "" {
		header.Set("X-Api-Key", key)
	}
}

func (anthropicProtocol) conversation(turn Turn) Params {
	var system []string
	messages := turn.messages()
	for ; len(messages) > 0 && isSystem(messages[0]); messages = messages[1:] {
		system = append(system, contentOf(messages[0]["content"]).text)
	}
	fields := Params{"messages": encode(messages)}
	if system != nil {
		fields["system"] = encode(strings.Join(system, "\n\n"))
	}
	return fields
}

func (anthropicProtocol) parse(body object) (Reply, bool) {
	said, reason := contentOf(body["content"]), body.text("stop_reason")
	reply := Reply{
		Text: said.text, Reasoning: said.thinking, Ending: listedEnding(reason), StopReason: reason,
		Model: body.text("model"), Usage: anthropicUsage(body.object("usage")),
	}
	if body.has("content") {
		reply.keepCalls(object{"content": body["content"]})
	}
	return reply, reply.saysAnything()
}

// saysAnything is false for a body with neither words nor a reason for having none.
func (r Reply) saysAnything() bool {
	return r.Text != "" || r.Reasoning != "" || r.Calls != "" || r.StopReason != ""
}
