package ask

import (
	"cmp"
	"slices"

	"evaldb/db"
	"evaldb/internal/conversation"
	"evaldb/internal/fault"
	"evaldb/queries"
)

// Sample is some items that were drawn to be labelled.
type Sample struct {
	Metric string
	// Outputs has an entry for each distinct output of an item, which lists the runs that gave it.
	Outputs [][]Sampled
}

// Sampled is an output in a sample.
type Sampled struct {
	ItemRef
	ID     string `column:"id"`
	Metric string `column:"metric"`
	Item   string `column:"item"`
	Repeat int64  `column:"repeat"`
	State  string `column:"state"`
	Value  Number `column:"value"` // the labeller's own
	// Conversation is the hashes of its parts.
	Conversation string `column:"conversation"`
}

// Sample finds one by the start of its digest.
func (a *Asker) Sample(digest, labeller string) (Sample, error) {
	rows, err := rowsOf[Sampled](a, "sample_outputs", queries.Args{}.Set("sample", digest).Set("labeller", labeller))
	if rows = Where(rows, func(s Sampled) bool { return absent(s.State) == "" }); err != nil || len(rows) == 0 {
		return Sample{}, cmp.Or(err, error(fault.New("the database has no sample %s, or lacks its outputs", digest).
			WithHint("Use the database that it was drawn from, or merge that one first")))
	}
	for i, row := range rows {
		if row.Conversation != "" { // the id ends in a hash of what is labelled
			const digits = 8
			rows[i].ID = row.ID[:len(row.ID)-digits] + db.HashOf(row.ID, row.Conversation).String()[:digits]
		}
	}
	return Sample{rows[0].Metric, GroupBy(rows, func(s Sampled) string { return s.ID })}, nil
}

// Blind is an output and what it answers, with nothing that tells its run or its scores.
type Blind struct {
	Inputs     []Input
	References []Detail
	Output     string   // the whole conversation, if it is more than a question and its answer
	Turns      [][]Part // of such a conversation
}

// ReadBlind fetches the texts of some of a sample's outputs.
func (a *Asker) ReadBlind(outputs [][]Sampled) ([]Blind, error) {
	listed := make([]Listed, len(outputs))
	for i, output := range outputs {
		listed[i].ItemRef = output[0].ItemRef
	}
	items, err := a.Read(listed, "")
	if err == nil {
		err = a.ReadConversations(items, "")
	}
	if err != nil {
		return nil, err
	}
	blind := make([]Blind, len(items))
	for i, item := range items {
		own := item.Sides[0].Outputs
		blind[i] = Blind{Inputs: item.Inputs, References: item.References, Output: own[slices.IndexFunc(own, func(d Detail) bool { return d.Repeat == outputs[i][0].Repeat })].Text}
		if c := item.Sides[0].attempt(outputs[i][0].Repeat).Conversation; c != nil && slices.ContainsFunc(c.parts, func(p conversation.Part) bool {
			return p.Kind == conversation.Call || p.Turn > 3
		}) {
			blind[i].Output = c.parts.WithoutSystem().Text()
			blind[i].Turns = Where(c.Turns, func(turn []Part) bool { return turn[0].Role != conversation.System })
		}
	}
	return blind, nil
}
