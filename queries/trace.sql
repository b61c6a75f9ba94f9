-- Where a number came from: a run's figures, a metric's items, or an item's output,
-- reference and input; then the scorer, settings, sources and commits behind it.
-- param: run        run      to trace
-- param: item       text?    one of its items
-- param: metric     measure? one of its metrics
-- param: reference  text?    only this reference, where the metric has several
SELECT section, name, value, nullif(detail, '') AS detail, step
FROM (SELECT * FROM _trace_numbers
      UNION ALL SELECT * FROM _trace_edits
      UNION ALL SELECT * FROM _trace_texts
      UNION ALL SELECT * FROM _trace_steps)
ORDER BY place, rank;
