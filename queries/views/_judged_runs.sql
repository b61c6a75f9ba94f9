-- The runs that a scorecard sets side by side: a row for each candidate or, in a suite, for each task of either side.
CREATE TEMP TABLE _judged_runs AS
SELECT c.key + 1 AS pair, p.part, p.task, p.candidate, p.baseline_id, p.candidate_id, p.cohort_id,
       (SELECT role = 'profile' FROM runs WHERE step_id = p.candidate_id) AS is_profile
FROM _scorecard_rules r, json_each(r.candidates) c, _run_pairs(r.baseline, c.value, r.metrics, r.reference, r.split, NULL, NULL, r.reduce) p;
