-- The series to set side by side on :metric: those of the runs and suites in param('run'), or else of
-- every current run that has it. recomputed says that the stored figure is not the one that was asked for.
-- A conversation's count says nothing of how good a run is, so it is never the main metric.
CREATE TEMP TABLE _entrant_series AS
WITH runs_found AS MATERIALIZED (
  SELECT run AS entrant, NULL AS suite_task, * FROM _runs
  WHERE iif(param('run') IS NULL, is_current AND role != 'reference' AND name NOT GLOB 'smoke/*', run IN (SELECT value FROM json_each(param('run'))))
  UNION ALL
  SELECT j.value, _task_of(r.name, j.value), r.* FROM json_each(param('run')) j CROSS JOIN _runs r
  WHERE instr(j.value, '*') AND r.is_current AND r.role != 'reference' AND _task_of(r.name, j.value) IS NOT NULL),
-- Where another tool logged only the headline of some task, the suite is taken by its headlines throughout.
headline_suites AS (
  SELECT entrant FROM runs_found r CROSS JOIN current_series s ON s.run_id = r.step_id AND :metric IN (s.metric, iif(NOT _is_count(s.metric), 'main'))
  WHERE suite_task IS NOT NULL GROUP BY entrant, r.step_id HAVING count(s.items) = 0),
offered AS (
  SELECT r.entrant IN headline_suites AS by_headlines, r.entrant, r.suite_task, r.run, r.step_id AS run_id, r.items AS members, coalesce(r.known_items, 0) > 0 AS hashed, r.role = 'profile' AS is_profile,
         hex(r.inputs_digest) || hex(r.fields_digest) AS inputs_digest, r.preprocessing_digest, r.failed_items, r.cohort_id, r.grouped,
         iif(r.items = 0 OR coalesce(r.known_items, 0) < r.items - r.failed_items, r.task) AS task, -- matters only where hashes cannot tell
         s.series_id, d.metric AS derived, s.reference, s.reference_name, coalesce(d.direction, s.direction) AS direction, s.origin,
         -- A judge of two outputs is never asked about the run that the others are set against, so no model served that one.
         concat_ws(' ', coalesce(d.definition, s.definition), iif(s.reference_id IS NULL OR NOT EXISTS (
           SELECT 1 FROM current_series o WHERE o.run_id = s.reference_id AND o.reference_id = o.run_id AND o.metric = s.metric), coalesce(d.scoring, s.scoring))) AS definition,
         s.metric IN (SELECT params ->> 'metric' FROM steps WHERE kind = 'sample') IS TRUE AS is_sampled, -- labels outside the sample do not count
         s.items, s.n, s.value, s.ci_low, s.ci_high, coalesce(s.value_high > s.value, 0) AS bounded,
         row_number() OVER (PARTITION BY r.entrant, r.run, iif(r.suite_task IS NULL AND :metric IN (s.metric, d.metric), s.reference_name)
                            ORDER BY (s.items IS NULL) != (r.entrant IN headline_suites), s.direction != 'higher', _usual_rank(s.metric), s.metric, s.origin) AS choice
  FROM runs_found r LEFT JOIN _derived(:metric, r.step_id) d
  LEFT JOIN current_series s ON s.run_id = r.step_id AND (:metric IN (s.metric, iif(NOT _is_count(s.metric), 'main')) OR s.series_id = d.series_id)
       AND (param('reference') IS NULL OR coalesce(s.reference_name, param('reference')) = param('reference'))
  WHERE param('run') IS NOT NULL OR s.series_id IS NOT NULL)
SELECT entrant, suite_task, run, run_id, members, hashed, is_profile, inputs_digest, preprocessing_digest, failed_items, cohort_id, grouped, task,
       series_id, derived, iif(suite_task IS NULL, reference) AS reference, iif(suite_task IS NULL, reference_name) AS reference_name,
       nullif(definition, '') AS definition, direction, origin, items, n, value, ci_low, ci_high, bounded, by_headlines,
       coalesce(iif(NOT by_headlines, suite_task), param('split'), param('where'), param('by'), param('reduce')) IS NOT NULL
         OR is_sampled OR derived IS NOT NULL AS recomputed
FROM offered WHERE choice = 1;
