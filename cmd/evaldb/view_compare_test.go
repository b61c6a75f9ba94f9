//go:build unix

package main

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// linksTo checks some names and values of a link's address.
func (b *browser) linksTo(selector string, pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.expect(selector+" "+pairs[i], fmt.Sprintf(`new URL(document.querySelector(%q).href).searchParams.getAll(%q).join()`, selector, pairs[i]), fmt.Sprintf("%q", pairs[i+1]))
	}
}

func TestCompareOpensOnTheVerdictAndItsCounts(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, planted)
	address, _ := p.view()
	const pair = "compare?baseline=old&candidate=new"
	b.inspect(address + pair + "&by=topic")
	b.shows("h1", "new is worse than old on correct, but is better on cost_usd")
	b.shows(".figures", "100% → 66.7% −33.3 points")
	b.shows(".counts", "0 better 20 worse 40 unchanged 0 errored 0 not run")
	b.linksTo(".counts [href]", "metric", "correct", "only", "worse")
	b.linksTo("#metrics .badge.good", "metric", "cost_usd", "only", "better")
	b.linksTo("#metrics .parts tr:last-child th a", "by", "topic", "slice", "t1"+planted)
	b.linksTo(".figures a", "run", "old", "metric", "correct")
	b.shows("#fairness", "The same inputs")
	b.shows(".again", "evaldb compare old new --by topic")
	b.shows("#regressions", "correct: worse on 20 of 60 items")

	b.inspect(address + pair + "&metric=cost_usd&where=" + url.QueryEscape("topic=t0"+planted))
	b.shows(".figures", "$0.0200 → $0.0167")
	b.shows(".counts", "10 better 0 worse 20 unchanged")
	b.linksTo(".counts [href]", "metric", "cost_usd", "where", "topic=t0"+planted)

	b.inspect(address + "compare?baseline=new")
	b.shows("h1", "new scores 66.7% on correct")
	b.shows(".counts", "40 right 20 wrong")
}

func TestCompareCountsItemsAndOffersWhatANoteAdvises(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	// Of 60 items in 15 clusters, new gains on 40, loses on 4, fails on 3 and lacks 2.
	p.writeLines("old.csv", "id,input,cluster,latency_ms,error", 60, func(i int) string { return fmt.Sprintf("q%d,Ask %[1]d,c%d,%d,", i, i%15, 20+i%7) })
	for _, run := range []string{"new", "other"} {
		lines := "id,input,cluster,latency_ms,error\n"
		for line := range strings.Lines(strings.SplitN(p.read("old.csv"), "\n", 2)[1]) {
			cells, i := strings.Split(line, ","), strings.Count(lines, "\n")
			switch {
			case i > 58:
				continue
			case i <= 40:
				cells[3] = "5"
			case i <= 44:
				cells[3] = "27"
			case i <= 47:
				cells[3], cells[4] = "", "timeout\n"
			}
			cells[1] += map[string]string{"other": " again"}[run]
			lines += strings.Join(cells, ",")
		}
		p.write(run+".csv", lines)
	}
	p.runLine("import old.csv new.csv other.csv --cluster-column cluster")
	address, _ := p.view()
	b.inspect(address + "compare?baseline=old&candidate=new")
	b.shows("h1", "new cannot be judged against old on latency_ms")
	b.shows(".counts", "40 better 4 worse 11 unchanged 3 errored 2 not run")
	b.shows("#fairness", "new errored on 3 items")
	b.follow(`(field => { field.value = 30; field.form.submit() })(document.querySelector(".verdict [name=worst]"))`)
	b.shows("h1", "new is better than old on latency_ms")
	b.shows(".again", "--worst latency_ms=30")

	b.inspect(address + "compare?baseline=old&candidate=new&candidate=other&best_effort=true")
	b.shows("h1", "other cannot be judged for errors (not like for like)")
	b.shows(".one + .one h2", "Not like for like: other")
	b.shows("#fairness", "Not like for like. for other")
}

