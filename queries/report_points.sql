-- For the report: both runs' values on each shared item, as points to plot.
-- Items with the same two values share a point. With more than 300 items, so do those that fall in one
-- square of a grid and on one side of the diagonal: their point is their mean, and no item is dropped.
-- A value without weight is a ratio of nothing, and has no point.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  compare even if the inputs differ
-- param: grid         count=24    squares along each axis
CREATE TEMP VIEW plotted_values AS
SELECT p.rowid AS comparison, v.baseline_value AS b, v.candidate_value AS c
FROM metric_pairs p
CROSS JOIN paired_values v ON v.baseline_series = p.baseline_series AND v.candidate_series = p.candidate_series
WHERE p.plan = 'paired' AND v.baseline_weight > 0 AND v.candidate_weight > 0
  AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = v.item_id));

WITH ranges AS MATERIALIZED (
  SELECT *, coalesce(:grid / (high - low), 0) AS scale
  FROM (SELECT comparison, min(min(b, c)) AS low, max(max(b, c)) AS high, count(*) AS total FROM plotted_values GROUP BY comparison)),
points AS (
  SELECT r.comparison, sign(c - b) AS side, avg(b) AS baseline_value, avg(c) AS candidate_value, count(*) AS items,
         min(b) != max(b) OR min(c) != max(c) AS merged
  FROM ranges r CROSS JOIN plotted_values v ON v.comparison = r.comparison
  -- One whole number for the comparison, column, row and side, which SQLite sorts much faster than four.
  GROUP BY ((r.comparison * (:grid + 1) + CAST((b - low) * scale + 0.5 AS INTEGER)) * (:grid + 1)
                                        + CAST((c - low) * scale + 0.5 AS INTEGER)) * 3 + sign(c - b),
           iif(total <= 300, b), iif(total <= 300, c))
SELECT p.baseline, p.candidate, p.inputs, p.metric, p.reference, x.baseline_value, x.candidate_value, x.items,
       CASE WHEN side = 0 THEN 'equal' WHEN p.good_sign = 0 THEN iif(side > 0, 'higher', 'lower')
            WHEN side = p.good_sign THEN 'better' ELSE 'worse' END AS side,
       sum(x.items) OVER (PARTITION BY x.comparison, x.side) AS side_items, r.total, r.low, r.high,
       max(x.merged) OVER (PARTITION BY x.comparison) AS binned
FROM points x JOIN ranges r USING (comparison) JOIN metric_pairs p ON p.rowid = x.comparison
ORDER BY x.comparison, x.items DESC, x.baseline_value, x.candidate_value;
