//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"evaldb/db"
)

const (
	counting = "with recursive n(i) as (select 1 union all select i + 1 from n) "
	endless  = counting + "select count(*) from n, steps"
)

func sqlPage(address, path, sql string) string {
	return address + path + "?sql=" + url.QueryEscape(sql)
}

// runSQL types into the editor and presses Run.
func (b *browser) runSQL(sql string) {
	b.t.Helper()
	b.expect("Run", fmt.Sprintf(`document.querySelector("textarea").value = %q, document.querySelector("[form=ask]").click(), true`, sql), "true")
}

func (b *browser) answers(part string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector("#answer:not([aria-busy])")?.textContent.includes(%q)`, part))
}

func downloaded(t *testing.T, address string) (response *http.Response, body string, err error) {
	if response, err = http.Get(address); err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return response, string(read), err
}

func TestTheWorkbenchShowsExactValuesAndKeepsItsSQL(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, planted)
	address, _ := p.view()
	b.inspect(address + "sql?baseline=old&candidate=new")
	b.shows(".examples", "compare('old', 'new')")
	b.shows(".relations", "Each output beside its input")
	for _, name := range db.FunctionNames() {
		b.expect("the function "+name, fmt.Sprintf(`!!document.querySelector('[data-insert="%s()"] small')?.textContent`, name), "true")
	}
	b.expect("examples without rows", `Promise.all([...document.querySelectorAll(".examples a")].map(async a =>
		(await (await fetch("rows" + a.search)).text()).includes("<td") || a.textContent)).then(all => [all.length, ...all.filter(ok => ok !== true)])`, "[6]")
	b.expect("inserting", `["tool", "median()"].forEach(name => document.querySelector('[data-insert="' + name + '"]').click()), document.querySelector("textarea").value`, `"tool median()"`)
	b.expect("finding a column", `(find => (find.value = "ci_method", find.dispatchEvent(new Event("input"))))(document.querySelector(".catalog input")),
		[...document.querySelectorAll(".entry:not([hidden]) code")].map(name => name.textContent)`, `["summaries"]`)

	const values = "select 0.99996 as p_value, null as no_value, '' as a, 'NULL' as a, 'x' || char(9) || 'y' as tab, printf('%.300c', 'z') || 'end' as long"
	b.runSQL(values)
	b.answers("1 row")
	b.expect("headers", `[...document.querySelectorAll("#result th")].map(th => th.textContent)`, `["p_value","no_value","a","a","tab","long"]`)
	b.expect("values", `[...document.querySelectorAll("#result td")].slice(0, 5).map(td => [td.textContent, !!td.querySelector("i")].join())`,
		`["0.99996,false","NULL,true","empty,true","NULL,false","x\ty,false"]`)
	b.shows("#result details div", strings.Repeat("z", 300)+"end")

	b.runSQL("select 'é😀', metric\nfrom compare('old', 'new', metric => 'correct') where nope")
	b.answers("Line 2: no such column: nope")
	b.expect("the mistake", `(e => e.value.slice(e.selectionStart, e.selectionEnd))(document.querySelector("textarea"))`, `"nope"`)
	b.expect("Back", "history.back(), true", "true")
	b.answers("0.99996")
	b.expect("the SQL after Back", `document.querySelector("textarea").value`, fmt.Sprintf("%q", values))
	b.runSQL(counting + "select i from n")
	b.answers("the first 500 are shown")
	b.shows(".result h2", "At least")
	b.runSQL(counting + "select i from n limit 1234")
	b.answers("1,234 rows")
	b.runSQL("delete from names")
	b.answers("only SQL that reads")
	b.expect("too long", `document.querySelector("textarea").value = "select 1 -- " + "x".repeat(1e6), document.querySelector("[form=ask]").click(), new URLSearchParams(location.search).get("sql")`, `"delete from names"`)
	b.answers("too long for an address")

	b.inspect(sqlPage(address, "sql", "select run, item, step, input from results join run_details using (run) where run = 'new' and item like 'q00%' "+
		"union all select 'old', 'none', 999, '' union all select 'gone', 'q01', null, '' -- "+planted))
	b.shows("#result", planted)
	b.expect("links", `[...document.querySelectorAll("#result a")].map(a => a.pathname.split("/")[2] + " " + [...new URLSearchParams(a.search).keys()])`,
		`["trace run","items baseline,key","trace step","trace run"]`)
	b.inspect(sqlPage(address, "sql", "select nope -- "+planted))
	b.follow(`document.querySelector("textarea").value = "select unfinished"; document.querySelector(".catalog a").click()`)
	b.follow("history.back()")
	b.shows("textarea", "select unfinished")
}

func TestASlowQueryHoldsNothingUp(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, _ := p.view()
	start := func() {
		b.open(sqlPage(address, "sql", endless))
		b.until(`document.getElementById("stop").checkVisibility()`)
	}
	// A query that was left running would make the import say that it waits.
	importBeside := func(name string) (waited bool) {
		p.write(name+".csv", "id,correct\na,1\n")
		_, said := p.exits(0, "import", name+".csv")
		return strings.Contains(said, "waiting for another process")
	}
	start()
	b.expect("Stop", `document.getElementById("stop").click(), true`, "true")
	b.answers("Stopped")
	if importBeside("stopped") {
		t.Error("Stop did not free the file")
	}
	start()
	if b.open(address + "sql"); importBeside("left") {
		t.Error("leaving the page did not free the file")
	}
	start()
	for range 3 {
		go http.Get(sqlPage(address, "rows", endless))
	}
	b.expect("another page", `fetch("compare?baseline=old&candidate=new").then(response => response.status)`, "200")
	if !importBeside("beside") {
		t.Error("the query was not running")
	}
	b.answers("so that another command could write")
}

func TestCSVIsWhatTheCommandLinePrints(t *testing.T) {
	t.Parallel()
	p := twoRuns(t, "")
	address, _ := p.view()
	const many = counting + "select i, '=1+' || i as formula, null as none, 0.99996 from n limit 20000"
	for link, command := range map[string][]string{
		sqlPage(address, "csv", many): {"sql", many},
		address + "csv?-=compare&baseline=old&candidate=new&metric=correct&metric=cost_usd&where=topic%3Dt1": {"query", "compare", "baseline=old", "candidate=new", "metric=correct,cost_usd", "where=topic=t1"},
	} {
		response, body, err := downloaded(t, link)
		if want := p.run(append(command, "--format", "csv")...); body != want || err != nil || !strings.HasPrefix(response.Header.Get("Content-Disposition"), "attachment") {
			t.Errorf("%s: %v\n%.300s\nwant\n%.300s", link, err, body, want)
		}
	}
	failingAt := func(row int) string {
		return sqlPage(address, "csv", fmt.Sprintf(counting+"select i, json(iif(i < %d, '1', 'x')) from n", row))
	}
	if response, body, _ := downloaded(t, failingAt(5)); response.StatusCode != 422 || response.Header.Get("Content-Disposition") != "" || !strings.Contains(body, "malformed JSON") {
		t.Errorf("an early failure gave status %d\n%.300s", response.StatusCode, body)
	}
	if _, body, err := downloaded(t, failingAt(50000)); err == nil {
		t.Errorf("a late failure looks like a whole file of %d bytes", len(body))
	}
	// Nobody reads this download, so it is blocked in a write.
	paused, err := http.Get(sqlPage(address, "csv", counting+"select i, printf('%.9999c', 'x') from n, steps"))
	if err != nil {
		t.Fatal(err)
	}
	defer paused.Body.Close()
	p.write("more.csv", "id,correct\na,1\n")
	p.run("import", "more.csv")
}

func TestSavingAQueryReplacesNoneUnasked(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, _ := p.view()
	save := func(name, sql string) {
		b.open(address + "sql")
		b.follow(fmt.Sprintf(`document.querySelector("textarea").value = %q; document.querySelector("#save [name=name]").value = %q; document.querySelector("#save button").click()`, sql, name))
	}
	save("low", "-- Items below a bar.\n-- param: run run whose\nselect count(*) as n from scores where run = :run and metric = 'correct' and value < 1")
	b.shows(".desk", "Saved in eval.db")
	b.shows(".catalog", "Items below a bar.")
	p.wantRows("select n from low('new')", "20")
	for _, refused := range [][3]string{{"compare", "select 1", "built-in"}, {"other", "select nope", "no such column"}, {"other", "select 1; select 2", "one statement"},
		{"Low", "select 7", "already has a query named low"}, {"low", "select 7", "already has a query named low"}} {
		save(refused[0], refused[1])
		b.shows("#save [role=alert]", refused[2])
		b.shows("textarea", refused[1])
	}
	p.wantRows("select n from low('new')", "20")
	b.follow(`document.querySelector("[name=replace]").click()`)
	p.wantRows("select name, sql from saved_queries", "low,select 7")

	p.run("share", "copy.db.zst")
	compressed, _ := p.view("--db", "copy.db.zst")
	b.open(sqlPage(compressed, "sql", "select * from low()"))
	b.answers("1 row")
	b.shows(".desk", "read-only, so a query cannot be saved")
}

func TestTheFormOfASavedQueryOffersChoices(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, planted)
	address, _ := p.view()
	b.inspect(address + "queries")
	b.shows(".saved", "leaderboard")
	b.inspect(address + "queries?-=regressions&baseline=old")
	b.shows("#answer", "Choose candidate")
	b.expect("required", `[...document.querySelectorAll(".parameter:has(.badge) > span")].map(name => name.id)`, `["of-baseline","of-candidate"]`)

	b.open(address + "sql?baseline=old&candidate=new&metric=correct&where=input~question")
	b.follow(`[...document.querySelectorAll(".saved a")].find(a => a.search.includes("-=regressions")).click()`)
	b.expect("opening the conditions", `document.querySelector("#of-where + details").open = true`, "true")
	b.until(`document.querySelector("[name=where][value^='topic=t1']")`)
	b.follow(`document.querySelector("[name=where][value^='topic=t1']").click(); document.querySelector("[form=ask]").click()`)
	b.answers("10 rows")
	b.shows("#result", planted)
	b.expect("conditions", `new URLSearchParams(location.search).getAll("where").length`, "2")
	b.expect("an item's link", `new URLSearchParams(document.querySelector("#result a[href*=items]").search).get("candidate")`, `"new"`)

	// Its call and a copy of its text give the same rows.
	const keep, same = `sessionStorage.rows = document.getElementById("result").textContent, true`, `sessionStorage.rows === document.getElementById("result").textContent`
	b.expect("the rows", keep, "true")
	b.follow(`document.querySelector(".again a").click()`)
	b.answers("10 rows")
	b.expect("the rows of the call", same, "true")
	b.follow(`document.querySelector("[data-called=regressions] a").click()`)
	b.follow(`document.querySelector("[form=ask]").click()`)
	b.answers("10 rows")
	b.expect("the rows of the copy", same, "true")

	if _, page, _ := downloaded(t, address+"queries?-=leaderboard&metric=correct&-wait=1"); !strings.Contains(page, "2 rows") {
		t.Error("the rows need a script")
	}
}
