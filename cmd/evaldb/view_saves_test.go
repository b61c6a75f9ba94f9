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

// save presses a key that saves, and waits until that is done.
func (b *browser) save(key string) {
	b.t.Helper()
	b.press(key)
	b.awaitSaves("waiting", false)
}

// strike types keys within one turn of the page, which is faster than any person.
func (b *browser) strike(keys string) {
	b.follow(fmt.Sprintf(`for (const key of %q) document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))`, keys))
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
	b.follow(`document.querySelector("article a").click()`)
	release := p.occupy()
	b.strike("pfpfj")
	b.shows("h1", "q03")
	b.awaitSaves("4 saves waiting", true)
	b.fill("n", "First.")
	b.fill("t", "sums, "+strings.Repeat("a sentence ", 8))
	b.press("p")
	b.fill("n", "Typed, and left.")
	b.press("j")
	b.awaitSaves("6 saves waiting", true)
	b.shows("h1", "q06")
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
	b.open(address + "compare?baseline=old&candidate=new")
	b.follow(`document.querySelector("[name=size]").value = 4; document.querySelector("#sample [name=as]").value = "blind"; document.querySelector("#sample button").click()`)
	release = p.occupy()
	b.press("p")
	b.press("f")
	b.shows("#done", "labelled 2 of")
	b.shows("article h2", "Output 3")
	release()
	b.awaitSaves("waiting", false)
	p.wantRows("SELECT value FROM labels WHERE metric = 'blind' ORDER BY labelled_at", "1; 0")
}

func TestDecisionsWaitForABusyFile(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), editedDocuments(t)
	address, stop := p.view()
	b.open(address + "review?run=mine")
	b.fill("e", "employ")
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "a"}`)
	b.awaitSaves("would drop your own wording", true)
	b.open(address + "review?run=mine")
	release := p.occupy()
	for _, key := range []string{"r", "a", "c"} {
		b.press(key)
	}
	b.shows("#left", "1 proposal left")
	release()
	b.awaitSaves("waiting", false)
	p.wantRows(allDecisions, "a,rejected; b,accepted; c,accepted")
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
	run := rowsOf[struct{ IDs, Digest string }](p, "sql", "SELECT format('%d-%d-1', step, step) AS ids, digest FROM provenance WHERE name = 'new'")[0]
	release, answered := p.occupy(), make(chan error)
	// The second save overtakes the first.
	for _, form := range []url.Values{{"save": {"two"}, "after": {"one"}, "rating": {"2"}}, {"save": {"one"}, "rating": {"1"}}} {
		form.Set("run", run.Digest)
		go func() {
			response, err := http.PostForm(strings.TrimSpace(address)+"item?ids="+run.IDs, form)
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
	b.follow(`document.querySelector("article a").click()`)
	for _, note := range []string{"One.", "Two."} {
		b.fill("n", note)
		b.save("p")
	}
	b.expect("what can be taken back", `[...document.querySelectorAll("[name=withdraw]")].map(b => b.value).sort().join()`, `"human,note"`)
	p.run("forget", "new", "--yes")
	importTables(p, map[string]string{"third": "id,output,correct\na,Milan,0\n"})
	p.wantRows("SELECT step_id FROM versions WHERE name = 'third'", "1")
	b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": "f"}`)
	b.awaitSaves("the run was forgotten", true)
	p.wantRows("SELECT count(*) FROM run_labels", "0")
}
