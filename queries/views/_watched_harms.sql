-- The edits behind each count of harm that a scorecard watches: the first few of each item.
CREATE TEMP TABLE _watched_harms AS
WITH counted AS (
  SELECT g.part, g.position, g.metric, g.item_id, g.result, g.step_id, min(h.position) AS first,
         json_group_array(DISTINCT h.rule) AS rules,
         row_number() OVER (PARTITION BY g.part, g.position, g.item_id ORDER BY min(h.position)) AS place
  FROM _guard_results g
  CROSS JOIN matched_harms h ON h.step_id = g.step_id AND h.item_id = g.item_id AND h.metric = g.metric AND NOT h.overruled
    AND h.rule != 'unverified' -- an edit that nothing has cleared is in doubt, and no harm
  GROUP BY g.part, g.position, g.item_id, h.number)
SELECT c.part, c.position, c.item_id, c.result, c.step_id, c.first, c.rules, c.place, i.key AS item,
       -- Of all the items, those that break the guard come first.
       row_number() OVER (PARTITION BY c.part, c.position ORDER BY c.result != 'fail', c.place, i.key) AS overall_place
FROM counted c JOIN items i ON i.id = c.item_id
WHERE c.place <= 3;
