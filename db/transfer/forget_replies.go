package transfer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/db"
)

// A judge also reads a reference, or the other output of a pair, and may quote it. The cache files its reply
// under the judged output alone, so the reply is known by the remark that was made of it.

// addRemarks notes what a scoring says about outputs that stay, for the items on which the scoring goes.
func (a answered) addRemarks(d *db.DB, r *db.Record, goes func(step int64, item string) bool) error {
	at := slices.IndexFunc(r.Inputs, func(in db.Input) bool { return in.Role == "run" })
	if at < 0 {
		return nil
	}
	run, said := r.Inputs[at].Ref.ID, map[string][]*db.Text{}
	for _, remark := range r.Remarks {
		if remark.Kind != db.RemarkMetadata && remark.Text != nil && remark.Text.Size > 0 && goes(r.ID, remark.Item) && !goes(run, remark.Item) {
			said[remark.Item] = append(said[remark.Item], remark.Text)
		}
	}
	if len(said) == 0 {
		return nil
	}
	judged, err := d.LoadRows(run)
	for _, out := range judged.Outputs {
		if out.Text != nil && said[out.Item] != nil {
			about := itemText{out.Item, out.Text.ID}
			a.remarks[about] = append(a.remarks[about], said[out.Item]...)
		}
	}
	return err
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
