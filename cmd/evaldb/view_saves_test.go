//go:build unix

package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// occupy holds the write lock from this process, as a long import does.
func (p project) occupy() (release func()) {
	pool, err := sql.Open("sqlite", filepath.Join(p.dir, "eval.db"))
	if err == nil {
		pool.SetMaxOpenConns(1)
		_, err = pool.Exec("BEGIN IMMEDIATE")
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { pool.Close() })
	return func() { pool.Close() }
}

// awaitSaves waits until the page's list of saves has a part, or until it lacks it.
func (b *browser) awaitSaves(part string, has bool) {
	b.t.Helper()
	b.expect("saves", fmt.Sprintf(`new Promise(done => setInterval(() => document.querySelector("#saves").textContent.includes(%q) == %t && done(1), 20))`, part, has), "1")
}

// strike types keys within one turn of the page, which is faster than any person.
func (b *browser) strike(keys string) {
	b.call("Runtime.evaluate", `{"expression": %q}`, fmt.Sprintf(`for (const key of %q) document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))`, keys))
}

// settle waits until the page has shown its saves, and takes keys again.
func (b *browser) settle() {
	b.t.Helper()
	b.until(`!document.querySelector("#pane[aria-busy=true], form[aria-busy=true]") && ![...document.querySelectorAll(".last")].some(last => last.textContent == "Saving…")`)
}

// save presses a key in the open item, and waits until that has been taken.
func (b *browser) save(key string) {
	b.t.Helper()
	b.settle()
	b.strike(key)
	b.settle()
}

// answer presses a key that leads to the next output or proposal.
func (b *browser) answer(key string) {
	b.t.Helper()
	b.settle()
	b.press(key)
	b.until(`document.querySelector("form[aria-busy=true]") || !document.querySelector("form.advances") || performance.now() > 1000`)
}

func (b *browser) fill(field, text string) {
	b.call("Runtime.evaluate", `{"expression": %q}`, fmt.Sprintf(`document.querySelector("[data-key=%s]").value = %q`, field, text))
}

const allLabels = "SELECT item, metric, value, note FROM run_labels WHERE run = 'new' ORDER BY 1, 2, labelled_at"

func TestSavesWaitForABusyFile(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, _ := p.view()
	b.open(address + "items?baseline=old&candidate=new")
	release := p.occupy()
	b.strike("pfpfj")
	b.awaitSaves("4 saves waiting", true)
	b.settle()
	b.fill("n", "First.")
	b.fill("t", "sums, "+strings.Repeat("a sentence ", 8))
	b.save("p")
	b.fill("n", "Typed, and left.")
	b.save("j")
	b.awaitSaves("6 saves waiting", true)
	b.shows("#pane", "q06")
	p.wantRows(allLabels, "")

	// The tab is closed as soon as the key is pressed.
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "3"}`)
	b.call("Page.close", "{}")
	b = startBrowser(t)
	b.open(address)
	b.awaitSaves("7 saves waiting", true)
	release()
	b.awaitSaves("waiting", false)
	b.shows("#saves .failed", `q03: pass, note "First."`)
	b.shows("#saves .failed", "the rest was saved")
	p.wantRows(allLabels, `q00,human,0,; q03,human,1,; q03,note,,First.; q03,note,,"Typed, and left."; q03,tag:sums,1,; q06,rating,3,`)
	b.follow(`document.querySelector("#saves button").click()`)
	b.expect("after dismissing", `document.querySelector("#saves").textContent`, `""`)

	// A sample moves on past the outputs whose labels wait.
	b.draw(address+"labels?baseline=old&candidate=new", 4, "0 1", "blind")
	release = p.occupy()
	b.answer("p")
	b.answer("p")
	b.answer("z")
	b.shows("article h2", "Output 2")
	b.answer("f")
	b.shows("#done", "2 of")
	b.shows("article h2", "Output 3")
	release()
	b.awaitSaves("waiting", false)
	p.wantRows("SELECT value FROM current_labels WHERE metric = 'blind' GROUP BY step ORDER BY labelled_at", "1; 0")
}

func TestDecisionsWaitForABusyFile(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), editedDocuments(t)
	address, stop := p.view()
	b.open(address + "review?run=mine")
	release := p.occupy()
	for _, key := range []string{"r", "a", "a"} {
		b.answer(key)
	}
	b.shows("#done", "3 of 4")
	release()
	b.awaitSaves("waiting", false)
	p.wantRows(allDecisions, "a,rejected; b,accepted; c,accepted")
	b.settle()
	stop(os.Kill)
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "r"}`)
	b.awaitSaves("Not saved: evaldb view has stopped", true)
}

func TestStoppingTheViewerFinishesItsSavesInOrder(t *testing.T) {
	t.Parallel()
	p := twoRuns(t, "")
	cmd := p.command("view", "--no-browser")
	printed, _ := cmd.StdoutPipe()
	notes, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer cmd.Process.Kill()
	address, _ := bufio.NewReader(printed).ReadString('\n')
	run := rowsOf[struct{ Digest string }](p, "sql", "SELECT digest FROM provenance WHERE name = 'new'")[0]
	release, answered := p.occupy(), make(chan error)
	// The second save overtakes the first.
	for _, form := range []url.Values{{"save": {"two"}, "after": {"one"}, "rating": {"2"}}, {"save": {"one"}, "rating": {"1"}}} {
		form.Set("run", run.Digest)
		form.Set("item", "q00")
		go func() {
			response, err := http.PostForm(strings.TrimSpace(address)+"item", form)
			if err == nil {
				err = response.Body.Close()
			}
			answered <- err
		}()
		time.Sleep(50 * time.Millisecond)
	}
	for range 2 {
		if err := <-answered; err != nil {
			t.Fatal(err)
		}
	}
	cmd.Process.Signal(os.Interrupt)
	var said string
	for lines := bufio.NewScanner(notes); lines.Scan(); {
		if said += lines.Text() + "\n"; strings.Contains(lines.Text(), `rating "2"`) {
			release()
		}
	}
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	p.wantIn(said, "finishing these saves", "all were saved")
	p.wantRows(allLabels, "q00,rating,2,")
}

func TestALabelNeverGoesToTheRunThatTookAForgottenOnesPlace(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	importTables(p, map[string]string{"new": "id,output,correct\na,Rome,1\n"})
	address, _ := p.view()
	b.open(address + "items?baseline=new")
	for _, note := range []string{"One.", "Two."} {
		b.fill("n", note)
		b.save("p")
	}
	b.expect("what can be taken back", `[...document.querySelectorAll("[name^=withdraw]")].map(b => b.name).join()`, `"withdraw,withdraw_note,withdraw_note"`)
	p.run("forget", "new", "--yes")
	importTables(p, map[string]string{"third": "id,output,correct\na,Milan,0\n"})
	p.wantRows("SELECT step_id FROM versions WHERE name = 'third'", "1")
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "f"}`)
	b.awaitSaves("the run was forgotten", true)
	p.wantRows("SELECT count(*) FROM run_labels", "0")
}
