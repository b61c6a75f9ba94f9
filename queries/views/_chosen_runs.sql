-- The runs in param('run'), or else every current one that is not a reference.
CREATE TEMP VIEW _chosen_runs AS
SELECT run, step_id, role, dataset_id, items, failed_items, clustered FROM _runs
WHERE iif(param('run') IS NULL, is_current AND role != 'reference', run IN (SELECT value FROM json_each(param('run'))));
