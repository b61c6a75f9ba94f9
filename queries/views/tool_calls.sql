-- Each call that the assistant made, with its result. failed is NULL where the log does not say.
CREATE TEMP VIEW tool_calls AS
SELECT v.label AS run, i.key AS item, c.repeat, c.position,
       (SELECT text FROM text_values WHERE id = c.tool_id) AS tool,
       (SELECT text FROM text_values WHERE id = c.text_id) AS arguments,
       (SELECT text FROM text_values WHERE id = r.text_id) AS result,
       CAST(r.failed AS INTEGER) AS failed
FROM versions v
CROSS JOIN parts c ON c.step_id = v.step_id AND c.kind = 'call' AND c.role = 'assistant'
JOIN items i ON i.id = c.item_id
LEFT JOIN parts r ON r.step_id = c.step_id AND r.item_id = c.item_id AND r.repeat = c.repeat AND r.call = c.position
WHERE v.kind = 'run';
