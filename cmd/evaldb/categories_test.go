package main

import (
	"fmt"
	"strings"
	"testing"

	"evaldb/internal/chatapi/chattest"
)

// sorts is a judge that goes by the number in the output, and cannot decide on 12.
func sorts(r chattest.Request) chattest.Response {
	var n int
	if _, err := fmt.Sscanf(r.Prompt, "Sort %d", &n); err != nil {
		return r.Say("yes")
	} else if n == 12 {
		return r.Say("Category: wrong_tool, other")
	}
	return r.Say("It went astray.\nCategory: " + []string{"wrong tool", "gave up", "other"}[n%3])
}

// newSortingProject has two runs of 60 items, 20 of them on law. old fails every fourth, and new every second.
func newSortingProject(t *testing.T) modelProject {
	m := newModelProject(t, 1, sorts)
	for run, every := range map[string]int{"old": 4, "new": 2} {
		table := "id,input,subject,output,correct\n"
		for i := range 60 {
			table += fmt.Sprintf("q%d,Q%[1]d,%s,%[1]d %[3]s,%d\n", i, []string{"law", "art", "art"}[i/20], run, min(i%every, 1))
		}
		m.write(run+".csv", table)
		m.run("import", run+".csv")
	}
	m.write("sort.yaml", "metric: failure\ncategories: [wrong_tool, gave up, other]\n"+m.backend("prompt: 'Sort {{output}}'"))
	m.write("good.yaml", "metric: good\nchoices: {yes: 1, no: 0}\n"+m.backend("prompt: 'Good? {{output}}'"))
	return m
}

func TestCategoriesActAsAField(t *testing.T) {
	m := newSortingProject(t)
	m.wantIn(m.pays(60, "score", "new", "--judge", "sort.yaml"), "no verdict on q12")
	m.wantRows("SELECT metric, direction, round(value * n), n FROM summaries WHERE metric LIKE 'failure%' ORDER BY 1",
		"failure.gave up,neither,20,59; failure.other,neither,20,59; failure.wrong_tool,neither,19,59")
	m.wantIn(m.run("query", "fields", "run=new"), "gave up, other, wrong_tool")
	if shown := m.run("show", "new", "--where", "failure=wrong_tool", "--limit", "0"); strings.Count(shown, "Category: wrong tool") != 19 || strings.Contains(shown, "Category: other") {
		t.Errorf("show gives:\n%s", shown)
	}

	// Only the candidate was sorted. A category's items are counted and never tested, though 15 losses would be significant.
	m.wantRows("SELECT slice, n, verdict, p FROM compare('old', 'new', by='failure', metric='correct') WHERE slice IN ('other', 'wrong_tool') ORDER BY 1", "other,20,untested,; wrong_tool,19,untested,")
	m.exits(5, "compare", "old", "new", "--where", "failure!=none", "--gate", "correct=0.01")
	m.exits(5, "compare", "old", "new", "--where", "failure!=none", "--gate", "correct=0.9")
	m.exits(4, "compare", "old", "new", "--by", "failure", "--gate", "correct=0.01")

	m.pays(60, "score", "old", "--judge", "sort.yaml")
	m.wantRows("SELECT n, verdict FROM compare('old', 'new', metric='failure.other')", "59,same")
	m.run("share", "copy.db")
	m.wantIn(m.run("--db", "copy.db", "query", "fields", "run=new"), "gave up, other, wrong_tool")

	m.write("sort.yaml", strings.Replace(m.read("sort.yaml"), "gave up, ", "", 1))
	m.pays(0, "score", "new", "--judge", "sort.yaml")
	m.wantIn(m.run("query", "fields", "run=new", "--format", "csv"), `failure,2,"other, wrong_tool"`)

	for keys, why := range map[string]string{"categories: [one]": "two or more", "categories: [a_b, A b]": "twice", "categories: [a.b, c]": "cannot name", "categories: [a, b]\nscale: [1, 5]": "no scores"} {
		m.write("bad.yaml", "metric: bad\n"+keys+"\n"+m.backend("prompt: '{{output}}'"))
		m.refuses(why, "score", "--judge", "bad.yaml")
	}
}

