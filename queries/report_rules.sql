-- For the report: the stored scorecard rules that judge each candidate against this baseline.
-- The project's own rules come before an experiment's, and a later experiment's before an earlier one's.
-- param: baseline   runs  to compare against
-- param: candidate  runs  under test
SELECT candidate, experiment, split, step
FROM (SELECT c.key, c.value AS candidate, nullif(v.label, 'project') AS experiment, s.params ->> 'split' AS split, s.id AS step,
             row_number() OVER (PARTITION BY c.value ORDER BY v.label != 'project', v.recorded_at DESC) AS choice
      FROM versions v JOIN steps s ON s.id = v.step_id, json_each(:candidate) c
      WHERE v.kind = 'rules' AND v.is_current
        AND s.params ->> 'baseline' IN (SELECT value FROM json_each(:baseline))
        AND c.value IN (SELECT value FROM json_each(s.params, '$.candidates')))
WHERE choice = 1
ORDER BY key;
