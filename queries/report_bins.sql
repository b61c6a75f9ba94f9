-- For the report: histograms of two runs whose items cannot be paired, on shared bins.
-- share is a bin's part of its own run's items, so that runs of different sizes compare.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  compare even if the inputs differ
-- param: bins         count=20    how many bins
CREATE TEMP VIEW plotted_values AS
SELECT p.rowid AS comparison, iif(x.series_id = p.candidate_series, 'candidate', 'baseline') AS side, x.value
FROM metric_pairs p
CROSS JOIN measurements x ON x.series_id IN (p.baseline_series, p.candidate_series)
WHERE p.plan = 'unpaired' AND x.weight > 0
  AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = x.item_id));

WITH ranges AS MATERIALIZED (
  SELECT comparison, min(value) AS low, max(value) AS high, (max(value) - min(value)) / :bins AS width
  FROM plotted_values GROUP BY comparison),
counted AS (
  SELECT r.*, v.side, coalesce(min(:bins - 1, floor((v.value - low) / width)), 0) AS bin, count(*) AS items,
         sum(count(*)) OVER (PARTITION BY r.comparison, v.side) AS side_items
  FROM ranges r CROSS JOIN plotted_values v ON v.comparison = r.comparison
  GROUP BY r.comparison, v.side, bin)
SELECT p.baseline, p.candidate, p.inputs, p.metric, p.reference, x.side,
       x.low + x.bin * x.width AS bin_low, x.low + (x.bin + 1) * x.width AS bin_high,
       x.items, 1.0 * x.items / x.side_items AS share, x.side_items, x.low, x.high
FROM counted x JOIN metric_pairs p ON p.rowid = x.comparison
ORDER BY x.comparison, x.side, x.bin;
