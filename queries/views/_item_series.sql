-- The series whose values are shown with some items: one for each run, metric and reference, as in compare.
-- param('items') is a JSON array of [item id, baseline step, candidate step, and those of any further runs], and runs is one of those without its item.
-- A title carries the reference where the runs have the metric against several. is_first marks the one that a list by that metric goes by.
CREATE TEMP VIEW _item_series AS
WITH sets AS MATERIALIZED (SELECT DISTINCT json_remove(value, '$[0]') AS runs FROM json_each(param('items'))),
every AS (
  SELECT runs, s.*,
         -- A judge of two outputs has the baseline as its reference.
         (s.reference_name = param('reference')) IS NOT FALSE OR s.reference_id = runs ->> 0 AS is_asked,
         min(coalesce(s.reference_name, '')) OVER named != max(coalesce(s.reference_name, '')) OVER named
           AND min(coalesce(s.reference_id, 0)) OVER named != max(coalesce(s.reference_id, 0)) OVER named AS has_several,
         (SELECT min(key) FROM json_each(runs) WHERE value = s.run_id) AS side
  FROM sets CROSS JOIN current_series s ON s.run_id IN (SELECT value FROM json_each(runs))
  WHERE s.items IS NOT NULL WINDOW named AS (PARTITION BY runs, s.metric)),
asked AS ( -- One reference may have two names.
  SELECT *, iif(reference_id, first_value(reference_name) OVER (PARTITION BY runs, reference_id ORDER BY side), reference_name) AS against,
         count(*) OVER (PARTITION BY runs, metric, reference_name, definition) AS alike
  FROM every WHERE is_asked),
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY runs, run_id, metric, against ORDER BY alike DESC, origin) AS rank,
         max(side = 0) OVER together AND max(run_id = runs ->> 1) OVER together AS is_paired
  FROM asked WINDOW together AS (PARTITION BY runs, metric, against))
SELECT runs, run_id, series_id, step_id, metric, against, direction, items, lowest, highest, ci_method, has_own_values,
       metric || iif(has_several, coalesce(' vs ' || against, ' (no reference)'), '') AS title,
       dense_rank() OVER (PARTITION BY runs, metric ORDER BY is_paired DESC, against) = 1 AS is_first
FROM ranked WHERE rank = 1;
