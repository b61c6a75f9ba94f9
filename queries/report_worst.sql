-- For the report: the items that regressions lists, without the tests that compare has already made.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  list items even if the inputs differ
-- param: limit        count=5     items to show for each metric
CREATE TEMP VIEW lost_values AS
SELECT p.rowid AS comparison, b.id, i.id AS item_id, i.key AS item,
       b.value AS baseline_value, c.value AS candidate_value, (c.value - b.value) * p.good_sign AS gain
FROM metric_pairs p
CROSS JOIN item_values b ON b.id BETWEEN p.baseline_series << 32 AND (p.baseline_series << 32) + 0xffffffff
LEFT JOIN item_values c ON c.id = (p.candidate_series << 32) + (b.id & 0xffffffff)
CROSS JOIN items i ON i.id = b.id & 0xffffffff
WHERE p.plan = 'paired' AND p.good_sign != 0 AND (c.value IS NULL OR gain < 0 AND b.weight > 0 AND c.weight > 0)
  AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = i.id));

SELECT p.baseline, p.candidate, p.inputs, p.metric, p.reference, l.item, l.baseline_value, l.candidate_value,
       l.candidate_value - l.baseline_value AS delta,
       CASE WHEN l.candidate_value IS NOT NULL THEN NULL
            WHEN EXISTS (SELECT 1 FROM outputs WHERE step_id = p.candidate_id AND item_id = l.item_id AND error_id IS NOT NULL)
              THEN 'the candidate failed on it'
            ELSE 'the candidate has no value' END AS note
FROM metric_pairs p CROSS JOIN lost_values l
-- A LIMIT keeps only the worst few as it reads, where a window would sort every item.
WHERE l.comparison = p.rowid
  AND l.id IN (SELECT id FROM lost_values WHERE comparison = p.rowid ORDER BY gain NULLS LAST, item LIMIT :limit)
ORDER BY p.pair, p.metric, p.reference, l.gain NULLS LAST, l.item;