func TestARepeatedItemHasItsCommonestCategoryAndIsChosenByAny(t *testing.T) {
	m := newSortingProject(t)
	m.write("many.csv", "id,repeat,output\na,1,0\na,2,3\na,3,1\nb,1,0\nb,2,1\nb,3,2\n")
	m.run("import", "many.csv", "--repeat-column", "repeat")
	m.pays(6, "score", "many", "--judge", "sort.yaml")
	m.wantIn(m.run("query", "fields", "run=many", "--format", "csv"), `failure,2,"(mixed), wrong_tool"`)
	m.pays(3, "score", "many", "--judge", "good.yaml", "--where", "failure=other")
	m.wantRows("SELECT item, count(*) FROM repeat_scores WHERE metric = 'good' GROUP BY 1", "b,3")
	for where, want := range map[string]string{"failure=gave up": "2", "failure=other": "1", "failure=(mixed)": "1", "failure!=wrong_tool": "2"} {
		m.wantRows(fmt.Sprintf(`SELECT n FROM leaderboard('failure.other', "where"='%s')`, where), want)
	}
}

func TestAJudgesNewScoringRetiresItsEarlierSeries(t *testing.T) {
	m := newSortingProject(t)
	const current = "SELECT metric FROM summaries WHERE metric LIKE 'fail%' ORDER BY 1"
	m.write("fewer.yaml", strings.Replace(m.read("sort.yaml"), "gave up, ", "", 1))
	m.write("plain.yaml", strings.Replace(m.read("good.yaml"), "metric: good", "metric: failure", 1))
	m.write("inner.yaml", strings.Replace(m.read("good.yaml"), "metric: good", "metric: failure.grave", 1))
	m.run("score", "new", "--judge", "inner.yaml") // another judge's, which stays
	const all = "failure.gave up; failure.grave; failure.other; failure.wrong_tool"
	for i, c := range [][2]string{{"sort", all}, {"fewer", "failure.grave; failure.other; failure.wrong_tool"}, {"plain", "failure; failure.grave"}, {"sort", all}, {"plain", "failure; failure.grave"}} {
		m.run("score", "new", "--judge", c[0]+".yaml")
		m.wantRows(current, c[1])
		m.run("share", fmt.Sprint(i, ".db"), "--with-text")
		m.run("--db", "0.db", "merge", "eval.db")
		m.run("merge", fmt.Sprint(max(i-1, 0), ".db"))
		m.wantRows(current, c[1])
		if here, merged := m.run("sql", current), m.run("--db", "0.db", "sql", current); here != merged {
			t.Errorf("after %s, the merged file has:\n%s", c[0], merged)
		}
		m.run("verify")
		m.run("--db", "0.db", "verify")
	}
}

func TestForgetTakesTheConditionsThatChoseAnItem(t *testing.T) {
	for _, where := range []string{"customer=JO@example.com", "customer!=jo@example.com", "customer~jo"} {
		t.Run(where, func(t *testing.T) {
			m := newSortingProject(t)
			m.write("a.csv", "id,input,customer,output,correct\nx,Where is it?,jo@example.com,Here,1\ny,When?,other,Soon,1\n")
			m.run("import", "a.csv")
			m.run("score", "a", "--judge", "good.yaml", "--where", where, "--where", "correct=1")
			m.run("share", "before.db", "--with-text")
			m.wantIn(m.run("forget", "a", "x", "--yes"), "settings that quote it")
			m.run("merge", "before.db")
			m.run("--db", "before.db", "merge", "eval.db", "--yes")
			m.wantRows("SELECT j.value FROM provenance, json_each(params, '$.where') j", "(forgotten); correct=1")
			for _, file := range []string{"eval.db", "before.db"} {
				if m.run("--db", file, "verify"); strings.Contains(m.read(file), where) {
					t.Errorf("%s still holds %s", file, where)
				}
			}
		})
	}
}

