-- The file's cohort, if it has just one. It splits runs that have no dataset, by item key.
CREATE TEMP VIEW only_cohort AS
SELECT iif(count(*) = 1, step_id) AS step_id FROM versions WHERE kind = 'cohort' AND is_current;
