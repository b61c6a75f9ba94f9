//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (b *browser) draw(address string, size int, scale, name string) {
	b.open(address)
	b.follow(fmt.Sprintf(`{ const {elements} = document.querySelector("#draw form"); elements.size.value = %d; elements.scale.value = %q; elements.as.value = %q;
		document.querySelector("#draw button").click() }`, size, scale, name))
}

func (b *browser) tap(selector string) {
	b.settle()
	b.call("Runtime.evaluate", `{"expression": %q}`, fmt.Sprintf(`document.querySelector(%q).click()`, selector))
	b.settle()
}

func TestLabelsCanBeUndoneAndOutliveTheViewer(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, stop := p.view()
	b.open(address + "items?baseline=old&candidate=new")
	b.expect("a mark that a reload would wipe", "window.mark = 1", "1")
	b.save("pp")
	b.save("f")
	b.save("zz")
	p.wantRows(allLabels, "q00,human,1,")
	b.shows("[data-key=p][aria-pressed=true]", "Pass")
	b.fill("n", "One.")
	b.tap("[name=withdraw]")
	p.wantRows(allLabels, "q00,note,,One.")
	b.fill("n", "Two.")
	b.save("f")
	b.tap("[name=withdraw_note]")
	p.wantRows(allLabels, "q00,human,0,; q00,note,,Two.")
	b.save("z")
	b.save("j")
	b.fill("n", "Off by one.")
	b.fill("t", "sums, tone")
	b.save("4")
	b.save("n")
	b.call("Input.insertText", `{"text": "Left with Esc."}`)
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "Escape"}`)
	b.save("j")
	b.save("k")
	b.until(`document.querySelector("#pane").textContent.includes("Left with Esc.")`)
	b.expect("the mark", "window.mark", "1")
	stop(os.Kill)
	p.wantRows(allLabels, "q00,human,0,; q00,note,,Two.; q00,note,,One.; q03,note,,Off by one.; q03,note,,Left with Esc.; q03,rating,4,; q03,tag:sums,1,; q03,tag:tone,1,")

	address, _ = p.view()
	b.open(address + "items?baseline=old&candidate=new")
	b.shows(".given .badge", "human: fail")
	b.tap("[name=withdraw]")
	p.wantRows("SELECT run, item, metric FROM scores WHERE metric IN ('human', 'rating')", "new,q03,rating")
	p.run("verify")
}

func TestASampleIsLabelledBlind(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, _ := p.view()
	b.draw(address+"labels?baseline=old&candidate=new&where=topic%3Dt0", 10, "0 1 correct", "human")
	p.wantRows("SELECT count(*), sum(position > 0), max(substr(key, 2) % 2) FROM sampled JOIN items i ON i.id = item_id", "30,10,0")
	b.shows("#done", "0 of")
	b.shows("#done", "by first")
	b.expect("keys for a rating", `document.querySelectorAll("[name=rating]").length`, "0")
	page := strings.Trim(string(b.call("Runtime.evaluate", `{"expression": "encodeURIComponent(location.href) + ' ' + document.querySelector('[name=id]').value"}`).Result.Value), `"`)
	escaped, id, _ := strings.Cut(page, " ")
	sample, _ := url.QueryUnescape(escaped)
	if response, err := http.PostForm(sample, url.Values{"id": {id}, "rating": {"2"}}); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusUnprocessableEntity {
		t.Errorf("a rating among passes and fails: %v, %v", response, err)
	}
	b.open(sample + "&from=99")
	b.shows("#end", "still to label")
	b.follow(`document.querySelector("#saves button").click()`)
	b.follow(`document.querySelector("#end .pick").click()`)
	b.answer("j")
	b.settle()
	b.press("p")
	b.strike("f") // the second half of a double tap
	b.shows("article h2", "Output 3")
	b.answer("z")
	b.shows("article h2", "Output 2")
	p.wantRows("SELECT count(*) FROM run_labels", "0")
	labelRest := func() {
		for {
			output := b.call("Runtime.evaluate", `{"expression": "document.querySelector('#output')?.textContent"}`).Result.Value
			if output == nil {
				return
			}
			// The judge is named twice, as the quality to look for.
			b.expect("a run or a score on a blind page", `/\b(old|new|correct)\b/.test(
				document.documentElement.outerHTML.replace("for <b>correct</b> alone", "").replace("correct: Pass is 1 and Fail is 0", "") + location.search)`, "false")
			b.answer(map[bool]string{true: "p", false: "f"}[strings.Contains(string(output), "right")])
		}
	}
	labelRest()
	b.shows("#end", "1 output still to label")
	b.follow(`document.querySelector("#end .pick").click()`)
	labelRest()
	p.wantRows("SELECT h.run, count(*), min(h.value = c.value) FROM scores h JOIN scores c USING (run, item) WHERE h.metric = 'human' AND c.metric = 'correct' GROUP BY 1", "new,10,1; old,10,1")
	b.follow(`document.querySelector("#end .pick").click()`)
	b.shows("main", "the judge's bias is taken out with the human labels of 10 sampled items")

	// The sample speaks for the items that it was drawn from, also in a copy that lacks the filter.
	p.run("share", "copy.db")
	for _, file := range []string{"eval.db", "copy.db"} {
		p.wantIn(p.run("compare", "old", "new", "--metric", "correct", "--corrected-by", "human", "--db", file), "no random sample")
	}
	p.run("verify")
	again := "id,input,output,topic,correct\n"
	for i := range 60 {
		again += fmt.Sprintf("q%02d,Question %[1]d,Another answer,t%d,%[2]d\n", i, i%2)
	}
	importTables(p, map[string]string{"new": again})
	p.wantIn(p.run("compare", "old", "new", "--metric", "correct", "--corrected-by", "human"), "was drawn for new@1")
	b.open(address + "labels?baseline=old&candidate=new")
	b.shows("#samples", "There is a new version of new")
	b.shows("#samples", "10 of 10 items labelled")
}

