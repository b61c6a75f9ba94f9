-- A run's proposals, each with its outcome and the words around it.
-- param: run      run    that proposes edits, and has been scored
-- param: item     text?  only this document
-- param: outcome  text?  only accepted, changed, rejected, ambiguous or unmatched
-- detail: context, review_seconds, producer, rule, message, proposal_id, step
SELECT item, line, edit, outcome, basis, reason, context, review_seconds, producer, rule, message, id AS proposal_id, step
FROM record_texts
WHERE run = :run AND kind = 'proposal' AND item = coalesce(:item, item) AND outcome LIKE coalesce(:outcome, '') || '%'
ORDER BY length(item) * (item NOT GLOB '*[^0-9]*'), item, number;
