-- Each watched metric on each judged item, with both of its bounds.
CREATE TEMP VIEW watched_values AS
SELECT w.*, j.item_id, x.value AS low, coalesce(x.value_high, x.value) AS high, x.weight
FROM watched_metrics w
JOIN judged_items j ON j.pair = w.pair
LEFT JOIN measurements x ON x.series_id = w.series_id AND x.item_id = j.item_id;
