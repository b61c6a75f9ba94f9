-- A row for each guard, and for each measure of harm that is shown without one.
CREATE TEMP VIEW guard_checks AS
WITH by_item AS (
  SELECT g.pair, g.position, min(g.low) FILTER (WHERE g.weight > 0) AS lowest, max(g.high) FILTER (WHERE g.weight > 0) AS highest,
         count(*) AS items, sum(g.result = 'fail') AS broken, sum(g.result = 'undecided') AS undecided, sum(g.low IS NULL) AS unmeasured,
         sum(g.high) AS total,
         group_concat(iif(g.result = 'fail', i.key), ', ' ORDER BY i.key) AS broken_items
  FROM guard_results g JOIN items i ON i.id = g.item_id GROUP BY g.pair, g.position)
SELECT w.pair, w.position, w.metric, w.step_id, w.per IS NOT NULL AS is_guard,
       nullif(concat_ws(' and ', iif(w.at_least IS NOT NULL, format('>= %g', w.at_least)), iif(w.at_most IS NOT NULL, format('<= %g', w.at_most))), '')
         || ' per ' || w.per AS threshold,
       CASE WHEN w.per IS NOT 'item' THEN whole.low WHEN w.at_most IS NULL OR i.lowest < w.at_least THEN i.lowest ELSE i.highest END AS observed,
       CASE WHEN w.per IS NOT 'item' THEN coalesce(whole.result, 'unmeasured')
            WHEN i.broken THEN 'fail' WHEN coalesce(i.unmeasured, 1) THEN 'unmeasured' WHEN i.undecided THEN 'undecided' ELSE 'pass' END AS result,
       concat_ws(', ',
         iif(i.broken, format('broken by %d of %d items: %.80s%s', i.broken, i.items, i.broken_items, iif(length(i.broken_items) > 80, '...', ''))),
         iif(i.undecided, format('undecided on %d items', i.undecided)),
         iif(w.per IS NOT 'item' AND whole.high > whole.low, whole.shown || ', as some outcomes are unknown'),
         iif(w.per IS NULL AND i.total > 0 AND (w.metric GLOB '*_changes' OR w.metric = 'regressions'), format('%g in all', i.total)),
         (SELECT CASE WHEN min(item IS i.broken_items) -- the one item at fault is already named
                      THEN iif(i.total > count(*), 'because of edits such as ', 'because of ') || group_concat(shown, ' and ' ORDER BY overall_place)
                      ELSE iif(i.total > count(*), 'such as ', 'namely ') || group_concat(shown || ' in ' || item, ' and ' ORDER BY overall_place) END
          FROM watched_edits WHERE pair = w.pair AND position = w.position AND overall_place <= 2),
         CASE WHEN coalesce(i.unmeasured = i.items, 1) THEN iif(whole.low IS NULL OR w.per = 'item', 'no item has a value')
              WHEN i.unmeasured THEN format('%d of %d items have no value', i.unmeasured, i.items) END) AS detail
FROM watched_metrics w
LEFT JOIN guard_results whole ON whole.pair = w.pair AND whole.position = w.position AND whole.item_id IS NULL
LEFT JOIN by_item i ON i.pair = w.pair AND i.position = w.position;
