-- The items of a dataset or materialization, in its order.
-- param: dataset  dataset  to list
-- detail: sha256
SELECT i.key AS item, m.type, m.cluster, t.size AS bytes, nullif(lower(hex(t.sha256)), '') AS sha256, m.source
FROM versions v
CROSS JOIN members m ON m.step_id = v.step_id
JOIN items i ON i.id = m.item_id
LEFT JOIN texts t ON t.id = m.input_id
WHERE v.kind = 'dataset' AND v.label = :dataset
ORDER BY m.position;
