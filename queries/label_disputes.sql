-- The items of a run on which people disagree with each other or, given a judge, with that. The widest gaps come first.
-- internal
-- param: run     run       whose outputs were labelled
-- param: metric  text      the name of the labels
-- param: judge   text?     a metric on the same scale
-- param: limit   count=12  how many
WITH chosen AS MATERIALIZED (SELECT step_id FROM _runs WHERE run = :run),
among_people AS (
  SELECT item_id, max(value) - min(value) AS gap, json_group_array(labeller ORDER BY labeller, value) AS voices,
         json_group_array(format('%g', value) ORDER BY labeller, value) AS said
  FROM current_labels WHERE :judge IS NULL AND run_id IN chosen AND metric = :metric AND value IS NOT NULL
  GROUP BY item_id, repeat HAVING count(*) > 1),
with_judge AS (
  SELECT p.item_id, abs(p.baseline_value - p.candidate_value), json_array('people', 'judge'),
         json_array(format('%.3g', p.baseline_value), format('%.3g', p.candidate_value))
  FROM current_series l CROSS JOIN current_series j ON j.run_id = l.run_id AND j.metric = :judge
  CROSS JOIN _paired_values p ON p.baseline_series = l.series_id AND p.candidate_series = j.series_id AND p.baseline_weight > 0 AND p.candidate_weight > 0
  WHERE l.run_id IN chosen AND l.metric = :metric),
weighed AS (SELECT *, count(*) OVER () AS compared FROM (SELECT * FROM among_people UNION ALL SELECT * FROM with_judge))
SELECT i.key AS item, voices, said, count(*) OVER () AS disputed, compared
FROM weighed w JOIN items i ON i.id = w.item_id WHERE gap > 0 ORDER BY gap DESC, i.key LIMIT coalesce(:limit, -1);
