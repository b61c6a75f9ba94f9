package conversation

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ofHarness is what harnesses add to a message, or call by another name.
type ofHarness struct {
	Requestor text `json:"requestor"` // tau2-bench's, of a result

	// SWE-agent
	Agent       text           `json:"agent"`
	IsDemo      jsontext.Value `json:"is_demo"`
	ToolCallIDs jsontext.Value `json:"tool_call_ids"`

	Extra extra `json:"extra"` // mini-swe-agent's

	// A step of ATIF
	StepID      jsontext.Value `json:"step_id"`
	Source      text           `json:"source"`
	Message     jsontext.Value `json:"message"`
	Observation jsontext.Value `json:"observation"`
	IsCopied    jsontext.Value `json:"is_copied_context"`
}

type extra struct {
	Actions []struct {
		Command text `json:"command"`
	} `json:"actions"`
	ReturnCode *int `json:"returncode"`
}

// UnmarshalJSON leaves out what has another shape, since any program may have a member of this name.
func (e *extra) UnmarshalJSON(value []byte) error {
	type members extra
	if !parse(value, (*members)(e)) {
		*e = extra{}
	}
	return nil
}

// adopt gives a harness's members their usual names.
func (m *message) adopt() {
	var ids []text
	m.Role = text(strings.ToLower(strings.TrimSpace(string(m.Role))))
	switch {
	case m.Role == "" && m.StepID != nil:
		if m.Role, m.Content = m.Source, m.Message; m.Role == "agent" {
			m.Role = "assistant"
		}
	case m.Requestor != "":
		m.ToolCallID = m.ID
	case m.ToolCallIDs != nil && parse(m.ToolCallIDs, &ids) && len(ids) > 0:
		m.ToolCallID = ids[0]
	}
}

// isAside reports a message that is no step of this attempt, so that its calls must not count.
func (m *message) isAside() bool {
	return m.IsDemo.Kind() == 't' || m.IsCopied.Kind() == 't' || m.Role == "exit"
}

func (b *Builder) addAside(m *message) {
	if m.Role == "exit" { // It repeats the submission, which the file has apart.
		return
	}
	label := "copied from earlier"
	if m.IsDemo.Kind() == 't' {
		label = "demonstration"
	}
	words, _ := split(m.Content)
	b.Begin(System)
	b.Add(Note, label+", "+string(m.Role)+": "+words)
}

// addCommands adds the calls of an agent that writes them in its text, which its harness has picked out.
func (b *Builder) addCommands(m *message) {
	if words := strings.Fields(string(m.Action)); m.Agent != "" && len(words) > 0 {
		b.Call("", words[0], strings.TrimSpace(string(m.Action)))
	}
	for _, action := range m.Extra.Actions {
		b.Call("", "bash", string(action.Command))
	}
}

// reportedCode is how mini-swe-agent starts a command's output. Its first versions have no other sign of one.
var reportedCode = regexp.MustCompile(`^"<returncode>(-?\d+)</returncode>`)

// isOutput reports a message in the user's name that holds the output of such a call.
func (m *message) isOutput(earlier Conversation) bool {
	followsCall := len(earlier) > 0 && earlier[len(earlier)-1].Kind == Call
	return m.outcome() != Unknown || m.Agent != "" && followsCall
}

// outcome is that of a command, by its exit status.
func (m *message) outcome() Outcome {
	code := reportedCode.FindSubmatch(m.Content[:min(len(m.Content), 40)])
	switch {
	case m.Extra.ReturnCode == nil && code == nil:
		return Unknown
	case m.Extra.ReturnCode != nil && *m.Extra.ReturnCode == 0, code != nil && string(code[1]) == "0":
		return Worked
	}
	return Failed
}

// addObservation adds the results that a step of ATIF holds itself. Only the agent's steps have calls to answer.
func (b *Builder) addObservation(value jsontext.Value) {
	var observation struct {
		Results []struct {
			CallID    text           `json:"source_call_id"`
			Content   jsontext.Value `json:"content"`
			Subagents jsontext.Value `json:"subagent_trajectory_ref"`
		} `json:"results"`
	}
	if given(value) && !parse(value, &observation) {
		b.Add(Unread, "observation: "+withoutData(value))
		return
	}
	ofAgent := b.role == Assistant
	for _, result := range observation.Results {
		if ofAgent {
			b.Begin(Tool)
			b.Result(string(result.CallID), "", result.Content, Unknown)
		} else {
			words, media := split(result.Content)
			b.Add(Note, cmp.Or(words, strings.Join(media, "\n")))
		}
		if given(result.Subagents) {
			b.Add(Note, "subagents: "+plain(result.Subagents))
		}
	}
}
