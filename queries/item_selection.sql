-- How many items a reader has selected, and the difference on them.
-- It is exploratory: a selection that is made by looking at the results is no test.
-- internal
-- include: runs_compared
-- include: items_compared
-- param: equal_slices bool=false   count the slices of by equally
-- param: by           texts?       a type, split or field to show for each item
-- param: slice        text?        only the items with this value of it
-- param: only         text?        worse, better, unchanged, errored or not_run; or fell, rose, changed or failed
-- param: grep         text?        only the items with this in a text
-- param: pooled       bool=false   count items equally, not tasks
-- param: worst        numbers?     each metric's worst possible value, such as {"rating": 1}
WITH chosen AS MATERIALIZED (
  SELECT _select(:baseline, :candidate, :metric, :reference, :split, :where, :by, :reduce, :best_effort, :unchanged, :equal_slices, :slice, :only, :grep) AS blocks)
SELECT _count_items(blocks) AS items, _count_items(blocks, 'better') AS better, _count_items(blocks, 'worse') AS worse,
       _count_items(blocks, 'unchanged') AS unchanged, _count_items(blocks, 'errored') AS errored, _count_items(blocks, 'not_run') AS not_run,
       plan, good_sign, iif(plan = 'paired', t.items, 0) AS paired, iif(plan = 'paired', n, 0) AS n, iif(plan = 'paired', baseline_value) AS baseline_value,
       iif(plan = 'paired', candidate_value) AS candidate_value, iif(plan = 'paired', delta) AS delta,
       iif(plan = 'paired', ci_low) AS ci_low, iif(plan = 'paired', ci_high) AS ci_high
FROM chosen LEFT JOIN series_test(blocks, coalesce(:metric ->> 0, 'main'), :pooled, 0.05, 0.05, 1, :worst) t;
