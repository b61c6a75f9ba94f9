-- Runs each test. Tests of one family are adjusted together: all overall rows are one, and all tasks and slices another.
-- uses: test_parts, metric_pairs, run_pairs, covered_items, sampled_labels, scoped_items
CREATE TEMP TABLE tests AS
WITH planned AS MATERIALIZED (
  SELECT t.test, t.pair, t.metric, t.slice, t.is_overall, t.slice IS NOT NULL AS family, min(t.lowest) AS lowest,
         -- The first part stands for a test of one comparison, which most are.
         min(t.comparison) AS comparison, count(DISTINCT t.comparison) AS comparisons, t.tasks, max(p.grouped) AS grouped,
         sign(total(m.good_sign)) AS good_sign, p.corrected_by, p.interval_alpha, p.worst,
         CASE WHEN max(t.plan = 'refused') THEN 'refused'
              WHEN min(m.good_sign) < 0 AND max(m.good_sign) > 0 THEN 'unlike-tasks'
              WHEN max(t.plan = 'paired') THEN 'paired'
              ELSE min(t.plan) END AS plan
  FROM test_parts t CROSS JOIN metric_pairs m ON m.rowid = t.comparison CROSS JOIN run_pairs p ON p.rowid = t.part
  GROUP BY t.test),
prepared AS MATERIALIZED (
  SELECT *, json_object('alpha', interval_alpha, 'direction', iif(good_sign < 0, 'lower', 'higher'),
                        'family', sum(plan IN ('paired', 'unpaired')) OVER () * interval_alpha / (SELECT alpha FROM run_pairs WHERE pair = t.pair),
                        'worst', (SELECT value FROM json_each(worst) WHERE key COLLATE NOCASE IN (metric, ''))) AS options,
         -- A label far above all that the judge gives is mistyped, or on another scale.
         iif(corrected_by != metric, (
           SELECT max(max(l.baseline_label, l.candidate_label)) FROM metric_pairs m CROSS JOIN sampled_labels l ON l.part = m.part
           WHERE m.rowid = t.comparison AND max(l.baseline_label, l.candidate_label) > 2.5 * (
             SELECT max(1, max(value)) FROM measurements WHERE series_id IN (m.baseline_series, m.candidate_series)))) AS stray_label
  FROM planned t)
SELECT test, pair, metric, slice, is_overall, family, lowest, comparison, comparisons, tasks, grouped, good_sign, plan,
  iif(corrected_by != metric, corrected_by) AS corrected_by, stray_label,
  CASE
    WHEN plan = 'paired' AND corrected_by != metric THEN (
      SELECT corrected_test(v.baseline_value, v.candidate_value, l.baseline_label, l.candidate_label, t.options)
      FROM covered_items v CROSS JOIN metric_pairs m ON m.rowid = v.comparison
      LEFT JOIN sampled_labels l ON l.part = m.part AND l.item_id = v.item_id AND NOT t.grouped AND t.comparisons = 1 AND NOT t.is_overall
        AND t.stray_label IS NULL
      WHERE v.test = t.test)
    WHEN plan = 'paired' THEN (
      SELECT paired_test(v.baseline_value, v.candidate_value, v.baseline_weight, v.candidate_weight, v.unit, v.stratum, t.options)
      FROM covered_items v WHERE v.test = t.test)
    WHEN plan = 'unpaired' AND comparisons = 1 THEN (
      SELECT unpaired_test(x.series_id = m.candidate_series, x.value, x.weight, coalesce(i.cluster, i.copy_group), t.options)
      FROM metric_pairs m CROSS JOIN run_pairs p ON p.rowid = m.part
      CROSS JOIN measurements x ON x.series_id IN (m.baseline_series, m.candidate_series)
      CROSS JOIN members i ON i.step_id = iif(x.series_id = m.candidate_series, p.candidate_id, p.baseline_id) AND i.item_id = x.item_id
      WHERE m.rowid = t.comparison AND (NOT p.scoped OR x.item_id IN (SELECT item_id FROM scoped_items WHERE part = m.part)))
  END AS result
FROM prepared t ORDER BY test;
