-- The conversations of some items, a row for each part.
-- internal
-- param: items  json  a JSON array of [run step, item id]
SELECT j.key AS place, p.repeat, p.turn, p.role, p.kind, (SELECT text FROM text_values WHERE id = p.tool_id) AS tool, t.text, t.state, p.call, p.failed
FROM json_each(:items) j
CROSS JOIN parts p ON p.step_id = j.value ->> 0 AND p.item_id = j.value ->> 1
JOIN text_values t ON t.id = p.text_id
ORDER BY j.key, p.repeat, p.position;
