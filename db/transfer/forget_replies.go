package transfer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/db"
)

// A judge also reads a reference, a conversation, or the other output of a pair, and may quote it. The cache files its reply
// under the judged output alone, so the reply is known by the remark that was made of it.

// addRemarks notes what a scoring says for the items on which it goes, about outputs that stay or that another conversation may end in.
func (a answered) addRemarks(d *db.DB, r *db.Record, goes func(step int64, item string) bool) error {
	at := slices.IndexFunc(r.Inputs, func(in db.Input) bool { return in.Role == "run" })
	if at < 0 {
		return nil
	}
	run, said := r.Inputs[at].Ref.ID, map[string][]*db.Text{}
	var hasConversations bool
	if err := d.ScanRow("SELECT EXISTS (SELECT 1 FROM parts WHERE step_id = ?)", []any{run}, &hasConversations); err != nil {
		return err
	}
	for _, remark := range r.Remarks {
		if remark.Kind != db.RemarkMetadata && remark.Text != nil && remark.Text.Size > 0 && goes(r.ID, remark.Item) && (hasConversations || !goes(run, remark.Item)) {
			said[remark.Item] = append(said[remark.Item], remark.Text)
		}
	}
	if len(said) == 0 {
		return nil
	}
	judged, err := d.LoadRows(run)
	var about []itemText
	for _, out := range judged.Outputs {
		if out.Text != nil {
			about = append(about, itemText{out.Item, out.Text.ID})
		}
	}
	for _, parts := range judged.Conversations() { // a reply is filed under the last part where there is no output
		about = append(about, itemText{parts[0].Item, parts[len(parts)-1].Text.ID})
	}
	for _, text := range about {
		if said[text.item] != nil {
			a.remarks[text] = append(a.remarks[text], said[text.item]...)
		}
	}
	return err
}

// undoTwins files remarks under the texts that the cache knows, since a run is rewritten before its scorings are read.
func (a answered) undoTwins(twins map[int64]*db.Text) {
	originals := map[int64]int64{}
	for original, twin := range twins {
		originals[twin.ID] = original
	}
	for about, remarks := range maps.Clone(a.remarks) {
		if original, isTwin := originals[about.text]; isTwin {
			a.remarks[itemText{about.item, original}] = remarks
		}
	}
}

// findReplies looks in the cache for the answers that the remarks were made of.
func (a answered) findReplies(d *db.DB) error {
	if len(a.remarks) == 0 {
		return nil
	}
	var keys []db.Digest
	var texts [][]*db.Text // for each key, what it said and then the remarks
	err := d.EachAnswer(func(answer *db.CachedAnswer) error {
		if answer.Input == nil || answer.Output != nil {
			return nil
		}
		if remarks := a.remarks[itemText{answer.Item, answer.Input.ID}]; remarks != nil && answer.Error != nil {
			a.replies[answer.Key] = true
		} else if remarks != nil && answer.Remarks != nil {
			keys, texts = append(keys, answer.Key), append(texts, append([]*db.Text{answer.Remarks}, remarks...))
		}
		return nil
	})
	for from, to := range db.TextBatches(len(keys), func(i int) []*db.Text { return texts[i] }) {
		contents, readErr := d.ReadTexts(slices.Concat(texts[from:to]...))
		if err = cmp.Or(err, readErr); err != nil {
			break
		}
		for i := from; i < to; i++ {
			var said struct {
				Reply       string `json:"reply"`
				Explanation string `json:"explanation"`
			}
			json.Unmarshal([]byte(contents[0].Text), &said)
			words := strings.TrimSpace(cmp.Or(said.Reply, said.Explanation))
			a.replies[keys[i]] = words != "" && slices.ContainsFunc(contents[1:len(texts[i])], func(remark db.Content) bool { return strings.Contains(remark.Text, words) })
			contents = contents[len(texts[i]):]
		}
	}
	return err
}
