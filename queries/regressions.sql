-- The items on which a candidate does worse than the baseline, worst first.
-- Items for which only the baseline has a value follow, and are never counted as 0. Two equally good
-- runs differ on some items by chance, so overall gives the verdict of compare.
-- include: runs_compared
-- include: items_compared
-- param: by           texts?       a list for each type, split or value of a field
-- param: limit        count=20     items to show for each metric
-- heading: baseline, candidate, inputs, metric, reference, slice, overall

-- include: blocks(:by, 0)

-- include: grouped

-- include: verdicts(grouped, 0.05, 0.05, 0, NULL, NULL)

-- include: worth_showing

WITH counted AS MATERIALIZED (
  SELECT *, (SELECT count(*) FROM _moved(t.blocks) WHERE t.good_sign != 0 AND gain < 0) AS worse,
         -- A LIMIT keeps only the worst as it reads, where a window would sort every item.
         (SELECT json_group_array(json_array(key, baseline_value, candidate_value, candidate_value - baseline_value,
                   candidate_value IS NULL AND EXISTS (
                     SELECT 1 FROM outputs o WHERE o.step_id = l.candidate_id AND o.item_id = l.item_id AND o.error_id IS NOT NULL)))
          FROM (SELECT m.*, i.key FROM _moved(t.blocks) m CROSS JOIN items i ON i.id = m.item_id
                WHERE t.good_sign != 0 AND coalesce(m.gain, -1) < 0 ORDER BY m.gain NULLS LAST, i.key LIMIT :limit) l) AS worst
  FROM shown t WHERE overall IS NULL AND (:by IS NULL OR field IS NOT NULL OR plan != 'paired' OR :by = '["task"]' AND slice IS NOT NULL))
SELECT t.baseline, t.candidate, t.inputs, t.metric, t.reference,
       concat_ws('; ', t.verdict, iif(l.key IS NOT NULL, words(note('worse_on', t.worse, t.items))), words(notes(t.caveat, t.notes))) AS overall,
       l.value ->> 0 AS item, l.value ->> 1 AS baseline_value, l.value ->> 2 AS candidate_value, l.value ->> 3 AS delta,
       words(note(CASE WHEN t.plan != 'paired' THEN 'nothing_to_pair' WHEN t.good_sign = 0 THEN 'no_item_is_worse'
                       WHEN l.value ->> 4 THEN 'candidate_failed' WHEN l.value ->> 2 IS NULL THEN 'candidate_no_value' END)) AS note, t.slice
FROM counted t LEFT JOIN json_each(t.worst) l
WHERE l.key IS NOT NULL OR t.plan != 'paired' OR t.good_sign = 0 AND :metric IS NOT NULL
ORDER BY t.pair, t.metric, t.reference, t.slice, l.key;
