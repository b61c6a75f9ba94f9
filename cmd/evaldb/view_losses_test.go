//go:build unix

package main

import (
	"fmt"
	"testing"
)

func TestComparesCountsAgreeWhenARepeatErrored(t *testing.T) {
	t.Parallel()
	b, p := startBrowser(t), newProject(t)
	// Of 100 items with two repeats, new loses the 20 on law. It also loses q99, whose other repeat errors. It is always slower.
	for _, run := range []string{"old", "new"} {
		p.writeLines(run+".csv", "id,repeat,input,topic,output,correct,latency_ms,error", 200, func(line int) string {
			i, topic, result := line%100, "other", fmt.Sprintf("yes,1,%d,", 10+line%7)
			if i < 20 {
				topic = "law"
			}
			if run == "new" {
				result = fmt.Sprintf("yes,%d,%d,", map[bool]int{true: 1}[20 <= i && i < 99], 30+line%5)
			}
			if run == "new" && i == 99 && line >= 100 {
				result = ",,,timeout"
			}
			return fmt.Sprintf("q%d,%d,Ask %[1]d,%[3]s,%s", i, line/100%2, topic, result)
		})
	}
	p.runLine("import old.csv new.csv")
	address, _ := p.view()
	b.inspect(address + "compare?baseline=old&candidate=new&metric=correct")
	b.shows(".counts", "0 better 20 worse 79 unchanged 1 errored")
	b.shows("#regressions summary", "worse on 20 of 100 items, and on 1 more that errored in some repeats")
	b.shows("#regressions", "5 of 21 are listed")
	b.shows(".losing", "topic = law")
	b.shows("#groups", "95% of losses")
	b.shows("#groups", "counts errors at the worst value, so it is not a share of the worse items alone: 1 item errored")
	b.shows("#groups .fold summary b", "latency_ms")
	b.shows("#groups .fold tbody tr:last-child", "errors0% → 4.8% (may be chance)")
}
