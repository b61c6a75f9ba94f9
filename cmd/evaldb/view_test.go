//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
)

// view starts the viewer, and returns its address and a function that ends it with a signal.
func (p project) view(flags ...string) (address string, stop func(os.Signal)) {
	cmd := p.command(append([]string{"view", "--no-browser", "--labeller", "first"}, flags...)...)
	printed, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	stop = func(signal os.Signal) {
		cmd.Process.Signal(signal)
		cmd.Wait()
	}
	p.t.Cleanup(func() { stop(os.Interrupt) })
	address, _ = bufio.NewReader(printed).ReadString('\n')
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		p.t.Fatalf("the address is %q", address)
	}
	return strings.TrimSpace(address), stop
}

// twoRuns records old, which is right on 60 items, and new, which is wrong on every third.
func twoRuns(t *testing.T, planted string) project {
	p, tables := newProject(t), map[string]string{}
	for _, run := range []string{"old", "new"} {
		tables[run] = "id,input,output,topic,correct,cost_usd\n"
		for i := range 60 {
			answer, correct := "right", 1
			if run == "new" && i%3 == 0 {
				answer, correct = "wrong", 0
			}
			tables[run] += fmt.Sprintf("q%02d%s,Question %[1]d%[2]s,It is %[3]s%[2]s,t%[4]d%[2]s,%[5]d,0.0%[6]d\n", i, planted, answer, i%2, correct, 1+correct)
		}
	}
	importTables(p, tables)
	return p
}

// leastContrast is the lowest ratio of any text's luminance to that of what is behind it, as WCAG defines it.
const leastContrast = `(() => {
	const paint = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
	const luminance = colours => {
		for (const colour of colours) { paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1) }
		const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map(c => (c /= 255) <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4);
		return .2126 * r + .7152 * g + .0722 * b + .05;
	};
	const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	return Math.min(...[...document.querySelectorAll("body *")].filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim())).map(e => {
		const ratio = luminance([...behind(e), getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"]]) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio);
	}));
})()`

func TestEveryScreenOfTheViewer(t *testing.T) {
	t.Parallel()
	b, planted := startBrowser(t), "</textarea></svg>'><img class=planted src=x><script>window.ran=1</script>"
	p := twoRuns(t, planted)
	address, _ := p.view()
	b.open(address)
	// The viewer holds no lock, and sees what is recorded beside it.
	p.write("nightly.csv", "id,correct\na,1\nb,1\n")
	p.run("import", "nightly.csv", "--name", "<b class=planted>")
	p.write("nightly.csv", "id,correct\na,1\nb,0\n")
	p.run("import", "nightly.csv", "--name", "<b class=planted>")

	const pair = "?baseline=old&candidate=new"
	for _, c := range []struct{ path, selector, text string }{
		{"", ".chart", "new"},
		{"", "#contents", "<b class=planted>"},
		{"compare" + pair + "&by=topic&metric=correct", ".card h2", "new is worse than old on correct"},
		{"compare" + pair + "&by=topic&metric=correct", ".forest", "t1" + planted},
		{"items" + pair, "#selected", "goes from 1 to 0.6667"},
		{"items" + pair + "&only=worse", "#selected", "20 items"},
		{"items" + pair + "&grep=question+17", "article", "q17" + planted},
		{"items" + pair + "&where=" + url.QueryEscape("topic=t0"+planted), "#selected", "30 items"},
		{"items?baseline=nwe", ".card", `did you mean "new"`},
		{"history?run=" + url.QueryEscape("<b class=planted>"), "table", "0.5"},
		{"trace?run=new", ".graph", "new"},
		{"queries", ".saved", "leaderboard"},
		{"queries?-=regressions&baseline=old&candidate=new&metric=correct", "#result", planted},
		{"sql?sql=" + url.QueryEscape("select key from items -- "+planted), "#result", planted},
		{"sql?sql=" + url.QueryEscape("with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"), "main", "first 500 rows"},
		{"sql?sql=delete+from+names", ".card", "only SQL that reads"},
	} {
		b.open(address + c.path)
		b.shows(c.selector, c.text)
		b.expect(c.path+": elements made from users' text", `document.querySelectorAll(".planted, img, main script").length + (window.ran ?? 0)`, "0")
		b.expect(c.path+": fields without a label", `[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].filter(f => !f.labels.length).length`, "0")
		for _, scheme := range []string{"light", "dark"} {
			b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme)
			b.expect(c.path+": contrast when "+scheme, "Math.min(4.5, "+leastContrast+")", "4.5")
		}
		for _, width := range []int{340, 1280} {
			b.call("Emulation.setDeviceMetricsOverride", `{"width": %d, "height": 800, "deviceScaleFactor": 1, "mobile": false}`, width)
			b.expect(fmt.Sprintf("%s: overflow at %d px", c.path, width), "document.documentElement.scrollWidth - document.documentElement.clientWidth", "0")
		}
		for _, request := range b.requests {
			if !strings.HasPrefix(request, address) {
				t.Errorf("%s asked for %s", c.path, request)
			}
		}
	}

	b.open(address + "items" + pair)
	b.press("j")
	b.press("j")
	b.shows("#selected", "51 to 60")
	b.follow(`document.querySelector("article a").click()`)
	b.shows(".sides .text", "It is right"+planted)
	b.follow(`document.querySelector("nav a[href*=trace]").click()`)
	b.shows("table", "It is right"+planted)
	b.follow(`document.querySelector(".graph a").dispatchEvent(new MouseEvent("click"))`)
	b.shows("table", "format")
}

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

func TestTheViewerAnswersOnlyItsOwnPages(t *testing.T) {
	t.Parallel()
	p := twoRuns(t, "")
	p.run("share", "copy.db.zst")
	address, _ := p.view()
	compressed, _ := p.view("--db", "copy.db.zst")
	root := address[:strings.LastIndex(strings.TrimSuffix(address, "/"), "/")+1]
	const draw = "sample?baseline=old"
	for _, c := range []struct {
		method, address, host, origin string
		status                        int
	}{
		{"GET", root, "", "", 403}, {"GET", root + "page.css", "", "", 403}, {"GET", root + "A" + address[len(root):], "", "", 403},
		{"GET", address, "elsewhere.example", "", 403}, {"GET", address, "localhost.example:80", "", 403},
		{"POST", address + draw, "", "http://elsewhere.example", 403}, {"POST", address + draw, "", "null", 403}, {"POST", address + draw, "", "http://127.0.0.1:1", 403},
		{"POST", compressed + draw, "", "", 403}, {"POST", address + "sql", "", "", 405}, {"GET", address + draw, "", "", 404},
		{"GET", address + "item?ids=9-9-999", "", "", 422}, {"GET", address + "items", "", "", 422}, {"GET", address + "compare", "", "", 422}, {"GET", address + "trace", "", "", 422},
		{"GET", address, "localhost:8080", "", 200}, {"GET", compressed + "items?baseline=old", "", "", 200},
	} {
		request, _ := http.NewRequest(c.method, c.address, strings.NewReader("size=5"))
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != c.status || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: status %d\n%.600s", c, response.StatusCode, body)
		}
	}
	p.wantRows("SELECT count(*) FROM sampled", "0")
}
