-- Each recording of a run, with its commit, figure and interval, and where a metric changed.
-- A change is a step between the recordings before and after, adjusted for every place and metric tried. The last row
-- is also tested against the first, since a slow drift has no step. Where inputs or scoring change, the series starts afresh.
-- param: run     run       whose history
-- param: metric  metrics?  only these; the default is all that have per-item values
-- param: alpha   rate=0.05 the chance of any false alarm
-- heading: metric, reference
-- detail: commit_of, git_dirty, p_adjusted, step
-- data: notes, good_sign, run, earlier, reference_name, recordings_before, recordings_after, recording
CREATE TEMP TABLE recorded AS
SELECT r.recorded_at, r.git_commit, r.git_dirty, r.commit_of, r.version, r.step, v.label
FROM versions named CROSS JOIN recordings r ON r.kind = 'run' AND r.name = named.name
CROSS JOIN versions v ON v.kind = 'run' AND v.name = r.name AND v.version = r.version
WHERE named.kind = 'run' AND named.label = :run ORDER BY r.recorded_at;

-- Each recording against the one before, for the input checks. The first is set against itself.
CREATE TEMP TABLE points AS
WITH found AS MATERIALIZED (
  SELECT r.place AS pair, b.block, b.baseline, b.candidate, b.metric, b.scored_against AS reference, b.reference AS reference_name, b.plan, b.good_sign,
         s.series_id, s.items, s.metric != b.metric AS is_derived
  FROM (SELECT rowid AS place, label, lag(label, 1, label) OVER (ORDER BY rowid) AS earlier FROM recorded) r
  CROSS JOIN pairs(r.earlier, r.label, :metric) b CROSS JOIN current_series s ON s.series_id = b.candidate_series)
SELECT *, sum(plan != 'paired') OVER (PARTITION BY metric, reference_name ORDER BY pair) AS stretch
FROM found WHERE items IS NOT NULL OR :metric IS NOT NULL OR NOT EXISTS (SELECT 1 FROM found WHERE items IS NOT NULL);

-- Steps get four fifths of alpha, and drift the rest.
CREATE TEMP TABLE changes AS
WITH stretches AS MATERIALIZED (
  SELECT metric, reference_name, min(pair) AS first, min(good_sign) AS good_sign,
         json_group_array(block ORDER BY pair) AS blocks, json_group_array(pair ORDER BY pair) AS places,
         sum(count(*) - 1) OVER () AS steps, count(*) OVER () AS stretches
  FROM points GROUP BY metric, reference_name, stretch HAVING count(*) > 1)
SELECT metric, reference_name, first, 0 AS is_drift, places ->> c.at AS pair, delta, p_adjusted AS p, (ci_low > 0 OR ci_high < 0) IS NOT TRUE AS leans, incomplete,
       c.at - lag(c.at, 1, 0) OVER along AS recordings_before, lead(c.at, 1, json_array_length(places)) OVER along - c.at AS recordings_after
FROM stretches, _changes(blocks, good_sign, :alpha, 1.25 * steps) c WINDOW along AS (PARTITION BY metric, reference_name, first ORDER BY c.at)
UNION ALL
SELECT metric, reference_name, first, 1, places ->> -1, delta, p_adjusted, NULL, incomplete, NULL, NULL
FROM stretches, _changes(json_array(blocks ->> 0, blocks ->> -1), good_sign, :alpha, 5 * stretches) WHERE places ->> -1 > first + 1;

WITH marked AS (
  SELECT p.*, c.delta, c.p, c.recordings_before, c.recordings_after,
         iif(c.incomplete, 'incomplete', p.good_sign = 0 AND c.delta IS NOT NULL, 'changed', iif(c.leans, 'leans-', '') || CASE sign(c.delta) * p.good_sign WHEN 1 THEN 'better' WHEN -1 THEN 'worse' END) AS change,
         notes(
           iif(p.plan NOT IN ('paired', 'one-sided', 'figures', 'overlap'),
               note('series_breaks', p.plan, iif(p.plan = 'refused', (SELECT causes FROM _run_pairs(p.baseline, p.candidate))))),
           iif(c.delta IS NOT NULL, (
             SELECT note('items_moved', count(*) FILTER (WHERE along > 0), count(*) FILTER (WHERE along < 0), c.delta < 0,
                         json_group_array(i.key ORDER BY -along, i.key) FILTER (WHERE along > 0))
             FROM (SELECT item_id, gain * iif(p.good_sign < 0, -1, 1) * sign(c.delta) AS along FROM _moved(json_array(p.block))) v
             CROSS JOIN items i ON i.id = v.item_id)),
           iif(NOT d.incomplete, note('drifted', d.delta, (SELECT version FROM recorded WHERE rowid = d.first), d.p))) AS notes
  FROM points p
  LEFT JOIN changes c ON c.pair = p.pair AND c.metric = p.metric AND c.reference_name IS p.reference_name AND NOT c.is_drift
  LEFT JOIN changes d ON d.pair = p.pair AND d.metric = p.metric AND d.reference_name IS p.reference_name AND d.is_drift)
SELECT r.recorded_at, r.git_commit, r.version, m.metric, iif(m.is_derived, own.value, s.value) AS value,
       iif(m.is_derived, own.ci_low, s.ci_low) AS ci_low, iif(m.is_derived, own.ci_high, s.ci_high) AS ci_high, m.change, m.delta, m.p AS p_adjusted,
       m.reference, r.commit_of, r.git_dirty, r.step, words(m.notes) AS note,
       (SELECT nullif(errored, 0) FROM _floor(x.sample)) AS errored, m.notes, m.good_sign, m.candidate AS run,
       iif(m.plan IN ('paired', 'figures', 'overlap') AND m.baseline != m.candidate, m.baseline) AS earlier, m.reference_name,
       m.recordings_before, m.recordings_after, m.pair AS recording
FROM marked m CROSS JOIN recorded r ON r.rowid = m.pair CROSS JOIN current_series s ON s.series_id = m.series_id
LEFT JOIN _samples(json_array(json_object('run', m.candidate, 'series', m.series_id, 'metric', m.metric))) x
LEFT JOIN _mean(iif(m.is_derived, x.sample), iif(m.good_sign < 0, 'lower')) own
ORDER BY m.good_sign = 0, _usual_rank(m.metric), m.metric, m.reference_name, m.pair;
