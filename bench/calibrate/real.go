package main

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"

	"evaldb/db"
	"evaldb/importers"
	"evaldb/importers/intake"
	"evaldb/internal/tabular"
)

// realScenarios resample per-item scores of real systems from the acceptance data.
func realScenarios(data string) ([]scenario, error) {
	gsm8k, err := importedPairs(filepath.Join(data, "harness", "lm-eval", "replay"), "%175b%strict-match", "%6b%strict-match", "exact_match",
		"gpt3-175b-finetuning", "gpt3-6b-verification")
	if err != nil {
		return nil, err
	}
	conll, err := conllPairs(filepath.Join(data, "writing", "conll14", "expected-sentences.tsv"), "CTC-Copy", "GECToR-2024")
	return []scenario{resampled("GSM8K, two GPT-3 systems", gsm8k), resampled("CoNLL-14 F0.5, two systems", conll)}, err
}

func importedPairs(root, baseline, candidate, metric string, folders ...string) ([]pair, error) {
	d, err := db.OpenScratch(context.Background(), db.Options{})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	for i, folder := range folders {
		folders[i] = filepath.Join(root, folder)
	}
	if err := d.Write(func(tx *db.Tx) error {
		return importers.Import(&intake.Job{Tx: tx, Note: func(string, ...any) {}}, folders)
	}); err != nil {
		return nil, err
	}
	var rows tabular.Table
	err = d.Query(context.Background(), db.Query{
		Select: `WITH s AS MATERIALIZED (SELECT * FROM scores WHERE metric = :metric)
			SELECT b.value, c.value FROM s b JOIN s c USING (item) WHERE b.run LIKE :baseline AND c.run LIKE :candidate ORDER BY item`,
		Params: map[string]tabular.Cell{"baseline": tabular.TextCell(baseline), "candidate": tabular.TextCell(candidate), "metric": tabular.TextCell(metric)},
	}, &rows)
	var pairs []pair
	for _, row := range rows.Rows {
		pairs = append(pairs, plain(row[0].Real, row[1].Real))
	}
	return pairs, err
}

// conllPairs reads each sentence's true positives, false positives and false negatives as a pooled F0.5.
func conllPairs(path, baseline, candidate string) ([]pair, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	bySystem := map[string][]score{}
	for _, row := range rows {
		var counts [3]float64
		for i := range counts {
			counts[i], _ = strconv.ParseFloat(row[3+i], 64)
		}
		s := score{weight: 1.25*counts[0] + counts[1] + 0.25*counts[2]}
		if s.weight > 0 {
			s.value = 1.25 * counts[0] / s.weight
		}
		bySystem[row[0]] = append(bySystem[row[0]], s)
	}
	var pairs []pair
	for i, s := range bySystem[baseline] {
		pairs = append(pairs, pair{[]score{s}, []score{bySystem[candidate][i]}})
	}
	return pairs, err
}
