-- The project's own scorecard rules, if it has stored any.
-- The first primary metric is given if some run has it, and the reference if that metric has several.
-- internal
SELECT s.id AS step, s.params ->> 'baseline' AS baseline, s.params ->> 'split' AS split, c.metric,
       iif(count(DISTINCT c.reference_name) > 1, s.params ->> 'reference') AS reference
FROM versions v JOIN steps s ON s.id = v.step_id LEFT JOIN current_series c ON c.metric = s.params ->> '$.primary[0].metric'
WHERE v.kind = 'rules' AND v.label = 'project' GROUP BY s.id;
