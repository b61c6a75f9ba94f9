package conversation

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// block is a piece of a message's content, or a call. It has the members of every API, since their names do not clash.
type block struct {
	ofBedrock
	Type    text           `json:"type"`
	Text    text           `json:"text"`
	Content jsontext.Value `json:"content"`
	Refusal text           `json:"refusal"`
	Status  text           `json:"status"`

	Thinking  text           `json:"thinking"`
	Reasoning text           `json:"reasoning"`
	Summary   jsontext.Value `json:"summary"`
	Redacted  jsontext.Value `json:"redacted"`
	Thought   jsontext.Value `json:"thought"`

	ID           text           `json:"id"`
	CallID       text           `json:"call_id"`
	ToolCallID   text           `json:"tool_call_id,case:ignore"`
	FunctionName text           `json:"function_name"`
	Name         text           `json:"name"`
	Arguments    text           `json:"arguments"`
	Input        text           `json:"input"`
	Args         text           `json:"args"`
	Action       text           `json:"action"`
	Function     jsontext.Value `json:"function"`
	Custom       jsontext.Value `json:"custom"`
	FunctionCall *block         `json:"function_call,case:ignore"`

	UseID            text           `json:"tool_use_id"`
	Output           jsontext.Value `json:"output"`
	Result           jsontext.Value `json:"result"`
	Response         jsontext.Value `json:"response"`
	IsError          jsontext.Value `json:"is_error"`
	Error            jsontext.Value `json:"error"`
	FunctionResponse *block         `json:"function_response,case:ignore"`
}

// Content adds a message's content, which is a string or a list of blocks.
func (b *Builder) Content(content jsontext.Value) {
	var list []jsontext.Value
	if content.Kind() != '[' || !parse(content, &list) {
		if b.Add(Text, plain(content)); content.Kind() == '{' { // It may be an answer in JSON, or a call.
			b.Add(Unread, "content that is an object")
		}
		return
	}
	speaker := b.role
	var reply strings.Builder // APIs cut the assistant's text anywhere, as at a citation, so its pieces in a row are one.
	for _, raw := range list {
		before := len(b.Parts)
		switch b.addPiece(raw, speaker); {
		case len(b.Parts) == before:
		case b.Parts[before].Role != Assistant || b.Parts[before].Kind != Text:
			reply.Reset()
		default:
			goesOn := reply.Len() > 0
			if reply.WriteString(b.Parts[before].Text); goesOn {
				b.Parts = b.Parts[:before]
				b.Parts[before-1].Text = reply.String()
			}
		}
	}
}

func (b *Builder) addPiece(raw jsontext.Value, speaker Role) {
	var piece block
	if raw.Kind() != '{' && raw.Kind() != '[' {
		b.Add(Text, plain(raw))
		return
	} else if !parse(raw, &piece) {
		b.Add(Unread, withoutData(raw))
		return
	}
	// Some APIs put results in the user's message. Each is a message here, so that turns count alike in all.
	role := speaker
	if speaker == User && piece.isResult() {
		role = Tool
	}
	if given(piece.CachePoint) { // It says nothing, so it starts no message.
		return
	} else if role != b.role || role == Tool {
		b.beginAgain(role)
	}
	if !b.addBlock(&piece) && !emptyText.Match(raw) {
		b.Add(describe(&piece, raw))
	}
}

// beginAgain starts a message, in place of the present one if that is empty.
func (b *Builder) beginAgain(role Role) {
	if n := len(b.Parts); n == 0 || b.Parts[n-1].Turn != b.turn {
		b.turn--
	}
	b.Begin(role)
}

func (p *block) isResult() bool {
	return strings.HasSuffix(string(p.Type), "tool_result") || p.FunctionResponse != nil || p.ToolResult != nil
}

func (p *block) isText() bool {
	return p.Type == "text" || strings.HasSuffix(string(p.Type), "_text") || p.Type == "" && p.Text != ""
}

// addBlock reports false, and adds nothing, for media and for what it does not know.
func (b *Builder) addBlock(p *block) bool {
	switch kind := string(p.Type); {
	case p.isText() && p.Thought.Kind() == 't':
		b.Add(Reasoning, string(p.Text))
	case p.isText() || kind == "refusal":
		b.Add(Text, string(cmp.Or(p.Text, p.Refusal)))
	case kind == "thinking" || kind == "reasoning" || kind == "redacted_thinking":
		b.addReasoning(p)
	case p.FunctionCall != nil:
		b.addCall(p.FunctionCall)
	case p.FunctionResponse != nil:
		b.Result(string(p.FunctionResponse.ID), string(p.FunctionResponse.Name), p.FunctionResponse.Response, Unknown)
	case p.isResult() && p.ToolResult == nil:
		var content block // A server tool fails by the type of its content.
		outcome := outcomeOf(p.IsError, Worked)
		if p.Content.Kind() == '{' && parse(p.Content, &content) && strings.HasSuffix(string(content.Type), "_error") {
			outcome = Failed
		}
		b.Result(string(p.UseID), string(p.Name), p.Content, outcome)
	case kind == "image_generation_call":
		b.addCall(p)
		b.Add(Media, "image")
	case strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "_call"):
		b.addCall(p)
		if p.CallID == "" && (p.Status != "" || firstGiven(p.Output, p.Result, p.Error) != nil) { // The server ran it, and the item has the result.
			outcome := outcomeOf(p.Error, map[text]Outcome{"": Worked, "completed": Worked, "failed": Failed}[p.Status])
			b.Result(string(p.ID), "", firstGiven(p.Error, p.Output, p.Result), outcome)
		}
	default:
		return b.addBedrock(&p.ofBedrock)
	}
	return true
}

