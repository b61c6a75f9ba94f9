-- The runs in param('run'), or else every current one that is not a reference.
CREATE TEMP VIEW chosen_runs AS
SELECT * FROM named_runs
WHERE iif(param('run') IS NULL, is_current AND role != 'reference', run IN (SELECT value FROM json_each(param('run'))));