func TestCompareLeadsToTheTaskThatFell(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	// Every task has items that were lost, but only law falls.
	for run, isRight := range map[string]func(int) bool{
		"a.code": func(i int) bool { return i < 30 }, "b.code": func(i int) bool { return i > 8 },
		"a.art": func(i int) bool { return i < 30 }, "b.art": func(i int) bool { return i > 8 },
		"a.law": func(i int) bool { return i < 80 }, "b.law": func(i int) bool { return i < 55 },
	} {
		p.writeLines(run+".csv", "id,input,correct", 100, func(i int) string { return fmt.Sprintf("%d,Ask %s %[1]d,%[3]t", i, run[2:], isRight(i)) })
		p.run("import", run+".csv", "--name", run)
	}
	address, _ := p.view()
	b.inspect(address + "compare?baseline=a.*&candidate=b.*")
	b.shows("h1", "b.* is better than a.* on correct")
	b.shows(".verdict > .but", "It is worse in law (−25.0 points)")
	b.texts(".losing", "") // it would say the same again
	b.linksTo(".verdict > .but a", "slice", "law", "only", "worse", "metric", "correct")
	b.linksTo("#groups td a.soft", "where", "task=law", "only", "worse", "metric", "correct")
	b.linksTo("#metrics .parts tr:last-child th a", "slice", "law")
	b.linksTo("#metrics .parts .number a", "run", "a.art")
	b.expect("the tasks of the worst regressions", `[...document.querySelectorAll("#regressions [data-column=task]")].map(cell => cell.textContent).join()`, `"law,law,law,law,law"`)
	b.linksTo("#regressions td a", "slice", "law", "only", "worse")
	b.follow(`document.querySelector(".verdict .remark a").click()`)
	b.shows(".again", "--pooled")
}

func TestCompareShowsClassesEpisodesAndPrompts(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	for run, cats := range map[string]int{"old": 18, "new": 12} {
		lines := "id,y_true,y_pred\n"
		for i := range 40 {
			class := map[bool]string{true: "cat" + planted, false: "dog"}
			lines += fmt.Sprintf("%d,%s,%s\n", i, class[i < 20], class[i < cats])
		}
		p.write(run+".csv", lines)
	}
	p.runLine("import old.csv new.csv")
	p.runLine("score")
	p.write("texts.csv", "id,input\n1,One two three.\n2,Four five six.\n")
	p.runLine("import texts.csv")
	for run, tone := range map[string]string{"brief": "Be brief.", "kind": "Be kind."} {
		p.write(run+".yaml", fmt.Sprintf("id: %s\ndata: {materialization_id: texts}\nbackend: {type: lead}\nparams: {prompt: %q}\n", run, "Sum this up.\n"+tone+"\n"+planted))
		p.run("run", run+".yaml")
	}
	p.runLine("score brief kind --metric truncation")
	p.runLine("share copy.db")
	p.runLine("demo robot")

	address, _ := p.view()
	b.inspect(address + "compare?baseline=old&candidate=new")
	b.expect("the cats' row", `[...document.querySelectorAll(".confusion tbody tr:first-child td")].map(cell => cell.textContent).join() == "12 −6,8 +6,60.0%,100%,mistakes →"`, "true")
	b.linksTo(".confusion td + td a", "baseline", "new", "candidate", "", "where", "reference=cat"+planted, "only", "worse")
	b.inspect(address + "compare?baseline=brief&candidate=kind")
	b.shows("#settings summary", "params.prompt 1 line changed")
	b.shows(".diff del", "Be brief.")
	b.shows(".diff ins", "Be kind.")

	address, _ = p.view("--db", "copy.db")
	b.inspect(address + "compare?baseline=old&candidate=new")
	b.shows(".confusion", "60.0%")
	b.expect("links to classes that a copy cannot select", `document.querySelectorAll(".confusion [href]").length`, "0")

	address, _ = p.view("--db", "evaldb-demo/eval.db")
	b.inspect(address + "compare?baseline=trusted&candidate=this-week")
	b.shows("h1", "this-week is worse than trusted on jerk_spike_rate and 2 other metrics")
	b.shows("#distributions", "ldlj")
	b.expect("episodes shown as pairs", `document.querySelectorAll(".counts, #regressions, main a[href^='./items'][href*='candidate=']").length`, "0")
	b.linksTo("#outliers td a", "baseline", "this-week", "key", "24")
}

func TestCompareOffersToCorrectAJudge(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	p.runLine("export labels old new sheet.csv --metric human --sample 30")
	var sheet strings.Builder
	for line := range strings.Lines(p.read("sheet.csv")) {
		if line = strings.TrimRight(line, "\r\n"); strings.HasSuffix(line, ",") {
			line += map[bool]string{true: "1", false: "0"}[strings.Contains(line, "It is right")]
		}
		sheet.WriteString(line + "\n")
	}
	p.write("sheet.csv", sheet.String())
	p.runLine("import sheet.csv")
	address, _ := p.view()
	b.open(address + "compare?baseline=old&candidate=new")
	b.shows("#fairness", "correct is not corrected by the human labels")
	b.follow(`document.querySelector("#fairness a[href*=corrected_by]").click()`)
	b.shows("#fairness", "The human labels correct the judge")
	b.shows(".verdict .remark", "the judge's bias is taken out with the human labels of 30 sampled items")
	b.shows(".counts", "by the uncorrected scores")
	b.expect("a search of uncorrected scores", `document.querySelectorAll("[href*=compare-groups], #groups").length`, "0")
}
