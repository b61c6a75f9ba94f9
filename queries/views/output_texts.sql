-- What each run gave for each repeat of each item: a text or an error.
CREATE TEMP VIEW output_texts AS
SELECT v.label AS run, i.key AS item, o.repeat, t.text, e.text AS error, coalesce(t.state, e.state) AS state
FROM versions v
CROSS JOIN outputs o ON o.step_id = v.step_id
JOIN items i ON i.id = o.item_id
LEFT JOIN text_values t ON t.id = o.output_id
LEFT JOIN text_values e ON e.id = o.error_id
WHERE v.kind = 'run' AND coalesce(o.output_id, o.error_id) IS NOT NULL;
