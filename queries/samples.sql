-- The random samples that were drawn to be labelled, and how many of their items have a label on every output.
-- among counts the items that a sample was drawn from, if a filter chose them. It speaks only for those.
-- judge is the metric that its labels check. They correct no other.
-- data: run_ids, run_names, conditions, split, outdated, has_text
WITH given AS MATERIALIZED (SELECT DISTINCT item_id, run_id, repeat, metric FROM current_labels WHERE value IS NOT NULL),
drawn_for AS MATERIALIZED (
  SELECT s.id AS step, r.input_id AS run_id, v.label, v.name, max(v.is_current) AS is_current
  FROM steps s JOIN step_inputs r ON r.step_id = s.id LEFT JOIN versions v ON v.kind = 'run' AND v.step_id = r.input_id
  WHERE s.kind = 'sample' GROUP BY 1, 2)
SELECT lower(substr(hex(s.digest), 1, 12)) AS sample, s.params ->> 'metric' AS metric,
       group_concat(r.label, ', ' ORDER BY r.run_id) AS runs,
       (SELECT count(*) FROM sampled WHERE step_id = s.id AND position > 0) AS items,
       (SELECT count(*) FROM sampled d WHERE d.step_id = s.id AND d.position > 0 AND NOT EXISTS (
          SELECT 1 FROM step_inputs i CROSS JOIN outputs o ON o.step_id = i.input_id AND o.item_id = d.item_id AND o.output_id AND o.error_id IS NULL
          LEFT JOIN given g ON (g.item_id, g.run_id, g.repeat, g.metric) = (o.item_id, o.step_id, o.repeat, s.params ->> 'metric')
          WHERE i.step_id = s.id AND g.item_id IS NULL)) AS labelled,
       s.params ->> 'among' AS among, s.id AS step, s.params ->> 'judge' AS judge,
       json_group_array(format('%d', r.run_id) ORDER BY r.run_id) AS run_ids, json_group_array(r.label ORDER BY r.run_id) AS run_names,
       s.params ->> 'where' AS conditions, (SELECT split FROM assignments WHERE split = s.params ->> 'split') AS split,
       json_group_array(r.name) FILTER (WHERE NOT r.is_current) AS outdated,
       EXISTS (SELECT 1 FROM sampled d CROSS JOIN outputs o ON o.step_id = r.run_id AND o.item_id = d.item_id CROSS JOIN texts t ON t.id = o.output_id
               WHERE d.step_id = s.id AND t.state IN ('loose', 'packed')) AS has_text
FROM steps s JOIN drawn_for r ON r.step = s.id GROUP BY s.id ORDER BY s.id;
