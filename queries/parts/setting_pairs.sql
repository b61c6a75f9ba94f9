-- The settings in which the two runs of a pair, or the datasets behind them, differ or may differ.
-- A copy puts "others" where it leaves out even a setting's name, so a setting that is missing there may yet have been set.
CREATE TEMP TABLE setting_pairs AS
WITH steps_paired AS MATERIALIZED (
  SELECT p.pair, j.value ->> 0 AS owner, j.value ->> 1 AS baseline_id, j.value ->> 2 AS candidate_id
  FROM compared p CROSS JOIN runs b ON b.step_id = p.baseline_id CROSS JOIN runs c ON c.step_id = p.candidate_id
  LEFT JOIN datasets bd ON bd.step_id = b.dataset_id LEFT JOIN datasets cd ON cd.step_id = c.dataset_id
  CROSS JOIN json_each(json_array(
    json_array('run', b.step_id, c.step_id),
    json_array('materialization', iif(bd.source_id, bd.step_id), iif(cd.source_id, cd.step_id)),
    json_array('dataset', coalesce(bd.source_id, bd.step_id), coalesce(cd.source_id, cd.step_id)))) j
  WHERE j.value ->> 1 IS NOT j.value ->> 2),
held AS MATERIALIZED (
  SELECT p.pair, p.owner, p.baseline_id, p.candidate_id, s.step = p.candidate_id IS TRUE AS is_candidate, s.setting, s.shown, s.known
  FROM steps_paired p CROSS JOIN _step_settings s ON s.step IN (p.baseline_id, p.candidate_id)),
hidden AS MATERIALIZED (
  SELECT DISTINCT iif(is_candidate, candidate_id, baseline_id) AS step, substr(setting, 1, length(setting) - 6) AS prefix
  FROM held WHERE NOT known AND setting GLOB '*.others'),
paired AS (
  SELECT pair, owner, setting, min(known) AS known,
         coalesce(max(iif(is_candidate, NULL, shown)), (SELECT '(withheld)' FROM hidden WHERE step = baseline_id AND instr(setting, prefix) = 1)) AS b,
         coalesce(max(iif(is_candidate, shown)), (SELECT '(withheld)' FROM hidden WHERE step = candidate_id AND instr(setting, prefix) = 1)) AS c
  FROM held GROUP BY pair, owner, baseline_id, candidate_id, setting)
SELECT * FROM (
  SELECT pair, owner, setting, b AS baseline_value, c AS candidate_value,
         -- One that only one side has is a difference, whatever its value. A prompt's stand-in compares only with another stand-in.
         known AND '(withheld)' NOT IN (coalesce(b, ''), coalesce(c, '')) AND (b GLOB 'withheld:*') IS (c GLOB 'withheld:*')
           OR (b IS NULL OR c IS NULL) AND setting NOT GLOB '*.others' AS known
  FROM paired)
WHERE baseline_value IS NOT candidate_value OR NOT known;
