-- Every item behind the scorecard, the worst first, so that a better headline cannot hide one bad result.
-- param: experiment  text?      use an experiment's runs and rules
-- param: with_text   bool=true  quote the edits that count as harm
WITH primaries AS (
  SELECT b.part, x.item_id, min((x.candidate_value - x.baseline_value) * b.good_sign) AS least_gain, max(x.gain IS NULL) AS lacking,
         group_concat(words(note('item_change', b.metric, x.baseline_value, x.candidate_value)), ', ' ORDER BY b.metric) AS shown
  FROM _scorecard_rules r CROSS JOIN (SELECT DISTINCT candidate FROM _judged_runs WHERE baseline_id AND candidate_id) c
  CROSS JOIN pairs(r.baseline, c.candidate, r.metrics, r.reference, r.split, NULL, NULL, r.reduce) b CROSS JOIN _values(b.block) x
  GROUP BY b.part, x.item_id),
watched AS (
  SELECT part, item_id, group_concat(iif(result = 'fail', metric), ', ' ORDER BY position) AS broken,
         max(per = 'item' AND result IN ('unmeasured', 'undecided')) AS open,
         group_concat(metric || ' ' || shown, ', ' ORDER BY position) AS shown
  FROM _guard_results WHERE item_id IS NOT NULL GROUP BY part, item_id),
harmful AS (
  SELECT part, item_id, group_concat(words(note('harmful_edit', edit, rules, NULL)), '; ' ORDER BY result != 'fail', position, place) AS shown FROM _watched_edits GROUP BY part, item_id)
SELECT p.candidate, concat_ws('/', p.task, i.key) AS item,
       (SELECT max(type) FROM members WHERE step_id IN (p.baseline_id, p.candidate_id) AND item_id = j.item_id) AS type,
       CASE WHEN w.broken IS NOT NULL THEN 'fail' WHEN w.open OR m.lacking THEN 'undecided' ELSE 'pass' END AS result,
       w.broken, m.shown AS primary_metrics, w.shown AS watched_metrics, h.shown AS harmful_edits, p.candidate_id AS step
FROM _judged_items j
JOIN _judged_runs p ON p.part = j.part
JOIN items i ON i.id = j.item_id
JOIN primaries m ON m.part = j.part AND m.item_id = j.item_id
LEFT JOIN watched w ON w.part = j.part AND w.item_id = j.item_id
LEFT JOIN harmful h ON h.part = j.part AND h.item_id = j.item_id
ORDER BY p.part, instr('fail undecided pass', result), m.least_gain, i.key;
