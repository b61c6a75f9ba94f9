//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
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

// planted is text that would make elements and run, if a page took it for markup.
const planted = "</textarea></svg>'><img class=planted src=x><script>window.ran=1</script>"

// until waits for an expression to hold.
func (b *browser) until(expression string) {
	b.t.Helper()
	b.expect(expression, `new Promise(done => { const end = Date.now() + 20000, look = () => { const holds = !!(`+expression+`);
		holds || Date.now() > end ? done(holds) : setTimeout(look, 20) }; look() })`, "true")
}

// inspect opens a page, waits for its later parts, and checks what must hold of every screen.
func (b *browser) inspect(address string) {
	b.t.Helper()
	b.open(address)
	b.until(`![...document.querySelectorAll("[aria-busy=true]")].some(part => part.checkVisibility())`)
	b.expect(address+": elements made from users' text", `document.querySelectorAll(".planted, img, main script").length + (window.ran ?? 0)`, "0")
	b.expect(address+": controls without a name", `[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button, a")]
		.filter(c => !(c.labels?.length || c.ariaLabel || c.matches("button, a") && (c.textContent.trim() || c.querySelector("[aria-label]")) || c.closest("[aria-hidden=true]"))).map(c => c.outerHTML)`, "[]")
	b.expect(address+": main headings", `document.querySelectorAll("h1").length`, "1")
	for _, scheme := range []string{"dark", "light"} {
		b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme)
		b.expect(address+": contrast when "+scheme, "Math.min(4.5, "+leastContrast+")", "4.5")
	}
	for _, width := range []int{340, 1280} {
		b.call("Emulation.setDeviceMetricsOverride", `{"width": %d, "height": 800, "deviceScaleFactor": 1, "mobile": false}`, width)
		b.expect(fmt.Sprintf("%s: overflow at %d px", address, width), "document.documentElement.scrollWidth - document.documentElement.clientWidth", "0")
	}
	for _, request := range b.requests {
		if !strings.HasPrefix(request, rootOf(address)) {
			b.t.Errorf("%s asked for %s", address, request)
		}
	}
}

// rootOf is an address up to its token.
func rootOf(address string) string {
	return strings.Join(strings.SplitN(address, "/", 4)[:3], "/") + "/"
}

func TestTheViewerAnswersOnlyItsOwnPages(t *testing.T) {
	t.Parallel()
	p := twoRuns(t, "")
	p.run("share", "copy.db.zst")
	address, _ := p.view()
	compressed, _ := p.view("--db", "copy.db.zst")
	root := rootOf(address)
	const draw = "sample?baseline=old"
	for _, c := range []struct {
		method, address, host, origin string
		status                        int
	}{
		{"GET", root, "", "", 403}, {"GET", root + "compare", "", "", 403}, {"GET", root + "A" + address[len(root):], "", "", 403},
		{"GET", address, "elsewhere.example", "", 403}, {"GET", address, "localhost.example:80", "", 403},
		{"POST", address + draw, "", "http://elsewhere.example", 403}, {"POST", address + draw, "", "null", 403}, {"POST", address + draw, "", "http://127.0.0.1:1", 403},
		{"POST", compressed + draw, "", "", 403}, {"POST", address + "sql", "", "", 405}, {"GET", address + draw, "", "", 404},
		{"GET", address + "pane?baseline=old&ids=999+9+9&key=gone", "", "", 422}, {"GET", address + "compare?baseline=gone", "", "", 422}, {"GET", address + "trace", "", "", 422},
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
