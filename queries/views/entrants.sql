-- The runs to set side by side on param('metric'): those in param('run'), or else every current run
-- that has it. A row for each run and reference. Under param('split'), figures cover that split alone.
CREATE TEMP TABLE entrants AS
WITH offered AS MATERIALIZED (
  SELECT r.run, r.step_id AS run_id, r.items AS members, r.hashed_items > 0 AS hashed, r.role = 'profile' AS is_profile,
         r.inputs_digest, r.preprocessing_digest, r.clustered, r.failed_items,
         iif(r.items = 0 OR r.hashed_items < r.items - r.failed_items, r.task) AS task, -- matters only where hashes cannot tell
         iif(r.dataset_id IS NULL, (SELECT step_id FROM only_cohort), r.cohort_id) AS cohort_id,
         s.series_id, s.reference, s.reference_name, s.definition, s.direction, s.origin, s.items IS NOT NULL AS per_item,
         s.n, s.value, s.ci_low, s.ci_high, coalesce(s.value_high > s.value, 0) AS bounded,
         row_number() OVER (PARTITION BY r.run, s.reference_name ORDER BY s.items IS NULL, s.origin) AS choice
  FROM chosen_runs r
  LEFT JOIN current_series s ON s.run_id = r.step_id AND s.metric = param('metric')
       AND (param('reference') IS NULL OR coalesce(s.reference_name, param('reference')) = param('reference'))
  WHERE param('run') IS NOT NULL OR s.series_id IS NOT NULL),
scoped AS MATERIALIZED (
  SELECT *, iif(param('split') IS NOT NULL, (
    SELECT json_object('n', count(*), 'value', sum(x.value * x.weight) / sum(x.weight), 'interval', json(
             CASE WHEN o.clustered OR o.bounded OR min(x.weight) != max(x.weight) THEN NULL
                  WHEN min(x.value IN (0, 1)) THEN wilson(sum(x.value), count(*))
                  WHEN min(x.value) < max(x.value) THEN mean_ci(x.value) END))
    FROM measurements x CROSS JOIN assignments a ON a.step_id = o.cohort_id AND a.item_id = x.item_id
    WHERE x.series_id = o.series_id AND a.split = param('split'))) AS in_split
  FROM offered o WHERE choice = 1)
SELECT run, run_id, members, hashed, is_profile, inputs_digest, preprocessing_digest, task, failed_items, cohort_id,
       series_id, reference, reference_name, definition, direction, origin, per_item, bounded,
       iif(in_split IS NULL, n, in_split ->> 'n') AS n,
       iif(in_split IS NULL, value, in_split ->> 'value') AS value,
       iif(in_split IS NULL, ci_low, in_split ->> '$.interval.ci_low') AS ci_low,
       iif(in_split IS NULL, ci_high, in_split ->> '$.interval.ci_high') AS ci_high,
       -- Runs of one kind have the same items and inputs, and one definition of the metric.
       dense_rank() OVER (ORDER BY reference, definition, is_profile, task, preprocessing_digest,
                                   iif(is_profile, NULL, inputs_digest)) AS kind
FROM scoped;
