-- The request with both runs looked up.
CREATE TEMP TABLE run_pairs AS
WITH named AS MATERIALIZED (
  SELECT * FROM named_runs WHERE run IN (SELECT baseline FROM request UNION SELECT candidate FROM request))
SELECT q.*, b.step_id AS baseline_id, c.step_id AS candidate_id,
       b.clustered OR c.clustered AS clustered,
       iif(coalesce(b.dataset_id, c.dataset_id) IS NULL, (SELECT step_id FROM only_cohort), coalesce(b.cohort_id, c.cohort_id)) AS cohort_id,
       b.dataset AS baseline_dataset, c.dataset AS candidate_dataset
FROM request q
JOIN named b ON b.run = q.baseline
JOIN named c ON c.run = q.candidate;
