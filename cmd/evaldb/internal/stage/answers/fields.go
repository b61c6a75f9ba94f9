package answers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// readFields gives each entry those of its item's fields that the backend asks for.
// A field that no item has is an error, since it is most likely misspelt.
func (a *Asker) readFields(entries []*Entry) error {
	if len(a.Fields) == 0 || len(entries) == 0 || entries[0].fields != nil {
		return nil
	}
	known, found := map[string]bool{}, map[string]bool{backend.ConversationField: a.SeesConversations()}
	metadataOf := func(i int) []*db.Text { return []*db.Text{entries[i].Member.Metadata} }
	err := a.InTextBatches(len(entries), metadataOf, func(from int, batch [][]db.Content) error {
		for i, texts := range batch {
			entry := entries[from+i]
			all, err := fieldsOf(entry.Member, texts[0])
			if err != nil {
				return err
			}
			entry.fields = map[string]jsontext.Value{}
			for name, value := range all {
				known[name] = true
				for _, field := range a.Fields {
					if strings.HasPrefix(field+".", name+".") { // a field may lie within another
						entry.fields[name], found[field] = value, true
					}
				}
			}
		}
		return nil
	})
	for _, name := range a.Fields {
		if err == nil && !found[name] {
			names := slices.Sorted(maps.Keys(known))
			return fault.New("no item has the field %q%s", name, suggest.Hint(name, names)).
				WithHint("Beside their input, the items' fields are: %s", cmp.Or(suggest.List(names, 20), "none"))
		}
	}
	return err
}

// FindQuestions gives a scorer the question of each item that keeps it in a field, and has no input text.
func (a *Asker) FindQuestions(entries []*Entry) error {
	if err := a.readFields(entries); err != nil {
		return err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool {
		return a.IgnoresInput && !a.makesConversation(entry) || entry.Member.Metadata == nil || entry.Member.Input != nil && entry.Member.Input.Size > 0
	})
	metadataOf := func(i int) []*db.Text { return []*db.Text{entries[i].Member.Metadata} }
	return a.InTextBatches(len(entries), metadataOf, func(from int, batch [][]db.Content) error {
		for i, texts := range batch {
			if question := content.QuestionIn(texts[0].Text); question != "" {
				entries[from+i].inField = db.HashOf(question)
			}
		}
		return nil
	})
}

// fieldsOf returns an item's metadata, with its type and cluster, which an import keeps apart.
func fieldsOf(m db.Member, metadata db.Content) (map[string]jsontext.Value, error) {
	fields := map[string]jsontext.Value{}
	if m.Metadata != nil && !metadata.Held() {
		return nil, metadata.Absent(fmt.Sprintf("the metadata of item %q", m.Item))
	}
	if strings.HasPrefix(metadata.Text, "{") {
		if err := json.Unmarshal([]byte(metadata.Text), &fields); err != nil {
			return nil, fmt.Errorf("the metadata of item %q: %w", m.Item, err)
		}
	}
	for name, label := range map[string]string{"type": m.Type, "cluster": m.Cluster} {
		if label != "" && fields[name] == nil {
			fields[name] = db.JSON(label)
		}
	}
	return fields, nil
}
