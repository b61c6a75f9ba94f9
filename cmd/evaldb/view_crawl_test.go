//go:build unix

package main

import (
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"evaldb/internal/testenv"
)

// found is a link, and where it was.
type found struct {
	address *url.URL
	from    string
	// isChoice marks a link of the bar's menus. It may ask for runs that cannot be compared, and must then offer a way out.
	isChoice bool
}

// shapeOf is the same for links that differ only in the runs, metrics or items that they name.
func shapeOf(address *url.URL) string {
	query := address.Query()
	return address.Path + " " + strings.Join(slices.Sorted(maps.Keys(query)), " ") + query.Get("-") + query.Get("only")
}

// crawl follows links to a depth of 3 from each tab. Their number has no end, so it takes a few of each shape, or with EVALDB_CRAWL_ALL many.
func crawl(t *testing.T, start string) {
	const depth = 4
	each := map[bool]int{false: 1, true: 12}[os.Getenv("EVALDB_CRAWL_ALL") != ""]
	first, _ := url.Parse(start)
	links, seen, shapes := []found{{address: first}}, map[string]bool{}, map[string]int{}
	for level := range depth {
		var next []found
		for _, link := range links {
			if link.address.Fragment = ""; seen[link.address.String()] || shapes[shapeOf(link.address)] >= each && level > 1 {
				continue
			}
			seen[link.address.String()] = true
			shapes[shapeOf(link.address)]++
			next = append(next, visitLink(t, link, first.Host)...)
		}
		links = next
	}
	if t.Logf("%d pages of %d shapes", len(seen), len(shapes)); len(shapes) < 20 {
		t.Error("the crawl did not get far")
	}
}

func visitLink(t *testing.T, link found, host string) (links []found) {
	if link.address.Host != host {
		t.Errorf("%s links to %s", link.from, link.address)
		return nil
	}
	response, err := http.Get(link.address.String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, err := html.Parse(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	attribute := func(n *html.Node, name string) string {
		return append(slices.DeleteFunc(slices.Clone(n.Attr), func(a html.Attribute) bool { return a.Key != name }), html.Attribute{})[0].Val
	}
	var problem string
	isMenu := strings.HasSuffix(link.address.Path, "/filters") || strings.HasSuffix(link.address.Path, "/groupings")
	for n := range page.Descendants() {
		if attribute(n, "role") == "alert" {
			for text := range n.Descendants() {
				problem += map[bool]string{true: text.Data}[text.Type == html.TextNode]
			}
		}
		if target, err := response.Request.URL.Parse(attribute(n, "href")); n.Data == "a" && err == nil {
			isChoice := isMenu || slices.ContainsFunc(slices.Collect(n.Ancestors()), func(outer *html.Node) bool { return attribute(outer, "aria-label") == "What is compared" })
			links = append(links, found{target, link.address.RequestURI(), isChoice})
		}
	}
	if problem != "" && link.isChoice && response.StatusCode == http.StatusUnprocessableEntity {
		return nil
	} else if response.StatusCode != http.StatusOK || problem != "" {
		t.Errorf("%s, from %s: status %d: %s", link.address.RequestURI(), link.from, response.StatusCode, problem)
		return nil
	}
	return links
}

func TestNoLinkOfADemoLeadsToAnError(t *testing.T) {
	t.Parallel()
	for _, demo := range []string{"qa", "agent", "summaries", "writing", "robot"} {
		t.Run(demo, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.run("demo", demo)
			address, _ := p.view("--db", "evaldb-demo/eval.db")
			crawl(t, address)
		})
	}
}

func TestNoLinkOfRealLogsLeadsToAnError(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for name, path := range map[string]string{"free": "lm-eval/pubmedqa/free-text", "schema": "lm-eval/pubmedqa/json-schema", "hellaswag": "lm-eval/hellaswag/limit-100",
		"175b": "lm-eval/replay/gpt3-175b-finetuning", "6b": "lm-eval/replay/gpt3-6b-verification", "qwen": "inspect/arc-easy/qwen2.5-0.5b.json",
		"gpt": "inspect/popularity-epochs/gpt-5.eval", "claude": "inspect/popularity-epochs/claude-sonnet-4.eval",
		"sums": "promptfoo/multiplication/multiplication.json", "airline": "../conversations/gpt-4o-airline.json.gz"} {
		p.run("import", testenv.Data(t, "harness", path), "--name", name)
	}
	p.run("share", "copy.db")
	for _, file := range []string{"eval.db", "copy.db"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			address, _ := project{t, p.dir}.view("--db", file)
			crawl(t, address)
		})
	}
}
