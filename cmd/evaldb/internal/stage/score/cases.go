package score

import (
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/textmetric"
)

// textsOf lists what caseOf reads.
func (s *scoring) textsOf(o db.Output, withFields bool) []*db.Text {
	texts := []*db.Text{o.Text, s.truth[o.Item], s.loaded.describe(o.Item).Metadata}
	if withFields {
		texts = append(texts, o.Metadata, s.loaded.members[o.Item].Metadata)
	}
	return texts
}

func caseOf(texts []db.Content, boilerplate []string) textmetric.Case {
	output, reference, metadata := texts[0], texts[1], texts[2]
	c := textmetric.Case{Output: textmetric.NewText(output.Text), Boilerplate: boilerplate, Choices: choicesOf(metadata)}
	if len(texts) > 3 {
		c.OutputFields, c.ItemFields = texts[3].Text, texts[4].Text
	}
	if reference.Held() {
		c.Reference = textmetric.NewText(reference.Text)
	}
	var episode struct {
		Speakers []struct {
			Name string `json:"name"`
		} `json:"speakers"`
		Expectations struct {
			Names   bool `json:"allow_speaker_names"`
			Labels  bool `json:"allow_speaker_labels"`
			Sponsor bool `json:"allow_sponsor_content"`
		} `json:"expectations"`
	}
	// Metadata is free-form: any that has another shape says nothing about speakers.
	if metadata.Held() && json.Unmarshal([]byte(metadata.Text), &episode) == nil {
		for _, speaker := range episode.Speakers {
			c.Speakers = append(c.Speakers, speaker.Name)
		}
		allowed := episode.Expectations
		c.AllowSpeakerNames, c.AllowSpeakerLabels, c.AllowSponsorContent = allowed.Names, allowed.Labels, allowed.Sponsor
	}
	return c
}

func choicesOf(metadata db.Content) []string {
	if !strings.Contains(metadata.Text, "choice") && !strings.Contains(metadata.Text, "option") {
		return nil
	}
	return content.Describe("", "", metadata.Text).ListedChoices()
}
