-- Holm's adjustment within each family, and the verdict. It needs both the adjusted test and the interval.
-- uses: tests, metric_pairs, run_pairs, input_checks, pair_series
CREATE TEMP TABLE verdicts AS
WITH figures AS MATERIALIZED (
  SELECT t.*, p.alpha, result ->> 'p' AS p, result ->> 'differing' AS differing, result ->> 'ci_low' AS ci_low, result ->> 'ci_high' AS ci_high,
         iif(result IS NOT NULL, result ->> 'baseline', t.plan != 'refused' AND t.comparisons = 1, b.value) AS baseline_value,
         iif(result IS NOT NULL, result ->> 'candidate', t.plan != 'refused' AND t.comparisons = 1, c.value) AS candidate_value,
         iif(t.plan IN ('overlap', 'figures', 'noise') AND t.comparisons = 1, c.value - b.value, result ->> 'delta') AS delta,
         t.plan = 'overlap' AND t.comparisons = 1 AS overlaps_checked, b.ci_high < c.ci_low OR c.ci_high < b.ci_low AS disjoint,
         coalesce(result ->> 'n', iif(t.plan = 'overlap', b.n + iif(k.inputs = 'independent', c.n, 0))) AS n
  FROM tests t CROSS JOIN metric_pairs m ON m.rowid = t.comparison CROSS JOIN run_pairs p ON p.rowid = m.part
  CROSS JOIN input_checks k ON k.part = m.part
  LEFT JOIN pair_series b ON b.rowid = m.baseline_row LEFT JOIN pair_series c ON c.rowid = m.candidate_row),
-- A paired row in which too few units differ can never pass, so it stays out and costs the others nothing.
ranked AS (
  SELECT *, count(*) OVER alike AS family_size, p * (count(*) OVER alike - row_number() OVER (alike ORDER BY p) + 1) AS scaled
  FROM (SELECT *, p IS NOT NULL AND (plan != 'paired' OR differing >= units_needed(alpha)) AS in_family FROM figures)
  WINDOW alike AS (PARTITION BY in_family, family)),
-- Two families share alpha equally.
adjusted AS (
  SELECT *, iif(in_family, min(1.0, max(scaled) OVER (PARTITION BY in_family, family ORDER BY p)
                                    * (SELECT count(DISTINCT family) FROM figures WHERE p IS NOT NULL))) AS p_adjusted
  FROM ranked)
SELECT test, pair, metric, slice, is_overall, lowest, comparison, comparisons, tasks, grouped, good_sign, plan, corrected_by, stray_label, result, alpha,
       n, differing, baseline_value, candidate_value, delta, ci_low, ci_high, p, p_adjusted, in_family, family_size,
       coalesce(result ->> 'method', iif(overlaps_checked, 'interval-overlap', 'untested')) AS method,
       CASE
         WHEN plan = 'refused' THEN 'refused'
         WHEN plan = 'noise' OR plan = 'paired' AND corrected_by IS NULL AND n > 0 AND differing = 0 AND delta IS NOT NULL THEN 'same'
         WHEN p IS NULL AND NOT overlaps_checked THEN 'untested'
         WHEN NOT coalesce(p_adjusted <= alpha OR overlaps_checked AND disjoint, 0) THEN 'inconclusive'
         WHEN good_sign = 0 THEN 'changed'
         ELSE iif(ci_low <= 0 AND ci_high >= 0, 'leans-', '') || iif(sign(delta) = good_sign, 'better', 'worse')
       END AS verdict,
       -- The difference and its interval, turned so that more is better.
       delta * nullif(good_sign, 0) + 0.0 AS gain,
       CASE good_sign WHEN 1 THEN ci_low WHEN -1 THEN -ci_high END AS least_gain,
       CASE good_sign WHEN 1 THEN ci_high WHEN -1 THEN -ci_low END AS most_gain
FROM adjusted ORDER BY test;
