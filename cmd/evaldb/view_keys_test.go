//go:build unix

package main

import "testing"

func TestAKeyGoesToTheItemThatWasOnItsWay(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	address, _ := p.view()
	press := func(keys string) {
		for _, key := range keys {
			b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": %q}`, string(key))
		}
	}
	// No answer is read until release is called.
	hold := func() {
		b.expect("holding", `(() => { const held = new Promise(done => { window.release = done }), text = Response.prototype.text;
			Response.prototype.text = async function() { await held; return text.call(this) }; return true })()`, "true")
	}
	const given = "SELECT item, metric, value FROM scores WHERE metric = 'human' ORDER BY item"
	b.open(address + "items?baseline=old&candidate=new")
	hold()
	press("jpjfjjpjnoff")
	b.expect("releasing", "(release(), true)", "true")
	b.until(`document.querySelector("#pane h2").textContent == "q15" && document.activeElement.value == "off"`)
	b.until(`fetch("saves?after=" + Object.entries(sessionStorage).find(([name]) => name.startsWith("latest"))[1]).then(r => r.text()).then(t => { window.saved = !t }) && window.saved`)
	p.wantRows(given, "q03,human,1; q06,human,0; q12,human,1")

	// A click leaves the item that the key was for.
	b.open(address + "items?baseline=old&candidate=new&key=q21")
	hold()
	press("jf")
	b.expect("clicking", `(document.querySelector("#list tbody tr").click(), release(), true)`, "true")
	b.until(`document.querySelector("#pane h2").textContent == "q00"`)
	b.shows("#unused:not([hidden])", "had not opened yet: f")
	p.wantRows(given, "q03,human,1; q06,human,0; q12,human,1")

	// Nor does one go to the last item of a page while the next page loads.
	b.expect("the last row", `(document.querySelector("#list tbody tr:last-child").click(), true)`, "true")
	b.until(`!document.querySelector("#pane").ariaBusy`)
	b.expect("staying", `(navigation.addEventListener("navigate", event => event.preventDefault(), {once: true}), true)`, "true")
	press("jp")
	b.follow(`location.assign(document.querySelector("#list").dataset.after)`)
	b.until(`document.querySelector("#unused").textContent.endsWith(": p")`)
	p.wantRows(given, "q03,human,1; q06,human,0; q12,human,1")
}
