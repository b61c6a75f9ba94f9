-- Each run's quality against its cost per item, cheapest first.
-- A run is on the frontier unless another is at least as good and as cheap, and ahead in one.
-- That goes by the figures alone: test a difference with compare.
-- param: metric     metric   the measure of quality
-- param: cost       metric?  the measure of cost; the default is the first of cost_usd, cost, total_tokens, latency_ms and latency_seconds that a run has
-- param: run        runs?    only these; the default is every current run with the metric
-- param: reference  text?    only this reference, where the metric has several
-- heading: metric, reference, cost_metric, scope
-- detail: board, n, cost_n, beaten_by
CREATE TEMP TABLE costed AS
WITH chosen AS MATERIALIZED (
  SELECT coalesce(:cost, (
    SELECT known.value FROM json_each('["cost_usd", "cost", "total_tokens", "latency_ms", "latency_seconds"]') known
    WHERE EXISTS (SELECT 1 FROM boards b CROSS JOIN current_series s ON s.run_id = b.run_id
                  WHERE s.metric = known.value AND s.value IS NOT NULL)
    ORDER BY known.key)) AS cost_metric)
SELECT b.*, cost_metric, c.value AS cost, c.n AS cost_n, c.definition AS cost_definition,
       CASE WHEN cost_metric IS NULL THEN 'no run has a known cost metric, so name one with cost=METRIC'
            WHEN c.value IS NULL THEN 'its cost is unknown'
            WHEN c.direction = 'higher' THEN 'more of this metric is better, so it is no cost'
            WHEN c.n < 0.95 * b.n THEN 'its cost is known for too few of the items'
            ELSE b.unranked END AS unplaced
FROM boards b CROSS JOIN chosen
LEFT JOIN current_series c ON c.series_id = (SELECT series_id FROM current_series WHERE run_id = b.run_id AND metric = cost_metric
                                             ORDER BY items IS NULL, origin, reference);

SELECT :metric AS metric, reference, cost_metric, board, scope, run, n, value, ci_low, ci_high, cost, cost_n,
       iif(unplaced IS NULL, iif(beaten_by IS NULL, 'yes', 'no')) AS frontier, beaten_by,
       nullif(concat_ws('; ', 'not placed: ' || unplaced, 'beaten by ' || beaten_by,
                        iif(cost IS NOT NULL AND costs_differ, format('set only against costs defined as its own (%s)', cost_definition))), '') AS note
FROM (SELECT *, min(cost_definition) OVER alike != max(cost_definition) OVER alike AS costs_differ,
             (SELECT o.run FROM costed o
              WHERE o.board = r.board AND o.cost_definition = r.cost_definition AND coalesce(o.unplaced, r.unplaced) IS NULL
                AND o.cost <= r.cost AND (o.value - r.value) * r.good_sign >= 0 AND (o.cost, o.value) != (r.cost, r.value)
              ORDER BY o.value * o.good_sign DESC, o.cost, o.run) AS beaten_by
      FROM costed r WINDOW alike AS (PARTITION BY board))
ORDER BY board, cost NULLS LAST, value * good_sign DESC, run;
