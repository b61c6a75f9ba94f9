-- Each run of each experiment against the project's own version of it: the settings that differ, and the metrics.
-- One family of tests covers all rows, since the best of many tries is flattered by chance.
-- param: metric  metrics?  only these
-- param: split   split?    only the items of this split; tune on development, and keep holdout for the end
-- heading: run, changed

CREATE TEMP TABLE compared AS
SELECT p.pair, p.baseline, p.candidate, p.baseline_id, p.candidate_id
FROM (SELECT substr(v.name, length(e.name) + 2) AS own, v.name AS tried
      FROM (SELECT DISTINCT name FROM steps WHERE kind = 'repro' AND params ->> 'experiment' IS NOT NULL) e
      JOIN versions v ON v.kind = 'run' AND v.is_current AND substr(v.name, 1, length(e.name) + 1) = e.name || '/'),
     _run_pairs(own, tried, :metric, NULL, :split, NULL, NULL, NULL, 1) p;

CREATE TEMP TABLE blocks AS SELECT b.* FROM compared p, pairs(p.baseline, p.candidate, :metric, NULL, :split, NULL, NULL, NULL, 1) b;

-- include: grouped

-- include: verdicts(grouped, 0.05, 0.05, 0, NULL, NULL)

-- include: setting_pairs

WITH changes AS MATERIALIZED (
  SELECT p.pair, (
    SELECT group_concat(replace(setting, 'settings.', '') || ': '
                        || iif(known, format('%s to %s', coalesce(baseline_value, 'none'), coalesce(candidate_value, 'none')), 'unknown'), ', ')
    FROM setting_pairs
    WHERE pair = p.pair AND owner = 'run'
      AND (setting GLOB 'settings.*' OR setting GLOB 'fingerprint.file *' OR setting IN ('backend', 'limit'))) AS settings
  FROM compared p)
SELECT c.candidate AS run, nullif(concat_ws(', ', iif(c.inputs = 'different', 'its input'), s.settings), '') AS changed, c.metric,
       c.baseline_value AS project_value, c.candidate_value AS value, c.p_adjusted,
       c.verdict || iif(c.inputs = 'different', ', not like for like', '') AS verdict
FROM verdicts c JOIN changes s USING (pair)
ORDER BY c.candidate, c.metric, c.test;
