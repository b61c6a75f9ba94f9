-- How each compared metric is defined.
-- internal
-- include: runs_compared

-- include: series_compared

SELECT DISTINCT s.metric, s.reference, iif(s.direction IN ('higher', 'lower'), s.direction, 'neither') AS better, s.definition,
       CASE WHEN s.metric IN (SELECT metric FROM labels) THEN 'labels' WHEN s.definition GLOB 'judge *' THEN 'judge'
            WHEN s.definition GLOB 'as reported*' THEN 'source' WHEN s.definition GLOB '*built-in v*' THEN 'evaldb' ELSE 'program' END AS scored_by
FROM series_compared s WHERE s.items > 0 ORDER BY 1, 2, 4;
