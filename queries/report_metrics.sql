-- How each compared metric is defined.
-- internal
-- include: runs_compared

-- include: series_compared

SELECT DISTINCT s.metric, s.reference, iif(s.direction IN ('higher', 'lower'), s.direction, 'neither') AS better, s.definition
FROM series_compared s WHERE s.items > 0 ORDER BY 1, 2, 4;
