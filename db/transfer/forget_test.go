package transfer

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"evaldb/db"
)

func TestForgetAnItem(t *testing.T) {
	s := fullStudy(t)
	before, figures := s.clone(), s.figures()
	must(PreviewForget(s.DB, Target{Versions: []db.Version{s.version(db.DatasetName, "d")}, Text: true}))
	if !bytes.Equal(must(os.ReadFile(s.Path)), must(os.ReadFile(before.Path))) {
		t.Fatal("a preview changed the file")
	}
	wantEqual(t, "effects", s.forget(db.DatasetName, "d", true, "1", "2"), `dataset d 2: text forgotten
run a 2: text forgotten
run b 2: text forgotten
run c 1: holds an equal output or metadata, which stays
cache answers of producers and scorers 4: removed
items types, clusters, tags and labellers 2: private ones forgotten`)
	for when, bringBack := range []func(){
		func() {},
		func() { s.merge(before) },
		func() { s.dataset("d") },
		func() { before.run("later", "d", "OUTPUT of a run made elsewhere"); s.merge(before) },
	} {
		bringBack()
		s.wantIntact()
		s.wantWords("!d/1", "!d/2", "!OUTPUT a/1", "!OUTPUT b/1", "!made elsewhere", "SOURCE d/3", "SOURCE e/1")
		wantEqual(t, fmt.Sprint("a, at ", when), s.outputs("a"), "forgotten, forgotten, OUTPUT a/3")
		wantEqual(t, "another dataset's yes", s.outputs("c"), "OUTPUT c/1, yes, OUTPUT c/3")
		wantEqual(t, "equal outputs", s.equalOutputs("a", "b"), "2")
		if when < 3 {
			wantEqual(t, "figures", s.figures(), figures)
		}
	}
}

func TestAForgottenOutputDoesNotBanItsWords(t *testing.T) {
	s := newStudy(t)
	s.dataset("d")
	s.run("a", "d", "yes")
	s.forget(db.DatasetName, "d", true)
	s.wantWords("!TITLE", "!yes", "!SOURCE", "!META", "!PASSAGE")
	s.dataset("e")
	s.run("c", "e", "yes")
	wantEqual(t, "c", s.outputs("c"), "yes, OUTPUT c/2, OUTPUT c/3")
}

func TestForgetReachesEveryHolderOfTheSameInput(t *testing.T) {
	s := fullStudy(t)
	source := sourceOf("d", "1")
	s.run("copying", "e", source)
	s.write(func(tx *db.Tx) error {
		settings := map[string]any{"settings": map[string]string{"prompt": "For example: " + source, "name": source[:20], "system": "of some length"}}
		b := tx.NewRun(db.Step{Kind: "import", Name: "log", Params: db.JSON(settings)}, db.Run{Role: db.RoleRun})
		check(t, b.AddResult(db.Result{Member: db.Member{Item: "other key", Input: tx.StoreText(source)}, Error: tx.StoreLooseText("ERROR about it")}))
		must(b.Save())
		must(tx.SaveQuery(db.SavedQuery{Name: "quoting", SQL: "SELECT '" + source + "'"}))
		return tx.CacheAnswers([]*db.Answer{{Key: db.HashOf("scorer"), Item: "1", Input: tx.StoreText("OUTPUT a/1"), Output: tx.StoreLooseText("VERDICT")}})
	})
	before := s.clone()
	wantEqual(t, "effects", s.forget(db.DatasetName, "d", true, "1"), `dataset d 1: text forgotten
run a 1: text forgotten
run b 1: text forgotten
run log 1: holds the same text, which is forgotten too
run copying 1: holds the same text, which is forgotten too
cache answers of producers and scorers 4: removed
items types, clusters, tags and labellers 1: private ones forgotten
run log 0: settings that quote it forgotten
saved query quoting 0: removed`)
	fresh := newStudy(t)
	fresh.merge(s.share(Sharing{Runs: []db.Version{s.version(db.RunName, "a")}}), before)
	s.merge(before)
	for _, file := range []study{s, fresh} {
		file.wantWords("!SOURCE d/1", "!ERROR", "!VERDICT", "!OUTPUT a/1", `"system":"of some length"`, "SOURCE e/1")
	}
}

func TestForgetARun(t *testing.T) {
	s := fullStudy(t)
	before := s.clone()
	wantEqual(t, "effects", s.forget(db.RunName, "a", false), "run a 3: removed\nscore a 0: removed\ncache answers of producers and scorers 2: removed")
	s.merge(before)
	s.wantWords("!OUTPUT a", "!PROMPT a", "!judged", "OUTPUT b/1", "yes")
	_, err := s.Resolve(db.RunName, "a")
	wantError(t, err, "was forgotten on")

	s.run("a", "d", "a new attempt")
	wantRows(t, s.DB, "SELECT version FROM versions WHERE name = 'a'", "2")
	s.run("a", "d", "", "yes")
	s.merge(before)
	wantEqual(t, "recorded again on purpose", s.outputs("a"), "OUTPUT a/1, yes, OUTPUT a/3")
}

func TestForgetTheTextOfARunSparesItsDataset(t *testing.T) {
	s := fullStudy(t)
	before := s.clone()
	s.forget(db.RunName, "a", true)
	s.merge(before)
	s.wantWords("!OUTPUT a", "SOURCE d/1", "OUTPUT b/1")
	wantEqual(t, "figures", s.figures(), before.figures())

	imported := sampleItem{key: "9", output: "IMPORTED"}
	saveRun(t, s.DB, "log", imported)
	s.forget(db.RunName, "log", true)
	saveRun(t, s.DB, "log", imported)
	s.wantIntact()
	s.wantWords("!IMPORTED", "!question 9")

	// Another run's results on the same question were not asked for.
	saveRun(t, s.DB, "other", sampleItem{key: "9", output: "LATER"})
	s.wantIntact()
	s.wantWords("!IMPORTED", "question 9", "LATER")
}

func TestForgetDoesNotHideAnEditByHand(t *testing.T) {
	s := fullStudy(t)
	tamper(t, s.Path, "UPDATE steps SET git_commit = 'made up' WHERE name = 'b'")
	must(Forget(s.DB, Target{Versions: []db.Version{s.version(db.DatasetName, "d")}, Text: true}))
	s.wantWords("!OUTPUT b")
	wantEqual(t, "faults", fmt.Sprint(must(Verify(s.DB, func() {})).Faults), "[{run b its settings, name, source, commit or time were changed false}]")
}
