-- What a table shows of some items beside their values: their inputs, and up to two more metrics.
-- Those are the ones asked for, or else ones that vary and that every item has.
-- internal
-- param: items      json   a JSON array of [item id, baseline step, candidate step]
-- param: reference  text?  only this reference, where a metric has several
-- param: besides    text?  the table's own metric
-- param: wanted     json?  other metrics to show first
WITH chosen AS MATERIALIZED (
  SELECT key AS place, value ->> 0 AS item_id, value ->> 1 AS baseline_id, value ->> 2 AS candidate_id, json_remove(value, '$[0]') AS runs FROM json_each(:items)),
own AS MATERIALIZED (SELECT * FROM _item_series WHERE is_first AND has_own_values AND metric IS NOT :besides),
shown AS MATERIALIZED (
  SELECT metric, iif(min(title) = max(title), title, metric) AS title, max(direction) AS direction, (SELECT key FROM json_each(:wanted) WHERE value = metric) AS asked
  FROM own GROUP BY metric HAVING asked IS NOT NULL OR min(lowest) < max(highest)
  ORDER BY asked NULLS LAST, min(items) DESC, max(ci_method IS 'wilson'), max(direction = 'higher') DESC, _is_count(metric) DESC, _usual_rank(metric), metric LIMIT 2)
SELECT c.place, 'input' AS kind, (SELECT params ->> 'format' FROM steps WHERE id = m.step_id) AS name, NULL AS title, t.text, t.state,
       (SELECT text FROM text_values WHERE id = m.metadata_id) AS fields, NULL AS baseline_value, NULL AS candidate_value
FROM chosen c CROSS JOIN members m ON m.item_id = c.item_id
 AND m.step_id = coalesce((SELECT step_id FROM members WHERE step_id = c.baseline_id AND item_id = c.item_id AND input_id IS NOT NULL),
                          (SELECT step_id FROM members WHERE step_id = c.candidate_id AND item_id = c.item_id), c.baseline_id)
LEFT JOIN text_values t ON t.id = m.input_id
UNION ALL
SELECT c.place, 'score', s.metric, s.title, s.direction, NULL, NULL,
       (SELECT x.value FROM own o CROSS JOIN item_values x ON x.id = (o.series_id << 32) + c.item_id AND x.weight > 0 WHERE o.runs = c.runs AND o.run_id = c.baseline_id AND o.metric = s.metric),
       (SELECT x.value FROM own o CROSS JOIN item_values x ON x.id = (o.series_id << 32) + c.item_id AND x.weight > 0 WHERE o.runs = c.runs AND o.run_id = c.candidate_id AND o.metric = s.metric)
FROM shown s CROSS JOIN chosen c;
