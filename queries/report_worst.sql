-- For the report: the items that regressions lists, without the tests that compare has already made.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: best_effort  bool=false  list items even if the inputs differ
-- param: limit        count=5     items to show for each metric
SELECT p.baseline, p.candidate, p.inputs, p.metric, p.reference, l.item, l.baseline_value, l.candidate_value, l.delta, l.note
FROM worst_values l JOIN metric_pairs p ON p.rowid = l.comparison
ORDER BY p.pair, p.metric, p.reference, l.gain NULLS LAST, l.item;
