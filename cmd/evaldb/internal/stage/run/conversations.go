package run

import (
	"slices"

	"evaldb/db"
	"evaldb/internal/conversation"
)

// addConversations gives a run the conversations of its answers. Their counts are metrics unless they could only
// be constant, as where a model that has no tools replies once.
func (p *Plan) addConversations(tx *db.Tx, b *db.Builder) error {
	cached, counts := make([]*db.Answer, len(p.entries)), make([][]conversation.Count, len(p.entries))
	for i, entry := range p.entries {
		cached[i] = entry.Answer
	}
	counted := p.asker.Model == "" || p.asker.OffersTools
	var tally conversation.Tally
	err := tx.EachCachedConversation(cached, func(i int, c conversation.Conversation) {
		b.Parts, counts[i] = append(b.Parts, tx.StoreConversation(p.entries[i].ID, int64(p.entries[i].Repeat), c)...), tally.Count(c)
		counted = counted || slices.ContainsFunc(c, func(part conversation.Part) bool { return part.Kind == conversation.Call })
	})
	for i, entry := range p.entries {
		for _, count := range counts[i] {
			if _, reported := entry.Answer.Scores[count.Metric]; counted && !reported && !tally.Lacks(count.Metric) {
				b.Measure(p.Config.Backend.Directions.Metric(count.Metric, db.Reported)).Add(entry.ID, int64(entry.Repeat), count.Value)
			}
		}
	}
	return err
}
