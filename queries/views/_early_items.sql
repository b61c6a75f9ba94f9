-- Judged items for which the candidate had a result before they were given their split.
-- The same producer, or the same imported content, counts under any name.
CREATE TEMP VIEW _early_items AS
SELECT DISTINCT p.pair, p.part, e.item_id
FROM _judged_runs p
JOIN steps own ON own.id = p.candidate_id
CROSS JOIN early_results e ON e.step_id = p.cohort_id
JOIN _judged_items j ON j.part = p.part AND j.item_id = e.item_id
WHERE e.run IN (replace(p.candidate, '*', coalesce(p.task, '*')), '@' || substr(coalesce(own.params ->> 'producer', lower(hex(own.digest))), 1, 16))
   OR replace(p.candidate, '*', coalesce(p.task, '*')) = param('experiment') || '/' || e.run;
