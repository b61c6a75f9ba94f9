-- The items that two runs both have. differs is NULL where either lacks an input hash.
CREATE TEMP VIEW shared_items AS
SELECT b.step_id AS baseline_id, c.step_id AS candidate_id, b.item_id,
       b.input_id != c.input_id AS differs, coalesce(b.cluster, c.cluster) AS cluster,
       b.cluster != c.cluster AS regrouped
FROM members b CROSS JOIN members c ON c.item_id = b.item_id;
