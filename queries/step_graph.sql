-- A step, all that it was made from and the latest steps that read it, with a row for each link between them.
-- internal
-- param: step  step  in the middle
WITH RECURSIVE above (id) AS (
  SELECT :step UNION SELECT i.input_id FROM above a JOIN step_inputs i ON i.step_id = a.id WHERE i.input_id < i.step_id),
below AS (
  SELECT DISTINCT s.id FROM step_inputs i JOIN steps s ON s.id = i.step_id
  WHERE i.input_id = :step ORDER BY s.kind IN ('label', 'repro'), s.id DESC LIMIT 8),
shown AS MATERIALIZED (SELECT id FROM (SELECT id FROM above ORDER BY id DESC LIMIT 60) UNION SELECT id FROM below)
SELECT s.id AS step, s.made,
       coalesce((SELECT group_concat(DISTINCT full_name) FROM versions WHERE step_id = s.id AND kind IN ('dataset', 'run')), s.name) AS name,
       i.input_id AS input, i.role
FROM shown CROSS JOIN _described_steps s USING (id) LEFT JOIN step_inputs i ON i.step_id = s.id AND i.input_id IN shown
ORDER BY s.id, i.input_id;
