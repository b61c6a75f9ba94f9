//go:build unix

package main

import (
	"fmt"
	"os"
	"testing"
)

// pick opens a menu of the bar, and follows the link in it that starts with a text.
func (b *browser) pick(menu, option string) {
	b.t.Helper()
	b.expect("a menu", fmt.Sprintf(`(window.menu = [...document.querySelectorAll(".bar .menu")].find(m => m.firstChild.textContent.includes(%q))).open = true`, menu), "true")
	find := fmt.Sprintf(`[...menu.querySelectorAll("a")].find(a => a.textContent.startsWith(%q))`, option)
	b.until(find)
	b.follow(find + ".click()")
}

func TestAQuestionIsPickedAndKept(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, planted)
	address, _ := p.view()
	asked := func(want string) {
		t.Helper()
		b.expect("the address", `[...new URLSearchParams(location.search)].map(pair => pair.join(":").slice(0, 15)).join(" ")`, fmt.Sprintf("%q", want))
	}
	b.open(address + "compare")
	if b.expect("the runs", `[...new URLSearchParams(location.search).values()].sort().join()`, `"new,old"`); t.Failed() {
		return
	}
	b.open(address + "compare?baseline=new&candidate=old")
	b.follow(`document.querySelector("[aria-label='Swap the runs']").click()`)
	b.pick("Metric", "cost_usd")
	b.pick("Filter", "t1")
	b.pick("Group by", "topic")
	asked("baseline:old by:topic candidate:new metric:cost_usd where:topic=t1<")

	// A condition that fails keeps the page, and is undone by a control.
	b.expect("the menu", `(window.menu = [...document.querySelectorAll(".bar .menu")].find(m => m.textContent.includes("Filter"))).open = true`, "true")
	b.until(`menu.querySelector("form")`)
	b.follow(`menu.querySelector("[name=value]").value = "absent"; menu.querySelector("button").click()`)
	b.shows(".problem", "no item meets")
	b.shows(".bar", "input has “absent”")
	b.follow(`[...document.querySelectorAll(".problem a")].find(a => a.textContent.includes("absent")).click()`)
	b.follow(`document.querySelector("[name=unchanged]").checked = true; document.querySelector("form.options button").click()`)
	b.follow(`[...document.querySelectorAll("header a")].find(a => a.textContent == "Items").click()`)
	asked("baseline:old by:topic candidate:new metric:cost_usd unchanged:true where:topic=t1<")

	b.inspect(address + "items?baseline=nwe")
	b.shows(".problem", `did you mean "new"`)
	b.pick("Run", "new")
	b.expect("the error", `document.querySelector(".problem")`, "null")
}

func TestATabFindsTheViewerAfterARestart(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), twoRuns(t, "")
	first, stop := p.view()
	const page = "compare?baseline=old&candidate=new"
	b.open(first + page)
	stop(os.Interrupt)
	second, _ := p.view()
	if rootOf(first) != rootOf(second) || first == second {
		t.Fatalf("it moved from %s to %s", first, second)
	}
	b.inspect(first + page)
	b.expect("the address that it offers", `document.querySelector("[name=address]").value`, `""`)
	b.open(second)
	b.open(first + page)
	b.follow(`document.querySelector("button").click()`)
	b.expect("the page", "location.href", fmt.Sprintf("%q", second+page))
}
