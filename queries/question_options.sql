-- What a question about some runs can choose among.
-- internal
-- param: runs  json  a JSON array of runs or patterns, which need not exist
WITH chosen AS MATERIALIZED (
  SELECT s.* FROM versions v CROSS JOIN current_series s ON s.run_id = v.step_id
  WHERE v.kind = 'run' AND EXISTS (SELECT 1 FROM json_each(:runs) j
                                   WHERE j.value IN (v.label, v.name || '@' || v.version) OR v.is_current AND instr(j.value, '*') AND v.name GLOB j.value))
SELECT * FROM (SELECT 'run' AS kind, run AS value, NULL AS count FROM _runs WHERE role != 'reference' ORDER BY is_current DESC, name, step_id DESC)
UNION ALL SELECT DISTINCT 'metric', metric, NULL FROM chosen
UNION ALL SELECT DISTINCT 'label', metric, NULL FROM chosen WHERE metric IN (SELECT metric FROM labels)
UNION ALL SELECT DISTINCT 'reference', reference_name, NULL FROM chosen WHERE reference_name IS NOT NULL
UNION ALL SELECT DISTINCT 'split', split, NULL FROM assignments
UNION ALL SELECT 'repeats', NULL, max((SELECT count(*) FROM repeats WHERE series_id = c.series_id
                                        AND item_id = (SELECT min(item_id) FROM repeats WHERE series_id = c.series_id))) FROM chosen c;
