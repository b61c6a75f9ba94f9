//go:build unix

package main

import "testing"

func TestAnItemIsReadAgainstTheReferenceOfItsList(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	p.write("first.csv", "id,reference\nq1,red\nq2,red\n")
	p.write("second.csv", "id,reference\nq1,blue\nq2,red\n")
	importTables(p, map[string]string{
		"old":   "id,repeat,input,output\nq1,0,Which?,blue\nq1,1,Which?,blue\nq2,0,And?,red\nq2,1,And?,red\n",
		"new":   "id,repeat,input,output\nq1,0,Which?,red\nq1,1,Which?,blue\nq2,0,And?,red\nq2,1,And?,red\n",
		"third": "id,repeat,input,output\nq1,0,Which?,red\nq1,1,Which?,red\nq2,0,And?,red\nq2,1,And?,red\n",
	})
	for _, reference := range []string{"first", "second"} {
		p.runLine("import " + reference + ".csv --as reference")
		p.runLine("score old new third --metric exact_match --metric token_f1 --reference " + reference)
	}
	address, _ := p.view()
	const pair = "items?baseline=old&candidate=new&metric=exact_match"
	for _, reload := range []bool{true, false} {
		if b.open(address + pair + "&reference=second&key=q2"); reload {
			b.open(address + pair + "&reference=second&key=q1")
		} else {
			b.step("k", "q1")
		}
		b.texts("#list thead .number", "exact_match vs second\u00a0↓|token_f1 vs second")
		b.texts("#list tbody tr:first-child .number", "100% → 50.0%|100% → 50.0%")
		b.texts("#pane .run .badge", "exact_match vs second 100%|exact_match vs second 50.0%")
		b.texts("#pane .try > .small .badge", "exact_match vs second ✓|exact_match vs second ✓|exact_match vs second ✗|exact_match vs second ✓")
		b.texts("#pane dt, #pane dd", "Input|Which?|Expected by second|blue")
	}
	b.open(address + pair + "&candidate=third&reference=second&key=q1")
	b.texts("#pane .run .badge", "exact_match vs second 100%|exact_match vs second 50.0%|exact_match vs second 0%")

	// With none named, the list goes by the first, and the item names both.
	b.open(address + pair + "&key=q1")
	b.texts("#list [aria-current] .number", "0% → 50.0%|0% → 50.0%")
	b.texts("#pane .run .badge", "exact_match vs first 0%|exact_match vs first 50.0%")
	b.shows("#pane .scores", "exact_match vs second 100% → 50.0%")
	b.texts("#pane dt, #pane dd", "Input|Which?|Expected by first|red|Expected by second|blue")

	p.wantIn(p.run("show", "old", "new", "--reference", "second", "-n", "1", "--format", "table"),
		"exact_match vs second 1 -> 0.5, token_f1 vs second 1 -> 0.5\n", "reference  blue\n")
	p.wantIn(p.run("show", "old", "new", "--reference", "first", "--grep", "Which", "--format", "table"),
		"exact_match vs first 0 -> 0.5, token_f1 vs first 0 -> 0.5\n", "reference  red\n")
}
