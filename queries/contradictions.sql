-- Decisions that the published text contradicts, and proposals on which people disagree. A contradicted decision stands.
-- param: run  run?  only this one
-- detail: context, proposal_id, step
SELECT run, item, line, edit, outcome, basis, reason, context, id AS proposal_id, step
FROM record_texts
WHERE iif(:run IS NULL, is_current, run = :run) AND (contradicted OR reason = 'decisions-disagree')
ORDER BY run, item, number;
