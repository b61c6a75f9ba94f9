package main

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// joinedEdits joins on every kind of ID, and shows none.
const joinedEdits = `SELECT o.run, o.item, s.start_byte, s.position, o.outcome, o.basis, d.review, d.outcome AS decided, d.review_seconds,
	(SELECT count(*) FROM review_ratings WHERE 'proposal:v1:' || lower(hex(subject)) = o.proposal_id) AS ratings
FROM outcomes o JOIN suggestions s USING (run, item, proposal_id) LEFT JOIN decisions d ON d.proposal_id = o.decided_as
ORDER BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10`

const everyID = `SELECT key AS item, lower(hex(id_of_edit)) AS id FROM (
	SELECT item_id, record AS id_of_edit FROM matched_records UNION SELECT item_id, suggestion FROM matched_members
	UNION SELECT item_id, proposal FROM review_decisions UNION SELECT item_id, subject FROM review_ratings)
JOIN items ON items.id = item_id ORDER BY 1, 2`

type editID struct{ Item, ID string }

func (p project) csvOf(query, file string) string {
	p.t.Helper()
	p.run("verify", "--db", file)
	return p.run("sql", query, "--format", "csv", "--db", file)
}

// wantIDs checks that a file's bytes have just the IDs of the items that are to be kept.
func (p project) wantIDs(file string, ids []editID, kept func(item string) bool) {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, file))
	if err != nil || len(ids) == 0 {
		p.t.Fatal(err, len(ids))
	}
	for _, id := range ids {
		if raw, _ := hex.DecodeString(id.ID); strings.Contains(string(content), string(raw)) != kept(id.Item) {
			p.t.Fatalf("%s: the ID %s of %s should be kept: %v", file, id.ID, id.Item, kept(id.Item))
		}
	}
}

func TestStandInsHideIDsAndStillJoin(t *testing.T) {
	t.Parallel()
	p := demoProject(t, "writing")
	ids, joined, listed := rowsOf[editID](p, "sql", everyID), p.csvOf(joinedEdits, "eval.db"), p.csvOf(everyID, "eval.db")
	wantSame := func(file string, withIDs bool) {
		t.Helper()
		if p.csvOf(joinedEdits, file) != joined || (p.csvOf(everyID, file) == listed) != withIDs {
			t.Errorf("%s: the joins differ, or it should have the IDs: %v", file, withIDs)
		}
	}
	runs := rowsOf[struct{ Run string }](p, "sql", "SELECT DISTINCT run FROM outcomes WHERE decided_as IS NOT NULL")
	if len(runs) < 2 {
		t.Fatalf("the demo needs two reviewed runs: %v", runs)
	}
	p.run("share", "shared.db")
	p.wantIDs("shared.db", ids, func(string) bool { return false })
	wantSame("shared.db", false)

	// Each copy has stand-ins of its own, and the review that both have links them.
	p.run("share", "copies.db", runs[0].Run)
	p.run("merge", "shared.db", "--db", "copies.db")
	wantSame("copies.db", false)
	p.run("merge", "eval.db", "--db", "copies.db")
	wantSame("copies.db", true)

	p.run("share", "one.db", runs[0].Run, "--with-text")
	p.run("merge", "shared.db", "one.db", "--db", "copy-first.db")
	p.run("merge", "one.db", "shared.db", "--db", "full-first.db")
	wantSame("copy-first.db", false)
	wantSame("full-first.db", false)
	p.run("merge", "shared.db")
	wantSame("eval.db", true)

	// The review that came with the run checker has its name, and goes with it.
	if removed := p.run("forget", "checker", "--yes", "--format", "csv", "--db", "copies.db"); !strings.Contains(removed, "checker,review,") {
		t.Errorf("forget checker:\n%s", removed)
	}
	p.run("forget", "handbook", "keys", "--yes", "--db", "one.db")
	p.run("merge", "eval.db", "--db", "one.db")
	p.run("merge", "eval.db", "--db", "one.db")
	p.wantIDs("one.db", ids, func(item string) bool { return item != "keys" })
	wantSame("one.db", false)
}

// rejectingSheet rejects each of a run's proposals, and rates it as changing a fact.
func (p project) rejectingSheet(run string) string {
	sheet := "document,proposal_id,ticket,decision,factual\n"
	for _, row := range rowsOf[struct{ Document, ProposalID, Ticket string }](p, "export", "proposals", run) {
		sheet += row.Document + "," + row.ProposalID + "," + row.Ticket + ",rejected,fail\n"
	}
	return sheet
}

func TestAReviewIsImportedAgainOrRemoved(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("drafts/before/a.md", "He go home.\n\nShe wait there.\n")
	p.write("drafts/after/a.md", "He go home.\n\nShe wait there!\n")
	p.write("mine.csv", "id,output\na,\"He goes home.\n\nShe waits there.\n\"\n")
	p.run("import", "drafts")
	p.run("import", "mine.csv", "--on", "drafts")
	p.run("score")
	unreviewed := p.csvOf(joinedEdits, "eval.db")
	rejected := p.rejectingSheet("mine")
	p.write("checked.csv", rejected)
	p.run("import", "checked.csv")
	p.run("score")
	reviewed, listed := p.csvOf(joinedEdits, "eval.db"), p.csvOf(everyID, "eval.db")
	p.run("share", "shared.db")
	p.run("share", "full.db", "--with-text")

	// With its ratings withheld, a review cannot be matched or added to. Importing it again restores it.
	p.run("import", "drafts", "--db", "shared.db")
	p.run("import", "mine.csv", "--on", "drafts", "--db", "shared.db")
	p.wantRefusal("its ratings cannot be matched", "score", "mine", "--db", "shared.db")
	p.write("checked.csv", strings.ReplaceAll(rejected, "rejected", "accepted"))
	p.wantRefusal("nothing can be added to it", "import", "checked.csv", "--db", "shared.db")
	p.write("checked.csv", rejected)
	p.run("import", "checked.csv", "--db", "shared.db")
	p.run("score", "--db", "shared.db")
	p.run("forget", "drafts", "--yes", "--db", "full.db")
	p.run("import", "checked.csv", "--db", "full.db")
	for _, file := range []string{"shared.db", "full.db"} {
		if got := p.csvOf(joinedEdits, file); got != reviewed || p.csvOf("SELECT count(*) AS n FROM decisions", file) != "n\n2\n" {
			t.Errorf("%s after a second import:\n%s", file, got)
		}
	}

	p.run("merge", "eval.db", "--db", "shared.db")
	if p.csvOf(everyID, "shared.db") != listed {
		t.Error("the IDs were not restored")
	}
	p.exits(statusUsage, "forget", "checked", "--text", "--yes")
	p.run("forget", "checked", "--yes")
	p.run("merge", "shared.db")
	if got := p.csvOf(joinedEdits, "eval.db"); got != unreviewed || got == reviewed {
		t.Errorf("without the review:\n%s", got)
	}
}
