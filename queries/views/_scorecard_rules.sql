-- The rules that `evaldb repro` stored, for the project or for an experiment.
CREATE TEMP TABLE _scorecard_rules AS
SELECT s.id AS step, params ->> 'baseline' AS baseline, params -> 'candidates' AS candidates,
       params ->> 'reference' AS reference, params ->> 'split' AS split,
       params ->> 'min_items' AS min_items, params ->> 'min_proposals' AS min_proposals,
       (SELECT json_group_array(value ->> 'metric') FROM json_each(params, '$.primary')) AS metrics,
       params -> 'primary' AS primary_metrics, params -> 'guards' AS guards,
       coalesce(params ->> 'pooled', 0) AS pooled, params ->> 'reduce' AS reduce, params -> 'worst' AS worst, params ->> 'corrected_by' AS corrected_by
FROM versions v JOIN steps s ON s.id = v.step_id
WHERE v.kind = 'rules' AND v.label = coalesce(param('experiment'), 'project');
