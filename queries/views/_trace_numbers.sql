-- From a run's figures to the items behind them, and how each was measured.
CREATE TEMP VIEW _trace_numbers AS
-- Missing values first, then the worst.
WITH listed AS MATERIALIZED (
  SELECT s.series_id, m.item_id
  FROM _traced_series s
  CROSS JOIN members m ON m.step_id = s.run_id AND m.item_id BETWEEN iif(s.whole_run, 0, s.item_id) AND coalesce(s.item_id, 1e18)
  JOIN items i ON i.id = m.item_id
  LEFT JOIN item_values x ON x.id = (s.series_id << 32) + m.item_id
  WHERE s.items IS NOT NULL AND (NOT s.whole_run OR param('metric') IS NOT NULL)
  ORDER BY s.title, x.weight > 0, iif(s.direction = 'lower', -x.value, x.value), i.key
  LIMIT coalesce(param('limit'), -1) OFFSET coalesce(param('offset'), 0))
SELECT 10 AS place, row_number() OVER (ORDER BY s.origin, s.reference IS NULL, s.title) AS rank,
       iif(s.origin = 'computed', 'figure', 'recorded figure') AS section, s.title AS name, s.value,
       concat_ws(', ', iif(s.value_high > s.value, format('up to %.4g', s.value_high)),
                 iif(s.items IS NULL, 'n = ' || s.n, format('%d of %d items', s.n, t.items)),
                 iif(s.ci_low IS NOT NULL, format('interval %.4g to %.4g (%s)', s.ci_low, s.ci_high, s.ci_method))) AS detail,
       s.step_id AS step
FROM _traced_series s, _traced t WHERE s.whole_run OR param('metric') IS NOT NULL
UNION ALL
SELECT 20, row_number() OVER (),
       iif(s.whole_run, 'item', 'score'), iif(s.whole_run, i.key, s.title), iif(x.weight > 0, x.value),
       concat_ws(', ', iif(NOT s.has_own_values AND x.value IS NOT NULL, iif(s.statistic = 'auc', 'the score of its true class', '1 if its class is right')),
                 iif(s.whole_run AND s.title != s.metric, s.reference),
                 iif(x.value_high > x.value, format('up to %.4g', x.value_high)),
                 iif(x.weight NOT IN (0, 1), format('weight %g', x.weight)),
                 (SELECT 'mean of ' || group_concat(format('%.4g', value), ', ' ORDER BY repeat) FROM repeats
                  WHERE series_id = s.series_id AND item_id = m.item_id),
                 CASE WHEN EXISTS (SELECT 1 FROM outputs WHERE step_id = s.run_id AND item_id = m.item_id AND error_id IS NOT NULL)
                      THEN 'failed' WHEN x.value IS NULL OR x.weight = 0 THEN 'no value' END),
       s.step_id
FROM listed m CROSS JOIN _traced_series s USING (series_id) CROSS JOIN items i ON i.id = m.item_id
LEFT JOIN item_values x ON x.id = (s.series_id << 32) + m.item_id
UNION ALL
SELECT 30, row_number() OVER (ORDER BY s.origin, s.reference IS NULL, s.definition), 'scorer',
       iif(count(*) = 1, s.title, format('%d %s', count(*), iif(s.origin = 'recorded', 'recorded figures', 'metrics'))), s.definition,
       concat_ws(', ', iif(count(*) = 1, iif(s.direction = 'neither', 'no direction', s.direction || ' is better')),
                 'against ' || s.reference, format('%s by evaldb %s', p.kind, p.evaldb_version)),
       s.step_id
FROM _traced_series s JOIN steps p ON p.id = s.step_id
WHERE s.whole_run OR s.items IS NOT NULL
GROUP BY s.step_id, s.origin, s.definition, s.reference;
