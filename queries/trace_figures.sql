-- The figures of a run, or those that a step is or made, the main ones first.
-- internal
-- param: run   run?   whose figures
-- param: step  step?  in place of a run
SELECT coalesce(t.run, (SELECT label FROM versions WHERE kind = 'run' AND step_id = s.run_id ORDER BY is_current DESC, name)) AS run,
       s.metric, s.reference AS against, iif(min(s.reference) OVER named != max(s.reference) OVER named, s.reference_name) AS reference,
       s.metric || iif(min(s.reference) OVER named != max(s.reference) OVER named, ' vs ' || s.reference, '') AS title,
       s.value, iif(s.value_high > s.value, s.value_high) AS value_high, s.ci_low, s.ci_high, s.ci_method, s.n, r.items AS run_items,
       s.items IS NOT NULL AS per_item, s.origin = 'recorded' AS is_recorded, s.direction, s.definition, s.step_id AS step
FROM _traced t CROSS JOIN current_series s ON t.step_id IN (s.run_id, s.step_id) CROSS JOIN runs r ON r.step_id = s.run_id
WINDOW named AS (PARTITION BY s.run_id, s.metric)
ORDER BY s.run_id, s.value IS NULL, s.direction != 'higher', _usual_rank(s.metric), s.metric, s.reference_name, s.origin;
