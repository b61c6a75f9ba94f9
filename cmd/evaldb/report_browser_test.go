//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestReportInABrowser(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer server.Close()

	// Markup and a long word, in a run's name, a metric's name, item keys, inputs and outputs.
	long := strings.Repeat("W", 60)
	markup := "</title></pre></svg>'><img class=planted src=" + server.URL + "><script>window.ran=1</script>" + long
	name, p, tables := "<b class=planted>"+long, newProject(t), map[string]string{}
	for side, run := range []string{"old", name} {
		tables[run] = "id,input,output,score," + markup + "\n"
		for i := range 8 {
			tables[run] += fmt.Sprintf("%d%s,%[2]s,%[2]s %d%[2]s,%[4]d,%[5]d\n", i, markup, side, 20-i*side, i+side)
		}
	}
	importTables(p, tables)
	p.run("report", "old", name, "--with-text", "-o", "planted.html")
	p.run("demo")
	p.run("report", "--db", "evaldb-demo/eval.db", "lead", "centroid", "chatbot", "-o", "summaries.html")
	p.run("demo", "robot")
	p.run("report", "--db", "evaldb-demo-2/eval.db", "trusted", "this-week", "-o", "robot.html")

	for _, page := range []string{"summaries.html", "robot.html", "planted.html"} {
		url := "file://" + filepath.Join(p.dir, page)
		b.open(url)
		b.expect(page+": opening every part", `document.querySelectorAll("details").forEach(d => d.open = true)`, "")
		for _, width := range []int{320, 375, 768, 1280} {
			b.call("Emulation.setDeviceMetricsOverride", `{"width": %d, "height": 800, "deviceScaleFactor": 1, "mobile": false}`, width)
			b.expect(fmt.Sprintf("%s: overflow at %d px", page, width), "document.documentElement.scrollWidth - document.documentElement.clientWidth", "0")
		}
		b.expect(page+": links that lead nowhere", `[...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length`, "0")
		if !slices.Equal(b.requests, []string{url}) {
			t.Errorf("%s asked for %q", page, b.requests)
		}
	}
	b.expect("elements made from users' text", `document.querySelectorAll(".planted, img, script").length + (window.ran ?? 0)`, "0")
	b.expect("a name as text", fmt.Sprintf(`document.querySelector("h1").textContent == %q`, name+" against old"), "true")
	b.expect("an output as text", fmt.Sprintf(`document.querySelector(".sides .text").textContent == %q`, markup+" 0"+markup), "true")

	// The policy lets the page's own style through. Paper is white whatever the screen is.
	for _, c := range []struct{ media, scheme, paper string }{
		{"screen", "light", "246, 247, 249"}, {"screen", "dark", "16, 18, 22"}, {"print", "dark", "255, 255, 255"},
	} {
		b.call("Emulation.setEmulatedMedia", `{"media": %q, "features": [{"name": "prefers-color-scheme", "value": %q}]}`, c.media, c.scheme)
		b.expect(c.media+" "+c.scheme, "getComputedStyle(document.body).backgroundColor", `"rgb(`+c.paper+`)"`)
	}

	// Even an element that got in could not reach the network, as it can from a page without the policy.
	loadImage := fmt.Sprintf(`new Promise(done => Object.assign(new Image, {onerror: () => done(1), src: %q}))`, server.URL)
	if b.expect("an image under the policy", loadImage, "1"); hits.Load() != 0 {
		t.Error("the page reached the server")
	}
	control := filepath.Join(p.dir, "control.html")
	if err := os.WriteFile(control, []byte("<p>No policy"), 0o666); err != nil {
		t.Fatal(err)
	}
	b.open("file://" + control)
	if b.expect("an image without the policy", loadImage, "1"); hits.Load() == 0 {
		t.Error("the server cannot be reached at all, so the check above shows nothing")
	}
}

func TestALongReportIsFoldedAndPrintsInFull(t *testing.T) {
	t.Parallel()
	b, p, tables := startBrowser(t), newProject(t), map[string]string{}
	for side, run := range []string{"old", "new"} {
		tables[run] = "id,input,target,output,correct\n"
		for i := range 300 {
			tables[run] += fmt.Sprintf("q%d,Question %[1]d,\"%send\",Answer %d,%[3]d\n", i, strings.Repeat("A step\n", 30), 1-side)
		}
	}
	importTables(p, tables)
	p.run("report", "old", "new", "--with-text")
	b.call("Emulation.setDeviceMetricsOverride", `{"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": false}`)
	b.open("file://" + filepath.Join(p.dir, "report.html"))
	const visible = `[...document.querySelectorAll("#texts article")].filter(item => item.checkVisibility()).length`
	b.expect("items that show", visible, "3")
	b.expect("a short page", "document.documentElement.scrollHeight < 8000", "true")
	b.expect("clipped texts", `[...document.querySelectorAll("#texts article *")].filter(e => getComputedStyle(e).overflowY != "visible" && e.scrollHeight > e.clientHeight + 1 && !e.matches(".unseen")).length`, "0")
	b.expect("sections that the contents lack", `[...document.querySelectorAll("main section[id]")].filter(s => !document.querySelector("nav [href='#" + s.id + "']")).length`, "0")
	b.call("Emulation.setEmulatedMedia", `{"media": "print"}`)
	b.expect("items on paper", visible, "300")
}
