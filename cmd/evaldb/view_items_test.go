//go:build unix

package main

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// texts checks the texts of the elements that a selector finds, with | between them.
func (b *browser) texts(selector, want string) {
	b.t.Helper()
	b.expect(selector, fmt.Sprintf(`(got => got == %q || got)([...document.querySelectorAll(%q)].map(e => e.textContent.trim()).join("|"))`, want, selector), "true")
}

// step presses j or k, and waits for an item of the same page.
func (b *browser) step(key, item string) {
	b.t.Helper()
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": %q}`, key)
	b.until(fmt.Sprintf(`document.querySelector("#pane h2").textContent.startsWith(%q)`, item))
}

const (
	listedKeys = "#list tbody th"
	itemTabs   = "[aria-label='Which items'] a"
)

func TestItemsAreListedSortedAndOpenedBesideTheList(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, planted)
	address, _ := p.view()
	items := address + "items?baseline=old&candidate=new"
	b.inspect(items)
	b.texts(itemTabs, "All 60|Worse 20|Better 0|Errored 0")
	b.shows("#selected", "100% → 66.7%, −33.3 points")
	b.shows("#selected", "exploratory")
	b.texts("#list [aria-current] .number", "✓ → ✗|$0.0200 → $0.0100")
	b.texts("#pane del, #pane ins", "right|wrong")

	b.expect("a mark on the page", "window.stays = true", "true")
	b.step("j", "q03")
	b.step("j", "q06")
	b.step("k", "q03")
	b.expect("the address", `window.stays && new URLSearchParams(location.search).get("key").slice(0, 3)`, `"q03"`)
	b.expect("a click", `document.querySelector("#list tbody tr:last-child td").click()`, "")
	b.until(`document.querySelector("#pane h2").textContent.startsWith("q44")`)
	b.expect("Back", "history.back()", "")
	b.until(`window.stays && document.querySelector("#pane h2").textContent.startsWith("q03")`)

	b.inspect(items + "&key=" + url.QueryEscape("q44"+planted))
	b.press("j")
	b.shows(".pages", "51 to 60 of 60")
	b.shows("#pane h2", "q46")
	b.press("k")
	b.shows("#list [aria-current]", "q44")

	// A link finds its item's page, and opens one that the list lacks.
	b.open(items + "&key=" + url.QueryEscape("q59"+planted))
	b.shows("#list [aria-current]", "q59")
	b.open(items + "&only=worse&key=" + url.QueryEscape("q59"+planted))
	b.shows("#pane", "It is right"+planted)
	b.open(items + "&key=gone")
	b.shows("#pane", "no such item")

	for sort, first := range map[string]string{"reversed=true": "q01", "sort=key&reversed=true": "q59", "sort=input&reversed=true": "q59", "sort=metric:cost_usd": "q01", "sort=run:new&reversed=true": "q01"} {
		b.open(items + "&" + sort)
		b.shows(listedKeys, first)
	}
	b.inspect(address + "items?baseline=new&only=worse")
	b.texts(itemTabs, "All 60|Wrong 20|Right 40|Errored 0")
	b.open(items + "&metric=cost_usd&only=better")
	b.shows(".pages", "1 to 20 of 20")

	importTables(p, map[string]string{"third": "id,output,correct\nq00" + planted + ",Quite another answer,0\n"})
	b.inspect(items + "&candidate=third&grep=another")
	b.texts("#list thead .number", "old|new\u00a0↓|third")
	b.texts("#list tbody .number", "✓|✗|✗")
	b.texts("#pane .output", "It is right"+planted+"|It is wrong"+planted+"|Quite another answer")
	b.texts("#pane ins", "wrong")
}

func TestASuitesItemsHaveItsDifference(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	// Items would count for a rise, and tasks count for a fall.
	for run, right := range map[string]func(int) bool{"old.large": func(i int) bool { return i < 20 }, "new.large": func(i int) bool { return i > 0 && i < 33 },
		"old.small": func(int) bool { return true }, "new.small": func(i int) bool { return i > 5 }} {
		table := "id,input,correct\n"
		for i := range map[bool]int{true: 40, false: 10}[strings.HasSuffix(run, "large")] {
			table += fmt.Sprintf("q%d,%s %[1]d,%[3]t\n", i, run[4:], right(i))
		}
		importTables(p, map[string]string{run: table})
	}
	address, _ := p.view()
	items := address + "items?baseline=old.*&candidate=new.*"
	b.inspect(items)
	b.shows("#selected", "−15.0 points")
	b.shows(listedKeys, "small q0")
	b.open(items + "&pooled=true")
	b.shows("#selected", "+12.0 points")
	b.open(items + "&slice=large&key=q0")
	b.texts(itemTabs, "All 40|Worse 1|Better 13|Errored 0")
	b.texts("#pane .run b", "old.large|new.large")
}

