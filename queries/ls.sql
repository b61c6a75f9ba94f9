-- What the file holds: datasets, materializations, references, runs, profiles and reviews.
-- param: match  text?       only names that hold this text
-- param: all    bool=false  earlier versions too
SELECT name, kind, items, failed, metrics, dataset, version, recorded_at, step
FROM (
  SELECT v.label AS name, v.name AS bare_name, v.version, substr(v.recorded_at, 1, 19) || 'Z' AS recorded_at, v.step_id AS step,
         coalesce(r.role, iif(d.source_id IS NULL, v.kind, 'materialization')) AS kind, r.failed_items AS failed,
         coalesce(r.items, d.items, (SELECT count(*) FROM (SELECT item_id FROM review_decisions WHERE step_id = v.step_id
                                                           UNION SELECT item_id FROM review_ratings WHERE step_id = v.step_id))) AS items,
         iif(r.step_id, (SELECT count(DISTINCT metric) FROM current_series WHERE run_id = r.step_id AND value IS NOT NULL)) AS metrics,
         iif(r.step_id, (SELECT dataset FROM _runs WHERE name = v.name AND step_id = r.step_id),
             iif(d.source_id, (SELECT made_from FROM _named_datasets WHERE dataset = v.label))) AS dataset
  FROM versions v
  LEFT JOIN runs r ON r.step_id = v.step_id
  LEFT JOIN datasets d ON d.step_id = v.step_id
  WHERE v.kind IN ('dataset', 'run', 'review') AND (v.is_current OR :all) AND instr(lower(v.full_name), lower(coalesce(:match, ''))))
ORDER BY instr('dataset materialization reference run profile review', kind), bare_name, version, name;
