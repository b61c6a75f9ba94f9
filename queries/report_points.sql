-- Both runs' values on each shared item, as points to plot, and the items that lost the most.
-- With more than 300 items, nearby ones share a point, and none is dropped. A value without weight has no point.
-- internal
-- include: runs_compared
-- include: items_compared
-- param: equal_slices bool=false   count the slices of by equally
-- param: by           texts?       a row for each type, split or value of a field

-- include: blocks(:by, :equal_slices)

-- include: grouped

SELECT g.test, 'point' AS kind, x.rowid AS place, x.baseline_value, x.candidate_value, x.items, x.side, x.low, x.high, x.binned,
       NULL AS item, NULL AS task, NULL AS baseline_id, NULL AS candidate_id, NULL AS item_id,
       NULL AS fate, NULL AS worse, NULL AS worse_in_part, NULL AS notes
FROM grouped g CROSS JOIN _points(g.blocks) x WHERE g.slice IS NULL
UNION ALL -- For these, items counts the others that lost as much as the last.
SELECT g.test, 'worst', x.rowid, x.baseline_value, x.candidate_value, x.tied, NULL, NULL, NULL, NULL, i.key, x.task, x.baseline_id, x.candidate_id, i.id,
       x.fate, x.worse, x.worse_in_part,
       iif(x.candidate_value IS NULL, note(iif(EXISTS (SELECT 1 FROM outputs WHERE step_id = x.candidate_id AND item_id = i.id AND error_id IS NOT NULL),
                                               'candidate_failed', 'candidate_no_value')))
FROM grouped g CROSS JOIN _worst(g.blocks, 5) x CROSS JOIN items i ON i.id = x.item_id WHERE g.slice IS NULL
ORDER BY 1, 2, 3;