// The labels are made by a rule: an output that says "rude" fails.
func TestASampleChecksTheJudgeThatItWasDrawnFor(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newRudeRuns(t)
	p.write("given.csv", "id,human,quality\nq0,1,35\nq1,0,95\n")
	p.run("import", "given.csv", "--onto", "new")
	address, _ := p.view()
	b.open(address + "labels?baseline=old&candidate=new&metric=toxic")
	b.follow(`{ document.querySelector("#draw [name=size]").value = 10; document.querySelector("#draw button").click() }`)
	b.shows("main", "Give each a pass or fail for toxic alone")
	b.shows(".meaning", "toxic: lower is better, so Pass is 0 and Fail is 1")
	for {
		output := b.call("Runtime.evaluate", `{"expression": "document.querySelector('#output')?.textContent"}`).Result.Value
		if output == nil {
			break
		}
		b.answer(map[bool]string{true: "f", false: "p"}[strings.Contains(string(output), "rude")])
	}
	p.wantRows("SELECT count(*), min(h.value = c.value) FROM scores h JOIN scores c USING (run, item) WHERE h.metric = 'human_toxic' AND c.metric = 'toxic'", "20,1")
	b.follow(`document.querySelector("#end .pick").click()`)
	b.expect("the metric that is corrected", `new URLSearchParams(location.search).get("metric")`, `"toxic"`)
	b.shows("main", "the judge's bias is taken out with the human_toxic labels of 10 sampled items")

	for judge, offered := range map[string]string{"toxic": "human_toxic", "helpful": "human"} {
		b.open(address + "compare?baseline=old&candidate=new&metric=" + judge)
		b.shows("main", judge+" is not corrected by the "+offered+" labels")
	}
	b.open(address + "compare?baseline=old&candidate=new&metric=human_toxic")
	b.shows("main", "190 unlabelled")

	b.open(address + "items?baseline=new&metric=human_toxic&key=q1")
	b.save("p")
	p.wantRows("SELECT value FROM run_labels WHERE run = 'new' AND item = 'q1' AND metric = 'human_toxic'", "0")
	b.shows("[data-key=p][aria-pressed=true]", "Pass")
	b.shows("#pane .given", "human_toxic: pass (0)")

	b.open(address + "items?baseline=new&metric=quality&key=q5")
	b.shows("main", "Unlabelled")
	b.fill("r", "62")
	b.tap(".rating .give")
	p.wantRows("SELECT value FROM run_labels WHERE item = 'q5' AND metric = 'quality'", "62")
}

func TestHistoryNumbersALabelByItsRecording(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	for version := range 3 {
		importTables(p, map[string]string{"nightly": fmt.Sprintf("id,input,output,correct\na,A,first %d,1\nb,B,second %[1]d,0\n", version)})
	}
	p.write("labels.csv", "id,human\na,1\n")
	p.run("import", "labels.csv", "--onto", "nightly")
	address, _ := p.view()
	b.open(address + "history?run=nightly&metric=human")
	b.expect("the numbers", `[...document.querySelectorAll("tbody th")].map(cell => cell.textContent).join()`, `"3"`)
}

