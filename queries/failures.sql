-- The items that lack a result, and why.
-- Each had an error, is in the run's dataset and was not run, or has no value for some metric.
-- param: run    runs?     only these; the default is every current run
-- param: limit  count=20  items to show for each run
-- heading: run, total
WITH chosen AS MATERIALIZED (SELECT * FROM _chosen_runs),
partial AS MATERIALIZED (
  SELECT s.run_id, s.series_id, s.metric, s.step_id, EXISTS (SELECT 1 FROM sampled WHERE step_id = s.step_id) AS on_part
  FROM runs r CROSS JOIN current_series s ON s.run_id = r.step_id AND s.items < r.items
  WHERE r.step_id IN (SELECT step_id FROM chosen)),
lacking AS MATERIALIZED ( -- An item that score --where left out lacks nothing.
  SELECT p.run_id, m.item_id, group_concat(DISTINCT p.metric ORDER BY p.metric) AS metrics
  FROM partial p CROSS JOIN members m ON m.step_id = p.run_id
  WHERE NOT EXISTS (SELECT 1 FROM item_values WHERE id = (p.series_id << 32) + m.item_id)
    AND (NOT p.on_part OR EXISTS (SELECT 1 FROM sampled WHERE step_id = p.step_id AND item_id = m.item_id))
  GROUP BY p.run_id, m.item_id),
found (run, run_id, item_id, repeat, place, problem, error_id, metrics) AS (
  SELECT r.run, r.step_id, o.item_id, nullif(o.repeat, 0), 1, 'error', o.error_id, NULL
  FROM chosen r CROSS JOIN outputs o ON o.step_id = r.step_id
  WHERE r.failed_items > 0 AND o.error_id IS NOT NULL
  UNION ALL
  SELECT r.run, r.step_id, m.item_id, NULL, 2, 'not run', NULL, NULL
  FROM chosen r CROSS JOIN members m ON m.step_id = r.dataset_id
  WHERE r.items > 0 AND NOT EXISTS (SELECT 1 FROM members WHERE step_id = r.step_id AND item_id = m.item_id)
  UNION ALL
  SELECT r.run, r.step_id, m.item_id, NULL, 3, 'no value', NULL, m.metrics
  FROM lacking m CROSS JOIN chosen r ON r.step_id = m.run_id
  WHERE NOT EXISTS (SELECT 1 FROM outputs WHERE step_id = r.step_id AND item_id = m.item_id AND error_id IS NOT NULL)),
numbered AS (
  SELECT f.*, i.key AS item, row_number() OVER (per_run ORDER BY f.place, i.key, f.repeat) AS rank,
         concat_ws(', ', 'errors: ' || nullif(sum(f.place = 1) OVER per_run, 0), 'not run: ' || nullif(sum(f.place = 2) OVER per_run, 0),
                   'without a value: ' || nullif(sum(f.place = 3) OVER per_run, 0)) AS total
  FROM found f JOIN items i ON i.id = f.item_id WINDOW per_run AS (PARTITION BY f.run))
SELECT run, total, item, repeat, problem,
       CASE problem
         WHEN 'error' THEN (SELECT coalesce(text, '(' || state || ')') FROM text_values WHERE id = error_id)
         WHEN 'no value' THEN concat_ws(': ', 'for ' || metrics, (
           SELECT coalesce(text, '(' || state || ')') FROM _remark_texts WHERE run_id = n.run_id AND item_id = n.item_id AND kind = 'error'))
       END AS message
FROM numbered n WHERE rank <= :limit ORDER BY run, rank;
