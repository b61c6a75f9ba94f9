-- Each item's metadata as a JSON object, for datasets and runs.
CREATE TEMP VIEW item_metadata AS
SELECT v.kind, v.label AS name, i.key AS item, t.text AS metadata, t.state
FROM versions v
CROSS JOIN members m ON m.step_id = v.step_id
JOIN items i ON i.id = m.item_id
JOIN text_values t ON t.id = m.metadata_id;
