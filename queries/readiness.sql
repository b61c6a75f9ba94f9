-- Is a dataset ready to decide on? Coverage by type and split, items without a published
-- revision, and items on which a run has edits whose outcome is unknown.
-- param: dataset  dataset?  only this one
-- heading: dataset
WITH corpus AS MATERIALIZED (
  SELECT v.label AS dataset, v.step_id, m.item_id, i.key, m.type, m.revision, a.split, c.step_id AS cohort_id
  FROM versions v
  JOIN datasets d ON d.step_id = v.step_id AND d.source_id IS NULL
  CROSS JOIN members m ON m.step_id = v.step_id
  JOIN items i ON i.id = m.item_id
  LEFT JOIN versions c ON c.kind = 'cohort' AND c.name = v.name AND c.is_current
  LEFT JOIN assignments a ON a.step_id = c.step_id AND a.item_id = m.item_id
  WHERE v.kind = 'dataset' AND iif(:dataset IS NULL, v.is_current, v.label = :dataset)),
found (dataset, place, "check", type, split, items, result, detail) AS (
  SELECT t.dataset, 1 + s.key, 'coverage', t.type, s.value, count(c.item_id), iif(count(c.item_id), 'pass', 'insufficient'),
         iif(count(c.item_id), NULL, 'no item of this type is in this split')
  FROM (SELECT DISTINCT dataset, type FROM corpus WHERE cohort_id IS NOT NULL) t
  CROSS JOIN json_each('["train", "development", "holdout"]') s
  LEFT JOIN corpus c ON c.dataset = t.dataset AND c.type IS t.type AND c.split = s.value
  GROUP BY t.dataset, t.type, s.key
  UNION ALL
  SELECT dataset, 4, 'no split', type, NULL, count(*), 'insufficient', group_concat(key, ', ' ORDER BY key)
  FROM corpus WHERE split IS NULL GROUP BY dataset, type
  UNION ALL
  SELECT dataset, 5, 'no published revision', type, split, count(*), 'insufficient', group_concat(key, ', ' ORDER BY key)
  FROM corpus c
  WHERE revision IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM attachments WHERE step_id = c.step_id AND item_id = c.item_id AND role = 'published')
  GROUP BY dataset, type, split
  UNION ALL
  SELECT c.dataset, 6, 'incomplete edit outcomes', c.type, c.split, count(*), 'insufficient',
         r.run || ': ' || group_concat(c.key, ', ' ORDER BY c.key)
  FROM _runs r
  CROSS JOIN current_series s ON s.run_id = r.step_id AND s.metric = 'useful_yield'
  CROSS JOIN corpus c ON c.step_id = r.corpus_id
  CROSS JOIN measurements x ON x.series_id = s.series_id AND x.item_id = c.item_id
  WHERE r.is_current AND r.role = 'run' AND x.value_high > x.value
  GROUP BY c.dataset, r.run, c.type, c.split)
SELECT dataset, "check", type, split, items, result, iif(length(detail) > 200, substr(detail, 1, 200) || '...', detail) AS detail
FROM found
ORDER BY dataset, max(place, 3), type, place, split;
