-- Each run of each experiment against the project's own version of it: the settings that differ, and the metrics.
-- One family of tests covers all rows, since the best of many tries is flattered by chance.
-- param: metric  metrics?  only these
-- param: split   split?    only the items of this split; tune on development, and keep holdout for the end
-- heading: run, changed
-- uses: setting_pairs, run_pairs, comparisons
CREATE TEMP TABLE request AS
SELECT row_number() OVER (ORDER BY v.name) AS pair, substr(v.name, length(e.name) + 2) AS baseline, v.name AS candidate,
       param('metric') AS metrics, NULL AS only_reference, param('split') AS split,
       0.05 AS alpha, 0.05 AS interval_alpha, 1 AS best_effort
FROM (SELECT DISTINCT name FROM steps WHERE kind = 'repro' AND params ->> 'experiment' IS NOT NULL) e
JOIN versions v ON v.kind = 'run' AND v.is_current AND substr(v.name, 1, length(e.name) + 1) = e.name || '/';

WITH changes AS MATERIALIZED (
  SELECT p.pair, (
    SELECT group_concat(replace(setting, 'settings.', '') || ': '
                        || iif(known, format('%s to %s', coalesce(baseline_value, 'none'), coalesce(candidate_value, 'none')), 'unknown'), ', ')
    FROM setting_pairs
    WHERE pair = p.pair AND owner = 'run'
      AND (setting GLOB 'settings.*' OR setting GLOB 'fingerprint.file *' OR setting IN ('backend', 'limit'))) AS settings
  FROM run_pairs p)
SELECT c.candidate AS run, nullif(concat_ws(', ', iif(c.inputs = 'different', 'its input'), s.settings), '') AS changed, c.metric,
       c.baseline_value AS project_value, c.candidate_value AS value, c.p_adjusted,
       c.verdict || iif(c.inputs = 'different', ', not like for like', '') AS verdict
FROM comparisons c JOIN changes s USING (pair)
ORDER BY c.pair, c.metric;
