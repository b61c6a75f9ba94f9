-- The series of both runs of each pair. Under a split, counts and figures cover that split alone.
CREATE TEMP TABLE pair_series AS
WITH scoped AS MATERIALIZED (
  SELECT p.pair, p.split, s.*,
         iif(p.split IS NULL OR s.items IS NULL, NULL,
             (SELECT json_object('items', count(*), 'value', sum(x.value * x.weight) / sum(x.weight),
                                 'high', iif(count(x.value_high), sum(coalesce(x.value_high, x.value) * x.weight) / sum(x.weight)))
              FROM measurements x JOIN assignments a ON a.step_id = p.cohort_id AND a.item_id = x.item_id
              WHERE x.series_id = s.series_id AND a.split = p.split)) AS in_split
  FROM run_pairs p CROSS JOIN current_series s ON s.run_id IN (p.baseline_id, p.candidate_id)
  WHERE (p.metrics IS NULL OR s.metric IN (SELECT value FROM json_each(p.metrics)))
    AND (p.only_reference IS NULL OR coalesce(s.reference_name, p.only_reference) = p.only_reference))
SELECT pair, run_id, series_id, metric, reference, reference_name, direction, definition, noise_floor, origin, step_id,
       iif(split IS NULL, items, in_split ->> 'items') AS items,
       iif(split IS NULL, value, in_split ->> 'value') AS value,
       iif(split IS NULL, value_high, in_split ->> 'high') AS value_high,
       n, ci_low, ci_high,
       split IS NULL AND n >= 10 AND ci_low IS NOT NULL AND ci_high IS NOT NULL AS has_interval
FROM scoped;
