-- Each part of each conversation, in order. A call's text is its arguments. turn numbers the messages.
CREATE TEMP VIEW turns AS
SELECT v.label AS run, i.key AS item, p.repeat, p.position, p.turn, p.role, p.kind,
       (SELECT text FROM text_values WHERE id = p.tool_id) AS tool,
       (SELECT text FROM text_values WHERE id = p.text_id) AS text
FROM versions v
CROSS JOIN parts p ON p.step_id = v.step_id
JOIN items i ON i.id = p.item_id
WHERE v.kind = 'run';
