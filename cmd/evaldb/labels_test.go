package main

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Both runs are right on the even items. The judge also passes a third of the others in new, which is wordier.
func TestASheetOfLabelsCorrectsABiasedJudge(t *testing.T) {
	t.Parallel()
	p, tables := newProject(t), map[string]string{}
	for run, flourish := range map[string]string{"old": "", "new": " indeed"} {
		tables[run] = "id,input,output,accuracy\n"
		for i := range 600 {
			passes := i%2 == 0 || flourish != "" && i%3 == 0
			tables[run] += fmt.Sprintf("q%d,Question %[1]d,%s%s,%t\n", i, []string{"right", "wrong"}[i%2], flourish, passes)
		}
	}
	importTables(p, tables)
	p.run("export", "labels", "old", "new", "sheet.csv", "--metric", "human", "--sample", "60")
	p.wantRefusal("holds no label", "import", "sheet.csv")
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(p.read("sheet.csv"), "\ufeff"))).ReadAll()
	if err != nil || len(rows) != 121 || !slices.Equal(rows[0], []string{"id", "input", "output", "human"}) {
		t.Fatalf("%d rows, starting %q: %v", len(rows), rows[0], err)
	}
	// It comes back sorted, with semicolons, as some spreadsheets save it.
	var filled []string
	for _, row := range rows[1:] {
		filled = append(filled, row[0]+";"+row[1]+";"+row[2]+";"+map[bool]string{true: "Pass", false: "FAIL"}[strings.HasPrefix(row[2], "right")])
	}
	slices.Sort(filled)
	sheet := "ID;Input;Output;Human\r\n" + strings.Join(filled, "\r\n")
	p.write("typo.csv", strings.Replace(sheet, "Pass", "Psas", 1))
	p.wantRefusal("Psas", "import", "typo.csv")
	p.write("sheet.csv", sheet)
	p.run("import", "sheet.csv")
	p.wantIn(p.run("import", "sheet.csv", "--format", "csv"), "sheet.csv,human,120,0")
	p.wantIn(p.run("query", "samples", "--format", "csv"), ",60,60,")

	if judged := rowsOf[comparison](p, "compare", "old", "new", "--metric", "accuracy")[0]; judged.Verdict != "better" {
		t.Errorf("by the judge alone: %+v", judged)
	}
	if c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "accuracy", "--corrected-by", "human")[0]; c.Verdict != "inconclusive" || c.CILow > 0 || c.CIHigh > 0.1 {
		t.Errorf("corrected: %+v", c)
	}
	p.exits(statusInsufficient, "compare", "old", "new", "--gate", "accuracy=0.01", "--corrected-by", "human")
	p.wantIn(p.run("query", "agreement", "a=accuracy", "b=human", "run=new"), "1/0: ", "disputed")

	p.write("typo.csv", strings.NewReplacer("Pass", "1", "FAIL", "0").Replace(strings.Replace(sheet, "Pass", "11", 1)))
	p.run("import", "typo.csv")
	p.wantIn(p.run("compare", "old", "new", "--metric", "accuracy", "--corrected-by", "human", "--format", "csv"), "untested", "label of 11 is outside the scale of 0 to 1")

	// A larger sample extends the first.
	p.run("export", "labels", "new", "old", "more.csv", "--sample", "80")
	p.wantRows("SELECT count(DISTINCT item_id) FROM sampled", "80")
}
