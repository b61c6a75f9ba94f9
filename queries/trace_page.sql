-- The trace of a run or of any step, with a page of its items. part says what a row is about.
-- internal
-- param: run        run?      to trace
-- param: step       step?     to trace in place of a run
-- param: item       text?     one of the run's items
-- param: metric     measure?  one of its metrics
-- param: reference  text?     only this reference, where the metric has several
-- param: limit      int?      list this many of the metric's items
-- param: offset     int?      after skipping this many
SELECT part, section, name, value, detail, step
FROM (SELECT *, section AS part FROM _trace_numbers WHERE section IN ('item', 'score')
      UNION ALL SELECT *, 'text' FROM _trace_edits
      UNION ALL SELECT *, 'text' FROM _trace_texts
      UNION ALL SELECT *, iif(place % 2, 'setting', 'fact') FROM _trace_steps)
ORDER BY place, rank;
