-- All that there is to read about some items: a row for each text, score, remark and label.
-- internal
-- param: items      json   a JSON array of [item id, baseline step, candidate step, and those of any further runs]
-- param: reference  text?  only this reference, and the scores against it or none
WITH chosen AS MATERIALIZED (SELECT key AS place, value ->> 0 AS item_id, value AS ids FROM json_each(:items)),
sides AS MATERIALIZED (
  SELECT c.place, c.item_id, json_remove(c.ids, '$[0]') AS runs, j.key - 1 AS side, j.value AS run_id, (SELECT dataset_id FROM runs WHERE step_id = j.value) AS dataset_id
  FROM chosen c, json_each(c.ids) j WHERE j.key > 1 OR j.key = 1 AND j.value != c.ids ->> 2),
scored AS MATERIALIZED (SELECT * FROM _item_series)
SELECT c.place, NULL AS side, 'key' AS kind, NULL AS name, 0 AS repeat, i.key AS text, NULL AS state, NULL AS value, NULL AS title
FROM chosen c JOIN items i ON i.id = c.item_id
UNION ALL
SELECT s.place, s.side, 'run', r.role, 0, lower(hex(p.digest)), NULL, EXISTS (SELECT 1 FROM series x JOIN steps y ON y.id = x.step_id WHERE x.run_id = s.run_id AND y.kind = 'match'), NULL
FROM sides s CROSS JOIN runs r ON r.step_id = s.run_id CROSS JOIN steps p ON p.id = s.run_id
UNION ALL
SELECT s.place, s.side, 'conversation', NULL, 0, NULL, NULL, NULL, NULL FROM sides s WHERE EXISTS (SELECT 1 FROM parts WHERE step_id = s.run_id AND item_id = s.item_id)
UNION ALL
SELECT s.place, s.side, 'input', (SELECT params ->> 'format' FROM steps WHERE id = s.run_id), 0, t.text, t.state, NULL, NULL
FROM sides s CROSS JOIN members m ON m.step_id = s.run_id AND m.item_id = s.item_id LEFT JOIN text_values t ON t.id = m.input_id
UNION ALL
SELECT s.place, s.side, iif(m.step_id = s.run_id, 'run fields', 'dataset fields'), m.type, 0, t.text, t.state, NULL, NULL
FROM sides s CROSS JOIN members m ON m.step_id IN (s.run_id, s.dataset_id) AND m.item_id = s.item_id LEFT JOIN text_values t ON t.id = m.metadata_id
UNION ALL
SELECT s.place, s.side, 'reference', r.reference, 0, t.text, t.state, NULL, r.reference_name
FROM sides s CROSS JOIN current_series r ON r.run_id = s.run_id CROSS JOIN outputs o ON o.step_id = r.reference_id AND o.item_id = s.item_id
JOIN text_values t ON t.id = o.output_id
WHERE r.reference_name = coalesce(:reference, r.reference_name) GROUP BY s.place, r.reference
UNION ALL
SELECT s.place, s.side, iif(o.error_id, 'error', 'output'), NULL, o.repeat, t.text, t.state, NULL, NULL
FROM sides s CROSS JOIN outputs o ON o.step_id = s.run_id AND o.item_id = s.item_id JOIN text_values t ON t.id = coalesce(o.error_id, o.output_id)
UNION ALL
SELECT s.place, s.side, 'score', r.metric, 0, r.direction, r.against, x.value, r.title
FROM sides s CROSS JOIN scored r ON r.runs = s.runs AND r.run_id = s.run_id AND r.has_own_values CROSS JOIN item_values x ON x.id = (r.series_id << 32) + s.item_id AND x.weight > 0
UNION ALL
SELECT s.place, s.side, 'remark', concat_ws(' of ', r.kind, coalesce((SELECT title FROM scored WHERE runs = s.runs AND step_id = r.step AND metric = r.metric), r.metric)),
       r.repeat, r.text, r.state, NULL, NULL
FROM sides s CROSS JOIN _remark_texts r ON r.run_id = s.run_id AND r.item_id = s.item_id
WHERE :reference IS NULL OR r.step IN (SELECT step_id FROM scored) OR r.step NOT IN (SELECT step_id FROM series)
UNION ALL
SELECT s.place, s.side, 'repeat', NULL, o.repeat, t.text, t.state, NULL, NULL
FROM sides s CROSS JOIN outputs o ON o.step_id = s.run_id AND o.item_id = s.item_id LEFT JOIN text_values t ON t.id = o.metadata_id
UNION ALL
SELECT s.place, s.side, 'repeat score', r.metric, x.repeat, r.direction, r.against, x.value, r.title
FROM sides s CROSS JOIN scored r ON r.runs = s.runs AND r.run_id = s.run_id AND r.has_own_values
CROSS JOIN repeats x ON x.series_id = r.series_id AND x.item_id = s.item_id AND x.weight > 0
UNION ALL
SELECT s.place, s.side, 'label', l.metric, l.repeat, (SELECT coalesce(text, '(' || state || ')') FROM text_values WHERE id = l.note_id), l.labeller, l.value, NULL
FROM sides s JOIN current_labels l ON l.run_id = s.run_id AND l.item_id = s.item_id
ORDER BY 1, 2, 3, 4, 5;
