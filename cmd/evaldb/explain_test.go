package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Whatever kind a group is of, its conditions must select its items in compare and in show.
func TestFoundGroupsOpenElsewhere(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, p := rand.New(rand.NewPCG(seed, 30)), newProject(t)
			repeats, clustered, tasks := 1+r.IntN(2), r.IntN(2) == 0, [][]string{{""}, {".x", ".y"}}[r.IntN(2)]
			var table strings.Builder
			table.WriteString("run,id,repeat,cluster,input,team name,price,tags,quality\n")
			for _, task := range tasks {
				for i := range 400 {
					word, team, price, tag := []string{"Größe!", "size", "size", "size", "other"}[r.IntN(5)], []string{" R&D", "r&d ", "a", "b", "c", "d", "e", "f"}[r.IntN(8)], r.NormFloat64(), r.IntN(5)
					input := fmt.Sprint(task, i, " ", word, strings.Repeat(".", r.IntN(100)))
					falls := []bool{word == "Größe!", len(team) > 1, price > 0.3 && price < 0.8, tag == 0, len(input) > 95, task == ".y" || task == "" && price < -1}[seed%6]
					for _, run := range []string{"old", "new"} {
						for repeat := range repeats {
							fmt.Fprintf(&table, "%s%s,q%d,%d,c%d,%s,%s,%.3f,\"[\"\"all\"\", \"\"k%d\"\"]\",%.2f\n", run, task, i, repeat, i/map[bool]int{true: 2, false: 1}[clustered],
								input, team, price, tag, 0.6+0.3*r.Float64()-map[bool]float64{true: 0.4}[falls && run == "new"])
						}
					}
				}
			}
			p.write("runs.csv", table.String())
			p.run("import", "runs.csv", "--higher-is-better", "quality")
			runs := []string{"old", "new"}
			if len(tasks) > 1 {
				runs = []string{"old.*", "new.*"}
			}
			found := rowsOf[struct {
				Where []string
				N     int
				Delta float64
			}](p, append([]string{"explain"}, runs...)...)
			if len(found) == 0 || found[0].Delta > -0.35 {
				t.Fatalf("found %+v", found)
			}
			for _, g := range found {
				args := slices.Clone(runs)
				for _, condition := range g.Where {
					args = append(args, "--where", condition)
				}
				compared := rowsOf[comparedRow](p, slices.Concat([]string{"compare", "--pooled"}, args)...)
				shown := rowsOf[struct{ Item string }](p, slices.Concat([]string{"show", "--limit", "0"}, args)...)
				if whole := compared[len(compared)-1]; math.Abs(whole.Delta-g.Delta) > 1e-12 || len(shown) != g.N {
					t.Errorf("%+v is %+v in compare, and %d items in show", g, whole, len(shown))
				}
			}
		})
	}
}
