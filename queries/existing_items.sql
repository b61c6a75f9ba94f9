-- Which of some items their runs have.
-- internal
-- param: items  json  a JSON array of objects with a run and an item
WITH runs AS MATERIALIZED (SELECT label, step_id FROM versions WHERE kind = 'run')
SELECT r.label AS run, i.key AS item
FROM json_each(:items) j
CROSS JOIN items i ON i.key = j.value ->> 'item'
CROSS JOIN runs r ON r.label = j.value ->> 'run'
WHERE EXISTS (SELECT 1 FROM members m WHERE m.step_id = r.step_id AND m.item_id = i.id);
