package main

import (
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/tabular"
)

// drawnFile is a table of runs, and the options with which they are compared.
type drawnFile struct {
	tasks          []string
	items, repeats int
	clustered      bool
	lower          bool
	// values are by run and task, and then by item and repeat. NaN is an error, and an item without any is not run.
	values  map[[2]string][][]float64
	options []string
}

func drawFile(r *rand.Rand) drawnFile {
	f := drawnFile{tasks: []string{""}, items: 30 + r.IntN(60), repeats: 1 + 2*r.IntN(2), clustered: r.IntN(3) == 0, lower: r.IntN(3) == 0, values: map[[2]string][][]float64{}}
	if r.IntN(2) == 0 {
		f.tasks = []string{".x", ".y"}
	}
	binary, gain, errors := r.IntN(2) == 0, []float64{-0.3, 0, 0.3}[r.IntN(3)], []float64{0, 0.02, 0.2}[r.IntN(3)]
	for _, task := range f.tasks {
		for _, run := range []string{"old", "new"} {
			values := make([][]float64, f.items)
			for i := range values[:f.items-r.IntN(2)*r.IntN(4)] {
				for range f.repeats {
					x := 0.35 + 0.3*r.Float64() + map[string]float64{"new": gain}[run]
					if binary {
						x = math.Ceil(x - r.Float64())
					}
					if r.Float64() < errors/float64(f.repeats) {
						x = math.NaN()
					}
					values[i] = append(values[i], math.Abs(x))
				}
			}
			f.values[[2]string{run, task}] = values
		}
	}
	for _, option := range [][]string{{"--where", "topic!=t0"}, {"--pooled"}, {"--alpha", "0.1"}} {
		if r.IntN(3) == 0 {
			f.options = append(f.options, option...)
		}
	}
	if binary && f.repeats > 1 && r.IntN(2) == 0 {
		f.options = append(f.options, "--reduce", "pass@2")
	}
	return f
}

// record imports the runs, and with them "blanked": the candidate with errors in place of some of its values.
func (f drawnFile) record(p project, r *rand.Rand) {
	var table strings.Builder
	table.WriteString("run,id,repeat,cluster,input,topic,quality,error\n")
	for _, task := range f.tasks {
		for _, run := range []string{"old", "new", "blanked"} {
			for i, repeats := range f.values[[2]string{strings.Replace(run, "blanked", "new", 1), task}] {
				// Its worst results are the ones that it would gain most by hiding.
				hides := run == "blanked" && r.IntN(3) == 0 && len(repeats) > 0 && (repeats[0] < 0.5) != f.lower && !slices.ContainsFunc(f.values[[2]string{"old", task}][i], math.IsNaN)
				for repeat, x := range repeats {
					result := fmt.Sprint(x, ",")
					if math.IsNaN(x) || hides {
						result = ",timeout"
					}
					fmt.Fprintf(&table, "%s%s,q%d,%d,c%d,%s ask %d,t%d,%s\n", run, task, i, repeat, i/map[bool]int{true: 2, false: 1}[f.clustered], task, i, i%3, result)
				}
			}
		}
	}
	p.write("runs.csv", table.String())
	p.run("import", "runs.csv", map[bool]string{true: "--lower-is-better", false: "--higher-is-better"}[f.lower], "quality")
}

type comparedRow struct {
	Slice, Verdict, Gate string
	Delta                float64
	N                    int
	PAdjusted            float64 `json:"p_adjusted"`
	Low                  float64 `json:"ci_low"`
	High                 float64 `json:"ci_high"`
	ErroredBaseline      int     `json:"errored_baseline"`
	ErroredCandidate     int     `json:"errored_candidate"`
}

