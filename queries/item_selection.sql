-- How many items a reader has selected, and the difference on them.
-- It is exploratory: a selection that is made by looking at the results is no test.
-- internal
-- include: runs_compared
-- include: items_compared
-- include: items_selected
-- param: pooled       bool=false   count items equally, not tasks
-- param: worst        numbers?     each metric's worst possible value, such as {"rating": 1}
WITH chosen AS MATERIALIZED (
  SELECT _select(:baseline, :candidate, :metric, :reference, :split, :where, :by, :reduce, :best_effort, :unchanged, :equal_slices, :slice, :only, :grep, :also_in) AS blocks)
SELECT c.*, plan, good_sign, iif(plan = 'paired', t.items, 0) AS paired, iif(plan = 'paired', n, 0) AS n, iif(plan = 'paired', baseline_value) AS baseline_value,
       iif(plan = 'paired', candidate_value) AS candidate_value, iif(plan = 'paired', delta) AS delta,
       iif(plan = 'paired', ci_low) AS ci_low, iif(plan = 'paired', ci_high) AS ci_high
FROM chosen CROSS JOIN _tally(blocks) c LEFT JOIN series_test(blocks, coalesce(:metric ->> 0, 'main'), :pooled, 0.05, 0.05, 1, :worst) t;
