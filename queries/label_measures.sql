-- What is known of the scales of some runs' metrics and labels. A metric's first row is the one that counts.
-- low and high are a scale that a sample or a judge declared. A score must be one that all the runs have.
-- internal
-- param: runs  json  a JSON array of their steps
WITH chosen AS MATERIALIZED (SELECT DISTINCT CAST(value AS INTEGER) FROM json_each(:runs))
SELECT 1 AS rank, s.id AS step, s.params ->> 'metric' AS metric, 'mean of labels' AS definition, NULL AS direction, NULL AS lowest, NULL AS highest,
       s.params ->> '$.scale[0]' AS low, s.params ->> '$.scale[1]' AS high
FROM steps s JOIN step_inputs i ON i.step_id = s.id WHERE s.kind = 'sample' AND i.input_id IN chosen AND low IS NOT NULL
UNION ALL
SELECT 2, NULL, metric, definition, direction, min(lowest), max(highest), min(worst, best), max(worst, best)
FROM current_series WHERE run_id IN chosen AND items IS NOT NULL
GROUP BY metric HAVING definition = 'mean of labels' OR count(DISTINCT run_id) = (SELECT count(*) FROM chosen)
UNION ALL
SELECT DISTINCT 3, NULL, metric, definition, NULL, NULL, NULL, NULL, NULL FROM current_series WHERE definition = 'mean of labels'
ORDER BY 1, 2 DESC, 3;
