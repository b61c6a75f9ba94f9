-- The items on which a candidate does worse than the baseline, worst first.
-- Items for which only the baseline has a value follow, and are never counted as 0. Two equally good
-- runs differ on some items by chance, so overall gives the verdict of compare.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  list items even if the inputs differ
-- param: limit        count=20    items to show for each metric
-- heading: baseline, candidate, inputs, metric, reference, overall
WITH lost AS (
  SELECT t.rowid AS comparison, i.key AS item, b.value AS baseline_value, c.value AS candidate_value, c.value - b.value AS delta,
         b.item_id, row_number() OVER worst AS place, count(c.value) OVER (PARTITION BY t.rowid) AS worse
  FROM tested_comparisons t
  CROSS JOIN measurements b ON b.series_id = t.baseline_series
  LEFT JOIN item_values c ON c.id = (t.candidate_series << 32) + b.item_id
  CROSS JOIN items i ON i.id = b.item_id
  WHERE t.plan = 'paired' AND t.good_sign != 0
    -- A value without weight is a ratio of nothing.
    AND (c.value IS NULL OR (c.value - b.value) * t.good_sign < 0 AND b.weight > 0 AND c.weight > 0)
    AND (t.split IS NULL OR t.split = (SELECT split FROM assignments WHERE step_id = t.cohort_id AND item_id = b.item_id))
  WINDOW worst AS (PARTITION BY t.rowid ORDER BY (c.value - b.value) * t.good_sign NULLS LAST, i.key))
SELECT t.baseline, t.candidate, t.inputs, t.metric, t.reference,
       concat_ws('; ', t.verdict, iif(l.item IS NOT NULL, format('worse on %d of %d shared items', l.worse, t.paired_items)), t.note) AS overall,
       l.item, l.baseline_value, l.candidate_value, l.delta,
       CASE WHEN t.plan != 'paired' THEN 'no items to pair'
            WHEN t.good_sign = 0 THEN 'the metric has no direction, so no item is worse'
            WHEN l.delta IS NOT NULL THEN NULL
            WHEN EXISTS (SELECT 1 FROM outputs WHERE step_id = t.candidate_id AND item_id = l.item_id AND error_id IS NOT NULL)
              THEN 'the candidate failed on it'
            ELSE 'the candidate has no value' END AS note
FROM tested_comparisons t LEFT JOIN lost l ON l.comparison = t.rowid AND l.place <= :limit
WHERE l.item IS NOT NULL OR t.plan != 'paired' OR t.good_sign = 0 AND t.metrics IS NOT NULL
ORDER BY t.pair, t.metric, t.reference, l.place;
