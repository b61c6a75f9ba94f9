package conversation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// message is a message of a model API or a harness, or an item of OpenAI's Responses API, which may have no role.
type message struct {
	block
	ofHarness
	Role             text           `json:"role"`
	Object           text           `json:"object"`
	Parts            jsontext.Value `json:"parts"` // Gemini's content
	ReasoningContent text           `json:"reasoning_content"`
	Calls            jsontext.Value `json:"tool_calls,case:ignore"`
	Audio            jsontext.Value `json:"audio"`

	raw jsontext.Value // of an item, which is kept as it is if it is unknown
}

func (m *message) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type members message
	raw, err := decoder.ReadValue()
	if err == nil {
		err = json.Unmarshal(raw, (*members)(m), lenient)
	}
	if m.adopt(); m.Role == "" {
		m.raw = raw.Clone()
	}
	return err
}

var roles = map[text]Role{
	"system": System, "developer": System,
	"user": User, "human": User,
	"assistant": Assistant, "model": Assistant,
	"tool": Tool, "function": Tool,
}

// Read reads a JSON list of messages as model APIs and harnesses write them, or a request or trajectory that holds one.
// It reports false for any other value.
func Read(value jsontext.Value) (Conversation, bool) {
	var b Builder
	if !b.Read(value) {
		return nil, false
	}
	return b.Parts, true
}

// Read adds the messages that the function Read would find. If it reports false, it has added nothing.
func (b *Builder) Read(value jsontext.Value) bool {
	var request struct {
		System      jsontext.Value `json:"system"`
		Instruction message        `json:"systemInstruction,case:ignore"`
		Messages    []message      `json:"messages"`
		Contents    []message      `json:"contents"`
		History     []message      `json:"history"` // SWE-agent's
		Steps       []message      `json:"steps"`   // ATIF's
	}
	if value.Kind() == '{' && !parse(value, &request) || value.Kind() != '{' && !parse(value, &request.Messages) {
		return false
	}
	lists := [][]message{request.Messages, request.Contents, request.History, request.Steps}
	found := slices.IndexFunc(lists, areMessages)
	if found < 0 {
		return false
	}
	messages := lists[found]
	if system := firstGiven(request.System, request.Instruction.Parts); system != nil {
		b.Begin(System)
		b.Content(system)
	}
	afterItem := false
	for i := range messages {
		afterItem = b.addMessage(&messages[i], afterItem)
	}
	return true
}

// areMessages tells messages from other records with a role or a type, such as a list of staff.
func areMessages(messages []message) bool {
	spoken := false
	for i := range messages {
		m := &messages[i]
		if m.isResponse() {
			spoken = true
		} else if m.Role == "" && m.Type == "" {
			return false
		}
		said := m.Content != nil || m.Parts != nil || m.Calls != nil || m.FunctionCall != nil
		spoken = spoken || roles[m.Role] != "" && said || m.Type == "function_call"
	}
	return spoken
}

// isResponse reports a whole reply of the Responses API, which some agents keep among their messages.
func (m *message) isResponse() bool { return m.Object == "response" && m.Output.Kind() == '[' }

// addMessage reports whether m was one of the assistant's Responses items. Those in a row are one message in other APIs.
func (b *Builder) addMessage(m *message, afterItem bool) bool {
	role, before := roles[m.Role], len(b.Parts)
	switch {
	case m.isResponse():
		if !b.Read(m.Output) {
			b.Begin(Assistant)
			b.Content(m.Output)
		}
	case m.Role == "" && strings.HasSuffix(string(m.Type), "_output"):
		b.Begin(Tool)
		b.Result(string(m.CallID), "", m.Output, m.outcome())
	case m.Role == "":
		if !afterItem {
			b.Begin(Assistant)
		}
		if !b.addBlock(&m.block) {
			b.Add(describe(&m.block, m.raw))
		}
		return true
	case m.isAside():
		b.addAside(m)
		return false
	case role == "":
		b.Begin(System)
		b.Add(Unread, strings.TrimSpace(string(m.Role)+": "+withoutData(m.Content)+" "+withoutData(m.Calls)))
	case role == Tool || role == User && m.isOutput(b.Parts):
		b.Begin(Tool)
		b.addToolMessage(m)
	default:
		if !afterItem || role != Assistant {
			b.Begin(role)
		}
		b.addSpeech(m)
	}
	if len(b.Parts) == before { // An empty message is still a turn.
		b.Parts = append(b.Parts, Part{Turn: b.turn, Role: b.role, Kind: Text})
	}
	b.addObservation(m.Observation)
	return role == Assistant && (afterItem || m.Type == "message" && m.Status != "")
}

func (b *Builder) addSpeech(m *message) {
	b.Add(Reasoning, string(cmp.Or(m.ReasoningContent, m.Reasoning)))
	b.Content(firstGiven(m.Content, m.Parts))
	b.Add(Text, string(m.Refusal))
	if given(m.Audio) {
		b.Add(Media, "audio")
	}
	if m.FunctionCall != nil {
		b.addCall(m.FunctionCall)
	}
	calls := m.Calls
	if calls.Kind() == '"' { // Some tables keep the list as text.
		calls = jsontext.Value(plain(calls))
	}
	var list []block
	if given(calls) && !parse(calls, &list) {
		b.Add(Unread, "tool_calls: "+withoutData(calls))
		return
	}
	for i := range list {
		b.addCall(&list[i])
	}
	if len(list) == 0 && b.role == Assistant {
		b.addCommands(m)
	}
}

func (b *Builder) addToolMessage(m *message) {
	if given(m.Parts) {
		b.Content(m.Parts)
		return
	}
	content := m.Content
	var failure struct { // Inspect's, which the model sees in place of a result
		Message jsontext.Value `json:"message"`
	}
	if len(content) <= len("null") && plain(content) == "" && parse(m.Error, &failure) {
		content = failure.Message
	}
	b.Result(string(cmp.Or(m.ToolCallID, m.CallID)), string(m.Name), content, outcomeOf(firstGiven(m.IsError, m.Error), m.outcome()))
}

// outcomeOf reads a flag of failure.
func outcomeOf(flag jsontext.Value, absent Outcome) Outcome {
	switch {
	case !given(flag) || string(flag) == `""`:
		return absent
	case flag.Kind() == 'f':
		return Worked
	}
	return Failed
}

// text is a member that should be a string. Logs hold anything, and any other value is kept as its JSON.
type text string

func (t *text) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	*t = text(plain(value))
	return err
}

// Logs may hold repeated keys and lone surrogates.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func parse(value jsontext.Value, into any) bool { return json.Unmarshal(value, into, lenient) == nil }

func given(value jsontext.Value) bool { return len(value) > 0 && value.Kind() != 'n' }

func firstGiven(values ...jsontext.Value) jsontext.Value {
	if i := slices.IndexFunc(values, given); i >= 0 {
		return values[i]
	}
	return nil
}

// plain returns a string's content, "" for null, and any other value as compact JSON.
func plain(value jsontext.Value) string {
	if !given(value) {
		return ""
	}
	if value.Kind() == '"' {
		content, _ := jsontext.AppendUnquote(nil, value)
		return string(content)
	}
	compact := value.Clone()
	compact.Compact(lenient)
	return string(compact)
}
