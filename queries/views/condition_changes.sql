-- The conditions, such as a prompt or a robot, that both runs of a pair declare, with different values.
CREATE TEMP VIEW condition_changes AS
SELECT p.pair, b.key AS condition, b.value AS baseline_value, c.value AS candidate_value
FROM run_pairs p
CROSS JOIN json_each((SELECT params FROM steps WHERE id = p.baseline_id), '$.conditions') b
CROSS JOIN json_each((SELECT params FROM steps WHERE id = p.candidate_id), '$.conditions') c USING (key)
WHERE b.value != c.value;
