# Should a workshop replace the checker that it uses on its handbook?
# Every text here is model-written, and every decision model-labelled.
imports:
  - {path: handbook}                        # drafts in before/, what was published in after/
  - {path: checker.csv, on: handbook}       # suggestions copied from the present checker
  - {path: careful.jsonl, on: handbook}     # two candidates' rewrites of each draft
  - {path: bold.jsonl, on: handbook}
match: {glossary: glossary.txt}
scorecard:
  baseline: checker
  candidates: [careful, bold]
  min_items: 10
  min_proposals: 15
  primary: [{metric: edit_f05, min_gain: 0.05}]
  guards:
    - {metric: factual_changes, max: 0, per: item}
    - {metric: useful_yield, min: 0.6}
