-- A profile's figures against advisory thresholds, worst first. No level decides a comparison.
-- threshold is where a warning starts.
-- param: run  runs?  the profiles; the default is every current one
-- heading: run, level
-- detail: n, analyzer
SELECT v.label AS run, f.level, f.metric, f.value, s.ci_low, s.ci_high, s.n, f.threshold, f.analyzer,
       (SELECT text FROM text_values WHERE id = f.message_id) AS message
FROM versions v
CROSS JOIN flags f ON f.step_id = v.step_id
LEFT JOIN current_series s ON s.run_id = v.step_id AND s.step_id = v.step_id AND s.metric = f.metric
WHERE v.kind = 'run' AND iif(:run IS NULL, v.is_current, v.label IN (SELECT value FROM json_each(:run)))
ORDER BY v.label, CASE f.level WHEN 'CRITICAL' THEN 1 WHEN 'WARNING' THEN 2 WHEN 'INFO' THEN 3 ELSE 4 END, f.position;
