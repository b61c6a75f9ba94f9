-- The items that a scorecard judges: those of either run, within its split.
CREATE TEMP TABLE _judged_items AS SELECT p.part, i.item_id FROM _judged_runs p CROSS JOIN _part_items(p.part) i;