func (b *Builder) addReasoning(p *block) {
	if p.Redacted.Kind() == 't' { // Inspect keeps the cipher where the text would be.
		p.Reasoning = ""
	}
	full, _ := split(p.Content)
	summary, _ := split(p.Summary)
	if reasoning := cmp.Or(string(p.Thinking), string(p.Reasoning), string(p.Text), full, summary); reasoning != "" {
		b.Add(Reasoning, reasoning)
	} else {
		b.Add(Note, "hidden reasoning")
	}
}

func (b *Builder) addCall(call *block) {
	id := cmp.Or(call.CallID, call.ToolCallID, call.ID)
	if inner := firstGiven(call.Function, call.Custom); inner.Kind() == '{' {
		call = new(block)
		parse(inner, call)
	}
	tool := cmp.Or(string(call.Name), string(call.FunctionName), plain(call.Function), strings.TrimSuffix(string(call.Type), "_call"))
	b.Call(string(id), tool, string(cmp.Or(call.Arguments, call.Input, call.Args, call.Action)))
}

// Result is Answer for content that may be a list of blocks. Its media follow the result.
func (b *Builder) Result(id, tool string, content jsontext.Value, outcome Outcome) {
	words, media := split(content)
	b.Answer(id, tool, words, outcome)
	for _, description := range media {
		b.Parts = append(b.Parts, Part{Turn: b.turn, Role: Tool, Kind: Media, Text: description})
	}
}

// split returns the text of some content, and describes its media. JSON that holds neither is the text itself.
func split(content jsontext.Value) (words string, media []string) {
	var list []jsontext.Value
	switch content.Kind() {
	case '{':
		list = []jsontext.Value{content}
	case '[':
		parse(content, &list)
	default:
		return plain(content), nil
	}
	var lines []string
	others := 0
	for _, raw := range list {
		var piece block
		if parse(raw, &piece) && piece.isText() && (piece.Type != "" || content.Kind() == '[' && hasOneMember(raw)) {
			lines = append(lines, string(piece.Text))
		} else if given(piece.JSON) && content.Kind() == '[' && hasOneMember(raw) {
			lines = append(lines, withoutData(piece.JSON))
		} else if kind, description := describe(&piece, raw); kind == Media {
			media = append(media, description)
		} else {
			lines, others = append(lines, description), others+1
		}
	}
	if others > 1 && others == len(list) {
		return withoutData(content), nil
	}
	return strings.Join(lines, "\n"), media
}

// hasOneMember tells a block without a type from a tool's own record.
func hasOneMember(object jsontext.Value) bool {
	var members map[string]jsontext.Value
	return parse(object, &members) && len(members) == 1
}

var (
	emptyText    = regexp.MustCompile(`^\{\s*(?:"(?:text"\s*:\s*""|thought_?[sS]ignature"\s*:\s*"[^"]*")[\s,]*)*\}$`)
	bedrockMedia = regexp.MustCompile(`^\{\s*"(image|audio|video|document)"\s*:\s*\{`)
	mediaBlock   = regexp.MustCompile(`^(?:input_|output_|computer_)?(image|audio|video|file|document|screenshot)(?:_url|_file)?$`)
	geminiFile   = regexp.MustCompile(`"(?:inline|file)(?:_d|D)ata"\s*:\s*\{`)
	mediaType    = regexp.MustCompile(`"(?:data:)?((?:image|audio|video|application|text)/[\w.+-]+)[";,]`)
	mediaPlace   = regexp.MustCompile(`"(?:filename|title|path|url|file_?[uU]r[il]|file_id|image_url|image|audio|video)"\s*:\s*"((?:https?://|gs://)?[^":]{1,200})"`)
	encoded      = regexp.MustCompile(`"(data:[^",]*,)?[A-Za-z0-9+/=_-]{200,}"`)
)

// describe gives media as their kind, type and place, and anything else as its JSON.
func describe(p *block, raw jsontext.Value) (Kind, string) {
	var words []string
	head := raw[:min(len(raw), 500)]
	if found := mediaBlock.FindStringSubmatch(string(p.Type)); found != nil {
		words = []string{found[1]}
	} else if p.Type == "" && geminiFile.Match(head) {
		words = []string{"file"}
	} else if found := bedrockMedia.FindSubmatch(head); found != nil {
		words = []string{string(found[1])}
	} else {
		return Unread, withoutData(raw)
	}
	// What describes the data stands before or after it, so megabytes between need no search.
	ends := string(head) + "\n" + string(raw[max(0, len(raw)-500):])
	for _, pattern := range []*regexp.Regexp{mediaType, mediaPlace} {
		if found := pattern.FindStringSubmatch(ends); found != nil {
			words = append(words, found[1])
		}
	}
	return Media, strings.Join(words, " ")
}

// withoutData returns JSON without its long strings of base64.
func withoutData(value jsontext.Value) string {
	return encoded.ReplaceAllLiteralString(plain(value), `"(data)"`)
}
