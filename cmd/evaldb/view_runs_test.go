//go:build unix

package main

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// expectTexts expects what some elements say, with a bar between each and the next.
func (b *browser) expectTexts(selector, want string) {
	b.t.Helper()
	b.expect(selector, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim()).join("|")`, selector), strconv.QuoteToASCII(want))
}

// expectLinks expects the screen and the state that some links lead to.
func (b *browser) expectLinks(selector, want string) {
	b.t.Helper()
	b.expect(selector, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(a => decodeURIComponent(a.getAttribute("href").slice(2)).replaceAll("&", " ")).join("|")`, selector), strconv.Quote(want))
}

func (b *browser) followLink(selector string) {
	b.t.Helper()
	b.follow(fmt.Sprintf(`document.querySelector(%q).click()`, selector))
}

// rightOn records a run that is right on the first so many of 100 items.
func rightOn(p project, run, task, metric string, right int, cost float64) {
	p.writeLines("run.csv", "id,input,cost_usd,"+metric, 100, func(i int) string {
		return fmt.Sprintf("%s%d,Question %[2]d of %[1]s,%[3]v,%[4]d", task, i, cost, map[bool]int{true: 1}[i < right])
	})
	p.run("import", "run.csv", "--name", run)
}

func TestRunsAreRankedAndCompared(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.write("plain.csv", "id,input,output\na,Hello,Hi\n")
	p.run("import", "plain.csv", "--name", "texts", "--as", "dataset")
	address, _ := p.view()
	b.inspect(address)
	b.shows(".lead", "No runs yet")
	b.inspect(address + "history")
	b.shows("main", "no runs yet")

	// The viewer holds no lock, and sees what is recorded beside it.
	p.run("import", "plain.csv", "--name", "<b class=planted>", "--as", "run")
	rightOn(p, "first", "q", "correct", 40, 0.01)
	rightOn(p, "second", "q", "correct", 79, 0.02)
	rightOn(p, "third", "q", "correct", 80, 0.0201)
	rightOn(p, "poor", "w", "passed", 10, 0.01)
	rightOn(p, "fine", "w", "passed", 90, 0.02)
	rightOn(p, "single", "x", "resolved", 55, 0.01)
	b.inspect(address)
	b.expectTexts(".board h2", "third leads, but second may be as good|fine is best on passed")
	b.expectTexts(".board .rank", "1–2|1–2|3|1|2")
	b.expectTexts(".tied .name", "third|second")
	b.expectTexts(".board .figure", "80.0%|79.0%|40.0%|90.0%|10.0%")
	b.expectTexts(".board .badge.good", "best")
	b.expectTexts("#alone :is(.name, .figure), #unscored .name", "single|55.0%|<b class=planted>")
	b.expectLinks(".tied .name", "compare?baseline=first candidate=third metric=correct|compare?baseline=first candidate=second metric=correct")
	b.until(`document.querySelectorAll(".chart a text").length == 5`)
	b.expect("labels that overprint", `[...document.querySelectorAll(".chart text")].map(t => t.getBoundingClientRect()).filter(r => r.width).filter((r, i, all) =>
		all.some((o, j) => i != j && r.left < o.right && o.left < r.right && r.top + 1 < o.bottom && o.top + 1 < r.bottom)).length`, "0")
	b.expect("the fold", `document.querySelector("#contents").open = true`, "true")
	b.until(`document.querySelector("#contents table")`)
	b.shows("#contents", "texts")

	b.followLink(".board .menu a[href*='baseline=second']")
	b.expect("the ticks", `[...document.querySelector(".board form").querySelectorAll("[type=checkbox]")].map(box => box.click()).length`, "2")
	b.shows(".board button", "baseline second")
	b.followLink(".board button")
	b.expect("the comparison", `location.search.replaceAll("&", " ")`, `"?baseline=second metric=correct candidate=third candidate=first"`)

	// A metric that only some runs have leaves the others on their own.
	b.open(address + "?metric=passed")
	b.expectTexts(".board .figure", "80.0%|79.0%|40.0%|90.0%|10.0%")
	b.open(address + "?metric=cost_usd")
	b.expectTexts("#board1 ~ form .figure", "$0.0100|$0.0200|$0.0201")
}

func TestSuitesAreRankedOverall(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	for i, suite := range []string{"old", "new"} {
		rightOn(p, suite+".law", "l", "correct", 60-10*i, 0.01)
		rightOn(p, suite+".math", "m", "passed", 20+70*i, 0.01)
	}
	address, _ := p.view()
	b.inspect(address)
	const overall = ".runs > .columns "
	b.expectTexts(overall+".board h2", "new is best overall")
	b.expectTexts(overall+"tbody .number :is(a, b)", "70.0%|50.0%|90.0%|40.0%|60.0%|20.0%")
	b.expectLinks(overall+"tbody:first-of-type a", "compare?baseline=old.* candidate=new.* metric=main|"+
		"compare?baseline=old.law candidate=new.law metric=correct|compare?baseline=old.math candidate=new.math metric=passed")
	b.expectTexts(".tasks .board h2", "old is best on correct|new is best on passed")
}

