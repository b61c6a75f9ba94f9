package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"evaldb/db"
	"evaldb/internal/notes"
	"evaldb/queries"
)

// compareNotes are the notes of a comparison as data. A check that one is absent then outlasts its rewording.
func (p project) compareNotes(baseline, candidate, metric string) notes.List {
	p.t.Helper()
	file, err := db.Open(p.t.Context(), filepath.Join(p.dir, "eval.db"), db.ReadOnly, db.Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	defer file.Close()
	args := queries.Args{}
	args.Set("baseline", baseline)
	args.Set("candidate", candidate)
	args.Set("metric", metric)
	rows, err := queries.Ask(p.t.Context(), file, "compare", args)
	if err != nil {
		p.t.Fatal(err)
	}
	list := notes.Parse(rows.Select("notes").Rows[0][0].String())
	return list
}

func hasCode(list notes.List, code notes.Code) bool {
	return slices.ContainsFunc(list, func(n notes.Note) bool { return n.Code == code })
}

func notesAnotherPrompt(list notes.List) bool {
	return hasCode(list, "reprompted") || slices.ContainsFunc(list, func(n notes.Note) bool {
		return n.Code == "condition_differs" && strings.Contains(n.Text("condition"), "prompt")
	})
}

func TestFewerRepeatsThroughoutAreNoLoss(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for name, rows := range map[string]int{"thrice": 12, "twice": 8, "uneven": 10} {
		p.writeLines(name+".csv", "id,repeat,correct", rows, func(row int) string { return fmt.Sprintf("q%d,%d,%d", row%4, row/4, row%3%2) })
		p.run("import", name+".csv")
	}
	for candidate, lost := range map[string]bool{"twice": false, "uneven": true} {
		if list := p.compareNotes("thrice", candidate, "correct"); hasCode(list, "lost_repeats") != lost || hasCode(list, "only_in") || hasCode(list, "in_neither") {
			t.Errorf("%s should lose repeats (%t) and no item: %s", candidate, lost, list)
		}
	}
}
