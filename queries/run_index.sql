-- Each current run, the oldest first, with its metrics and the one to rank it by.
-- That is the one asked for, else a primary metric of the project's rules, else the one that compare puts first.
-- Labels come after scores, since they seldom cover every item.
-- A reference counts only as the rules' baseline. must_be_named marks those that a leaderboard would otherwise leave out.
-- internal
-- param: metric  text?  for the runs that have it
WITH rules AS MATERIALIZED (SELECT s.params FROM versions v JOIN steps s ON s.id = v.step_id WHERE v.kind = 'rules' AND v.label = 'project'),
primaries AS MATERIALIZED (SELECT p.key AS place, p.value ->> 'metric' AS metric FROM rules, json_each(params, '$.primary') p),
offered AS (
  SELECT run_id, metric, place, max(direction = 'higher') - max(direction = 'lower') AS good_sign, count(items) = 0 AS is_headline,
         metric IN (SELECT metric FROM labels) AS is_label
  FROM current_series LEFT JOIN primaries USING (metric) WHERE value IS NOT NULL GROUP BY run_id, metric),
listed AS MATERIALIZED (
  SELECT run_id, json_group_array(metric ORDER BY metric IS NOT :metric, place NULLS LAST, good_sign = 0, is_label, is_headline,
                                           -good_sign, _usual_rank(metric), metric) AS metrics
  FROM offered GROUP BY run_id)
SELECT r.run, r.items, coalesce(r.dataset, r.task) AS subject, l.metrics, l.metrics ->> 0 AS main, n.recordings,
       r.role = 'reference' OR r.name GLOB 'smoke/*' AS must_be_named
FROM _runs r LEFT JOIN listed l ON l.run_id = r.step_id
JOIN (SELECT name, count(*) AS recordings, min(recorded_at) AS since FROM names WHERE kind = 'run' GROUP BY name) n USING (name)
WHERE r.is_current AND (r.role != 'reference' OR r.run IN (SELECT params ->> 'baseline' FROM rules))
ORDER BY n.since, r.run;
