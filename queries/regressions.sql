-- The items on which a candidate does worse than the baseline, worst first.
-- Items for which only the baseline has a value follow, and are never counted as 0. Two equally good
-- runs differ on some items by chance, so overall gives the verdict of compare.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  list items even if the inputs differ
-- param: limit        count=20    items to show for each metric
-- heading: baseline, candidate, inputs, metric, reference, overall
WITH counted AS MATERIALIZED (
  SELECT *, (SELECT count(gain) FROM lost_values WHERE pair = t.pair AND baseline_series = t.baseline_series) AS worse
  FROM tested_comparisons t)
SELECT t.baseline, t.candidate, t.inputs, t.metric, t.reference,
       concat_ws('; ', t.verdict, iif(l.item IS NOT NULL, format('worse on %d of %d shared items', t.worse, t.paired_items)), t.note) AS overall,
       l.item, l.baseline_value, l.candidate_value, l.delta,
       CASE WHEN t.plan != 'paired' THEN 'no items to pair'
            WHEN t.good_sign = 0 THEN 'the metric has no direction, so no item is worse'
            ELSE l.note END AS note
FROM counted t LEFT JOIN worst_values l ON l.pair = t.pair AND l.baseline_series = t.baseline_series
WHERE l.item IS NOT NULL OR t.plan != 'paired' OR t.good_sign = 0 AND t.metrics IS NOT NULL
ORDER BY t.pair, t.metric, t.reference, l.gain NULLS LAST, l.item;
