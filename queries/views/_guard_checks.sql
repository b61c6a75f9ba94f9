-- A row for each guard, and for each measure of harm that is shown without one. In a suite, each task must meet a guard.
CREATE TEMP VIEW _guard_checks AS
WITH by_item AS (
  SELECT g.part, g.position, min(g.low) FILTER (WHERE g.weight > 0) AS lowest, max(g.high) FILTER (WHERE g.weight > 0) AS highest,
         count(*) AS items, sum(g.result = 'fail') AS broken, sum(g.result = 'undecided') AS undecided, sum(g.low IS NULL) AS unmeasured,
         sum(g.lacking AND g.low IS NOT NULL) AS short,
         sum(g.low) AS total, json_group_array(i.key ORDER BY i.key) FILTER (WHERE g.result = 'fail') AS broken_items
  FROM _guard_results g JOIN items i ON i.id = g.item_id GROUP BY g.part, g.position),
observed AS (
  SELECT w.part, w.position, w.metric, w.step_id, w.per, i.items, i.broken, i.undecided, i.unmeasured, i.short, i.total, i.broken_items, whole.low, whole.high,
         iif(w.per IS NOT NULL, note('limits', w.at_least, w.at_most, w.per)) AS threshold,
         CASE WHEN w.per IS NOT 'item' THEN whole.low WHEN w.at_most IS NULL OR i.lowest < w.at_least THEN i.lowest ELSE i.highest END AS observed,
         CASE WHEN w.per IS NOT 'item' THEN coalesce(whole.result, 'unmeasured')
              WHEN i.broken THEN 'fail' WHEN coalesce(i.unmeasured, 1) THEN 'unmeasured' WHEN i.undecided THEN 'undecided' ELSE 'pass' END AS result
  FROM _watched_metrics w
  LEFT JOIN _guard_results whole ON whole.part = w.part AND whole.position = w.position AND whole.item_id IS NULL
  LEFT JOIN by_item i ON i.part = w.part AND i.position = w.position)
SELECT part, position, metric, step_id, per IS NOT NULL AS is_guard, threshold, observed, result,
       notes(
         iif(per = 'run' AND result = 'fail' AND high IS low, note('outside_limits', observed, threshold)),
         iif(broken, note('broken_by', broken, items, broken_items)),
         iif(undecided AND NOT broken, note('undecided_on', undecided)),
         iif(short, note('short_of_repeats', short)),
         iif(per IS NOT 'item' AND high > low, note('unknown_outcomes', low, high)),
         iif(per IS NULL AND total > 0 AND (metric GLOB '*_changes' OR metric = 'regressions'), note('in_all', total)),
         (SELECT iif(count(*) = 0, NULL, min(broken_items = json_array(item)), -- the one item at fault is already named
                     note('because_of', total > count(*), group_concat(note('harmful_edit', edit, rules, NULL), '' ORDER BY overall_place)),
                     note('namely', total > count(*), group_concat(note('harmful_edit', edit, rules, item), '' ORDER BY overall_place)))
          FROM _watched_edits WHERE part = o.part AND position = o.position AND overall_place <= 2),
         CASE WHEN coalesce(unmeasured = items, 1) THEN iif(low IS NULL OR per = 'item', note('no_values'))
              WHEN unmeasured THEN note('some_unmeasured', unmeasured, items) END) AS details
FROM observed o;
