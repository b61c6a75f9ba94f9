-- A profile's figures against advisory thresholds, worst first. No level decides a comparison.
-- threshold is where a warning starts.
-- param: run  runs?  the profiles; the default is every current one
-- heading: run, level
-- detail: n, analyzer
SELECT r.run, f.level, f.metric, f.value, s.ci_low, s.ci_high, s.n, f.threshold, f.analyzer,
       (SELECT text FROM text_values WHERE id = f.message_id) AS message
FROM _chosen_runs r
CROSS JOIN flags f ON f.step_id = r.step_id
LEFT JOIN current_series s ON s.run_id = r.step_id AND s.step_id = r.step_id AND s.metric = f.metric
ORDER BY r.run, CASE f.level WHEN 'CRITICAL' THEN 1 WHEN 'WARNING' THEN 2 WHEN 'INFO' THEN 3 ELSE 4 END, f.position;
