-- The proposals behind each count of harm, with the rule that fired. The rules are heuristics:
-- a rating overrules them. A proposal counts once for a metric, however many of its rules fire.
-- param: run     run?     only this one
-- param: metric  metric?  only factual_changes, terminology_changes, voice_changes or regressions
-- param: item    text?    only this document
-- heading: run, metric
-- detail: proposal_id, step
SELECT c.run, h.metric, i.key AS item, h.line, h.rule || iif(h.overruled, ' (overruled)', '') AS rule, h.edit, h.saw, h.outcome,
       h.proposal_id, h.step_id AS step
FROM current_matches c
CROSS JOIN harm_texts h ON h.step_id = c.step_id
JOIN items i ON i.id = h.item_id
WHERE iif(:run IS NULL, c.is_current, c.run = :run) AND h.metric = coalesce(:metric, h.metric) AND i.key = coalesce(:item, i.key)
ORDER BY c.run, h.metric, i.key, h.number, h.position;
