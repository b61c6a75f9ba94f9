package transfer

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"evaldb/db"
	"evaldb/internal/conversation"
)

const systemPrompt = "SYSTEM says to help with every booking."

// talk has words of its own beside those that all conversations share, and always ends in "Done".
func talk(opening, own string) conversation.Conversation {
	return conversation.Conversation{
		{Turn: 1, Role: conversation.System, Kind: conversation.Text, Text: systemPrompt},
		{Turn: 2, Role: conversation.User, Kind: conversation.Text, Text: opening},
		{Turn: 3, Role: conversation.Assistant, Kind: conversation.Call, Tool: "TOOL_for_all", Text: "{}"},
		{Turn: 3, Role: conversation.Assistant, Kind: conversation.Call, Tool: "tool " + own, Text: "arguments " + own},
		{Turn: 4, Role: conversation.Tool, Kind: conversation.Result, Tool: "TOOL_for_all", Text: "OK", Call: 3, Outcome: conversation.Worked},
		{Turn: 5, Role: conversation.Tool, Kind: conversation.Result, Tool: "tool " + own, Call: 4, Outcome: conversation.Failed},
		{Turn: 6, Role: conversation.Assistant, Kind: conversation.Text, Text: "Done"},
	}
}

// agent records a run on a dataset with its cached answers. Runs of one manner have equal conversations.
func (s study) agent(name, dataset, manner string) {
	s.write(func(tx *db.Tx) error {
		on := s.version(db.DatasetName, dataset)
		b := tx.NewRun(db.Step{Kind: "run", Name: name, Params: db.JSON(map[string]string{"producer": name})}, db.Run{Role: db.RoleRun, Dataset: on.Ref})
		var answers []*db.Answer
		for _, m := range must(s.LoadRows(on.ID)).Members {
			c := talk(must(tx.ReadText(m.Input)).Text, "SAID "+manner+"/"+m.Item)
			answer := &db.Answer{Key: db.HashOf(name, m.Item), Item: m.Item, Input: m.Input, Output: tx.StoreLooseText("Done")}
			tx.CacheConversation(answer, c)
			answers, b.Parts = append(answers, answer), append(b.Parts, tx.StoreConversation(m.Item, 0, c)...)
			check(s.t, b.AddResult(db.Result{Member: db.Member{Item: m.Item, Input: m.Input}, Output: answer.Output}))
		}
		_, err := b.Save()
		return cmp.Or(err, tx.CacheAnswers(answers), tx.PackLooseTexts())
	})
}

// log imports conversations that name neither a dataset nor inputs, under keys of their own.
func (s study) log(name string, openings ...string) {
	s.write(func(tx *db.Tx) error {
		b := tx.NewRun(db.Step{Kind: "import", Name: name}, db.Run{Role: db.RoleRun})
		for i, opening := range openings {
			item := fmt.Sprint(name, i)
			b.Parts = append(b.Parts, tx.StoreConversation(item, 0, talk(opening, "SAID "+item))...)
			check(s.t, b.AddResult(db.Result{Member: db.Member{Item: item}, Output: tx.StoreText("Done")}))
		}
		_, err := b.Save()
		return err
	})
}

// conversations lists each of a run's by its own words if it is whole, or else says why it is not.
func (s study) conversations(run string) string {
	read, lacking, err := s.ReadConversations(must(s.LoadRows(s.version(db.RunName, run).ID)).Conversations())
	check(s.t, err)
	var all []string
	for i, c := range read {
		if c == nil {
			all = append(all, string(lacking[i].State))
			continue
		}
		own := strings.TrimPrefix(c[3].Tool, "tool ")
		wantEqual(s.t, own, fmt.Sprint(c), fmt.Sprint(talk(c[1].Text, own)))
		all = append(all, strings.TrimPrefix(own, "SAID "))
	}
	return strings.Join(all, " ")
}

func (s study) cached(run string) (items string) {
	for _, item := range studyItems {
		if must(s.Answers([]db.Digest{db.HashOf(run, item)}))[0] != nil {
			items += item
		}
	}
	return items
}

func agentStudy(t testing.TB) study {
	s := newStudy(t)
	s.dataset("d")
	s.agent("a", "d", "a")
	s.agent("b", "d", "b")
	return s
}

func TestACopyHasConversationsOnlyWithText(t *testing.T) {
	full := agentStudy(t)
	bare, whole := full.share(Sharing{}), full.share(Sharing{AllText: true})
	bare.wantIntact()
	bare.wantWords("!SYSTEM", "!SAID", "!TOOL_", "!SOURCE")
	wantRows(t, bare.DB, "SELECT count(*), count(sha256) FROM parts JOIN texts ON id IN (text_id, tool_id)", "66|0")
	wantEqual(t, "without text", bare.conversations("a"), "withheld withheld withheld")
	whole.wantIntact()
	wantEqual(t, "with text", whole.conversations("a"), "a/1 a/2 a/3")
	for _, order := range [][]study{{bare, full}, {full, bare}} {
		merged := newStudy(t)
		merged.merge(order[0])
		merged.merge(order[1])
		wantEqual(t, "merged", merged.conversations("b")+" "+merged.cached("b"), "b/1 b/2 b/3 123")
	}
}

