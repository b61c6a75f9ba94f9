-- Every item behind the scorecard, the worst first, so that a better headline cannot hide one bad result.
-- param: experiment  text?      use an experiment's runs and rules
-- param: with_text   bool=true  quote the edits that count as harm
CREATE TEMP TABLE request AS SELECT * FROM scorecard_request;

WITH primaries AS (
  SELECT j.pair, j.item_id, min((c.value - b.value) * m.good_sign) AS least_gain, max(b.value IS NULL OR c.value IS NULL) AS lacking,
         group_concat(format('%s %s to %s', m.metric, iif(b.value IS NULL, 'unmeasured', format('%.4g', b.value)),
                             iif(c.value IS NULL, 'unmeasured', format('%.4g', c.value))), ', ' ORDER BY m.metric) AS shown
  FROM judged_items j
  JOIN metric_pairs m ON m.pair = j.pair
  LEFT JOIN item_values b ON b.id = (m.baseline_series << 32) + j.item_id
  LEFT JOIN item_values c ON c.id = (m.candidate_series << 32) + j.item_id
  GROUP BY j.pair, j.item_id),
watched AS (
  SELECT pair, item_id, group_concat(iif(result = 'fail', metric), ', ' ORDER BY position) AS broken,
         max(per = 'item' AND result IN ('unmeasured', 'undecided')) AS open,
         group_concat(metric || ' ' || shown, ', ' ORDER BY position) AS shown
  FROM guard_results WHERE item_id IS NOT NULL GROUP BY pair, item_id),
harmful AS (
  SELECT pair, item_id, group_concat(shown, '; ' ORDER BY result != 'fail', position, place) AS shown FROM watched_edits GROUP BY pair, item_id)
SELECT p.candidate, i.key AS item, j.type,
       CASE WHEN w.broken IS NOT NULL THEN 'fail' WHEN w.open OR m.lacking THEN 'undecided' ELSE 'pass' END AS result,
       w.broken, m.shown AS primary_metrics, w.shown AS watched_metrics, h.shown AS harmful_edits, p.candidate_id AS step
FROM judged_items j
JOIN run_pairs p ON p.pair = j.pair
JOIN items i ON i.id = j.item_id
JOIN primaries m ON m.pair = j.pair AND m.item_id = j.item_id
LEFT JOIN watched w ON w.pair = j.pair AND w.item_id = j.item_id
LEFT JOIN harmful h ON h.pair = j.pair AND h.item_id = j.item_id
ORDER BY p.pair, instr('fail undecided pass', result), m.least_gain, i.key;
