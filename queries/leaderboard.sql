-- Runs ranked on one metric, with intervals, and which cannot be told apart from the best.
-- Those have the verdict inconclusive. The best is picked after the fact, so with k runs p_adjusted
-- is Holm's times k/2, which allows for all k(k-1)/2 pairs. Each interval is that run's own, at 95%.
-- param: metric       metric      to rank by
-- param: run          runs?       only these; the default is every current run with the metric
-- param: reference    text?       only this reference, where the metric has several
-- param: split        split?      only the items of this split
-- param: alpha        rate=0.05   the chance of wrongly calling any run on a board worse
-- param: normal_from  count=2000  items from which five or more tests use the normal approximation, not resampling
-- heading: metric, reference, scope, adjustment
-- detail: board, n, p, method, inputs
CREATE TEMP TABLE contenders AS
SELECT *, row_number() OVER (ORDER BY board, run) AS pair,
       iif(unranked IS NULL, rank() OVER (PARTITION BY board, unranked IS NULL ORDER BY value * good_sign DESC)) AS rank,
       iif(max(unranked IS NULL) OVER (PARTITION BY board),
           first_value(run) OVER (PARTITION BY board ORDER BY unranked IS NOT NULL, value * good_sign DESC, n DESC, run)) AS best,
       max(2, max(board_runs) OVER ()) / 2.0 AS selection
FROM boards;

CREATE TEMP TABLE request AS
SELECT pair, best AS baseline, run AS candidate, json_array(:metric) AS metrics, reference_name AS only_reference,
       :split AS split, :alpha / selection AS alpha, :alpha AS interval_alpha, 0 AS best_effort
FROM contenders WHERE run != best;

SELECT :metric AS metric, e.reference, e.board, e.scope,
       iif(e.best IS NOT NULL AND e.board_runs > 2, 'allows for the best having been picked after the fact'
           || iif(max(v.method = 'paired-normal') OVER (PARTITION BY e.board), '; p is by the normal approximation', '')) AS adjustment,
       iif(v.plan IN ('refused', 'redefined', 'other-items'), NULL, e.rank) AS rank, e.run, e.n, e.value, e.ci_low, e.ci_high,
       v.delta, v.p, min(1.0, v.p_adjusted * e.selection) AS p_adjusted,
       CASE WHEN e.run = e.best THEN iif(count(e.rank) OVER (PARTITION BY e.board) > 1, 'best', 'alone')
            WHEN v.p IS NULL AND v.verdict IS NOT 'same' AND v.verdict IS NOT 'refused' THEN 'untested'
            ELSE v.verdict END AS verdict,
       v.method, v.inputs,
       nullif(concat_ws('; ',
         'not ranked: ' || e.unranked,
         iif(NOT e.same_items AND e.series_id AND count(*) OVER (PARTITION BY e.kind) > 1, 'name only the runs on these items, with run=A,B, to rank them'),
         CASE v.plan WHEN 'refused' THEN 'not ranked: ' || v.inputs_note
                     WHEN 'other-items' THEN 'not ranked: its figure covers other items than the best run''s'
                     WHEN 'overlap' THEN 'no per-item values' WHEN 'figures' THEN 'no per-item values' END,
         iif(e.n != e.board_n AND NOT e.is_profile, format('its value covers %d items, against %d', e.n, e.board_n)),
         iif(v.plan = 'paired' AND v.only_baseline + v.only_candidate > 0, 'delta covers the items that it shares with the best'),
         iif(v.verdict = 'inconclusive' AND v.p IS NOT NULL AND NOT v.in_family,
             format('too few items differ for any test to pass: at least %d must', units_needed(v.alpha))),
         iif(v.plan = 'paired' AND v.clustered, 'tested by cluster'),
         iif(e.failed_items > 0, format('items with an error: %d', e.failed_items))), '') AS note
FROM contenders e LEFT JOIN verdicts v ON v.pair = e.pair AND v.reference_name IS e.reference_name
ORDER BY e.board, 6 NULLS LAST, e.run != e.best, e.value * e.good_sign DESC, e.run;