func TestScoreWherePaysForAPartThatNeverPassesForTheRun(t *testing.T) {
	m := newSortingProject(t)
	score := func(calls int, more ...string) string {
		t.Helper()
		return m.pays(calls, append([]string{"score", "old", "new", "--judge", "good.yaml"}, more...)...)
	}
	m.refuses(`no field or metric "topic"`, "score", "new", "--judge", "good.yaml", "--where", "topic=law")
	m.refuses("no condition", "score", "new", "--judge", "good.yaml", "--where", "law")
	m.refuses("needs --judge or --command", "score", "new", "--where", "subject=law")
	m.wantIn(score(0, "--where", "subject=maths"), "none of its outputs meets subject=maths")

	score(40, "--where", "subject=law")
	score(0, "--where", "subject=law")
	m.wantRows("SELECT value, n FROM summaries WHERE metric = 'good'", ",20; ,20")
	m.wantRows("SELECT n, errored_candidate, instr(note, 'only 20 of 60') > 0 FROM compare('old', 'new', metric='good')", "20,0,1")
	m.wantRows("SELECT count(*) FROM failures()", "0")
	m.wantRows("SELECT count(*), count(rank) FROM leaderboard('good')", "2,0")
	m.wantRows("SELECT count(*), count(rank) FROM leaderboard('median(good)')", "2,0")
	m.run("share", "copy.db", "--keep-field", "subject")
	for _, file := range []string{"eval.db", "copy.db"} {
		m.exits(5, "--db", file, "compare", "old", "new", "--gate", "good=0.5")
		m.exits(5, "--db", file, "compare", "old", "new", "--gate", "median(good)=0.9")
		m.exits(0, "--db", file, "compare", "old", "new", "--gate", "good=0.5", "--where", "subject=law")
		m.run("--db", file, "verify")
	}

	// Each run fails other items. Those on law are paid for already.
	score(30, "--where", "correct=0")
	m.wantRows("SELECT verdict, p, instr(note, '15 of 60 in the baseline, 30 in the candidate') > 0 FROM compare('old', 'new', metric='good')", "untested,,1")
	out, errs := m.exits(5, "compare", "old", "new", "--gate", "good=0.5")
	if gate := strings.Join(strings.Fields(out+errs), " "); strings.Contains(gate, "choose the same items") || !strings.Contains(gate, "again without --where") {
		t.Errorf("no condition chooses the same items, but the gate says:\n%s", gate)
	}
	m.wantRows(`SELECT verdict, instr(note, '15 of 30 in the baseline, 30 in the candidate') > 0 FROM compare('old', 'new', metric='good', "where"='correct=0')`, "untested,1")
	score(45, "--where", "correct=0", "--fresh")
	score(50)
	m.exits(0, "compare", "old", "new", "--gate", "good=0.5")
	m.wantIn(score(0, "--where", "correct=0"), "all its items are scored already")
	m.wantRows("SELECT value, n FROM summaries WHERE metric = 'good'", "1,60; 1,60")
}

func TestAProjectSortsOnlyTheFailures(t *testing.T) {
	m := newModelProject(t, 40, func(r chattest.Request) chattest.Response {
		if !strings.HasPrefix(r.Prompt, "Add") {
			return sorts(r)
		} else if firstNumber(r) < 3 {
			return r.Call("", "", "add", "{}")
		}
		return adds(r)
	})
	const project = `imports: [{path: sums.csv, columns: {reference: answer}}]
runs:
  - id: a
    data: {materialization_id: sums}
    %[1]s  - id: b
    data: {materialization_id: sums}
    params: {temperature: 0}
    %[1]sscore:
  metrics: [numeric_match]
  judges:
    - metric: failure
      categories: [wrong_tool, gave up, other]
      where: [%[3]s]
      %[2]sscorecard:
  baseline: a
  candidates: [b]
  primary: [{metric: numeric_match}]
  guards: [{metric: failure.other, max: 0.5}]
`
	write := func(where string) {
		m.write("evaldb.yaml", fmt.Sprintf(project, m.backend("prompt: 'Add {{input}}'"), m.backend("prompt: 'Sort 1 {{conversation}}'"), where))
	}
	write("numeric_match=0")
	m.run("status")
	m.pays(83, "repro")
	m.pays(0, "repro")
	m.run("status", "--check")
	m.wantRows("SELECT run, sum(value) FROM scores WHERE metric = 'failure.gave up' GROUP BY 1", "a,3; b,3")
	m.wantIn(m.read("evaldb.lock"), "on 3 chosen items")
	m.wantRows(`SELECT "check", result FROM scorecard_checks() WHERE "check" IN ('missing values', 'guard')`, "missing values,pass; guard,undecided")
	m.pays(83, "--db", "clone.db", "repro", "--locked")
	write("numeric_mach=0")
	m.refuses(`no field or metric "numeric_mach"`, "repro")
}
