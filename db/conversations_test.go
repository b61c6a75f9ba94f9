package db

import (
	"path/filepath"
	"slices"
	"testing"

	"evaldb/internal/conversation"
)

func TestConversationsComeBackAsTheyWereStored(t *testing.T) {
	const prompt = "Help with every booking."
	long := conversation.Conversation{
		{Turn: 1, Role: conversation.System, Kind: conversation.Text, Text: prompt},
		{Turn: 2, Role: conversation.Assistant, Kind: conversation.Reasoning, Text: "a NUL \x00 and é"},
		{Turn: 2, Role: conversation.Assistant, Kind: conversation.Call, Tool: "find", Text: "{}"},
		{Turn: 2, Role: conversation.Assistant, Kind: conversation.Call, Tool: "book"},
		{Turn: 3, Role: conversation.Tool, Kind: conversation.Result, Tool: "book", Call: 4, Outcome: conversation.Failed},
		{Turn: 4, Role: conversation.Tool, Kind: conversation.Result, Tool: "find", Text: "{}", Call: 3, Outcome: conversation.Worked},
		{Turn: 5, Role: conversation.Tool, Kind: conversation.Result, Text: "answers no call"},
	}
	stored := []conversation.Conversation{long, long[:1], long[:3]}
	d := openAt(t, filepath.Join(t.TempDir(), "eval.db"), CreateOrWrite)
	var saved Saved
	check(t, d.Write(func(tx *Tx) (err error) {
		b := tx.NewRun(Step{Kind: "import", Name: "agent"}, Run{Role: RoleRun})
		for i, c := range stored {
			check(t, b.AddResult(Result{Member: Member{Item: "a"}, Repeat: int64(i + 1)}))
			b.Parts = append(b.Parts, tx.StoreConversation("a", int64(i+1), c)...)
		}
		saved, err = b.Save()
		return err
	}))
	run := must(d.LoadRows(saved.ID))
	if o := run.Outputs; o[0].Text == nil || o[0].Text.Size != 0 || o[1].Text != nil {
		t.Errorf("only an assistant that acted has an empty output, and these are %v", o)
	}
	lists := run.Conversations()
	read, lacking, err := d.ReadConversations(lists)
	check(t, err)
	if !slices.EqualFunc(read, stored, slices.Equal) || !slices.Equal(lacking, make([]Content, 3)) {
		t.Errorf("read %v, lacking %v", read, lacking)
	}
	if sizes := must(Column[int](d, "SELECT size FROM texts WHERE size = ?", len(prompt))); len(sizes) != 1 {
		t.Errorf("the system prompt is stored %d times", len(sizes))
	}

	// One that lacks any text, even a tool's name, is not given in part.
	check(t, d.Write(func(tx *Tx) error { return tx.EraseTexts([]int64{lists[0][3].Tool.ID}, nil, nil) }))
	read, lacking, err = d.ReadConversations(lists)
	check(t, err)
	if read[0] != nil || lacking[0].State != Forgotten || !slices.Equal(read[2], stored[2]) {
		t.Errorf("read %v, lacking %v", read, lacking)
	}
}
