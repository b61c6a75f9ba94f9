-- Findings, which have no fix, counted apart from proposals: for each rule, how many were edited before publication.
-- coverage is the run's share of the published edits that any finding points at.
-- param: run  run?  only this one
-- heading: run, coverage
SELECT r.run, (SELECT value FROM current_series WHERE run_id = r.run_id AND step_id = r.step AND metric = 'detection_coverage') AS coverage,
       coalesce(r.rule, r.edit) AS rule, count(*) AS found, sum(r.outcome = 'changed') AS changed, sum(r.outcome = 'ambiguous') AS ambiguous,
       sum(r.reason IS 'span-untouched') AS untouched, sum(r.reason IS 'nothing-published') AS unpublished
FROM record_texts r
WHERE iif(:run IS NULL, r.is_current, r.run = :run) AND r.kind = 'finding'
GROUP BY r.run, 3
ORDER BY r.run, found DESC, 3;
