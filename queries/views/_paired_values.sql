-- Two series side by side, on the items for which both have a value.
-- It reads a pair of series from end to end; to look up one item, use measurements.
CREATE TEMP VIEW _paired_values AS
SELECT baseline.id AS baseline_series, candidate.id AS candidate_series, b.id & 0xffffffff AS item_id,
       b.value AS baseline_value, c.value AS candidate_value,
       b.weight AS baseline_weight, c.weight AS candidate_weight
FROM series baseline CROSS JOIN series candidate
CROSS JOIN item_values b ON b.id BETWEEN baseline.id << 32 AND (baseline.id << 32) + 0xffffffff
CROSS JOIN item_values c ON c.id = (candidate.id << 32) + (b.id & 0xffffffff);