func TestASuiteThatLacksATaskSaysSo(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	rights := map[string]int{"old.law": 50, "old.math": 20, "old.code": 20, "mid.law": 60, "mid.math": 50, "mid.code": 40, "part.math": 90, "part.code": 80, "tiny.math": 10}
	for _, run := range slices.Sorted(maps.Keys(rights)) {
		_, task, _ := strings.Cut(run, ".")
		rightOn(p, run, task, "correct", rights[run], 0.01)
	}
	address, _ := p.view()
	b.inspect(address + "?baseline=old.*")
	const overall = ".runs > * > .board "
	b.expectTexts(overall+"h2", "mid is best of those that can be ranked")
	b.shows(overall+"table", "not ranked: it has no score for code, law")
	b.expectTexts(overall+"tr:has(.name[href*='baseline=part']) :is(small, .number > *)", "not ranked: it has no score for law|||80.0%|90.0%")
	b.expectTexts(".tasks > summary .soft, #alone", "3 tasks")

	b.inspect(address + "compare?baseline=old.*&candidate=part.*&metric=correct")
	b.expectTexts("h1", "part.* is better than old.* on correct, with law left out")
	b.expectTexts(".counts a", "130 better|0 worse|70 unchanged|0 errored|1 task left out")
	b.shows("#fairness", "only old.* has them: law")
	b.inspect(address + "compare?baseline=old.*&candidate=part.*&candidate=mid.*&metric=correct")
	b.expectTexts("h1", "Against old.* on correct, part.* is better (with law left out) and mid.* is better")
	b.until(`document.querySelector("#ranking")`)
	b.expectTexts("#ranking tbody :is(th, .badge)", "mid.*|best|old.*|worse|part.*|other items or tasks")
}

func TestRunsApplyWhatIsChosen(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	for _, run := range []struct {
		name  string
		right int
	}{{"first", 10}, {"second", 30}, {"third", 31}} {
		p.writeLines("run.csv", "id,input,topic,correct", 100, func(i int) string {
			return fmt.Sprintf("q%d,Question %[1]d,%s,%d", i, map[bool]string{true: "billing", false: "other"}[i < 50], map[bool]int{true: 1}[i < run.right])
		})
		p.run("import", "run.csv", "--name", run.name)
	}
	address, _ := p.view()
	b.inspect(address + "?where=topic%3Dbilling&unchanged=true")
	b.expectTexts(".board .figure", "62.0%|60.0%|20.0%")
	b.expectTexts(".chips a", "topic = billing ×|unchanged items only not applied here ×")
	b.expectLinks(".board tbody:first-of-type tr:nth-child(2) .name", "compare?baseline=first candidate=third metric=correct unchanged=true where=topic=billing")
	b.followLink(".board .figure")
	b.expectTexts(".headline b, #shaped b", "31.0%|topic = billing")

	b.open(address + "?where=topic%3Dbilling")
	b.expect("the ticks", `[...document.querySelectorAll(".board [type=checkbox]")].map(box => box.click()).length`, "2")
	b.followLink(".board button")
	b.until(`document.querySelector("#ranking")`)
	b.expectTexts("#ranking tbody :is(.number, .badge)", "62.0%|leads|60.0%|inconclusive|20.0%|worse")
	b.followLink(".figures a")
	b.expectTexts(".headline b, #shaped b", "10.0%|topic = billing")

	b.open(address + "?reduce=pass@2")
	b.expectTexts(".board :is(h2, .warn)", "None of these runs has a figure for correct")
	b.open(address + "?where=topic%3Dbilling")
	b.followLink(".chips a")
	b.expectTexts(".board .figure", "31.0%|30.0%|10.0%")
	b.followLink(".board .figure")
	b.expectTexts(".headline b, #shaped", "31.0%")
}

func TestABoardsNotesNameTheirRuns(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.writeLines("flaky.csv", "id,input,correct,error", 100, func(i int) string {
		if i < 4 {
			return fmt.Sprintf("q%d,Question %[1]d of q,,timeout", i)
		}
		return fmt.Sprintf("q%d,Question %[1]d of q,%d,", i, map[bool]int{true: 1}[i < 78])
	})
	p.run("import", "flaky.csv")
	rightOn(p, "steady", "q", "correct", 72, 0.01)
	address, _ := p.view()
	b.inspect(address)
	b.expect("the notes", `document.querySelector(".board table").textContent.match(/items with an error: .*?steady|the (baseline|candidate)/g)`, `["items with an error: 4 in flaky, 0 in steady"]`)
}

func TestCompareLeadsToTheItemsOfARunWithoutScores(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.write("plain.csv", "id,input,output\na,Hello,Hi there\n")
	p.run("import", "plain.csv", "--as", "run")
	address, _ := p.view()
	b.inspect(address + "compare")
	b.expectTexts("h1, .problem", "There are no scores to compare yet")
	b.followLink("#unscored a")
	b.shows("main", "Hi there")
}

