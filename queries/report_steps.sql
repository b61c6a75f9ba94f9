-- For the report: every step behind a comparison's numbers, in the order recorded.
-- param: baseline   runs        to compare against
-- param: candidate  runs        under test
-- param: metric     metrics?    only these
-- param: reference  text?       only this reference, where a metric has several
-- param: split      split?      only the items of this split
-- param: with_text  bool=false  also give the path that each step read
WITH RECURSIVE behind (step_id) AS (
  SELECT j.value
  FROM metric_pairs p, json_each(json_array(p.baseline_id, p.candidate_id, p.baseline_step, p.candidate_step,
                                            iif(p.split IS NOT NULL, p.cohort_id))) j
  UNION
  SELECT i.input_id FROM behind b JOIN step_inputs i ON i.step_id = b.step_id)
SELECT s.id AS step, s.made AS kind,
       coalesce((SELECT label FROM versions WHERE step_id = s.id
                 ORDER BY label NOT IN (SELECT baseline FROM request UNION SELECT candidate FROM request), is_current DESC, name),
                s.name) AS name,
       s.items, nullif(s.failed_items, 0) AS failed,
       (SELECT group_concat(input_id, ', ' ORDER BY input_id) FROM step_inputs WHERE step_id = s.id) AS from_steps,
       lower(hex(substr(s.digest, 1, 6))) AS digest,
       coalesce(s.short_commit, 'none') AS "commit",
       replace(substr(s.created_at, 1, 16), 'T', ' ') AS recorded_utc, s.evaldb_version AS evaldb,
       iif(:with_text, s.source) AS source
FROM behind b JOIN described_steps s ON s.id = b.step_id
ORDER BY s.id;
