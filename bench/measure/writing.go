//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"

	"evaldb/internal/edits/edittest"
)

func maxMatch(b *bench) {
	data := b.shared("writing/conll14")
	if data == "" {
		return
	}
	outputs := must(filepath.Glob(filepath.Join(data, "outputs", "*.txt")))
	for _, name := range []string{"gold.db", "eval.db"} {
		b.do("import --db "+name, filepath.Join(data, "gold.m2"))
	}
	b.do("import --on gold", outputs...)
	costs := b.medians(b.restoring("gold.db", "eval.db"), b.ours("score"), b.ours("import --db gold.db --on gold", outputs...))
	within("MaxMatch, outcomes and harms of five systems × 1,312 sentences", costs[0].seconds, "their import", costs[1].seconds, 20)

	tenTimes := func(path, separator string) string {
		name := filepath.Join("ten", filepath.Base(path))
		b.writeText(name, strings.Repeat(strings.TrimRight(string(must(os.ReadFile(path))), "\n")+separator, 10))
		return name
	}
	b.do("import --db ten.db", tenTimes(filepath.Join(data, "gold.m2"), "\n\n"))
	for _, path := range outputs {
		b.do("import --db ten.db --on gold", tenTimes(path, "\n"))
	}
	growth("MaxMatch of those sentences ten times over", costs[0], b.do("score --db ten.db"))
}

func matchDocument(b *bench) {
	for name, words := range map[string]int{"large": 100_000, "tenth": 10_000} {
		before, after := edittest.Edited(words, 0.02)
		b.writeText(name+"/before/text.md", before)
		b.writeText(name+"/after/text.md", after)
		b.do("import --name drafts --db "+name+".db", name)
		b.do("import --name mine --on drafts --db "+name+".db", name+"/after")
	}
	costs := b.medians(b.restoring("large.db", "tenth.db"), b.ours("score --db large.db"), b.ours("score --db tenth.db"))
	within("Match a document of 100,000 words, 2% edited", costs[0].seconds, "a tenth of it", costs[1].seconds, 15)
}
