package m2

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"evaldb/internal/edits"
	"evaldb/internal/edits/edittest"
)

var systems = []string{"GECToR-2024", "EditScorer", "T5-11B", "CTC-Copy", "ens_m7"}

func TestCoNLL14(t *testing.T) {
	sentences, err := Parse(edittest.Read(t, "conll14/gold.m2"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct {
		Systems map[string]struct {
			TP, FP, FN             int
			Precision, Recall, F05 float64
		}
	}
	if err := json.Unmarshal([]byte(edittest.Read(t, "conll14/expected.json")), &expected); err != nil {
		t.Fatal(err)
	}
	rows := map[string]bool{}
	for _, row := range edittest.Lines(t, "conll14/expected-sentences.tsv")[1:] {
		rows[row] = true
	}
	for _, system := range systems {
		results, err := scoreAll(sentences, edittest.Lines(t, "conll14/outputs/"+system+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		var total edits.Counts
		var sums, weights [3]float64
		for i, r := range results {
			row := fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d", system, i+1, r.Annotator, r.Correct, r.Proposed-r.Correct, r.Gold-r.Correct)
			if !rows[row] {
				t.Errorf("unexpected row %s", row)
			}
			delete(rows, row)
			total = total.Plus(r.Counts)
			for m, ratio := range []edits.Ratio{r.Precision(), r.Recall(), r.F05()} {
				sums[m] += ratio.Value * ratio.Weight
				weights[m] += ratio.Weight
			}
		}
		want := expected.Systems[system]
		if total != (edits.Counts{Correct: want.TP, Proposed: want.TP + want.FP, Gold: want.TP + want.FN}) {
			t.Errorf("%s: totals %+v, want %+v", system, total, want)
		}
		for m, figure := range []float64{want.Precision, want.Recall, want.F05} {
			if pooled := sums[m] / weights[m]; math.Abs(pooled-figure) > 5e-7 {
				t.Errorf("%s: pooled metric %d is %v, want %v", system, m, pooled, figure)
			}
		}
	}
	if len(rows) > 0 {
		t.Errorf("%d expected rows were not produced", len(rows))
	}
	for i, line := range edittest.Lines(t, "conll14/source.txt") {
		if sentences[i].Text() != strings.TrimSpace(line) {
			t.Errorf("sentence %d is %q, want %q", i+1, sentences[i].Text(), line)
		}
	}
}

func BenchmarkFiveSystems(b *testing.B) {
	sentences, err := Parse(edittest.Read(b, "conll14/gold.m2"))
	if err != nil {
		b.Fatal(err)
	}
	var outputs [][]string
	for _, system := range systems {
		outputs = append(outputs, edittest.Lines(b, "conll14/outputs/"+system+".txt"))
	}
	for b.Loop() {
		for _, lines := range outputs {
			if _, err := scoreAll(sentences, lines); err != nil {
				b.Fatal(err)
			}
		}
	}
}
