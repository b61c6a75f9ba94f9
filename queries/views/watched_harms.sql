-- The edits behind each count of harm that a scorecard watches: the first few of each item.
CREATE TEMP TABLE watched_harms AS
WITH counted AS (
  SELECT g.pair, g.position, g.metric, g.item_id, g.result, g.step_id, min(h.position) AS first,
         group_concat(DISTINCT h.rule) AS rules,
         row_number() OVER (PARTITION BY g.pair, g.position, g.item_id ORDER BY min(h.position)) AS place
  FROM guard_results g
  CROSS JOIN matched_harms h ON h.step_id = g.step_id AND h.item_id = g.item_id AND h.metric = g.metric AND NOT h.overruled
  GROUP BY g.pair, g.position, g.item_id, h.number)
SELECT c.*, i.key AS item,
       -- Of all the items, those that break the guard come first.
       row_number() OVER (PARTITION BY c.pair, c.position ORDER BY c.result != 'fail', c.place, i.key) AS overall_place
FROM counted c JOIN items i ON i.id = c.item_id
WHERE c.place <= 3;