func TestTheSearchFindsAllThatAnItemShows(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.write("run.jsonl", `{"id":"keyed-17","input":"Plain","output":"One","reference":"x","correct":1,"topic":"law"}
{"id":"deep","input":"Plain","output":"`+strings.Repeat("hay ", 70_000)+`Needle`+strings.Repeat(" hay", 500)+`","reference":"x","correct":1,"topic":"law"}
{"id":"apart","input":"Red and then","output":"blue","reference":"walrus","correct":0,"topic":"caf\u00e9","judge_reason":"Too curt."}
{"id":"failed","input":"Plain","error":"timed out","reference":"x","topic":"law"}
`)
	p.run("import", "run.jsonl")
	p.write("notes.csv", "id,labeller,note,tags\nkeyed-17,model,Reads oddly,stilted\n")
	p.run("import", "notes.csv", "--onto", "run")
	address, _ := p.view()
	for search, want := range map[string]string{"KEYED-17": "keyed-17", "blue red": "apart", `"blue red"`: "", "walrus": "apart", "CAFÉ": "apart", "curt": "apart",
		"topic": "", "timed": "failed", "oddly": "keyed-17", "stilted": "keyed-17", "needle": "deep", "needle walrus": ""} {
		b.open(address + "items?baseline=run&grep=" + url.QueryEscape(search))
		b.texts(listedKeys, want)
	}
	b.inspect(address + "items?baseline=run&grep=needle")
	b.texts("#pane details[open] mark", "Needle")
	b.open(address + "items?baseline=run&key=deep")
	b.follow(`[...document.querySelectorAll("#pane a.badge")].find(tag => tag.textContent == "topic: law").click()`)
	b.texts(itemTabs, "All 3|Wrong 0|Right 2|Errored 1")

	p.run("share", "copy.db")
	copied, _ := p.view("--db", "copy.db")
	b.inspect(copied + "items?baseline=run&grep=walrus")
	b.shows(".notice", "no text to search")
}

func TestTheOpenItemShowsChoicesRepeatsAndConversations(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	for run, seat := range map[string]string{"old": "1A", "new": "2B"} {
		chat := `{"role":"system","content":"Be brief."}` + strings.Repeat(`,{"role":"user","content":"Fly?"},{"role":"assistant","content":"Where?"}`, 3)
		p.write(run+".jsonl", fmt.Sprintf(`{"id":"a","question":"Fly?","correct":%t,"messages":[%s,{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"book","arguments":"{\"day\":2,\"seat\":\"%s\"}"}}]},{"role":"tool","tool_call_id":"c","content":%q}]}`+"\n",
			run == "old", chat, seat, planted))
	}
	p.write("quiz.jsonl", `{"id":"a","repeat":1,"passage":"Bern is small.","question":"Where?","choices":["Oz","Bern"],"target":"Bern","output":"Oz","correct":0,"judge_reason":"No such place."}
{"id":"a","repeat":2,"passage":"Bern is small.","question":"Where?","choices":["Oz","Bern"],"target":"Bern","output":"Bern","correct":1,"judge_reason":"It is."}
`)
	for _, file := range []string{"old.jsonl", "new.jsonl", "quiz.jsonl"} {
		p.run("import", file)
	}
	address, _ := p.view()
	b.inspect(address + "items?baseline=old&candidate=new&key=a")
	b.texts(".said.first .differs", `"1A"|"2B"`)
	b.texts(".shared:not([open]) > summary", "4 turns that are the same in both")
	b.shows(".dialogue", "they call book with different arguments")
	b.open(address + "items?baseline=old&candidate=new&grep=brief")
	b.expect("a match in what is folded", `document.querySelector(".dialogue mark").checkVisibility()`, "true")

	b.inspect(address + "items?baseline=quiz&key=a")
	b.shows("#pane dl", "Bern is small.")
	b.texts(".choices tbody :is(th, td)", "A|Oz|chosen 1 of 2|B|Bern right|chosen 1 of 2")
	b.texts(".try > p:first-child", "repeat 1 correct ✗|repeat 2 correct ✓")
	b.shows(".try .note", "No such place.")
}

func TestWritingShowsItsEditsAndEpisodesAreNoPairs(t *testing.T) {
	t.Parallel()
	b, writing, robot := startBrowser(t), newProject(t), newProject(t)
	writing.run("demo", "writing")
	address, _ := writing.view("--db", "evaldb-demo/eval.db")
	b.inspect(address + "items?baseline=bold&key=refunds")
	b.shows("#pane .output", "within 303 days of buying it. We utilizeuse ambiguous")
	b.shows("#pane a[href^='./review']", "Review")

	robot.run("demo", "robot")
	address, _ = robot.view("--db", "evaldb-demo/eval.db")
	b.inspect(address + "items?baseline=trusted&candidate=this-week&metric=jerk_spike_rate&only=worse")
	b.texts(itemTabs, "All 30")
	b.shows("#list [aria-sort]", "jerk_spike_rate")
	b.expect("pairs", `document.querySelector(".items").textContent.includes("→")`, "false")
	b.follow(`document.querySelector(".notice a").click()`)
	b.shows(".spreads", "far worse")
	b.step("j", "")
	b.texts("#pane .heading .end a", "this-week")
	b.follow(`document.querySelector(".choosing .options a").click()`)
	b.texts("#pane .heading .end a", "trusted")
}

func TestAListKeepsItsOrderWhileItsLabelsAreGiven(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	label := func(file string, from, to, value int) {
		table := "id,labeller,human\n"
		for i := from; i < to; i++ {
			table += fmt.Sprintf("q%02d,model,%d\n", i, value)
		}
		p.write(file, table)
		p.run("import", file, "--onto", "new", "--higher-is-better", "human")
	}
	label("first.csv", 59, 60, 0)
	address, _ := p.view()
	b.open(address + "items?baseline=new&metric=human&key=q48")
	b.shows("#list tbody tr:last-child", "q48")
	// These now come before all others.
	label("second.csv", 54, 59, 0)
	b.press("j")
	b.texts(listedKeys, "q49|q50|q51|q52|q53|q54|q55|q56|q57|q58")
	b.shows("#list tbody tr:last-child .number", "✗")
}
