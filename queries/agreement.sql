-- How well two metrics agree, item by item, within each run.
-- The interval is Fisher's, at 95%, for pearson. equal and kappa are given where both metrics are labels:
-- at most 10 whole numbers between them. Items count equally, and need a value for both.
-- param: a          metric  one metric, such as a judge's score
-- param: b          metric  the other, such as a person's
-- param: run        runs?   only these; the default is every current run with both
-- param: reference  text?   only this reference, where a metric has several
-- heading: a, b, reference
-- detail: left_out
WITH per_item AS MATERIALIZED (
  SELECT * FROM current_series
  WHERE metric IN (:a, :b) AND items IS NOT NULL AND (:reference IS NULL OR coalesce(reference_name, :reference) = :reference)),
matched AS MATERIALIZED (
  SELECT r.run, r.items, r.clustered, a.series_id AS a_series, b.series_id AS b_series, coalesce(a.reference, b.reference) AS reference,
         iif(a.reference != b.reference, format('%s is against %s', :b, b.reference)) AS other_reference,
         a.value_high > a.value OR b.value_high > b.value AS bounded
  FROM chosen_runs r
  LEFT JOIN per_item a ON a.run_id = r.step_id AND a.metric = :a
  LEFT JOIN per_item b ON b.run_id = r.step_id AND b.metric = :b
  WHERE :run IS NOT NULL OR a.series_id AND b.series_id),
weighed AS NOT MATERIALIZED (SELECT * FROM paired_values WHERE baseline_weight > 0 AND candidate_weight > 0),
measured AS MATERIALIZED (
  SELECT *, (SELECT json_object('n', count(*), 'pearson', pearson(baseline_value, candidate_value), 'spearman', spearman(baseline_value, candidate_value))
             FROM weighed WHERE baseline_series = m.a_series AND candidate_series = m.b_series) AS correlation,
         iif((SELECT count(*) <= 10 AND min(value = round(value))
              FROM (SELECT DISTINCT value FROM measurements WHERE series_id IN (m.a_series, m.b_series) LIMIT 11)),
             (SELECT json_object('equal', avg(baseline_value = candidate_value), 'kappa', cohen_kappa(baseline_value, candidate_value))
              FROM weighed WHERE baseline_series = m.a_series AND candidate_series = m.b_series)) AS labels
  FROM matched m),
figures AS (SELECT *, correlation ->> 'n' AS n, correlation ->> 'pearson' AS pearson FROM measured),
spread AS (SELECT *, iif(n > 3 AND NOT clustered AND abs(pearson) < 1, 1.959963984540054 / sqrt(n - 3)) AS half FROM figures)
SELECT :a AS a, :b AS b, reference, run, n, items - n AS left_out,
       pearson, tanh(atanh(pearson) - half) AS ci_low, tanh(atanh(pearson) + half) AS ci_high,
       correlation ->> 'spearman' AS spearman, labels ->> 'equal' AS equal, labels ->> 'kappa' AS kappa,
       nullif(concat_ws('; ',
         CASE WHEN a_series IS NULL OR b_series IS NULL THEN format('it has no per-item values for %s', iif(a_series IS NULL, :a, :b))
              WHEN n < items THEN format('left out: %d without a value for both', items - n) END,
         iif(n > 1 AND pearson IS NULL, 'a metric does not vary, so there is no correlation'),
         iif(clustered, 'items are clustered, so there is no interval'),
         iif(bounded, 'some outcomes are unknown, so values are lower bounds'), other_reference), '') AS note
FROM spread ORDER BY reference, run;