func TestManyRunsFollowThePage(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.writeLines("runs.csv", "run,id,correct", 120*4, func(i int) string { return fmt.Sprintf("m%03d,q%d,%d", i/4, i%4, min(1, i/4)) })
	p.run("import", "runs.csv")
	address, _ := p.view()
	b.inspect(address)
	b.expect("the leaders and the baseline", `document.querySelectorAll(".board .name").length`, "13")
	b.expectTexts(".name:has(+ .cool)", "m000")
	b.followLink(".ticked a")
	b.until(`document.querySelectorAll(".board .name").length == 120`)
}

func TestTheStoredRecommendationComesFirst(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.run("demo", "writing")
	address, _ := p.view("--db", "evaldb-demo/eval.db")
	b.inspect(address)
	b.expectTexts(".runs > h1 + #advice h2", "Adopt careful in place of checker adopt|Reject bold, and keep checker reject")
	// The rules' baseline is a reference, which no leaderboard would take unasked.
	b.expectTexts(".board tbody th :is(.name, .badge)", "bold|reject|careful|adopt|checker|baseline")
	b.expectLinks(".advice a", "compare?baseline=checker candidate=careful metric=edit_f05|compare?baseline=checker candidate=bold metric=edit_f05")
}

func TestHistoryMarksWhereARunChanged(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	rightOn(p, "once", "q", "correct", 50, 0.01)
	for _, right := range []int{80, 81, 40} {
		rightOn(p, "<b class=planted>", "q", "correct", right, 0.01)
	}
	rightOn(p, "<b class=planted>", "other", "correct", 70, 0.01)
	address, _ := p.view()
	b.inspect(address + "history")
	const correct = ".history section:first-of-type "
	b.expectTexts(correct+".figure", "70.0%|40.0%|81.0%|80.0%")
	b.expectTexts(correct+":is(.chart a text, .badge)", "worse|worse")
	b.expectTexts(correct+".step", "The change is from the mean of Nos. 1–2 to No. 3, on the items that they share.")
	b.shows(correct+"tbody", "−40.5 points")
	// The last recording has other items, so it has no comparison.
	b.expectLinks(correct+"td a.soft", "compare?baseline=<b+class=planted>@2 candidate=<b+class=planted>@3 metric=correct|"+
		"compare?baseline=<b+class=planted>@1 candidate=<b+class=planted>@2 metric=correct")
	b.followLink(correct + "tr:last-child .figure")
	b.shows("#traced", "80.0%")
	b.inspect(address + "history?baseline=gone&candidate=once&metric=absent")
	b.expectTexts(".figure", "50.0%|$0.0100")
	b.inspect(address + "history?run=onec")
	b.shows(".problem", `did you mean "once"`)
}

func TestAFigureIsTracedAtAnySize(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	prompt := "First line" + planted + "\n" + fmt.Sprintf("%01200d", 7)
	p.writeLines("questions.csv", "id,input", 600, func(i int) string { return fmt.Sprintf("q%03d,Q%[1]d", i) })
	p.run("import", "questions.csv", "--as", "dataset")
	for name, wrongFrom := range map[string]int{"gold": 450, "silver": 150} {
		p.writeLines(name+".csv", "id,output", 600, func(i int) string { return fmt.Sprintf("q%03d,Q%d", i, i+i/wrongFrom) })
		p.run("import", name+".csv", "--as", "reference")
	}
	p.write("echo.yaml", fmt.Sprintf("id: echo\ndata: {materialization_id: questions}\nbackend: {type: command, command: [sed, 's/\"text\":/ \"output\":/']}\nparams: {prompt: %q}\n", prompt))
	p.run("run", "echo.yaml")
	for _, reference := range []string{"gold", "silver"} {
		p.run("score", "echo", "--reference", reference, "--metric", "exact_match")
	}
	address, _ := p.view()
	b.inspect(address + "history?run=echo")
	b.shows("table", "exact_match against silver")
	b.inspect(address + "trace?run=echo")
	b.followLink("#figures a[href*=silver]")
	b.inspect(address + "trace?metric=exact_match&reference=silver&run=echo")
	b.expectTexts(".headline b", "25.0%")
	b.shows("#scorer", "silver")
	b.shows(".again", "run=echo@1 metric=exact_match reference=silver")
	b.expectLinks("#items tr:first-child th a", "items?baseline=echo key=q150 metric=exact_match reference=silver")
	b.followLink("#items [data-key=j]")
	b.shows("#items", "26 to 50 of 600")
	b.expectTexts("#items tr:first-child a", "q175|0")
	b.followLink("#items td a")
	b.shows("main", "Q176")
	b.expectTexts(".headline b", "0")
	b.followLink("#scorer h2 a")
	b.shows("#figures", "25.0%")

	b.inspect(address + "trace?step=echo")
	b.expectTexts("#traced dt", "commit|recorded")
	b.shows("#settings", `sed 's/"text":/ "output":/'`)
	b.expect("the whole prompt", fmt.Sprintf(`[...document.querySelectorAll("#settings pre")].some(pre => pre.innerText == %q)`, prompt), "true")
	b.shows("#figures", "75.0%")
	b.shows("#behind", "questions.csv")
	b.inspect(address + "trace?run=echo&item=" + url.QueryEscape(planted))
	b.shows(".problem", "has no item")
	b.shows("#settings", "sed")
}
