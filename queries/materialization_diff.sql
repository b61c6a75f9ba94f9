-- How two materializations or datasets differ, by item, with the text where they first part.
-- param: a  dataset  one materialization
-- param: b  dataset  the other
WITH sides AS MATERIALIZED (
  SELECT m.item_id, max(v.label = :a) AS in_a, max(v.label = :b) AS in_b,
         max(iif(v.label = :a, m.input_id)) AS a_id, max(iif(v.label = :b, m.input_id)) AS b_id
  FROM versions v CROSS JOIN members m ON m.step_id = v.step_id
  WHERE v.kind = 'dataset' AND v.label IN (:a, :b)
  GROUP BY m.item_id),
parted AS MATERIALIZED (
  SELECT *, iif(a_id != b_id, first_difference((SELECT text FROM text_values WHERE id = a_id),
                                               (SELECT text FROM text_values WHERE id = b_id))) AS at
  FROM sides)
SELECT i.key AS item,
       CASE WHEN NOT in_b THEN 'only in a' WHEN NOT in_a THEN 'only in b' WHEN a_id IS b_id THEN 'same' ELSE 'differs' END AS status,
       (SELECT size FROM texts WHERE id = a_id) AS a_bytes, (SELECT size FROM texts WHERE id = b_id) AS b_bytes, at,
       iif(a_id != b_id, (SELECT coalesce(replace(substr(text, at, 26), char(10), '\n'), iif(text IS NULL, '(' || state || ')')) FROM text_values WHERE id = a_id)) AS a_text,
       iif(a_id != b_id, (SELECT coalesce(replace(substr(text, at, 26), char(10), '\n'), iif(text IS NULL, '(' || state || ')')) FROM text_values WHERE id = b_id)) AS b_text
FROM parted p JOIN items i ON i.id = p.item_id
ORDER BY i.key;
