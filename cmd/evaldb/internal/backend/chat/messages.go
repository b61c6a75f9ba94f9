package chat

import (
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/chatapi"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
)

// InputForm says how a model gets an input that is a list of messages. If it is empty, it gets them as messages where that is the only reading.
type InputForm string

const (
	AsMessages InputForm = "messages"
	AsText     InputForm = "text"
)

// takesMessages reports a producer whose prompt has the input.
func (s *Spec) takesMessages() bool {
	return s.Rubric == nil && s.InputAs != AsText && slices.Contains(s.Prompt.Paths(), "input")
}

func (s *Spec) messagesIn(input string) chatapi.Messages {
	if !s.takesMessages() {
		return nil
	}
	return chatapi.ReadMessages(input)
}

// messagesKey keeps the answer to some messages apart from the answer to their JSON.
func (s *Spec) messagesKey(_, input string) string {
	if messages := s.messagesIn(input); messages != nil && (s.InputAs == AsMessages || s.sendsInputAlone() && messages.AwaitsReply()) {
		return string(AsMessages)
	}
	return ""
}

func (s *Spec) sendsInputAlone() bool {
	rest, err := s.Prompt.Fill(prompt.Values{"input": []byte(`""`)})
	return err == nil && len(s.Prompt.Paths()) == 1 && strings.TrimSpace(rest) == ""
}

// checkInput refuses messages that cannot be sent, or that could be meant in two ways.
func (s *Spec) checkInput(item backend.Item, input string) error {
	const orText = "To send the list as JSON within the prompt, set input_as: text"
	messages := s.messagesIn(input)
	if messages == nil {
		return nil
	}
	_, _, hasQuestion := messages.CutQuestion()
	switch {
	case s.InputAs == "" && !s.sendsInputAlone():
		return fault.New("item %q is a list of messages, and the prompt has more than {{input}}", item.ID).
			WithHint("To send them as messages, with the prompt around the last one, set input_as: messages in the backend. " + orText)
	case s.InputAs == "" && !messages.AwaitsReply():
		return fault.New("the messages of item %q do not end with the user's or a tool's, so they may hold the answer", item.ID).
			WithHint("Take the last one out, or set input_as: messages in the backend to have the model go on from it. " + orText)
	case !hasQuestion && (!s.sendsInputAlone() || slices.Contains(s.System.Paths(), "input")):
		return fault.New("the messages of item %q do not end with a text of the user's, for {{input}}", item.ID).
			WithHint("Make the prompt {{input}} alone, and put instructions in the system prompt. " + orText)
	}
	if err := s.CheckMessages(messages); err != nil {
		return fault.New("item %q: %w", item.ID, err)
	}
	return nil
}

// fill makes the question. Where the input is messages, {{input}} is the last of them.
func (s *Spec) fill(loaded backend.LoadedItem) (asked chatapi.Turn, err error) {
	messages := s.messagesIn(loaded.Text)
	if messages != nil {
		asked.Earlier, loaded.Text, _ = messages.CutQuestion()
	}
	values := s.valuesOf(loaded)
	if asked.System, err = s.System.Fill(values); err == nil && messages != nil && s.sendsInputAlone() {
		asked.Earlier = messages
	} else if err == nil {
		asked.Prompt, err = s.Prompt.Fill(values)
	}
	return asked, err
}
