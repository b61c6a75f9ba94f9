imports:
  - {path: transcripts, as: dataset, name: meetings}
  - {path: gold.jsonl, as: reference, name: gold}
cohort: {dataset: meetings, seed: v1, train: 0.2, development: 0.2, holdout: 0.6}
materializations: [dialogue.yaml]
runs: [lead.yaml, centroid.yaml, lead-raw.yaml]
score: {reference: gold, metrics: [rouge1_f1, rougeL_f1, coverage_ratio]}
scorecard:
  baseline: lead
  candidates: [centroid]
  split: holdout
  min_items: 10
  primary: [{metric: rougeL_f1, min_gain: 0.01}]
  guards: [{metric: coverage_ratio, max: 2, per: item}]
