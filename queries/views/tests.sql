-- Runs each planned test. A cluster is one unit, with its weighted mean and summed weight.
CREATE TEMP TABLE tests AS
WITH planned AS MATERIALIZED (
  SELECT *, json_object('alpha', interval_alpha, 'clustered', json(iif(clustered, 'true', 'false')),
                        -- In a large family, 9,999 draws could not give an adjusted p below alpha.
                        'draws', iif(approximate, 1, family <= 10000 * alpha, 9999, ceil(2 * family / alpha))) AS options
  FROM (SELECT *, sum(plan IN ('paired', 'unpaired')) OVER () AS family,
               -- Only a query that sets normal_from, as leaderboard does, ever skips resampling.
               plan = 'paired' AND NOT clustered AND sum(plan = 'paired') OVER () >= 5
                 AND min(baseline_items, candidate_items) >= param('normal_from') AS approximate
        FROM metric_pairs)),
tested AS MATERIALIZED (
  SELECT *, CASE
    WHEN plan = 'paired' AND NOT clustered THEN (
      SELECT paired_test(v.baseline_value, v.candidate_value, v.baseline_weight, v.candidate_weight, p.options)
      FROM paired_values v
      WHERE v.baseline_series = p.baseline_series AND v.candidate_series = p.candidate_series
        AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = v.item_id)))
    WHEN plan = 'paired' THEN (
      SELECT json_insert(paired_test(b, c, b_weight, c_weight, p.options), '$.items', coalesce(sum(items), 0))
      FROM (SELECT pooled_mean(v.baseline_value, v.baseline_weight) AS b, sum(v.baseline_weight) AS b_weight,
                   pooled_mean(v.candidate_value, v.candidate_weight) AS c, sum(v.candidate_weight) AS c_weight,
                   count(*) AS items
            FROM paired_values v
            CROSS JOIN shared_items s ON s.baseline_id = p.baseline_id AND s.candidate_id = p.candidate_id AND s.item_id = v.item_id
            WHERE v.baseline_series = p.baseline_series AND v.candidate_series = p.candidate_series
              AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = v.item_id))
            GROUP BY coalesce(s.cluster, v.item_id)))
    WHEN plan = 'unpaired' THEN (
      -- Welch's t takes no weights, so each unit is scaled about its run's figure to carry its own.
      SELECT unpaired_test(is_candidate, iif(weight = mean_weight, value, figure + (value - figure) * weight / mean_weight), p.options)
      FROM (SELECT x.series_id = p.candidate_series AS is_candidate,
                   iif(x.series_id = p.candidate_series, p.candidate_figure, p.baseline_figure) AS figure,
                   pooled_mean(x.value, x.weight) AS value, sum(x.weight) AS weight,
                   avg(sum(x.weight)) OVER (PARTITION BY x.series_id) AS mean_weight
            FROM measurements x
            CROSS JOIN members m ON m.step_id = iif(x.series_id = p.candidate_series, p.candidate_id, p.baseline_id) AND m.item_id = x.item_id
            WHERE x.series_id IN (p.baseline_series, p.candidate_series)
              AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = x.item_id))
            GROUP BY x.series_id, coalesce(m.cluster, x.item_id))
      WHERE mean_weight > 0)
    END AS test
  FROM planned p),
-- The difference over its standard deviation under random swaps.
scaled AS (
  SELECT *, iif(approximate AND test ->> 'method' = 'paired-resampled', coalesce(
    abs(test ->> 'delta') / sqrt((pow(test ->> 'se', 2) * ((test ->> 'n') - 1) + pow(test ->> 'delta', 2)) / (test ->> 'n')), 0)) AS z
  FROM tested)
SELECT *,
       coalesce(iif(z IS NOT NULL, 'paired-normal'), test ->> 'method', iif(plan = 'overlap', 'interval-overlap', 'untested')) AS method,
       coalesce(test ->> 'n', iif(plan = 'overlap', iif(inputs = 'independent', baseline_n + candidate_n, baseline_n))) AS n,
       iif(plan = 'paired', coalesce(test ->> 'items', test ->> 'n')) AS paired_items,
       iif(test IS NOT NULL, test ->> 'baseline', iif(plan != 'refused', baseline_figure)) AS baseline_value,
       iif(test IS NOT NULL, test ->> 'candidate', iif(plan != 'refused', candidate_figure)) AS candidate_value,
       iif(plan IN ('overlap', 'figures', 'noise'), candidate_figure - baseline_figure, test ->> 'delta') AS delta,
       test ->> 'ci_low' AS ci_low, test ->> 'ci_high' AS ci_high,
       test ->> 'safe_low' AS safe_low, test ->> 'safe_high' AS safe_high,
       -- Both normal tails, from above: within 0.4% from z = 2 on.
       iif(z IS NULL, test ->> 'p', min(1.0, 8 * exp(-z * z / 2) / sqrt(2 * pi()) / (3 * z + sqrt(z * z + 8)))) AS p,
       test ->> 'differing' AS differing, test ->> 'se' AS se, test ->> 'detectable' AS detectable
FROM scaled;
