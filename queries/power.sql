-- How many items it takes to find a given difference, judged from two runs so far.
-- needed gives 80% power in one test at 0.05, if further items vary as these do. It counts clusters
-- where items are clustered, and both sides where runs are not paired.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics     to plan for
-- param: delta        real        the smallest difference that matters, in the metric's own units
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  estimate even if the inputs differ
-- heading: baseline, candidate, inputs
-- detail: reference
WITH spread AS (
  SELECT *, CASE
    WHEN :delta = 0 OR method = 'mcnemar-exact' AND abs(:delta) > 1 THEN NULL
    -- Right-or-wrong scores can differ by delta only if at least that share of the items differ.
    WHEN method = 'mcnemar-exact' THEN max(se * sqrt(n), sqrt(abs(:delta) * (1 - abs(:delta))))
    ELSE nullif(se, 0) * sqrt(n) END AS sd
  FROM tested_comparisons),
planned AS (SELECT *, max(items_needed(sd, :delta), units_needed(0.05)) AS needed FROM spread)
SELECT baseline, candidate, inputs, metric, reference, iif(clustered, 'clusters', 'items') AS unit, n, sd, detectable,
       abs(:delta) AS delta, needed, max(needed - n, 0) AS more,
       nullif(concat_ws('; ',
         CASE WHEN :delta = 0 THEN 'no number of items can find a difference of 0'
              WHEN method = 'mcnemar-exact' AND sd IS NULL THEN 'right-or-wrong scores differ by at most 1, so give 2 points as 0.02'
              WHEN se = 0 THEN 'the differences do not vary, so their spread is unknown'
              WHEN sd IS NOT NULL AND (n < 30 OR plan = 'paired' AND differing < 10) THEN 'rough, since the spread comes from so few items' END,
         iif(count(*) OVER (PARTITION BY pair, metric) > 1, 'against ' || reference), note), '') AS note
FROM planned ORDER BY pair, metric, reference;
