//go:build unix

package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"strings"
)

// writeGroups writes two runs with six fields, of which the second loses 40 points on one language.
func (b *bench) writeGroups(items, words int) {
	for run, name := range []string{"old.csv", "new.csv"} {
		shared, r := rand.New(rand.NewPCG(0, 5)), rand.New(rand.NewPCG(uint64(run), 6))
		b.write(name, func(w io.Writer) {
			fmt.Fprintln(w, "id,language,topic,level,channel,region,price,correct"+map[bool]string{true: ",input"}[words > 0])
			for i := range items {
				language, rate := shared.IntN(20), 0.7
				if run == 1 && language == 0 {
					rate = 0.3
				}
				fmt.Fprintf(w, "q%d,l%d,t%d,d%d,c%d,r%d,%.2f,%d", i, language, shared.IntN(50), shared.IntN(5), shared.IntN(4), shared.IntN(12),
					math.Exp(3+shared.NormFloat64()), map[bool]int{true: 1}[r.Float64() < rate])
				for n := range words {
					fmt.Fprintf(w, "%sword%d", map[bool]string{true: ",", false: " "}[n == 0], int(math.Pow(50_000, shared.Float64())))
				}
				fmt.Fprintln(w)
			}
		})
	}
	b.removing("eval.db")()
	b.do("import old.csv new.csv")
}

func findGroups(b *bench) {
	b.once(b.peer("python"), "-m", "pip", "install", "-q", "sliceline==0.3.0") // conda-forge lacks it
	b.writeGroups(100_000, 50)
	whole := b.medians(nil, b.ours("explain old new"))[0]
	row("Explain 100,000 items of 50 words", seconds(whole.seconds), "", "", "at most 2 s", whole.seconds <= 2)
	memory("Explain 100,000 items of 50 words", whole, 500)
	b.writeGroups(100_000, 0)
	costs := b.medians(nil, b.ours("explain old new"), b.python("sliceline_groups.py", "old.csv", "new.csv", "2"), b.python("sliceline_groups.py", "old.csv", "new.csv", "1"))
	if !strings.Contains(whole.output, "language=l0") || !strings.Contains(costs[0].output, "language=l0") || !strings.Contains(costs[1].output, "'l0'") {
		log.Panicf("the planted group is not found:\n%s%s%s", whole.output, costs[0].output, costs[1].output)
	}
	faster("Explain 100,000 items by six fields", costs[0].seconds, "sliceline, with up to 2 conditions", costs[1].seconds, 10)
	faster("Explain 100,000 items by six fields", costs[0].seconds, "sliceline, held to 1 condition as evaldb is", costs[2].seconds, 10)
}
