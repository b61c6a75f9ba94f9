-- The request with both runs looked up.
CREATE TEMP TABLE run_pairs AS
WITH named AS MATERIALIZED (
  SELECT * FROM named_runs WHERE run IN (SELECT baseline FROM request UNION SELECT candidate FROM request))
SELECT q.*, b.step_id AS baseline_id, c.step_id AS candidate_id,
       b.clustered OR c.clustered AS clustered,
       -- Runs without a dataset are paired by item key, and split that way if there is one cohort.
       coalesce(b.cohort_id, c.cohort_id,
                (SELECT iif(count(*) = 1, step_id) FROM versions
                 WHERE kind = 'cohort' AND is_current AND coalesce(b.dataset_id, c.dataset_id) IS NULL)) AS cohort_id,
       b.dataset AS baseline_dataset, c.dataset AS candidate_dataset
FROM request q
JOIN named b ON b.run = q.baseline
JOIN named c ON c.run = q.candidate;
