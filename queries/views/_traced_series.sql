-- The series being traced. A metric's name carries its reference only where it has several.
CREATE TEMP TABLE _traced_series AS
SELECT s.*, t.item_id, t.whole_run,
       s.metric || iif(min(s.reference) OVER named != max(s.reference) OVER named, ' vs ' || s.reference, '') AS title
FROM _traced t CROSS JOIN current_series s ON s.run_id = t.step_id
WHERE s.metric = coalesce(param('metric'), s.metric) AND (s.reference_name = param('reference')) IS NOT FALSE
WINDOW named AS (PARTITION BY s.metric);
