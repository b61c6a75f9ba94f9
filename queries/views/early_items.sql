-- Judged items for which the candidate had a result before they were given their split.
-- The same producer, or the same imported content, counts under any name.
CREATE TEMP VIEW early_items AS
SELECT DISTINCT p.pair, e.item_id
FROM run_pairs p
JOIN steps own ON own.id = p.candidate_id
CROSS JOIN early_results e ON e.step_id = p.cohort_id
JOIN judged_items j ON j.pair = p.pair AND j.item_id = e.item_id
WHERE e.run IN (p.candidate, '@' || substr(coalesce(own.params ->> 'producer', lower(hex(own.digest))), 1, 16))
   OR p.candidate = param('experiment') || '/' || e.run;
