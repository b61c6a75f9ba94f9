package table

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
	"evaldb/internal/fault"
	"evaldb/internal/metricname"
)

var (
	// attemptNames hold what happened, however it ends. messageNames may also hold a prompt.
	attemptNames = strings.Fields(`trajectory traj transcript trace rollout episode steps`)
	messageNames = strings.Fields(`messages conversation conversations dialog dialogue chat turns contents`)
	// givenWords mark messages that come with the item.
	givenWords = strings.Fields(`previous prior context shot fewshot examples demos chosen rejected`)
	endNames   = strings.Fields(`terminationreason exitstatus endreason stopreason finishreason`)
)

// messageLists is what a column's first lists of messages were like.
type messageLists struct {
	candidates, tried int // cells that may be one, and those of them that were parsed
	read              int
	prompts           int  // that end with the user
	answered          bool // the assistant speaks in one
}

const enoughLists = 50

func (m *messageLists) note(text string) {
	if text = strings.TrimSpace(text); text[0] != '[' && text[0] != '{' ||
		!strings.Contains(text, `"role"`) && !strings.Contains(text, `"step_id"`) && !strings.Contains(text, `"function_call"`) {
		return
	}
	if m.candidates++; m.tried == enoughLists {
		return
	}
	m.tried++
	if c, is := conversation.Read(jsontext.Value(text)); is {
		if m.read++; c[len(c)-1].Role == conversation.User {
			m.prompts++
		}
		m.answered = m.answered || slices.ContainsFunc(c, func(p conversation.Part) bool { return p.Role == conversation.Assistant })
	}
}

func (c *column) holdsMessages() bool { return 2*c.messages.read > c.messages.tried }

// endsWithTheUser allows for a few prompts that begin the answer.
func (c *column) endsWithTheUser() bool { return 10*c.messages.prompts >= 9*c.messages.read }

// talk is the columns that make a conversation. Where it is also the output or the input, those are taken from it.
type talk struct {
	conversation, system, end *column
	// isPrompt says that the messages stop before the output.
	isPrompt bool
}

// findConversation follows findAnswers, since messages mean one thing beside an output and another without.
func (l *layout) findConversation() {
	switch {
	case l.conversation != nil || l.isDataset || l.tool.Tool != "" || l.rivals != nil || l.m.As == intake.AsReference:
	case l.output != nil && l.output.holdsMessages() && l.output.messages.answered:
		l.conversation = l.output
	default:
		hasScores := len(l.free(func(c *column) bool { return c.meaning.IsScore() || l.isFlagged(c) })) > 0
		l.take("conversation", &l.conversation, l.messageColumns(func(c *column) bool {
			if l.output != nil {
				return isAmong(lastPart(c.name), messageNames) || hasAnyWord(c.name, attemptNames)
			}
			return c.messages.answered && (!c.endsWithTheUser() || hasScores || hasAnyWord(c.name, attemptNames))
		})...)
	}
	c := l.conversation
	if c == nil {
		return
	}
	if l.output == nil {
		l.output = c
	}
	l.isPrompt = l.output != c && c.holdsMessages() && c.endsWithTheUser() && !hasAnyWord(c.name, attemptNames) && !l.holdsOutput(row{cells: l.first})
	// Anthropic's system prompt stands beside the messages. Without spaces, a system is a run's name.
	if system := l.named(strings.TrimSuffix(c.name, lastPart(c.name)) + "system"); system != nil && (system.structured || strings.Count(system.firstWords, " ") > 1) {
		l.take("system prompt", &l.system, system)
	}
	l.end = cmp.Or(slices.DeleteFunc(slices.Clone(l.columns), func(c *column) bool { return !isAmong(lastPart(c.name), endNames) })...)
}

// messageColumns lists the free columns of messages that pass a test, but for those whose names make them the item's.
func (l *layout) messageColumns(passes func(*column) bool) []*column {
	return l.free(func(c *column) bool {
		return c.holdsMessages() && 2*c.messages.candidates > c.others() && !content.IsField(c.name) && !isQuestion(c.name) &&
			!hasAnyWord(c.name, trueWords) && !hasAnyWord(c.name, givenWords) && passes(c)
	})
}

// holdsOutput reports messages that go on after the output, as when a simulated user says goodbye. A short one may recur by chance.
func (l *layout) holdsOutput(r row) bool {
	c, _ := conversation.Read(jsontext.Value(r.at(l.conversation).text))
	output := r.at(l.output).text
	return len(output) > 20 && c.FinalAnswer() == output
}

// findPrompt makes messages the input where nothing else is. A conversation is none, since a simulated user words each trial anew.
func (l *layout) findPrompt() {
	if l.input != nil || l.tool.Tool != "" || content.MainField(l.names) != "" {
		return
	}
	if l.isPrompt && (l.job.On == "" || l.ids == nil) {
		l.input = l.conversation
	} else if l.conversation == nil && l.output == nil {
		l.take("input", &l.input, l.messageColumns(func(c *column) bool { return l.isDataset || c.endsWithTheUser() })...)
	}
}

// inputOf leaves out of a run's input the system prompt, which is the run's own.
func (l *layout) inputOf(r row) cell {
	input := r.at(l.input)
	if l.input == nil || l.input != l.conversation || input.blank() {
		return input
	}
	var messages []map[string]jsontext.Value
	if l.isPrompt && json.Unmarshal([]byte(input.text), &messages) == nil {
		return cell{kind: structured, text: string(db.JSON(slices.DeleteFunc(messages, func(m map[string]jsontext.Value) bool {
			return string(m["role"]) == `"system"` || string(m["role"]) == `"developer"`
		})))}
	}
	c, _ := conversation.Read(jsontext.Value(input.text))
	return cell{text: c.FirstQuestion(), kind: quoted}
}

