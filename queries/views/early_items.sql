-- Judged items for which the candidate had a result before they were given their
-- split. Another name for the same run or the same producer counts too.
CREATE TEMP VIEW early_items AS
SELECT DISTINCT p.pair, e.item_id
FROM run_pairs p
CROSS JOIN early_results e ON e.step_id = p.cohort_id
JOIN judged_items j ON j.pair = p.pair AND j.item_id = e.item_id
WHERE e.run IN (
  SELECT n.name FROM names n JOIN steps s ON s.id = n.step_id, steps own
  WHERE n.kind = 'run' AND own.id = p.candidate_id
    AND (s.id = own.id OR s.params ->> 'producer' = own.params ->> 'producer'
         OR p.candidate = param('experiment') || '/' || n.name));
