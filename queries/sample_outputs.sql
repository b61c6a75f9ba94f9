-- The outputs of a sample's items, in the order drawn. Equal outputs have one id, which does not tell whose they are.
-- conversation has the hashes of the parts behind an output, by which equal final answers are told apart.
-- internal
-- param: sample    text   the start of its digest
-- param: labeller  text?  whose labels to show
WITH sample AS MATERIALIZED (
  SELECT id, params ->> 'metric' AS metric, lower(substr(hex(digest), 1, 12)) AS digest FROM steps
  WHERE kind = 'sample' AND hex(digest) LIKE :sample || '%' LIMIT 1),
given AS MATERIALIZED (
  SELECT run_id, item_id, repeat, avg(value) AS value FROM current_labels
  WHERE metric = (SELECT metric FROM sample) AND labeller = :labeller GROUP BY 1, 2, 3)
SELECT format('label-%s-%d-%s', s.digest, d.position, lower(substr(hex(t.sha256), 1, 8))) AS id, s.metric, i.key AS item, d.item_id,
       o.step_id AS baseline_id, o.step_id AS candidate_id, o.repeat, t.state, l.value,
       (SELECT group_concat(concat_ws(' ', role, kind, failed, (SELECT hex(sha256) FROM texts WHERE id = tool_id), (SELECT hex(sha256) FROM texts WHERE id = text_id)) ORDER BY position)
        FROM parts WHERE step_id = o.step_id AND item_id = o.item_id AND repeat = o.repeat) AS conversation
FROM sample s CROSS JOIN sampled d ON d.step_id = s.id AND d.position > 0 CROSS JOIN step_inputs r ON r.step_id = s.id
CROSS JOIN outputs o ON o.step_id = r.input_id AND o.item_id = d.item_id AND o.error_id IS NULL
JOIN texts t ON t.id = o.output_id JOIN items i ON i.id = d.item_id
LEFT JOIN given l ON l.run_id = o.step_id AND l.item_id = o.item_id AND l.repeat = o.repeat
ORDER BY d.position, 1, conversation, o.step_id, o.repeat;
