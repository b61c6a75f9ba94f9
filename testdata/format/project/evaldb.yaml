imports:
  - {path: notes.csv, as: dataset}
  - {path: gold.csv, as: reference, on: notes}
cohort: {dataset: notes, seed: v1, train: 0.1, development: 0.1, holdout: 0.8}
materializations:
  - {id: clean, version: "1.0.0", task: summarization, source: {dataset_id: notes}, canonical: {normalize_whitespace: true}}
runs:
  - {id: short, data: {materialization_id: clean}, backend: {type: lead}, params: {max_words: 2}}
  - {id: long, data: {materialization_id: clean}, backend: {type: lead}, params: {max_words: 6}}
score: {reference: gold, metrics: [rougeL_f1]}
scorecard: {baseline: short, candidates: [long], split: holdout, min_items: 6, primary: [{metric: rougeL_f1, min_gain: 0.01}]}
