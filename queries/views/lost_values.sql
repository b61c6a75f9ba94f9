-- The items on which a candidate does worse than the baseline, or has no value where the baseline has one.
-- A value without weight is a ratio of nothing, and so is never worse.
CREATE TEMP VIEW lost_values AS
SELECT p.rowid AS comparison, p.pair, p.baseline_series, b.id AS value_id, i.key AS item,
       b.value AS baseline_value, c.value AS candidate_value, c.value - b.value AS delta, (c.value - b.value) * p.good_sign AS gain,
       iif(c.value IS NULL, iif(EXISTS (SELECT 1 FROM outputs WHERE step_id = p.candidate_id AND item_id = i.id AND error_id IS NOT NULL),
                                'the candidate failed on it', 'the candidate has no value')) AS note
FROM metric_pairs p
CROSS JOIN item_values b ON b.id BETWEEN p.baseline_series << 32 AND (p.baseline_series << 32) + 0xffffffff
LEFT JOIN item_values c ON c.id = (p.candidate_series << 32) + (b.id & 0xffffffff)
CROSS JOIN items i ON i.id = b.id & 0xffffffff
WHERE p.plan = 'paired' AND p.good_sign != 0 AND (c.value IS NULL OR gain < 0 AND b.weight > 0 AND c.weight > 0)
  AND (p.split IS NULL OR p.split = (SELECT split FROM assignments WHERE step_id = p.cohort_id AND item_id = i.id));