// readConversation also returns the row's output.
func (l *layout) readConversation(r row) (_ conversation.Conversation, output cell, err error) {
	said, isOutput := r.at(l.conversation), l.output == l.conversation
	if !isOutput {
		output = r.at(l.output)
	}
	if read(said).form == missing || strings.TrimSpace(said.text) == "[]" {
		return nil, output, nil
	}
	var b conversation.Builder
	if system := r.at(l.system); !system.blank() {
		if b.Begin(conversation.System); system.kind == structured {
			b.Content(jsontext.Value(system.text))
		} else {
			b.Add(conversation.Text, system.text)
		}
	}
	switch {
	case l.tool.ConversationFiles:
		// An agent that was stopped may leave half a file, which must not cost the run its scores.
		if err = readTrajectory(&b, filepath.FromSlash(said.text)); err != nil && slices.ContainsFunc(l.metrics, (*column).isQuality) {
			l.job.Note("a conversation is left out: %v", err)
			return nil, output, nil
		} else if err == nil && len(b.Parts) == 0 {
			l.job.Note("%s: it holds no messages that evaldb can read, so its item has no conversation", said.text)
			return nil, output, nil
		}
	case b.Read(jsontext.Value(said.text)):
	case l.taken[l.conversation] == "output": // some answers are plain
		return nil, said, nil
	default:
		err = intake.Ask(fault.New("column %q: %.40q is not a JSON list of messages", l.conversation.name, said.text).
			WithHint("Correct it, or leave it empty. A spreadsheet cuts off a long cell"), l.conversation.asField("the column is no conversation"))
	}
	if l.isPrompt && !output.blank() {
		b.Begin(conversation.Assistant)
		b.Add(conversation.Text, output.text)
	}
	if b.End(r.at(l.end).text); isOutput {
		output = cell{text: b.Parts.FinalAnswer(), kind: quoted}
	}
	return b.Parts, output, err
}

// loneConversation returns a file that is only the messages of one conversation as a row, and nil for any other.
// Messages that have scores, or name a conversation or an item of their own, are rows.
func loneConversation(file string) jsontext.Value {
	var messages []jsontext.Value
	isOfRow := func(key string) bool {
		name := columnName(key)
		return metricname.Of(name).IsScore() || isQuestion(name) || strings.HasSuffix(name, "_id") && !hasAnyWord(name, []string{"call", "tool", "message"})
	}
	err := intake.ReadJSON(file, func(r *intake.JSONReader) error {
		return r.Rows(func() error {
			var message jsontext.Value
			var members map[string]jsontext.Value
			if err := r.Decode(&message); err != nil {
				return err
			} else if json.Unmarshal(message, &members) != nil || members["role"] == nil && (members["type"] == nil || len(messages) == 0) ||
				members["role"] != nil && slices.ContainsFunc(slices.Collect(maps.Keys(members)), isOfRow) {
				return io.EOF
			}
			messages = append(messages, message.Clone())
			return nil
		})
	})
	if err != nil {
		return nil
	}
	list := db.JSON(messages)
	if c, _ := conversation.Read(list); !slices.ContainsFunc(c, func(p conversation.Part) bool { return p.Role != c[0].Role }) {
		return nil // One speaker's messages are a list of prompts or answers.
	}
	return db.JSON(map[string]jsontext.Value{"messages": list})
}

// readTrajectory reads a file, and those beside it in which ATIF continues it.
func readTrajectory(b *conversation.Builder, file string) error {
	for seen := map[string]bool{}; !seen[file]; {
		seen[file] = true
		var whole jsontext.Value
		if err := intake.ReadLog(file, func(r *intake.JSONReader) error { return r.Decode(&whole) }); err != nil {
			return err
		}
		var link struct {
			Next string `json:"continued_trajectory_ref"`
		}
		b.Read(whole)
		if json.Unmarshal(whole, &link) != nil || link.Next == "" {
			return nil
		}
		next := filepath.Join(filepath.Dir(file), link.Next)
		if _, err := intake.NewSource(next); err != nil || !filepath.IsLocal(link.Next) {
			return fault.At(file, "it is continued in %.100q, which is not in its folder", link.Next).WithHint("Copy that file there, under that name")
		}
		file = next
	}
	return fault.At(file, "it is continued in itself").WithHint("Correct continued_trajectory_ref")
}

// proposeConversation names the column once, since naming it as the input or output would take its JSON as it is.
func (l *layout) proposeConversation(named *intake.Columns) {
	if l.conversation == nil || l.taken[l.conversation] == "output" {
		return
	}
	named.Conversation = l.conversation.name
	if l.output == l.conversation {
		named.Output = ""
	}
	if l.input == l.conversation {
		named.Input = ""
	}
}

func (l *layout) describeConversation() (parts []string) {
	switch {
	case l.conversation == nil:
	case l.taken[l.conversation] == "output":
		parts = append(parts, fmt.Sprintf("%q is a conversation, and the output is the assistant's last text", l.conversation.name))
	case l.output == l.conversation:
		parts = append(parts, "the output is the assistant's last text")
	}
	if l.conversation != nil && l.input == l.conversation {
		parts = append(parts, map[bool]string{true: "the input is the messages without the system prompt", false: "the input is the user's first message"}[l.isPrompt])
	}
	return parts
}
