-- The counts behind edit precision, recall and F0.5, for each item.
CREATE TEMP VIEW edit_counts AS
SELECT c.run, i.key AS item, CAST(round(p.value * p.weight) AS INTEGER) AS tp,
       CAST(round(p.weight - p.value * p.weight) AS INTEGER) AS fp, CAST(round(r.weight - r.value * r.weight) AS INTEGER) AS fn,
       c.run_id, p.item_id, c.step_id AS step
FROM current_matches c
CROSS JOIN current_series precision ON precision.step_id = c.step_id AND precision.metric = 'edit_precision'
CROSS JOIN current_series recall ON recall.step_id = c.step_id AND recall.metric = 'edit_recall'
CROSS JOIN measurements p ON p.series_id = precision.series_id
CROSS JOIN measurements r ON r.series_id = recall.series_id AND r.item_id = p.item_id
JOIN items i ON i.id = p.item_id;
