-- For the report: each compared metric's direction and definition, and how its items can be set side by side.
-- conditions names what differs between the runs; conditions_note also quotes the values.
-- param: baseline     runs       to compare against
-- param: candidate    runs       under test
-- param: metric       metrics?   only these
-- param: reference    text?      only this reference, where a metric has several
-- param: split        split?     only the items of this split
-- param: alpha        rate=0.05  the significance level
-- param: best_effort  bool=false compare even if the inputs differ
SELECT p.baseline, p.candidate, p.metric, p.reference, p.plan,
       CASE p.good_sign WHEN 1 THEN 'higher' WHEN -1 THEN 'lower' ELSE 'neither' END AS direction,
       coalesce(p.candidate_definition, p.baseline_definition) AS definition,
       p.split, p.alpha, 100 * (1 - p.interval_alpha) AS confidence, p.profiles, p.conditions_note,
       (SELECT group_concat(condition || ' differs', '; ') FROM condition_changes WHERE pair = p.pair) AS conditions
FROM metric_pairs p
ORDER BY p.pair, p.reference IS NULL, p.reference, p.metric;