func TestVerifySeesAChangedConversation(t *testing.T) {
	full := agentStudy(t)
	for _, change := range []string{"DELETE FROM parts WHERE position = 7", "UPDATE parts SET failed = 0", "UPDATE parts SET call = 3 WHERE call = 4",
		"UPDATE parts SET text_id = tool_id WHERE position = 3", "UPDATE answers SET system_id = output_id"} {
		s := full.clone()
		if tamper(t, s.Path, change); len(must(Verify(s.DB, func() {})).Faults) == 0 {
			t.Errorf("verify missed: %s", change)
		}
	}
}

func TestForgettingAnItemTakesItsConversationsAndNoOthers(t *testing.T) {
	s := agentStudy(t)
	s.log("log", sourceOf("d", "2"), "Another question")
	before := s.clone()
	if effects := s.forget(db.DatasetName, "d", true, "2"); !strings.Contains(effects, "run a 2: "+string(SamePartStays)) {
		t.Errorf("the shared parts are not listed:\n%s", effects)
	}
	s.log("later", sourceOf("d", "2"), "A new question")
	for range 2 {
		s.wantWords("!SAID a/2", "!SAID b/2", "!SAID log0", "!SAID later0", "!"+sourceOf("d", "2"))
		wantEqual(t, "runs", s.conversations("a")+", "+s.conversations("b"), "a/1 forgotten a/3, b/1 forgotten b/3")
		wantEqual(t, "logs", s.conversations("log")+", "+s.conversations("later"), "forgotten log1, forgotten later1")
		wantEqual(t, "cache", s.cached("a")+" "+s.cached("b"), "13 13")
		s.merge(before)
	}
}

func TestForgettingARunTakesItsConversationsThoughAnotherEndsAlike(t *testing.T) {
	for _, onlyText := range []bool{false, true} {
		s := agentStudy(t)
		before := s.clone()
		s.forget(db.RunName, "a", onlyText)
		fromCopy := s.share(Sharing{}) // which has no tombstones of answers
		for _, s := range []study{s, fromCopy} {
			s.wantWords("!SAID a/")
			s.merge(before)
			s.wantWords("!SAID a/")
			wantEqual(t, "the other run", s.conversations("b"), "b/1 b/2 b/3")
			wantEqual(t, "cache", s.cached("a")+"|"+s.cached("b"), "|123")
		}
		s.forget(db.RunName, "b", onlyText)
		s.wantWords("!SAID", "!SYSTEM", "!TOOL_")
		s.log("later", "A new question")
		wantEqual(t, "a later import", s.conversations("later"), "later0")
	}
}

func TestAnEqualConversationOfAnotherRunStaysCached(t *testing.T) {
	s := agentStudy(t)
	s.agent("again", "d", "a")
	s.forget(db.RunName, "a", false)
	wantEqual(t, "the other run", s.conversations("again")+" "+s.cached("again"), "a/1 a/2 a/3 123")
}

func TestAJudgesReplyGoesWithTheConversationThatItRead(t *testing.T) {
	for _, onlyText := range []bool{false, true} {
		s := agentStudy(t)
		for _, run := range []string{"a", "b"} {
			s.write(func(tx *db.Tx) error {
				reply := "It called with SAID " + run + "/1"
				_, err := tx.Record(&db.Record{Step: db.Step{Kind: "score", Name: run, Inputs: []db.Input{{Role: "run", Ref: s.version(db.RunName, run).Ref}}},
					Remarks: []db.Remark{{Item: "1", Kind: db.RemarkExplanation, Text: tx.StoreText(reply)}}})
				return cmp.Or(err, tx.CacheAnswers([]*db.Answer{{Key: db.HashOf("judge of "+run, "1"), Item: "1", Input: tx.StoreText("Done"),
					Remarks: tx.StoreText(string(db.JSON(map[string]string{"reply": reply})))}}))
			})
		}
		s.forget(db.RunName, "a", onlyText)
		s.wantWords("!SAID a/")
		wantEqual(t, "the other run's judge", s.cached("judge of b"), "1")
	}
}

func TestASystemPromptInEveryInputTiesNoItemsTogether(t *testing.T) {
	s := newStudy(t)
	for _, name := range []string{"d", "e"} {
		s.write(func(tx *db.Tx) error {
			b := tx.NewDataset(db.Step{Kind: "import", Name: name}, db.Dataset{})
			for _, item := range studyItems {
				messages := []map[string]string{{"role": "system", "content": systemPrompt}, {"role": "user", "content": sourceOf(name, item)}}
				check(t, b.AddItem(db.Member{Item: item, Input: tx.StoreText(string(db.JSON(messages)))}))
			}
			_, err := b.Save()
			return err
		})
		s.agent("on-"+name, name, name)
	}
	s.forget(db.DatasetName, "d", true, "1")
	wantEqual(t, "conversations", s.conversations("on-d")+", "+s.conversations("on-e"), "forgotten d/2 d/3, e/1 e/2 e/3")
	wantEqual(t, "cache", s.cached("on-d")+" "+s.cached("on-e"), "23 123")
}
