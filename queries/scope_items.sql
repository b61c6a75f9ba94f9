-- The keys of the items that a question's filter keeps.
-- internal
-- include: runs_compared
-- include: items_compared
SELECT DISTINCT i.key FROM _run_pairs(:baseline, :candidate, :metric, :reference, :split, :where, NULL, :reduce) p
CROSS JOIN _part_items(p.part) kept JOIN items i ON i.id = kept.item_id;
