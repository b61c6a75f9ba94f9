-- What producers, scorers and judges said about each output, beside its result.
CREATE TEMP VIEW _remark_texts AS
SELECT i.input_id AS run_id, r.item_id, r.repeat, r.kind, r.step_id AS step, r.text_id, t.text, t.state,
       coalesce(r.metric, (SELECT group_concat(name, ', ' ORDER BY name) FROM ( -- A judge's categories go by the judge's name.
         SELECT DISTINCT iif(instr(definition, ', one of its categories'), rtrim(rtrim(metric, replace(metric, '.', '')), '.'), metric) AS name
         FROM current_series WHERE run_id = i.input_id AND step_id = s.id))) AS metric
FROM steps s
CROSS JOIN step_inputs i ON i.step_id = s.id AND i.role = 'run'
CROSS JOIN remarks r ON r.step_id = s.id
JOIN text_values t ON t.id = r.text_id
-- A scorer's remarks last as long as its scores are current, and a producer's until it gives others for the same outputs.
WHERE iif(s.kind = 'score', EXISTS (SELECT 1 FROM series x JOIN metrics m ON m.id = x.metric_id
                                    WHERE x.step_id = s.id AND x.is_current AND m.name = coalesce(r.metric, m.name)),
          s.kind = 'remarks' AND NOT EXISTS (SELECT 1 FROM steps later JOIN step_inputs l ON l.step_id = later.id
                                             WHERE later.kind = 'remarks' AND l.input_id = i.input_id AND later.created_at > s.created_at));
