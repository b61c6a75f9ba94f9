-- The verdict follows the adjusted test, never the size of the difference.
CREATE TEMP TABLE verdicts AS
SELECT *,
       CASE
         WHEN plan = 'refused' THEN 'refused'
         WHEN plan = 'noise' OR plan = 'paired' AND n > 0 AND differing = 0 AND delta IS NOT NULL THEN 'same'
         WHEN p_adjusted <= alpha OR plan = 'overlap' AND disjoint THEN
           CASE sign(delta) * good_sign WHEN 1 THEN 'better' WHEN -1 THEN 'worse' ELSE 'changed' END
         ELSE 'inconclusive'
       END AS verdict,
       -- The difference and its safer interval, turned so that more is better.
       delta * nullif(good_sign, 0) + 0.0 AS gain,
       CASE good_sign WHEN 1 THEN safe_low WHEN -1 THEN -safe_high END AS least_gain,
       CASE good_sign WHEN 1 THEN safe_high WHEN -1 THEN -safe_low END AS most_gain,
       iif(plan = 'paired', test ->> iif(good_sign < 0, 'lower', 'higher')) AS wins,
       iif(plan = 'paired', test ->> iif(good_sign < 0, 'higher', 'lower')) AS losses,
       CASE WHEN inputs = 'independent' OR plan = 'refused' THEN NULL
            WHEN plan = 'paired' OR NOT pairable OR candidate_series IS NULL THEN baseline_items - coalesce(paired_items, 0)
       END AS only_baseline,
       CASE WHEN inputs = 'independent' OR plan = 'refused' THEN NULL
            WHEN plan = 'paired' OR NOT pairable OR baseline_series IS NULL THEN candidate_items - coalesce(paired_items, 0)
       END AS only_candidate,
       iif(plan = 'paired' AND split IS NULL,
           baseline_members + candidate_members - shared - (baseline_items + candidate_items - paired_items)) AS in_neither,
       -- Repeats of paired items that the baseline has a value for, and the candidate tried without one.
       iif(plan = 'paired' AND EXISTS (SELECT 1 FROM repeats WHERE series_id = t.candidate_series), (
         SELECT count(*) FROM paired_values v CROSS JOIN outputs o ON o.step_id = t.candidate_id AND o.item_id = v.item_id
         WHERE v.baseline_series = t.baseline_series AND v.candidate_series = t.candidate_series
           AND NOT EXISTS (SELECT 1 FROM repeats WHERE series_id = t.candidate_series AND item_id = o.item_id AND repeat = o.repeat)
           AND (SELECT count(*) = 0 OR max(repeat = o.repeat) FROM repeats WHERE series_id = t.baseline_series AND item_id = o.item_id)
           AND (t.split IS NULL OR t.split = (SELECT split FROM assignments WHERE step_id = t.cohort_id AND item_id = o.item_id))), 0) AS lost_repeats
FROM adjusted_tests t;
