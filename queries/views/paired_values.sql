-- Two series side by side, on the items for which both have a value.
CREATE TEMP VIEW paired_values AS
SELECT b.series_id AS baseline_series, c.series_id AS candidate_series, b.item_id,
       b.value AS baseline_value, c.value AS candidate_value,
       b.weight AS baseline_weight, c.weight AS candidate_weight
FROM measurements b CROSS JOIN measurements c ON c.item_id = b.item_id;
