//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

func TestLabelsOutliveTheViewer(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, stop := p.view()
	b.open(address + "items?baseline=old&candidate=new")
	b.follow(`document.querySelector("article a").click()`)
	b.save("p")
	b.save("f")
	b.press("j")
	b.expect("typing", `document.querySelector("[data-key=n]").value = "Off by one."; document.querySelector("[data-key=t]").value = "sums, tone"`, `"sums, tone"`)
	b.save("4")
	stop(os.Kill)
	p.wantRows("SELECT item, metric, value, labeller, note FROM run_labels ORDER BY 1, 2",
		"q00,human,0,first,; q03,note,,first,Off by one.; q03,rating,4,first,; q03,tag:sums,1,first,; q03,tag:tone,1,first,")

	address, _ = p.view()
	b.open(address + "items?baseline=old&candidate=new")
	b.follow(`document.querySelector("article a").click()`)
	b.shows(".label", "human 0")
	b.follow(`document.querySelector("[name=withdraw]").click()`)
	b.awaitSaves("waiting", false)
	p.wantRows("SELECT run, item, metric FROM scores WHERE metric IN ('human', 'rating')", "new,q03,rating")

	b.open(address + "compare?baseline=old&candidate=new")
	b.follow(`document.querySelector("[name=size]").value = 6; document.querySelector("#sample button").click()`)
	for b.shows("#done", "labelled 0 of"); ; {
		b.expect("a run or a score on a blind page", `/\b(old|new|correct)\b/.test(document.documentElement.outerHTML + location.search)`, "false")
		output := b.call("Runtime.evaluate", `{"expression": "document.querySelector('#output')?.textContent"}`).Result.Value
		if output == nil {
			break
		}
		b.save(map[bool]string{true: "p", false: "f"}[strings.Contains(string(output), "right")])
	}
	p.wantRows("SELECT h.run, count(*), min(h.value = c.value) FROM scores h JOIN scores c USING (run, item) WHERE h.metric = 'human' AND c.metric = 'correct' GROUP BY 1", "new,6,1; old,6,1")
	p.run("verify")
}

func TestEditsAreReviewedInTheViewer(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.write("docs.csv", "id,input\na,It takes 30 days to arrive.\nb,This is a error.\nc,We utilise it.\n")
	p.write("mine.yaml", "id: mine\ntask: editing\ndata: {materialization_id: docs}\nbackend: {type: lines, command: [sh, -c, 'sed \"s/30/3/; s/a error/an error/; s/utilise/employ/\" $0 > $1', '{input}', '{output}']}\n")
	p.run("import", "docs.csv", "--as", "dataset")
	p.run("run", "mine.yaml")
	p.run("score")
	address, _ := p.view()
	b.open(address + "items?baseline=mine")
	b.follow(`document.querySelector("a[href*=review]").click()`)
	b.shows(".edit", "It takes 303 days")
	b.shows("article table", "factual_changes")
	b.expect("a pause", "new Promise(done => setTimeout(done, 300, 1))", "1")
	b.save("r")
	b.save("a")
	b.expect("typing", `document.querySelector("textarea").value = "use"`, `"use"`)
	b.save("c")
	b.shows("#left", "0 proposals left")
	p.run("score")
	p.wantRows("SELECT item, outcome, review_seconds >= iif(item = 'a', 0.3, 0) FROM outcomes ORDER BY 1", "a,rejected,1; b,accepted,1; c,changed,1")
}
