-- Everything that was made from a dataset, run or step, nearest first.
-- These are the results to doubt if it turns out to be wrong.
-- param: of  step  the name of a dataset or run, or the number of a step
SELECT l.step, l.depth, s.made AS kind,
       coalesce((SELECT group_concat(label, ', ' ORDER BY label) FROM versions WHERE step_id = s.id), s.name) AS name,
       iif(EXISTS (SELECT 1 FROM versions WHERE step_id = s.id AND is_current)
           OR EXISTS (SELECT 1 FROM series x CROSS JOIN versions v ON v.step_id = x.run_id
                      WHERE x.step_id = s.id AND x.is_current AND v.is_current), 'yes', 'no') AS current,
       (SELECT nullif(count(*), 0) FROM series WHERE step_id = s.id) AS metrics
FROM lineage l
JOIN _described_steps s ON s.id = l.step
WHERE l.ancestor = :of
ORDER BY l.depth, l.step;
