//go:build unix

package main

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

func viewer(b *bench) {
	for seed, run := range []string{"a", "b"} {
		inputs, outputs, r := newProse(9), newProse(uint64(seed)), rand.New(rand.NewPCG(uint64(seed), 1))
		b.write(run+".csv", func(w io.Writer) {
			fmt.Fprintln(w, "id,input,output,"+strings.Join(fiveMetrics, ","))
			for i := range 100_000 {
				fmt.Fprintf(w, "%d,\"%s\",\"%s\",%.4f,%.4f,%.4f,%.4f,%.4f\n", i, inputs.text(40), outputs.text(80), r.Float64(), r.Float64(), r.Float64(), r.Float64(), r.Float64())
			}
		})
	}
	b.do("import a.csv b.csv")
	costs := b.medians(nil, b.ours("compare a b"), b.ours("report a b --force"), b.ours("explain a b"))
	within("Report on 100,000 items × 5 metrics", costs[1].seconds, "compare and explain", costs[0].seconds+costs[2].seconds, 2)

	var compared, first, next, afterLabel []float64
	var server cost
	var size int
	for round := range b.rounds {
		cmd := b.command(b.ours("view --no-browser")...)
		printed := must(cmd.StdoutPipe())
		check(cmd.Start())
		address := strings.TrimSpace(must(bufio.NewReader(printed).ReadString('\n')))
		get := func(path string, seconds *[]float64) string {
			started := time.Now()
			response := must(http.Get(address + strings.TrimPrefix(html.UnescapeString(path), "./")))
			defer response.Body.Close()
			body := must(io.ReadAll(response.Body))
			if *seconds = append(*seconds, time.Since(started).Seconds()); response.StatusCode != http.StatusOK {
				log.Panic(response.Status)
			}
			return string(body)
		}
		page := get("items?baseline=a&candidate=b", &first)
		// These are the requests that j makes. A browser makes each while the item before it is being read.
		panes := paneAddress.FindAllStringSubmatch(page, -1)
		for _, pane := range panes[1:6] {
			get(pane[1], &next)
		}
		get("compare?baseline=a&candidate=b", &compared)
		b.write("label.csv", func(w io.Writer) { fmt.Fprintf(w, "id,labeller,note\n%d,bench,read\n", round) })
		b.do("import label.csv --onto b")
		get(panes[6][1], &afterLabel)
		check(cmd.Process.Signal(os.Interrupt))
		check(cmd.Wait())
		server, size = costOf(cmd), len(page)
	}
	median := func(seconds []float64) float64 { return slices.Sorted(slices.Values(seconds))[len(seconds)/2] }
	within("The viewer's comparison of those runs, before its search", median(compared), "compare", costs[0].seconds, 1)
	within("The viewer's first page of those items", median(first), "compare", costs[0].seconds, 1)
	within("Serving the next item", median(next), "compare", costs[0].seconds, 0.1)
	within("Serving it just after a label was saved", median(afterLabel), "compare", costs[0].seconds, 0.1)
	row("The size of a page", fmt.Sprintf("%d kB", size/1000), "", "", "under 500 kB", size < 500_000)
	memory("The viewer's server", server, 300)
}

var paneAddress = regexp.MustCompile(`data-pane="([^"]*)"`)