func TestTheLabelsTabShowsDisagreements(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, planted)
	p.write("labels.csv", strings.ReplaceAll("id,labeller,human,note\nq00*,one,0,*\nq00*,two,0,\nq01*,one,1,\nq01*,two,0,\nq03*,one,1,\n", "*", planted))
	p.run("import", "labels.csv", "--onto", "new")
	address, _ := p.view()
	b.draw(address+"labels?baseline=old&candidate=new", 3, "1 5", "")
	b.expect("the keys of a rating", `[...document.querySelectorAll(".verdicts button")].map(b => b.dataset.key).join("")`, `"12345"`)
	b.answer("4")
	p.wantRows("SELECT DISTINCT metric, value FROM run_labels WHERE labeller = 'first'", "rating,4")
	sample := "label?sample=" + rowsOf[struct{ Sample string }](p, "query", "samples")[0].Sample
	b.inspect(address + sample)
	b.inspect(address + "labels?baseline=new")
	b.shows("#labellers tbody", "one301two200")
	b.shows(".disputes", "They differ on 1 of the 2 outputs")
	b.shows(".disputes li", "one 1 · two 0")
	b.shows(".disputes + .disputes li", "q03")
	b.follow(`document.querySelector(".disputes li a").click()`)
	b.shows("#pane .given", "human: fail two")

	os.Chmod(filepath.Join(p.dir, "eval.db"), 0o444)
	address, _ = p.view()
	b.open(address + sample)
	b.shows("main", "can only be read")
	b.expect("forms", "document.forms.length", "0")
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
	b.inspect(address + "review?run=mine")
	b.open(address + "labels")
	b.until(`document.querySelector("#reviews .sample")`)
	b.follow(`document.querySelector("#reviews .pick").click()`)
	b.shows(".edit", "It takes 303 days")
	b.shows("article table", "factual_changes")
	b.settle()
	b.press("a")
	b.strike("a") // the second half of a double tap
	b.answer("z")
	p.wantRows(allDecisions, "")
	b.answer("r")
	b.save("c")
	b.expect("changing an untouched wording", "document.activeElement.name", `"wording"`)
	b.expect("leaving it", "document.activeElement.blur() ?? 1", "1")
	b.answer("a")
	b.fill("e", "use")
	b.answer("j")
	b.shows("#end", "1 edit still to decide")
	b.awaitSaves("waiting", false)
	b.answer("k")
	b.answer("a")
	b.shows("#end", "Every edit is decided")
	b.answer("k")
	b.shows("#changed", "We use it")
	b.fill("e", "")
	b.answer("c")
	b.answer("k")
	b.shows("#changed", "We  it")
	b.answer("z")
	b.shows("#changed", "We use it")
	b.follow(`document.querySelector("#outcomes button").click()`)
	b.expect("an offer to update", `document.querySelectorAll("#outcomes").length`, "0")
	p.wantRows("SELECT item, outcome, review_seconds >= 0.3 FROM outcomes ORDER BY 1", "a,rejected,1; b,accepted,1; c,changed,1")
}

func TestADecisionThatWasTakenBackStaysSoAfterAMerge(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), editedDocuments(t)
	address, _ := p.view()
	takeBack := func(at string) {
		b.open(address + "review?run=mine&at=" + at)
		b.answer("j")
		b.answer("k")
		b.settle()
		b.follow(`document.querySelector("[name=withdraw]").click()`)
	}
	b.open(address + "review?run=mine")
	b.answer("a")
	b.answer("r")
	// The copy is made while the second is taken back, and the first still stands.
	takeBack("2")
	other := p.copied()
	b.answer("z")
	takeBack("1")
	address, stop := other.view()
	b.open(address + "review?run=mine&at=3")
	b.answer("a")
	stop(os.Interrupt)
	other.wantRows(allDecisions, "a,accepted; c,accepted")
	for _, pair := range [][2]project{{p.copied(), other}, {other.copied(), p}} {
		pair[0].run("merge", filepath.Join(pair[1].dir, "eval.db"))
		pair[0].wantRows(allDecisions, "b,rejected; c,accepted")
		pair[0].run("verify")
	}
}