func TestOptionsInCombination(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, p := rand.New(rand.NewPCG(seed, 27)), newProject(t)
			f := drawFile(r)
			f.record(p, r)
			name := func(run string) string { return run + map[bool]string{true: ".*"}[len(f.tasks) > 1] }
			// The query takes the command's options as parameters, and exits 0 whatever the gate says.
			var params []string
			for i := 0; i < len(f.options); i++ {
				if f.options[i] == "--pooled" {
					params = append(params, "pooled=true")
				} else {
					params, i = append(params, f.options[i][2:]+"="+f.options[i+1]), i+1
				}
			}
			whole := func(baseline, candidate string, more ...string) comparedRow {
				rows := rowsOf[comparedRow](p, slices.Concat([]string{"query", "compare", "baseline=" + name(baseline), "candidate=" + name(candidate), "gate=0.1"}, params, more)...)
				return rows[len(rows)-1]
			}
			plain := whole("old", "new")

			mirrored, opposite := whole("new", "old"), strings.NewReplacer("better", "worse", "worse", "better")
			strength := func(verdict string) string { return strings.TrimPrefix(verdict, "leans-") }
			if math.Abs(mirrored.Delta+plain.Delta) > 1e-12 || mirrored.ErroredBaseline != plain.ErroredCandidate || strength(mirrored.Verdict) != opposite.Replace(strength(plain.Verdict)) {
				t.Errorf("%v: swapping the runs turns %+v into %+v", f.options, plain, mirrored)
			}
			if sliced := whole("old", "new", "by=topic"); sliced != plain {
				t.Errorf("%v: slicing turns %+v into %+v", f.options, plain, sliced)
			}
			p.run("share", "copy.db", "--keep-field", "topic")
			if copied := whole("old", "new", "--db", "copy.db"); copied != plain {
				t.Errorf("%v: sharing turns %+v into %+v", f.options, plain, copied)
			}

			// Incomplete is no claim, so any verdict may become that.
			blanked, merit := whole("old", "blanked"), []string{"worse", "leans-worse", "inconclusive", "same", "leans-better", "better"}
			if slices.Index(merit, strength(blanked.Verdict)) > slices.Index(merit, strength(plain.Verdict)) && plain.Verdict != "incomplete" || blanked.Gate == "pass" && plain.Gate != "pass" {
				t.Errorf("%v: errors turn %+v into %+v", f.options, plain, blanked)
			}
			ranks := map[string]int{} // 0 for a run that is not ranked
			for _, row := range rowsOf[struct {
				Run  string
				Rank int
			}](p, slices.Concat([]string{"query", "leaderboard", "metric=quality", "run=" + name("new") + "," + name("blanked")}, params)...) {
				ranks[row.Run] = row.Rank
			}
			if ranks[name("blanked")] == 1 && ranks[name("new")] != 1 {
				t.Errorf("%v: errors rank a run first: %v", f.options, ranks)
			}
			if page := p.run(slices.Concat([]string{"report", name("old"), name("new"), "-o", "-"}, f.options)...); !strings.Contains(page, ">"+plain.Verdict+"<") ||
				!strings.Contains(html.UnescapeString(page), render.Signed(tabular.RealCell(plain.Delta), 4)) {
				t.Errorf("%v: the report does not show %+v", f.options, plain)
			}

			states := rowsOf[struct{ Scope, Sum int }](p, "sql", fmt.Sprintf(`SELECT sum(scope) AS scope,
				sum(tested + errored_baseline + errored_candidate - errored_both + not_run_baseline + not_run_candidate + edited + not_applicable) AS sum
				FROM pairs('%s', '%s') b, series_test(json_array(b.block))`, name("old"), name("new")))[0]
			listed := rowsOf[struct{ Item string }](p, "show", name("old"), name("new"), "--limit", "0")
			if states.Scope != len(listed) || states.Sum != states.Scope {
				t.Errorf("show lists %d items, and the states are %+v", len(listed), states)
			}
			var wantErrors, wantWorse int
			for _, task := range f.tasks {
				for i, after := range f.values[[2]string{"new", task}] {
					before := f.values[[2]string{"old", task}][i]
					if len(before) > 0 && len(after) > 0 && f.repeats == 1 {
						wantErrors += map[bool]int{true: 1}[math.IsNaN(after[0])]
						wantWorse += map[bool]int{true: 1}[!math.IsNaN(before[0]) && (math.IsNaN(after[0]) || before[0] != after[0] && after[0] < before[0] != f.lower)]
					}
				}
			}
			all := rowsOf[comparedRow](p, "compare", name("old"), name("new"))
			worse := rowsOf[struct{ Item string }](p, "show", name("old"), name("new"), "--worse", "quality", "--limit", "0")
			if got := all[len(all)-1].ErroredCandidate; f.repeats == 1 && (got != wantErrors || len(worse) != wantWorse) {
				t.Errorf("%d items errored and %d are worse, want %d and %d", got, len(worse), wantErrors, wantWorse)
			}
		})
	}
}
