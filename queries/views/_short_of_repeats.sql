-- The items on which a watched metric has a value from only some of the candidate's repeats.
CREATE TEMP TABLE _short_of_repeats AS
SELECT DISTINCT w.series_id, x.item_id
FROM _scorecard_rules r CROSS JOIN _watched_metrics w CROSS JOIN _judged_runs p USING (part)
CROSS JOIN pairs(iif(p.baseline_id, r.baseline), p.candidate, w.metric, r.reference, r.split) b
CROSS JOIN _short_items(iif(b.candidate_series = w.series_id, b.block)) x;
