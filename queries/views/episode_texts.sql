-- The text of each item of each dataset and materialization.
CREATE TEMP VIEW episode_texts AS
SELECT v.label AS materialization, i.key AS item, t.text, t.state
FROM versions v
CROSS JOIN members m ON m.step_id = v.step_id
JOIN items i ON i.id = m.item_id
LEFT JOIN text_values t ON t.id = m.input_id
WHERE v.kind = 'dataset';
