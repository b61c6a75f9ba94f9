package inspect

import (
	"bytes"
	"regexp"
	"sync"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/internal/conversation"
)

var attachmentReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(attachment|tc)://\w+"`) })

func refersToAttachments(text []byte) bool {
	return bytes.Contains(text, []byte(`"attachment://`)) || bytes.Contains(text, []byte(`"tc://`))
}

// conversation is the sample's main one. Those of graders and subagents are among its events, which are not read.
func (s *sample) conversation() conversation.Conversation {
	messages := s.Messages
	if refersToAttachments(messages) {
		messages = attachmentReference().ReplaceAllFunc(messages, func(quoted []byte) []byte {
			return db.JSON(s.resolve(evallog.Text(quoted)))
		})
	}
	var b conversation.Builder
	if !b.Read(messages) {
		return nil
	}
	for i, part := range b.Parts {
		if part.Kind == conversation.Result && part.Outcome == conversation.Unknown { // Inspect marks every call that failed.
			b.Parts[i].Outcome = conversation.Worked
		}
	}
	switch {
	case s.Limit != nil:
		b.End(s.Limit.Type + " limit")
	case s.Error != nil:
		b.End("error")
	case len(s.Output.Choices) > 0 && s.Output.Choices[0].StopReason != "unknown":
		b.End(s.Output.Choices[0].StopReason)
	}
	return b.Parts
}
