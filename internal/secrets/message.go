package secrets

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// FromMessage cleans a part of a conversation, which may be JSON, such as a call's arguments. A text without secrets stays as it is.
func FromMessage(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	if text[0] == '{' || text[0] == '[' {
		if cleaned, err := FromJSON(jsontext.Value(text)); err == nil && jsontext.Value(text).IsValid() {
			if strings.Count(string(cleaned), removed) == strings.Count(text, removed) {
				return text
			}
			return string(cleaned)
		}
	}
	// Tools print a great deal, and few lines need the patterns.
	var cleaned strings.Builder
	for line := range strings.Lines(text) {
		cleaned.WriteString(FromText(line))
	}
	return cleaned.String()
}
