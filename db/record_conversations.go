package db

import (
	"cmp"
	"slices"

	"evaldb/internal/conversation"
)

// Conversations returns the parts of each of a record's conversations, in order.
func (r *Record) Conversations() (all [][]Part) {
	parts := slices.SortedFunc(slices.Values(r.Parts), func(a, b Part) int {
		return cmp.Or(cmp.Compare(a.Item, b.Item), cmp.Compare(a.Repeat, b.Repeat), cmp.Compare(a.Position, b.Position))
	})
	for from, to := 0, 0; from < len(parts); from = to {
		for to < len(parts) && parts[to].Item == parts[from].Item && parts[to].Repeat == parts[from].Repeat {
			to++
		}
		all = append(all, parts[from:to])
	}
	return all
}

// settleWordless gives the empty output to an assistant that acted and said nothing, so that it is scored and labelled as any other.
func (b *Builder) settleWordless() {
	acted := map[Output]bool{} // by item and repeat
	for _, p := range b.Parts {
		if p.Role == conversation.Assistant && p.Kind == conversation.Call {
			acted[Output{Item: p.Item, Repeat: p.Repeat}] = true
		}
	}
	for i := 0; i < len(b.Outputs) && len(acted) > 0; i++ {
		o := &b.Outputs[i]
		key := Output{Item: o.Item, Repeat: o.Repeat}
		if acted[key] && o.Text == nil && o.Error == nil {
			o.Text = b.tx.StoreText("")
		}
		delete(acted, key)
	}
	for o := range acted {
		o.Text = b.tx.StoreText("")
		b.Outputs = append(b.Outputs, o)
	}
}
