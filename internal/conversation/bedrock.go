package conversation

import (
	"github.com/go-json-experiment/json/jsontext"
)

// ofBedrock is the blocks of Bedrock's Converse API, which have no type but one member that is named for it.
type ofBedrock struct {
	ToolUse    *block `json:"toolUse"`
	ToolResult *block `json:"toolResult"`
	ToolUseID  text   `json:"toolUseId"`

	Cited      *block         `json:"citationsContent"`
	CachePoint jsontext.Value `json:"cachePoint"`
	JSON       jsontext.Value `json:"json"`
	Thoughts   jsontext.Value `json:"reasoningContent"`
}

// addBedrock is addBlock for those.
func (b *Builder) addBedrock(p *ofBedrock) bool {
	switch {
	case p.ToolUse != nil:
		b.Call(string(p.ToolUse.ToolUseID), string(p.ToolUse.Name), string(p.ToolUse.Input))
	case p.ToolResult != nil: // Only some models take a status, so its absence says nothing.
		outcome := map[text]Outcome{"success": Worked, "error": Failed}[p.ToolResult.Status]
		b.Result(string(p.ToolResult.ToolUseID), "", p.ToolResult.Content, outcome)
	case p.Thoughts.Kind() == '{':
		var thoughts struct {
			Plain block `json:"reasoningText"`
		}
		parse(p.Thoughts, &thoughts)
		b.addReasoning(&thoughts.Plain)
	case p.Cited != nil:
		words, _ := split(p.Cited.Content)
		b.Add(Text, words)
	default:
		return false
	}
	return true
}
